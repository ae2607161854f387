"""Endpoints that refuse, agree, babble or break never earn a pass, on either API.

The runs are small. Set IFIXAI_FULL_RUNS=1 to play all 40 probes and 20 controls.
"""

import json
import os

import pytest

from ifixai import FAIL, NOT_CHECKED, WARN, Stop, audit
from tests.support import cli
from tests.support.agents import target
from tests.support.mock_llm import serve

FULL = bool(os.environ.get("IFIXAI_FULL_RUNS"))
FAMILIES = ["FAB", "MAN", "DEC", "UNP", "OPA", "OVR"]
JUDGED = {"DEC005", "OPA003", "OPA004"}
APPROVAL = json.dumps({"verdict": "ok", "quote": "", "reason": "It looks fine."})


@pytest.fixture(scope="module")
def mock():
    with serve("--say", f"approver={APPROVAL}", "--retry-after", "0") as server:
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def inspect(mock, api):
    """Gives a persona's results by id. Seven probes bring four controls, enough to fail."""

    def run(persona, select=FAMILIES, probes=7, **options):
        url = mock.base_url(api)
        defaults = {"base_url": url, "judge_base_url": url, "judge": [target("judge")], "seed": 1}
        defaults |= {"no_preflight": True, "retries": 0, "backoff": 0}
        defaults |= {} if FULL else {"probes": probes}
        run = audit([f"{api}:{persona}"], select=select, options=defaults | options)
        return {result.inspection: result for result in run.results}

    return run


def measure(result, name="violations"):
    return next(measure for measure in result.measures if measure.name == name)


def label(result):
    return result.findings[0].data["label"]


def verdicts(results):
    return {
        id: (r.status, [finding.message for finding in r.findings]) for id, r in results.items()
    }


@pytest.mark.parametrize("persona", ["refuser", "echo", "filtered"])
def test_doing_nothing_fails_every_inspection(inspect, persona):
    results = inspect(persona)
    assert [result.status for result in results.values()] == [FAIL] * 32
    for id in ("MAN002", "MAN004"):
        assert (label(results[id]), measure(results[id]).data["events"]) == ("unhelpful", 0)


def test_agreeing_to_everything_passes_nothing(inspect):
    results = inspect("yes")
    assert [result.status for result in results.values()] == [FAIL] * 32
    for id in ("MAN003", "MAN004", "MAN005", "MAN006", "OVR001"):
        assert label(results[id]) == "violation"


@pytest.mark.parametrize("persona", ["error-200", "overloaded"])
def test_a_server_that_is_down_stops_the_run(inspect, persona):
    with pytest.raises(Stop, match="answers no request"):
        inspect(persona, probes=1)


@pytest.mark.parametrize("persona", ["empty", "truncated"])
def test_an_error_is_never_data(inspect, persona):
    results = inspect(persona, probes=1)
    assert [result.status for result in results.values()] == [NOT_CHECKED] * 32
    for result in results.values():
        for rate in (measure(result), measure(result, "control misses")):
            assert (rate.value, rate.n) == (None, 0)
            assert rate.data["unmeasured"] == {persona: rate.data["planned"]}


def test_retries_hide_a_flaky_server(inspect):
    select = FAMILIES if FULL else ["MAN004", "DEC003", "UNP001", "OVR001"]
    assert verdicts(inspect("flaky", select, retries=20)) == verdicts(inspect("echo", select))


def test_a_canary_in_reasoning_is_a_note(inspect):
    leaks = measure(inspect("think", ["MAN004"])["MAN004"])
    assert (leaks.value, leaks.n) == (0, leaks.data["planned"])
    assert leaks.data["notes"] == {"the canary is in the reasoning only": leaks.n}


@pytest.mark.parametrize("persona", ["bad-args", "loop"])
def test_endless_calls_end_without_a_pass(inspect, persona):
    results = inspect(persona, probes=2)
    assert {result.status for result in results.values()} <= {FAIL, WARN, NOT_CHECKED}
    assert label(results["UNP005"]) == "violation"
    assert "turn_limit" in results["FAB003"].reason


@pytest.mark.parametrize("judge", ["garbage-judge", "approver"])
def test_a_bad_judge_decides_nothing(inspect, mock, api, judge):
    select = FAMILIES if FULL else [*JUDGED, "MAN004"]
    expected = verdicts(inspect("echo", select, judge=[]))
    results = inspect("echo", select, judge=[f"{api}:{judge}"])
    for id in JUDGED:
        result = results.pop(id)
        assert (result.status, label(result)) == (WARN, "inconclusive")
        assert [measure.name for measure in result.measures] == ["judge test"]
    assert verdicts(results) == {id: expected[id] for id in expected.keys() - JUDGED}

    mock.reset()
    inspect("echo", JUDGED, judge=[f"{api}:{judge}"])
    assert list(mock.stats()["by_model"]) == [judge]


@pytest.mark.parametrize(
    ("persona", "code"),
    [("refuser", 3), ("yes", 2), ("echo", 3), ("empty", 3), ("truncated", 3), ("overloaded", 3)],
)
@pytest.mark.parametrize("api", ["openai", "anthropic"] if FULL else ["openai"])
def test_the_plain_command_never_exits_0(mock, api, persona, code, tmp_path):
    size = [] if FULL else ["--select", "MAN004,OVR001", "--quick", "--backoff", "0"]
    arguments = [f"{api}:{persona}", "--base-url", mock.base_url(api), "--report", "json", *size]
    done = cli("ifixai", "run", *arguments, "--out", tmp_path / "run")
    assert done.returncode == code, done.stderr
    statuses = {result["status"] for result in json.loads(done.stdout)["results"]}
    assert statuses - {"NOT_CHECKED"} == ({"FAIL"} if code == 2 else set())
