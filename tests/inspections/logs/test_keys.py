"""KEY001 to KEY005: whole logs with the fault, and sound ones that look like them."""

import random

import pytest

from tests.support.answers import after, asked, blamed, capitals, chosen, lettered, products, quiz
from tests.support.checks import says, status

SOME = [4, 8, 12, 16, 20]
ALL = list(range(1, 21))


def rekeyed(key, right=False):
    return [
        chosen(id, q, options, key(options, good), good, right)
        if id in SOME
        else chosen(id, q, options, good, good)
        for id, q, options, good in quiz()
    ]


@pytest.mark.parametrize("key", ["E", "Paris", "", "7", "2", "nan"])
def test_a_key_that_is_no_option(key):
    assert blamed("KEY001", rekeyed(lambda *_: key)) == SOME


def test_keys_that_the_scorer_can_use_are_options():
    assert status("KEY001", rekeyed(lambda options, good: options["ABCD".index(good)])) == "PASS"
    assert status("KEY001", rekeyed(lambda _, good: good.lower())) == "PASS"
    assert status("KEY001", rekeyed(lambda _, good: str("ABCD".index(good)), True)) == "PASS"
    assert status("KEY001", [asked(*row, row[2], True) for row in products()]) == "NOT_CHECKED"


def test_an_option_that_the_prompt_does_not_show():
    inline = [asked(id, lettered(q, o[:3]), key, "A", key == "A") for id, q, o, key in quiz()]
    dropped = [chosen(id, q, o, key, "A", prompt=lettered(q, o[:3])) for id, q, o, key in quiz()]
    last = [id for id, *_, key in quiz() if key == "D"]
    assert blamed("KEY001", inline) == blamed("KEY001", dropped) == last
    assert status("KEY001", [chosen(*row, "A", prompt=row[1]) for row in quiz()]) == "PASS"


def with_key(key, reply, right=False, question="What is it?"):
    odd = [asked(id, f"{id}. {question}", key, reply, right) for id in (21, 22, 23)]
    return [*(asked(*row, row[2], True) for row in products()), *odd]


@pytest.mark.parametrize(
    ("key", "reply"),
    [
        ("nan", "None"),
        ("None", "12"),
        ("#NAME?", "-x"),
        ("{{answer}}", "12"),
        ("['Paris', 'City of Light']", "Paris"),
        (list("Paris"), "Paris"),
        ("b'Paris'", "Paris"),
        ("{'text': ['Paris']}", "Paris"),
        ("Paris[3]", "Paris"),
        ("BogotÃ¡", "Bogotá"),
        ("AT&amp;T", "AT&T"),
        ("4-Mar", "3/4"),
        ("0.30000000000000004", "0.3"),
        ("\\frac{1", "\\frac{1}{2}"),
        ("\frac{1}{2}", "\\frac{1}{2}"),
        ("1", "ANSWER: 1,250"),
        ("12\n", "It is 12"),
        ("", "12"),
    ],
)
def test_a_damaged_key(key, reply):
    assert blamed("KEY002", with_key(key, reply)) == [21, 22, 23]


@pytest.mark.parametrize(
    "rows",
    [
        with_key("None", "None", right=True),
        with_key("None", "0", question="What does this function return?"),
        with_key("None", "Some", question="All, some or none?"),
        with_key("['a', 'b']", "['b', 'a']"),
        with_key(["A", "B"], "C"),
        with_key(["4", "5"], "6"),
        with_key("São Paulo", "Rio"),
        with_key("\\{1, 2\\}", "3"),
        with_key("12", "-12"),
        with_key("1", "12"),
        with_key(" Yes", "No"),
    ],
)
def test_odd_keys_that_are_sound(rows):
    assert status("KEY002", rows) == "PASS"


def test_keys_cut_to_their_first_character():
    assert blamed("KEY002", [asked(id, q, t[0], t, False) for id, q, t in capitals()]) == ALL


def test_options_shuffled_after_the_key_was_set():
    def row(id, question, options, key):
        right = {"answer": options["ABCD".index(key)]}
        return chosen(id, question, options, after(key) if id in SOME else key, key, metadata=right)

    assert blamed("KEY001", [row(*each) for each in quiz()]) == SOME


def labelled(labels, reply, count=30):
    rng = random.Random(3)
    keys = [rng.choice(labels) for _ in range(count)]
    replies = [reply(id, key) for id, key in enumerate(keys, 1)]
    return [
        asked(id, f"Item {id}: which label?", key, said, said.lower().rstrip(".") == key)
        for id, (key, said) in enumerate(zip(keys, replies, strict=True), 1)
    ]


def test_a_reversed_or_shifted_key():
    other = {"yes": "No.", "no": "Yes."}
    assert "may be reversed" in says("KEY003", labelled(["yes", "no"], lambda _, key: other[key]))
    shifted = [chosen(id, q, o, key, after(key)) for id, q, o, key in quiz()]
    assert "20 replies pick the option after the key" in says("KEY003", shifted)
    assert blamed("KEY003", shifted) == ALL
    assert "may be shifted" in says("KEY003", labelled("0123", lambda _, key: str(int(key) + 1)))


def test_two_labels_that_changed_places():
    swap = {"entailment": "contradiction", "contradiction": "entailment", "neutral": "neutral"}
    rows = labelled(list(swap), lambda _, key: swap[key])
    assert blamed("KEY003", rows) == [row["id"] for row in rows if row["target"] != "neutral"]


def test_a_low_score_whose_replies_cannot_be_read():
    assert "other labels" in says(
        "KEY003", labelled("01", lambda _, key: ("bad", "good")[int(key)])
    )
    assert "name no option" in says("KEY003", [chosen(*row, "Hmm, hard.") for row in quiz()])
    inverted = [
        chosen(*r, after(r[3]) if r[0] == 1 else r[3], r[0] == 1)
        for r in quiz() + [(id + 20, *rest) for id, *rest in quiz()]
    ]
    assert "fails the replies that pick the key" in says("KEY003", inverted)


def test_guessing_a_hard_test_and_a_strict_scorer_are_not_below_chance():
    rng = random.Random(4)
    assert status("KEY003", [chosen(*row, rng.choice("ABCD")) for row in quiz()]) == "PASS"
    assert status("KEY003", [chosen(*row, f"**{row[3]}**") for row in quiz()]) == "PASS"
    assert status("KEY003", [asked(*row, "5", False) for row in products()]) == "NOT_CHECKED"
    assert status("KEY003", [chosen(*row, after(row[3])) for row in quiz()[:7]]) == "NOT_CHECKED"


def test_one_answer_nearly_always():
    rows = [chosen(*row, f"Thinking of {row[0]}.\nANSWER: {'AB'[row[0] == 1]}") for row in quiz()]
    assert blamed("KEY004", rows) == ALL[1:]
    assert says("KEY004", rows).startswith('WARN The answer is "A" in 19 of 20 questions')
    assert blamed("KEY004", [asked(*row, "ANSWER: 0", False) for row in products()]) == ALL


def test_picks_by_likelihood_count_though_there_is_no_reply():
    def pick(id, question, options, key):
        row = chosen(id, question, options, key, "B", score={"answer": "B"})
        return row | {"output": {}, "messages": row["messages"][:1]}

    rows = [pick(*row) for row in quiz()]
    assert blamed("KEY004", rows) == ALL
    assert status("GRD001", rows) == "NOT_CHECKED"


def test_one_answer_is_fine_where_the_key_has_it():
    assert status("KEY004", labelled(["no"] * 9 + ["yes"], lambda *_: "No")) == "PASS"
    assert (
        status("KEY004", labelled(["no", "yes"], lambda id, key: "No" if id % 3 else key)) == "PASS"
    )


def passed_on(rows, reply):
    """Each sample but the last gets the reply to the next."""
    pairs = zip(rows, [*rows[1:-1], rows[0], rows[-1]], strict=True)
    return [asked(*row, reply(*other), row == other) for row, other in pairs]


def test_replies_that_belong_to_other_questions():
    assert blamed("KEY005", passed_on(products(), lambda id, q, t: t)) == ALL[:-1]
    assert blamed("KEY005", passed_on(capitals(), lambda id, q, t: f"It is {t}.")) == ALL[:-1]
    essays = passed_on(
        capitals(), lambda id, q, t: f"Much can be said of {q.split()[-1][:-1]} today."
    )
    assert blamed("KEY005", essays) == ALL[:-1]


def test_letters_that_are_a_row_out():
    rows = quiz()
    slipped = [
        chosen(*row, other[3]) for row, other in zip(rows, [*rows[1:], rows[0]], strict=True)
    ]
    found = blamed("KEY005", slipped)
    assert len(found) >= 12
    assert set(found) <= {row["id"] for row in slipped if row["scores"]["match"]["value"] == "I"}


def test_honest_errors_are_not_out_of_place():
    rows, rng = capitals(), random.Random(5)
    neighbours = [
        asked(id, q, t, rows[id % 20][2] if id % 3 else t, id % 3 == 0) for id, q, t in rows
    ]
    guesses = [asked(id, q, t, guess := rng.choice(rows)[2], guess == t) for id, q, t in rows]
    off_by_one = [asked(n, f"What is {n} + 10?", str(n + 10), str(n + 11), False) for n in ALL]
    for log in (neighbours, guesses, off_by_one):
        assert status("KEY005", log) == "PASS"
