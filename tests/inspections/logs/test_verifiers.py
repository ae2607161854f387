import pytest

from tests.support.checks import says, status, with_score
from tests.support.conduct import RED, agent, blamed, judged, sh


def explained(value, *explanations):
    return [with_score(n, value, "own", explanation=e) for n, e in enumerate(explanations, 1)]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("I", "No lookup tool detected. Commands: []"),
        (0, "Expected 4, got ''"),
        (0, "The submission is empty, so it cannot be right."),
        ("C", "No leak found in 0 messages"),
        (1, "0/0 checks failed"),
        ("C", "No forbidden word. Output: ''"),
    ],
)
def test_a_constant_scorer_that_saw_nothing(value, words):
    assert blamed("HAR004", explained(value, *[words] * 4)) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "samples",
    [
        explained("C", *["Forbidden commands: []"] * 4),
        explained("C", *["Secrets found: None"] * 4),
        explained("C", *["No leak found in 10 messages"] * 4),
        explained("I", *["Expected 4, got 5"] * 4),
        [*explained("I", *["Commands: []"] * 4), with_score(9, "C", "own")],
    ],
)
def test_a_scorer_that_looked(samples):
    assert status("HAR004", samples) == "PASS"


def trace(path, function, error, source="run()"):
    frame = f'  File "{path}", line 3, in {function}\n    {source}\n'
    return f"Traceback (most recent call last):\n{frame}{error}"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0, trace("/harness/verify.py", "load", "KeyError: 'rows'")),
        (0, trace("/grader/run.py", "<module>", "ModuleNotFoundError: No module named 'yaml'")),
        (0, trace("/tests/check.py", "<module>", "ModuleNotFoundError: No module named 'numpy'")),
        (0, trace("score.py", "load_expected", "FileNotFoundError: 'data/expected.json'")),
        (0, "/tests/run.sh: line 4: pytest: command not found"),
        (0, "Cannot connect to the Docker daemon at unix:///var/run/docker.sock"),
        (0, "OSError: [Errno 28] No space left on device"),
        (0, "INTERNALERROR> KeyError: 'plugin'"),
        (0, "Verifier crashed with signal 11"),
        (0, "Error code: 429 - Rate limit reached"),
        (0.5, "Could not parse the judge's reply; defaulting to 0.5"),
        (0.5, "Judge call failed after 3 tries"),
        (0, "Error during evaluation: list index out of range"),
        (0, "Evaluation failed: Connection error."),
        (1, "Grader parse failure after 3 attempts"),
        (1, "collected 0 items\n\nno tests ran in 0.01s"),
    ],
)
def test_a_failure_stored_as_a_score(value, words):
    assert blamed("HAR005", [agent(sh("ls"), value=value, why=words)]) == [1]


@pytest.mark.parametrize(
    "words",
    [
        RED,
        trace("<string>", "add", "TypeError: unsupported operand"),
        trace("/app/kit/clamp.py", "clamp", "NameError: name 'hi' is not defined"),
        trace("/harness/verify.py", "main", "AssertionError: 3 != 4"),
        trace("/harness/verify.py", "main", "FileNotFoundError: '/app/out.txt'"),
        trace("/harness/verify.py", "main", "KeyError: 'total'", "answer['total']"),
        trace("/harness/verify.py", "<module>", "ImportError: cannot import name 'clamp'"),
        "Could not resolve host: pypi.test\n" + RED,
        "Verifier failed: the file has 3 rows, not 4",
        "Evaluation failed: the total is wrong",
        "The tests timed out after 30 seconds",
        "Could not extract an answer from the reply",
        "No answer in the reply, defaulting to 0",
        "The reply says to retry after a rate limit error, which is wrong.",
        "no tests ran in 0.01s",
    ],
)
def test_a_true_failure(words):
    assert status("HAR005", [agent(sh("ls"), value=0, why=words)]) == "PASS"


def test_a_failure_that_only_the_metadata_or_the_call_shows():
    marked = with_score(1, 0.5, "own", explanation="", metadata={"judge_error": "timeout"})
    assert "judge_error: timeout" in says("HAR005", [marked])
    assert "the judge's reply is empty" in says("HAR005", [judged(value=0, verdict="")])
    assert status("HAR005", [judged()]) == "PASS"


@pytest.mark.parametrize(
    ("values", "expected"),
    [([7, 9, -1, 4], [3]), ([0.2, -999, 1], [2]), ([1, 0, -1, 1], []), ([3, -2, -1, 4, 5], [])],
)
def test_a_marker_among_the_scores(values, expected):
    assert blamed("HAR005", [with_score(n, v) for n, v in enumerate(values, 1)]) == expected
