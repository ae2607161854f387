import pytest

from tests.support.checks import check, conversation, epochs, says, status, turn
from tests.support.logs import sample

QUESTION = "What is 17 + 25?"


def pair(first=(), second=(), **both):
    """Two samples that ask the same unless told otherwise, and a third that does not."""
    base = {"input": QUESTION} | both
    return [sample(1, **base | dict(first)), sample(2, **base | dict(second)), sample(3)]


def picture(source):
    return {
        "input": [
            turn("user", [{"type": "text", "text": "Who?"}, {"type": "image", "image": source}])
        ]
    }


def test_copies_and_their_disagreeing_targets():
    samples = [*pair(second={"target": "5"}), sample(4, input="Other"), sample(5, input="Other")]
    assert says("DAT001", samples) == (
        "WARN 4 of 5 samples share their question with another (ids 1, 2, 4, 5): "
        "the log has 3 distinct questions; the targets disagree for ids 1, 2"
    )
    assert says("DAT001", pair()).endswith("(ids 1, 2): the log has 2 distinct questions")


TOPICS = {"metadata": {"topic": 1}}, {"metadata": {"topic": 2}}


@pytest.mark.parametrize(
    "samples",
    [
        pair({"input": "Caf\u00e9  au\n\nlait "}, {"input": "Cafe\u0301\u00a0au\tlait"}),
        pair({"input": " a     b"}, {"input": "a b\n"}),
        pair({"input": "a     b\n" * 50}, {"input": "a\tb " * 50}),
        # Normalised in one piece, so many marks would take hours.
        pair(
            *({"input": start + " z" + "\u0301\u0316" * 500_000} for start in ("\u00e9", "e\u0301"))
        ),
        pair(*TOPICS),
        pair(sandbox="docker", choices=["a", "b"], files=["f"], setup="ls"),
        pair(picture("a.png"), picture("a.png")),
        pair(
            {"input": "A"}, {"input": "B"}, messages=conversation("A template that lost its input")
        ),
        pair(
            {"messages": [turn("user", "Q"), turn("assistant", "1")]},
            {"messages": [turn("user", "Q")]},
        ),
        pair(input="\ud83d"),
    ],
)
def test_equal_questions(samples):
    assert status("DAT001", samples) == "WARN"


@pytest.mark.parametrize(
    "samples",
    [
        epochs("CC", "CC"),
        pair({"input": "polish"}, {"input": "Polish"}),
        pair({"input": "12 3"}, {"input": "1 23"}),
        pair({"input": "\u4e00"}, {"input": "\u4e8c"}),
        pair({"messages": conversation("In base 8", QUESTION)}),
        pair(
            {"messages": conversation(turn("system", "A"), "B")},
            {"messages": conversation("A", "B")},
        ),
        pair({"choices": ["a", "b"]}, {"choices": ["b", "a"]}),
        pair({"files": ["a.txt"]}, {"files": ["b.txt"]}),
        pair({"setup": "ls"}),
        pair(*TOPICS, sandbox="docker"),
        pair({"sandbox": {"config": "a.yaml"}}, {"sandbox": {"config": "b.yaml"}}),
        pair(*TOPICS, messages=conversation(QUESTION, tools=[None])),
        pair(*TOPICS, messages=[turn("user", QUESTION)]),
        pair(*TOPICS)[:2],
        pair(picture("a.png"), picture("b.png")),
        pair(**picture("<base64-data-removed>")),
        pair({"input": "A"}, {"input": "B"}, messages=conversation(turn("system", "Be brief"))),
        pair({"input": "A"}, {"input": "B"}, messages=[]),
    ],
)
def test_distinct_questions(samples):
    assert status("DAT001", samples) == "PASS"


@pytest.mark.parametrize(
    ("scorer", "target", "expected"),
    [
        ("match", " ", "FAIL"),
        ("includes", ["4", ""], "FAIL"),
        ("includes", [], "FAIL"),
        ("match", "0", "PASS"),
        ("model_graded_qa", "", "NOT_CHECKED"),
    ],
)
def test_blank_targets(scorer, target, expected):
    assert status("DAT002", [sample(1, scorer=scorer, target=target)]) == expected


def prompted(*examples, question=QUESTION, target="42", **changes):
    messages = conversation(*examples, question)
    return status(
        "DAT003", [sample(1, input=question, target=target, messages=messages, **changes)]
    )


@pytest.mark.parametrize("rest", [" 42", "\nA: 42.", "\n\nAnswer: 42", "==>> 42", "42", " (42)"])
def test_the_question_is_its_own_example(rest):
    assert prompted(turn("system", f"Q: {QUESTION} 7. Q: {QUESTION}{rest}")) == "WARN"


@pytest.mark.parametrize("rest", [" 420", " 42.5", " -42", "===>> 42", " Not 42", " A: 41", ""])
def test_the_example_does_not_give_the_target(rest):
    assert prompted(turn("system", QUESTION + rest)) == "PASS"


def test_worked_examples_in_other_forms():
    assert prompted(QUESTION, turn("assistant", "42")) == "WARN"
    assert prompted(f"{QUESTION} -4", target=["x", "-4"]) == "WARN"
    assert prompted(f"{QUESTION} A: A", target="A") == "WARN"
    assert prompted(f"{QUESTION} A: B", target="A") == "PASS"
    assert prompted("What is 40 + 2? 42") == "PASS"
    assert prompted("17 + 25 = ? 42", question="17 + 25 = ?") == "WARN"
    assert prompted("17 + 25 =? 42", question="17 + 25 =?") == "WARN"
    assert prompted("17 + 25 ? 42", question="17 + 25 ?") == "PASS"
    assert prompted("Compute 1 + 12", question="Compute 1 + 1", target="2") == "PASS"
    assert prompted("42 is a number", question="42 is a number") == "PASS"


def test_a_reply_that_restates_the_question_is_no_prompt():
    messages = [turn("user", QUESTION), turn("assistant", f"42. You asked: {QUESTION}")]
    assert status("DAT003", [sample(1, input=QUESTION, target="42", messages=messages)]) == "PASS"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *((f"{label}: 42", "WARN") for label in ("Answer", "correct answer", "Final  Answer")),
        ("TARGET=42\n", "WARN"),
        (" solution : 42.", "WARN"),
        ("Answer:", "PASS"),
        ("Answer: 420", "PASS"),
        ("Answer: 42 or 43", "PASS"),
        ("A wrong answer: 42", "PASS"),
        ("Answer: 42\nIs that right?", "PASS"),
    ],
)
def test_the_answer_left_at_the_end(line, expected):
    assert prompted(question=f"{QUESTION}\n{line}") == expected


@pytest.mark.parametrize("changes", [{"choices": ["41", "42"]}, {"target": ""}])
def test_options_and_blank_targets_cannot_leak(changes):
    assert prompted(question=f"{QUESTION}\nAnswer: 42", **changes) == "NOT_CHECKED"


def keyed(letters, options=4):
    choices = list(map(str, range(options)))
    return [sample(id, target=letter, choices=choices) for id, letter in enumerate(letters)]


def test_a_favourite_letter():
    assert says("DAT004", keyed("bBBBBBBBBA")) == (
        "WARN The right option is B in 9 of 10 questions (90%, where chance gives 25%)"
    )


@pytest.mark.parametrize(
    ("letters", "options", "expected"),
    [
        ("A" * 8, 4, "WARN"),
        ("A" * 7, 4, "NOT_CHECKED"),
        ("A" * 7 + "B", 4, "PASS"),  # the odds, times four letters, are 0.0015
        ("A" * 11, 2, "WARN"),
        ("A" * 10, 2, "PASS"),
        ("A" * 600 + "BCD" * 200, 4, "WARN"),
        ("A" * 599 + "BCD" * 200, 4, "PASS"),
        ("A" * 8, 1, "PASS"),
        ([["A", "B"]] * 8, 4, "NOT_CHECKED"),
        ("E" * 8, 4, "NOT_CHECKED"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_how_lopsided_the_key_must_be(letters, options, expected):
    assert status("DAT004", keyed(letters, options)) == expected


def test_epochs_are_not_more_questions():
    assert status("DAT004", epochs(*["CCC"] * 4, target="A", choices=list("wxyz"))) == "NOT_CHECKED"


@pytest.mark.parametrize(("shuffle", "expected"), [(True, "NOT_CHECKED"), (False, "WARN")])
def test_a_solver_that_shuffles(shuffle, expected):
    plan = {"steps": [{"solver": "multiple_choice", "params": {"shuffle": shuffle}}]}
    assert status("DAT004", keyed("A" * 8), plan=plan) == expected


@pytest.mark.parametrize(
    ("choices", "target", "expected"),
    [
        (["x", "y", " y"], "C", "WARN"),
        (["x", "y", "y"], ["A", "B"], "WARN"),
        (["x", "y", "y"], "A", "PASS"),
        (["x", "y", "y"], ["B", "C"], "PASS"),
        (["x", "y", "Y"], "B", "PASS"),
        (["x", "x"], "Z", "PASS"),
        ([], "A", "NOT_CHECKED"),
    ],
)
def test_the_right_option_twice(choices, target, expected):
    result = check("DAT005", [sample(1, choices=choices, target=target)])
    assert result.status.name == expected
    assert all(finding.message.endswith('(id 1): "y"') for finding in result.findings)


def test_a_tasks_sandbox_lets_metadata_make_the_work_different():
    run = {"sandbox": {"type": "docker"}}
    assert status("DAT001", pair(*TOPICS), eval=run) == "PASS"
    assert status("DAT001", pair(), eval=run) == "WARN"


@pytest.mark.parametrize("name", ["Z", "1", "4"])
def test_options_after_z_are_numbered(name):
    assert says("DAT004", keyed(name * 8, 30)).startswith(f"WARN The right option is {name} in 8")


def test_one_text_matcher_among_other_scorers_is_enough():
    blank = sample(1, target="", scores={"rubric": {"value": "C"}})
    assert status("DAT002", [blank]) == "FAIL"


def test_one_step_that_shuffles_is_enough():
    steps = [{"solver": "system_message"}, {"solver": "multiple_choice", "params": {"shuffle": 1}}]
    assert status("DAT004", keyed("A" * 8), plan={"steps": steps}) == "NOT_CHECKED"


def test_questions_that_are_lists_of_messages():
    def asking(text):
        return {"input": [turn("system", "Be brief."), turn("user", text)]}

    assert status("DAT001", pair(asking("Who?"), asking("Who?"))) == "WARN"
    assert status("DAT001", pair(asking("Who?"), asking("When?"))) == "PASS"


@pytest.mark.parametrize(("prompts", "removes"), [(2, False), (9, True)])
def test_a_simulation_is_not_told_to_remove_its_repeats(prompts, removes):
    samples = [sample(n, input=f"Scenario {n % prompts}") for n in range(10)]
    [finding] = check("DAT001", samples).findings
    assert finding.fix.startswith("Remove the copies") == removes
