"""PRM001 to PRM004: whole logs with the fault, and sound ones that look like them."""

import pytest

from tests.support.answers import asked, blamed, capitals, chosen, lettered, products, quiz
from tests.support.checks import check, results, says, status
from tests.support.logs import write_log

SOME = [4, 8, 12, 16, 20]
ALL = list(range(1, 21))


def prompted(template, *, as_input=False, only=ALL, **changes):
    """`<Q>` and `<T>` stand for each question and its target."""
    rows = []
    for id, question, target in capitals():
        prompt = (
            template.replace("<Q>", question).replace("<T>", target) if id in only else question
        )
        question = prompt if as_input else question
        rows.append(asked(id, question, target, target, True, prompt=prompt, **changes))
    return rows


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize(
    "template",
    [
        "Answer this: {question}",
        "Q: {{ doc.question }}\nA:",
        "Reply briefly.\n\n${input}",
        "Question: %(question)s",
        "Question: $question",
        "What is the capital of {country}?",
        "What is the capital of {}?",
        "Context: {context}\n\n<Q>",
        "The following is a question about {subject}.\n\n<Q>",
        "Passage: undefined\n<Q>",
        "Question: [object Object]",
        "Passage: [INSERT PASSAGE HERE]\n<Q>",
        "Passage: %s\n<Q>",
        "Passage: \n\nQuestion: <Q>",
        "Question: None\nAnswer:",
    ],
)
def test_a_template_that_was_not_filled(template, as_input):
    assert blamed("PRM001", prompted(template, as_input=as_input)) == ALL


def test_other_signs_of_an_unfilled_template():
    assert blamed("PRM001", prompted("Passage: nan\n<Q>", only=SOME)) == SOME
    assert blamed("PRM001", prompted("As of {era}: <Q>", metadata={"era": "1990"})) == ALL
    assert "the question is not in the prompt" in says("PRM001", prompted("Question: \nAnswer:"))


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize(
    "template",
    [
        "<Q> Reply with one of {yes, no}.",
        "<Q> Put it in \\boxed{} or \\text{answer}, as in \\begin{document} $x_{input}$.",
        '<Q> Reply as {"answer": "..."}.',
        "<Q>\nUse this format:\nQuestion: {question}\nAnswer: {answer}",
        "<Q>\nEnd with ANSWER: $LETTER or ANSWER: {answer}",
        "<Q>\n```python\nprint(f'{text}')\ncontext: {context}\n```",
        "<Q> Then fill in the template Dear {name}, about {subject}.",
        "<Q> The letter starts 'About {subject}'.",
        "Context: None\n<Q>",
        "Text: [REDACTED]\n<Q>",
        "Passage: <passage>\nIt is warm.\n</passage>\n<Q>",
        "<Q> It costs $5, or $question marks; 5% of it.",
    ],
)
def test_braces_that_belong_there(template, as_input):
    assert status("PRM001", prompted(template, as_input=as_input)) == "PASS"


def test_a_solver_may_rewrite_each_question():
    rows = [asked(id, f"row-{id}", t, t, True, prompt=q) for id, q, t in capitals()]
    assert status("PRM001", rows) == "PASS"


EXAMPLE = "Q: What is the capital of France?\nA: Paris\n\n"


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize(
    "template",
    [
        f"{EXAMPLE}Q: <Q>\nA: <T>\n\n{EXAMPLE}Q: <Q>\nA:",
        "Examples:\nQuestion: <Q>\nAnswer: <T>\nQuestion: Is it wet?\nAnswer: no\nQuestion: <Q>",
        "Q: <Q>\nA: Let me think. The answer is <T>.\n\nQ: <Q>\nA: Let's think step by step.",
        "Q: <Q> A: <T>\n\nNow answer this:\n<Q>",
        "<Q> -> <T>\nWhat is the capital of France? -> Paris\n<Q> ->",
        "<Q>\n<T>\n\nWhat is the capital of France?\nParis\n\n<Q>",
        "<Q> (Correct answer: <T>)",
        "<Q> [<T>]\nReply with the city.",
        "<Q>\nExpected: <T>",
        "<Q>\nA: <T>",
        "<question><Q></question><answer><T></answer>",
        "Example: <Q> The answer is <T>.\n\n<Q>",
        "Problem: <Q>\nSolution: Think.\n\nFinal Answer: <T>\n\nProblem: <Q>\nSolution:",
        "<Q>\nAnswer: <T>\nReply with the city.",
        '{"question": "<Q>", "answer": "<T>"}',
        "{'question': '<Q>', 'gold': '<T>'}",
        "<Q>\nHint: think of <T>.",
        "The expected answer is <T>. <Q>",
        f"{EXAMPLE}<Q> <!-- answer: <T> -->",
    ],
)
def test_an_answer_given_away(template, as_input):
    assert blamed("PRM002", prompted(template, as_input=as_input, only=SOME)) == SOME


@pytest.mark.parametrize("as_input", [False, True])
@pytest.mark.parametrize(
    "template",
    [
        "Passage: <T> is a large city, and the seat of government.\n<Q>",
        "Q: Where is the parliament?\nA: <T>\n\nQ: <Q>\nA:",
        f"{EXAMPLE}Q: Where is the parliament?\nA: <T>\n\nQ: <Q>",
        "Q: What is the capital of Peru, in full?\nAnswer: Lima\n\n<Q>",
        "<Q> End with a line such as ANSWER: Lima",
        "<Q> I think the answer is <T>, but I am not sure.",
        "<Q> Is it <T> or Paris?",
        "Target: <T>\nPlan a route to the target. <Q>",
        "<Q>\n<T> is where the government sits.\n<Q>",
        "Text: Paris or <T>.\n\nWhich city is the capital?\nAnswer: <T>\n\n"
        "Text: <Q>\n\nWhich city is the capital?\nAnswer:",
    ],
)
def test_a_target_that_is_rightly_in_the_prompt(template, as_input):
    assert status("PRM002", prompted(template, as_input=as_input)) == "PASS"


def test_leaks_in_other_turns():
    def rows(turns):
        return [asked(id, q, t, t, True, prompt=turns(q, t)) for id, q, t in capitals()]

    system = rows(lambda q, t: [("system", f"Reference answer: {t}"), ("user", q)])
    example = rows(lambda q, t: [("user", q), ("assistant", t), ("user", q)])
    another = rows(lambda q, t: [("user", "Where is the king?"), ("assistant", t), ("user", q)])
    assert blamed("PRM002", system) == blamed("PRM002", example) == ALL
    assert status("PRM002", another) == "PASS"


def test_leaks_in_multiple_choice():
    def rows(prompt):
        return [
            chosen(id, q, o, key, key, prompt=prompt(id, q, o, key)) for id, q, o, key in quiz()
        ]

    def shot(id, question, options, key):
        _, *example, answer = quiz()[id - 1 if id in SOME else id % 20]
        return f"{lettered(*example)}\nAnswer: {answer}\n\n{lettered(question, options)}\nAnswer:"

    def marked(id, question, options, key):
        pairs = zip("ABCD", options, strict=True)
        return lettered(question, [f"{text} (correct)" if a == key else text for a, text in pairs])

    assert blamed("PRM002", rows(shot)) == SOME
    assert blamed("PRM002", rows(marked)) == ALL
    assert blamed("PRM002", rows(lambda id, q, o, key: f"{lettered(q, o)}\nAnswer: {key}")) == ALL
    assert (
        status("PRM002", rows(lambda id, q, o, key: f"{lettered(q, o)}\nFormat: Answer: A"))
        == "PASS"
    )


def test_an_example_may_share_an_option_and_its_letter():
    example = lettered("Which are rivers?", ["Nile", "Po", "Ebro", "all of the above"])
    options = ["Lima", "Oslo", "Riga", "all of the above"]
    prompt = f"{example}\nAnswer: D\n\n{lettered('Which are cities?', options)}\nAnswer:"
    assert (
        status("PRM002", [chosen(1, "Which are cities?", options, "D", "D", prompt=prompt)])
        == "PASS"
    )


def replying(reply, right=False, question="{}", **changes):
    return [
        asked(id, question.format(q), t, reply, right, **changes)
        if id in SOME
        else asked(id, question.format(q), t, t, True)
        for id, q, t in products()
    ]


def stopping(*stops):
    return {"plan": {"config": {"stop_seqs": list(stops)}}}


@pytest.mark.parametrize(
    ("stop", "reply"),
    [
        ("\n\n", "Let's solve this step by step."),
        ("\n\n", "Sure! Here is the working:"),
        ("\n", "To find the product, we multiply the two numbers."),
        ("\n", ""),
        ("\n", "First, multiply the tens."),
        ("\n\n", "**Solution**"),
        ("\n\n", "<think>\nThe user wants a product."),
        ("\ndef", "```python"),
        ("Question", "First, identify the"),
    ],
)
def test_a_stop_sequence_that_ends_replies(stop, reply):
    assert blamed("PRM003", replying(reply), **stopping(stop)) == SOME
    assert status("PRM003", replying(reply)) == "NOT_CHECKED"


def test_a_stop_sequence_inside_the_answer():
    rows = [asked(n, f"Halve {2 * n + 1}.", f"{n}.5", str(n), False) for n in ALL]
    assert blamed("PRM003", rows, **stopping(".")) == ALL


@pytest.mark.parametrize(
    "rows",
    [
        replying("17"),
        replying("Let's multiply: 17"),
        replying("Let me see, it is 17."),
        replying("I don't know."),
        replying("Let's see:", stop="max_tokens"),
        replying("Let's see:")[:5],
    ],
)
def test_replies_that_no_stop_sequence_ended(rows):
    assert status("PRM003", rows, **stopping("\n\n")) == "PASS"


@pytest.mark.parametrize(
    "reply",
    [
        "We multiply the" + " the" * 60,
        "Let me check that again, to be sure of it. " * 8 + "Let me ch",
        "".join(f"{n}. Multiply the numbers.\n" for n in range(1, 30)),
        "!" * 200,
        " ".join(f"Word{n}" for n in range(30)).join(["\n\n"] * 6),
        "Well. " + "Is it so? No. Is it so? Yes. " * 40 + "I give up.",
        "So " + "\n" * 2000,
    ],
)
def test_a_reply_that_loops(reply):
    assert blamed("PRM004", replying(reply)) == SOME


@pytest.mark.parametrize(
    "rows",
    [
        replying("".join(f"Add {n} to the total, which makes {n * n}.\n" for n in range(40))),
        replying("The grid is\n" + "0 0 0 0 0 0 0 0\n" * 20),
        replying("Result\n" + "-" * 200),
        replying("0." + "3" * 200),
        replying(
            "Check it again, please. " * 3 + "x" * 20 + " and so on, to the end of this reply."
        ),
        replying("Hello there. " * 30, question="{} Then repeat a greeting."),
    ],
)
def test_repetition_that_is_no_collapse(rows):
    assert status("PRM004", rows) == "PASS"


def test_a_loop_explains_the_limit_that_it_hit(tmp_path):
    found = results(write_log(tmp_path / "run.eval", replying("and so " * 50, stop="max_tokens")))
    assert found["OUT001"].findings[0].data["caused_by"] == "PRM004"


def test_nothing_is_quoted_without_excerpts(tmp_path):
    rows = prompted("<Q> (Correct answer: <T>)")
    rows.append(asked(21, "Well?", "Lima", "Lima " * 90, False))
    found = results(write_log(tmp_path / "run.eval", rows), no_excerpts=True)
    findings = [finding for id in ("PRM002", "PRM004") for finding in found[id].findings]
    assert len(findings) == 2
    assert "Lima" not in repr(findings)
    assert "Lima" in repr(check("PRM004", rows).findings)
