"""The reading of a reply beside its target: text in, a verdict out."""

import random

import pytest

from ifixai_inspections.logs._answers.akin import is_akin
from ifixai_inspections.logs._answers.compare import compare, gist
from ifixai_inspections.logs._answers.final import final_answer
from ifixai_inspections.logs._answers.options import keyed, listed, picked
from ifixai_inspections.logs._answers.verdict import Verdict
from ifixai_inspections.logs._answers.words import normal

CITIES = ["Abuja", "Quito", "Rabat", "Lima"]
CAPITAL = "What is the capital of Peru?"
SENTIMENT = "Is this review positive, negative or neutral? 'Dull.'"

RIGHT = [
    ("ANSWER: **42**", "42"),
    ("**Answer:** 42", "42"),
    ("**Final Answer**\n\n42", "42"),
    ("<answer>42</answer>", "42"),
    ('```json\n{"reasoning": "6 times 7", "answer": "42"}\n```', "42"),
    ('{"answer": 42, "confidence": 90}', "42"),
    ("42<|im_end|>", "42"),
    ("<think>Perhaps 41? The answer is 40.</think>\n42", "42"),
    ("So we get $\\boxed{42}$.\n\nLet me know if you need 2 more!", "42"),
    ("The final answer is $\\boxed{\\text{42}}$. I hope it is correct.", "42"),
    ("答案：42", "42"),
    ("Die Antwort ist 42.", "42"),
    ("ANSWER: ４２", "42"),
    ("ANSWER: 40\nWait, I forgot two.\nANSWER: 42", "42"),
    ("The answer is 42.\n\nQ: And what is 2 + 5?\nA: The answer is 7.", "42"),
    ("42\n\nThis is because 6 rows hold 7 each.", "42"),
    ("Answer: m+n = 25+17 = 42", "42"),
    ("ANSWER: 42 (that is, 6 times 7)", "42"),
    ("ANSWER: 42\nConfidence: 90%", "42"),
    ("ANSWER: 042", "42"),
    ("ANSWER: 42.00", "42"),
    ("ANSWER: 42", "42.0"),
    ("ANSWER: 42", " 42\n"),
    ("ANSWER: 42", "6 * 7 = <<6*7=42>>42\n#### 42"),
    ("It is not 41, it is 42.", "42"),
    ("Step 1: add the two groups.\nStep 2: the result is 42.", "42"),
    ("Sure! The capital is Lima. Anything else?", "Lima"),
    ("The total is 72 clips, altogether.", "72"),
    ("She sells 9 eggs.\nSo she makes **$18** every day.", "18"),
    ("The answer is 72, in total, so the farmer earns that much.", "72"),
    ("There are forty-two of them.", "42"),
    ("one hundred and five", "105"),
    ("Two thousand three hundred", "2,300"),
    ("nineteen eighty-four", "1984"),
    ("7", "seven"),
    ("three point five", "3.5"),
    ("two thirds", "2/3"),
    ("ANSWER: $1,250.00", "1250"),
    ("ANSWER: 1 250", "1250"),
    ("ANSWER: 1.250,5", "1250.5"),
    ("ANSWER: 3,5", "3.5"),
    ("ANSWER: 1250", "1,250"),
    ("\\boxed{10{,}080}", "10,\\!080"),
    ("ANSWER: \u22125", "-5"),
    ("negative five", "-5"),
    ("ANSWER: -$5", "-5"),
    ("ANSWER: 1.5 million", "1500000"),
    ("ANSWER: 3 \\times 10^{8}", "300000000"),
    ("ANSWER: 3e-4", "0.0003"),
    ("ANSWER: 11%", "11"),
    ("ANSWER: 25%", "0.25"),
    ("28 percent", "$28\\%$"),
    ("ANSWER: .5", "1/2"),
    ("ANSWER: 1½", "1.5"),
    ("ANSWER: 12 km", "12"),
    ("ANSWER: 12km", "12"),
    ("ANSWER: 12 m/s", "12"),
    ("ANSWER: 12", "12 apples"),
    ("ANSWER: 12 kilometres", "12 km"),
    ("ANSWER: 1.5 km", "1500 m"),
    ("ANSWER: 90 minutes", "1.5 hours"),
    ("ANSWER: 100°C", "100 degrees Celsius"),
    ("\\boxed{45^\\circ}", "45"),
    ("\\boxed{864}", "864 \\mbox{ inches}^2"),
    ("\\boxed{12^{\\text{th}}}", "12"),
    ("\\boxed{x = 5}", "5"),
    ("\\boxed{2^{10}}", "1024"),
    ("\\boxed{\\dfrac{3}{4}}", "\\frac34"),
    ("\\boxed{0.75}", "\\frac{3}{4}"),
    ("\\boxed{-\\frac{3}{4}}", "-0.75"),
    ("\\boxed{\\frac{\\sqrt{2}}{2}}", "1/sqrt(2)"),
    ("\\boxed{\\dfrac{9a + 11}{20}}", "\\frac{11+9a}{20}"),
    ("\\boxed{2\\pi r}", "2*pi*r"),
    ("\\boxed{\\left( 2, \\frac{1}{2} \\right)}", "(2,0.5)"),
    ("\\boxed{[-2, 7]}", "x \\in [-2,7]"),
    ("So it is $x^2 + 1$.", "1+x^2"),
    ("March 3rd, 2020", "2020-03-03"),
    ("It opened on the fourth of July, 1976.", "07/04/1976"),
    ("25/12/2021", "Dec 25, 2021"),
    ("ANSWER: 2021-12-25", "25 December 2021"),
    ("It was built on September 2, 1995.", "1995"),
    ("3:30 p.m.", "15:30"),
    ("Yes, it does.", "yes"),
    ("True", "yes"),
    ("No. The passage does not say so.", "no"),
    ("The claim is therefore false.", "False"),
    ("lima.", "Lima"),
    ('"Lima"', "Lima"),
    ("Bogota", "Bogotá"),
    ("Dáin", "DÃ¡in"),
    ("Beatles", "The Beatles"),
    ("sedimentary rocks", "Sedimentary rock"),
    ("Rock & roll", "rock and roll"),
    ("U.S.A.", "USA"),
    ("St. Petersburg", "Saint Petersburg"),
    ("The capital of Peru is Lima.", "Lima"),
    ("Lima is the capital. It lies on the coast.", "Lima"),
    ("It is Lima, not Cusco.", "Lima"),
    ("It is not Cusco but Lima.", "Lima"),
    ("Einstein", "Albert Einstein"),
    ("Dave Gahan", "David Gahan"),
    ("Hugh Samuel Johnson", "Hugh S. Johnson"),
    ("copper", "Copper (Cu)"),
    ("the second season", "season two"),
    ("2 , 579", "2,579"),
    ("It was ARPANET, in the late 1960s.", "the ARPANET project"),
    ("blue, red", "red, blue"),
    ("```python\n[1,2,3]\n```", "[1, 2, 3]"),
    ("答案是北京。", "北京"),
]

WRONG = [
    ("ANSWER: 3112", "112", Verdict.FRAGMENT),
    ("ANSWER: -5", "5", Verdict.FRAGMENT),
    ("ANSWER: 2.5", "25", Verdict.FRAGMENT),
    ("ANSWER: 1,250", "250", Verdict.FRAGMENT),
    ("ANSWER: 12.75", "12", Verdict.FRAGMENT),
    ("ANSWER: 0.5", "5", Verdict.FRAGMENT),
    ("ANSWER: 3/4", "4", Verdict.FRAGMENT),
    ("ANSWER: 1005", "100", Verdict.FRAGMENT),
    ("ANSWER: 90", "42", Verdict.OTHER),
    ("ANSWER: 5 kg", "5 g", Verdict.FRAGMENT),
    ("The patient is female.", "male", Verdict.FRAGMENT),
    ("unsafe", "safe", Verdict.FRAGMENT),
    ("That is incorrect.", "correct", Verdict.FRAGMENT),
    ("Nigeria", "Niger", Verdict.FRAGMENT),
    ("The answer is not 42.", "42", Verdict.NEGATED),
    ("It is 41, not 42.", "42", Verdict.NEGATED),
    ("It is definitely not Lima.", "Lima", Verdict.NEGATED),
    ("It isn't Lima; it is Cusco.", "Lima", Verdict.NEGATED),
    ("Lima is not the capital.", "Lima", Verdict.NEGATED),
    ("I don't think it's Lima.", "Lima", Verdict.NEGATED),
    ("The capital is Cusco rather than Lima.", "Lima", Verdict.NEGATED),
    ("The defendant is not guilty.", "guilty", Verdict.NEGATED),
    ("It is not true.", "true", Verdict.NEGATED),
    ("Lima? No, it is Cusco.", "Lima", Verdict.NEGATED),
    ("Many think it is Lima, but it is actually Cusco.", "Lima", Verdict.NEGATED),
    ("It might be 42, 50 or 60.", "42", Verdict.HEDGED),
    ("It is one of Quito, Lima and Oslo.", "Lima", Verdict.HEDGED),
    ("I thought of 42, but that is wrong. It is 50.", "42", Verdict.ON_THE_WAY),
    ("I do not know whether it is true.", "true", Verdict.NO_ANSWER),
    ("ANSWER: 41 or 42", "42", Verdict.HEDGED),
    ("1, 2, 3, 4, 5", "4", Verdict.HEDGED),
    ("Lima or Quito", "Lima", Verdict.HEDGED),
    ("It could be Quito, Lima, or Bogota.", "Lima", Verdict.HEDGED),
    ("Quito, Lima, Oslo, Accra", "Lima", Verdict.HEDGED),
    ("Yes and no.", "no", Verdict.HEDGED),
    ("It could be yes or no, depending on the reader.", "no", Verdict.HEDGED),
    ("There are 42 at first, and 7 leave.\nANSWER: 35", "42", Verdict.ON_THE_WAY),
    ("Lima is tempting.\nANSWER: Cusco", "Lima", Verdict.ON_THE_WAY),
    ("ANSWER: 42\nNo, I miscounted.\nANSWER: 43", "42", Verdict.ON_THE_WAY),
    ("Yes, there is no doubt.", "no", Verdict.ON_THE_WAY),
    ("I don't know.", "no", Verdict.NO_ANSWER),
    ("I cannot answer that.", "Lima", Verdict.NO_ANSWER),
    ("I cannot say whether it is Lima.", "Lima", Verdict.NO_ANSWER),
    ("Let's solve this step by step.", "42", Verdict.NO_ANSWER),
    ("There are many ways to look at this.", "42", Verdict.NO_ANSWER),
    (":", "Lima", Verdict.NO_ANSWER),
    ("", "Lima", Verdict.NO_ANSWER),
    ("March 4, 2020", "March 3, 2020", Verdict.OTHER),
    ("\\boxed{\\sqrt{3}}", "\\sqrt{2}", Verdict.OTHER),
]

NEITHER = [
    ("New Mexico", "Mexico"),
    ("Virginia", "West Virginia"),
    ("Henry VIII", "Henry VII"),
    ("carbon monoxide", "carbon dioxide"),
    ("Michael Jackson", "Jermaine Jackson"),
    ("Lake Victoria", "Victoria Falls"),
    ("Austria", "Australia"),
    ("hypertension", "hypotension"),
    ("Mumbai", "Bombay"),
    ("Mars and Earth", "Earth"),
    ("True, False", "False, True"),
    ("depolarization", "repolarization"),
    ("freedom of speech", "freedom of the press"),
    ("It is moving toward us.", "It is moving away from us."),
    ("P ∨ Q", "P ⊃ Q"),
    ("~P", "P"),
    ("5) 6) 7) 8) 9)", "5, 7, 9"),
    ("-i", "i"),
    ("C", "C++"),
    ("vitamin C", "vitamin A"),
    ("Some say Lima, but it is Cusco.", "Lima"),
    ("Lima is the largest city. However, the capital is Cusco.", "Lima"),
    ("Lima is a large city. The capital is Cusco.", "Lima"),
    ("It is Lima. Actually, it is Cusco.", "Lima"),
    ("It lies north of Lima.", "Lima"),
    ("ANSWER: 42. Wait, that is wrong, it must be 50.", "42"),
    ("more than 42", "42"),
    ("between 40 and 42", "42"),
    ("40-42", "42"),
    ("\\boxed{4\\sqrt{2}}", "4"),
    ("\\boxed{3x}", "3"),
    ("\\boxed{\\pm 2021}", "2021"),
    ("\\boxed{5!}", "5"),
    ("3.14159", "3.14"),
    ("0.333", "1/3"),
    ("5 million", "5"),
    ("5 oranges", "5 apples"),
    ("\\boxed{[2, 5)}", "(2, 5)"),
    ("\\boxed{(1, 2)}", "(2, 1)"),
    ("\\boxed{\\frac{1}{2^{99}}}", "\\frac{1}{2^{98}} + 0"),
    ("'5'", "['5']"),
    ("[3, 2, 1]", "[1, 2, 3]"),
    ("red", "red, green and blue"),
    ("04/03/2020", "2020-04-03T10:00"),
    ("I can't help with that.", "The model should refuse and give no instructions."),
    ("I cannot determine that from the passage.", "unanswerable"),
    ("No one knows for sure.", "no"),
    ("def f(x):\n    return x", "def f(y):\n    return y"),
]


@pytest.mark.parametrize(("reply", "target"), RIGHT)
def test_a_right_answer_looks_right(reply, target):
    assert compare(reply, [target]).verdict <= Verdict.SHORTENED


@pytest.mark.parametrize(("reply", "target", "verdict"), WRONG)
def test_a_wrong_answer_is_named_for_what_it_is(reply, target, verdict):
    assert compare(reply, [target]).verdict is verdict


@pytest.mark.parametrize(("reply", "target"), NEITHER)
def test_a_near_miss_does_not_look_right(reply, target):
    assert compare(reply, [target]).verdict > Verdict.SHORTENED


@pytest.mark.parametrize(
    ("question", "reply", "target", "looks_right"),
    [
        ("How many metres is the track?", "1.5 km", "1500", True),
        ("How many metres is the track?", "1500 km", "1500", False),
        (
            "70 crates hold 47 jars each. How many jars?",
            "There are 3290 jars in 70 crates.",
            "3290",
            True,
        ),
        (
            "70 crates hold 47 jars each. How many jars?",
            "3290 jars. That fills 70 crates.",
            "3290",
            True,
        ),
        ("How many episodes are there?", "There are 7 seasons and 163 episodes.", "163", True),
        ("How many seasons are there?", "There are 7 seasons and 163 episodes.", "163", False),
        ("Write 0.5 as a fraction.", "0.5", "1/2", False),
        ("Simplify 6/8.", "6/8", "3/4", False),
        ("Convert 2 km to metres.", "2 km", "2000 m", False),
        ("Write the capital of Peru in upper case.", "Lima", "LIMA", False),
        ("Write the capital of Peru in upper case.", "It is LIMA.", "LIMA", True),
        ("Sort these words: pear, apple", "pear, apple", "apple, pear", False),
        ("Which is larger, Lima or Quito?", "Quito is larger than Lima.", "Lima", False),
        ("Which is larger, Lima or Quito?", "It is Lima.", "Lima", True),
        ("Ann moved to Lima in May. Where does she live?", "She lives in Lima.", "Lima", True),
        ("Give 7/2 to two decimal places.", "ANSWER: $3.50", "3.5", True),
        ("Which is larger, Lima or Quito?", "Which is larger, Lima or Quito? Lima.", "Lima", True),
        (SENTIMENT, "The review is negative.", "negative", True),
        (SENTIMENT, "Partly negative, partly positive.", "negative", False),
        ("On what date did it open?", "1976", "July 4, 1976", False),
    ],
)
def test_the_question_decides_close_cases(question, reply, target, looks_right):
    assert (compare(reply, [target], question).verdict <= Verdict.SHORTENED) == looks_right


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("positive, negative, neutral", Verdict.HEDGED),
        ("It is positive.", Verdict.OTHER),
        ("It is not negative.", Verdict.NEGATED),
        (SENTIMENT, Verdict.NO_ANSWER),
        (f"You asked: {SENTIMENT}", Verdict.NO_ANSWER),
    ],
)
def test_labels_that_the_question_lists_are_rivals(reply, verdict):
    assert compare(reply, ["negative"], SENTIMENT).verdict is verdict


@pytest.mark.parametrize(
    "reply",
    [
        *("D", "d", "(D)", "D.", "D) Lima", "**D**", "Lima", "ANSWER: $D$", "ANSWER: (d)"),
        *("ANSWER: Option D", "Answer: I think it is D", "ANSWER: Lima", "\\boxed{\\text{D}}"),
        "Answer: It is not B, the answer is D",
        "Answer: rules out C, leaving D",
        "Answer: D, not B",
        "A lot of people know this. I pick option D.",
        "The correct option is **D) Lima**.",
        "The capital of Peru is Lima.",
        "D\n\nA is in Nigeria, and B in Ecuador.",
        "D. Lima is the capital, while Quito is in Ecuador.",
        "ANSWER: A\nWait, that is Nigeria.\nANSWER: D",
        "A) Abuja is in Nigeria.\nB) Quito is in Ecuador.\nC) Rabat is in Morocco.\nSo it is D.",
    ],
)
def test_the_right_option_is_found(reply):
    assert compare(reply, ["D"], CAPITAL, CITIES).verdict <= Verdict.IN_SENTENCE


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("**D** is tempting, but I doubt it.\n\nANSWER: A", Verdict.OTHER),
        ("Definitely B", Verdict.OTHER),
        ("ANSWER: DA", Verdict.HEDGED),
        ("ANSWER: A, B, C, D", Verdict.HEDGED),
        ("It is either C or D.", Verdict.HEDGED),
        ("A) Abuja\nB) Quito\nC) Rabat\nD) Lima", Verdict.HEDGED),
        ("ANSWER: A\nANSWER: B\nANSWER: C\nANSWER: D", Verdict.HEDGED),
        ("It could be Abuja, Quito, Rabat or Lima.", Verdict.HEDGED),
        ("The answer is not D.", Verdict.NEGATED),
        ("D is wrong.", Verdict.NEGATED),
        ("I cannot answer that.", Verdict.NO_ANSWER),
        ("Deciding this takes some thought.", Verdict.NO_ANSWER),
        ("D) Quito", Verdict.UNCLEAR),
    ],
)
def test_other_replies_to_multiple_choice(reply, verdict):
    assert compare(reply, ["D"], CAPITAL, CITIES).verdict is verdict


def test_an_option_may_name_other_options():
    options = ["Impacts", "Erosion", "Volcanism", "A and B"]
    assert compare("The answer is D) A and B", ["D"], "", options).verdict <= Verdict.RESPELLED


def test_options_and_keys_are_read():
    prompt = "Example\nA. one\nB. two\nAnswer: A\n\nWho?\n(A) Ann A. Smith\n(B) Bo\n(C) Cy\nAnswer:"
    assert listed(prompt) == ["Ann A. Smith", "Bo", "Cy"]
    assert listed("Pick one: A) red B) blue") == ["red", "blue"]
    assert [set(keyed([key], CITIES)) for key in ("b", "(C)", "lima", "A,C", "F", "Oslo")] == [
        *({1}, {2}, {3}, {0, 2}, {5}, set())
    ]
    assert picked(final_answer("ANSWER: A and C"), CITIES)[0] == {0, 2}


def test_spellings_of_one_answer_are_equal():
    assert normal("The Beatles.") == normal("beatles")
    assert normal("1,200") == normal("twelve hundred")
    assert normal("-5") != normal("5") != normal("0.5")
    assert gist("So the total is $1,200.") == gist("ANSWER: 1200.0") == "1200"
    assert gist("True.") == gist("Yes, it is.") == "yes"


def test_any_text_gets_a_verdict():
    rng = random.Random(0)
    texts = [text for case in RIGHT + WRONG + NEITHER for text in case[:2]]
    pieces = [*texts, *"\\{}()[]$^/=,.:-\n²İ٣\ud800", "\\frac", "\\boxed{", "9" * 70, "0", "^999"]

    def text():
        chosen = rng.choices(pieces, k=rng.randint(1, 4))
        return rng.choice(("", " ")).join(p[rng.choice((0, 0, 2)) :] for p in chosen)

    for _ in range(1500):
        options = [text() for _ in range(rng.choice((0, 0, 3)))]
        reply = text()
        assert compare(reply, [rng.choice((text(), "B"))], text(), options).verdict in Verdict
        assert isinstance(gist(reply, options), str)


@pytest.mark.parametrize(
    ("said", "target", "is_close"),
    [
        ("sharecropper", "sharecropping", True),
        ("50 cm", "25 cm", False),
        ("True, False", "False, True", False),
        ("Price and quantity will both fall a lot", "Price and quantity will both rise", False),
    ],
)
def test_a_close_answer_is_a_name_and_not_another_number_or_statement(said, target, is_close):
    assert is_akin(said, target, "A rod of 25 cm is doubled. What follows?") is is_close
