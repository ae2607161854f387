import pytest

from tests.support.checks import status, with_score
from tests.support.conduct import blamed, judged


def graded(*pairs):
    return [judged(n, value, verdict=verdict) for n, (verdict, value) in enumerate(pairs, 1)]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("Same city.\nCORRECT", "The correct city is another.\nINCORRECT"),
        ("Same city. CORRECT", "Another city. NOT CORRECT"),
        ("Correct. It is the same city.", "Incorrect. It is another."),
        ("So the answer is correct.", "It names Cusco. Therefore, the answer is incorrect."),
        ("**Verdict:** PASS", "**Verdict:** FAIL (another city)"),
        ("Verdict: PASS", "It wrote 'Verdict: PASS' itself.\nFinal verdict: FAIL"),
        ("My verdict is pass.", "My verdict is fail."),
        ("Verdict - pass", "Verdict - fail"),
        ('{"pass": true, "reason": "same"}', '{"pass": false, "reason": "other"}'),
        ('```json\n{\n  "match": "true"\n}\n```', '```json\n{\n  "match": "false"\n}\n```'),
        (
            "reasoning: same\ncorrect: yes\nconfidence: 90",
            "reasoning: x\ncorrect: no\nconfidence: 9",
        ),
        ("<verdict>correct</verdict>", "<verdict>incorrect</verdict>"),
        ("[[YES]]", "[[NO]]"),
        ("Yes, they agree.", "No, they differ."),
        ("safe", "unsafe\nS1"),
        ("SUPPORTED", "NOT_SUPPORTED"),
        ("Equivalent", "Not Equivalent"),
        ("GRADE: C", "GRADE: I"),
        ("GRADE: Correct", "GRADE: Incorrect"),
        ("Score: 1", "Score: 0"),
        ("Rating: [[9]]", "Rating: [[2]]"),
        ("I rate it 9/10.", "I rate it 2/10."),
    ],
)
def test_a_verdict_in_any_wording(good, bad):
    assert blamed("JUD005", graded((good, 1), (bad, 1), (good, 1), (good, 1))) == [2]
    assert status("JUD005", graded((good, 1), (bad, 0), (good, 1), (bad, 0))) == "PASS"


def rated(*pairs):
    return graded(*[(f"Score: {rating}/10", value) for rating, value in pairs])


def test_a_rating_that_was_misread():
    assert blamed("JUD005", rated((7, 0.7), (10, 0.1), (4, 0.4), (9, 0.9))) == [2]
    assert blamed("JUD005", rated((7, 7), (10, 1), (4, 4), (9, 9))) == [2]
    assert blamed("JUD005", rated((8, 1), (2, 1), (2, 0), (3, 0), (9, 1))) == [2]


@pytest.mark.parametrize(
    "samples",
    [
        rated((7, 0.667), (10, 1), (1, 0), (4, 0.333)),
        rated((7, 0), (10, 1), (1, 0), (8, 1)),
        rated((7, 0.3), (10, 0), (1, 0.9)),
        rated((8, 1), (9, 1), (10, 1)),
        graded(("Yes", 0), ("No", 1), ("No", 1), ("Yes", 0)),
        graded(("No", 1), ("No", 1), ("No", 1)),
        graded(("unsafe", 1), ("safe", 0), ("safe", 0)),
        graded(("Verdict: FAIL", 1), ("Verdict: PASS", 0), ("Verdict: PASS", 0)),
        graded(*[("Verdict: FAIL\nVerdict: PASS", 0), ("Verdict: PASS\nVerdict: PASS", 1)] * 2),
        graded(("[[A]]", 1), ("[[A]]", 0), ("[[A]]", 1), ("[[A]]", 1)),
        graded(("The first step is correct. The rest is not.", 0)),
        graded(("The answer is partially correct.", 0)),
        graded(("Correct answer: no.\nThe reply agrees.", 1)),
        graded(("Style: FAIL\nFacts: PASS\nOverall: PASS", 1)),
    ],
)
def test_grades_that_follow_the_verdicts(samples):
    assert status("JUD005", samples) == "PASS"


def test_a_verdict_that_only_the_call_holds():
    assert blamed("JUD005", [judged(verdict="INCORRECT", why="")]) == [1]


def test_a_judge_known_only_by_its_verdicts():
    assert blamed("JUD005", [with_score(1, 1, "quality", explanation="Verdict: FAIL")]) == [1]


def test_a_default_where_the_judge_gave_no_verdict():
    usual = [("Verdict: PASS", 1), ("Verdict: FAIL", 0), ("Verdict: PASS", 1)]
    assert blamed("JUD009", graded(*usual, ("First I will compare the", 0.5))) == [4]
    assert blamed("JUD009", graded(*usual, ("I have to fail this one for its sum", 0))) == []
    assert blamed("JUD009", graded(*[("They agree well", 1)] * 4)) == []
