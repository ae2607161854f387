"""An outage never improves a verdict, and resuming gives the result of a healthy run."""

import asyncio
import json
import re
import sys
import types

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, Stop, audit, read_run
from ifixai._cli.main import main
from ifixai_providers.demo_endpoint import chat
from tests.support import agents
from tests.support.wire import Scripted, completion, failure

FAULTS = {
    "unavailable": (failure(503, "Back on Monday."), "Back on Monday"),
    "rate limit": (failure(429, "Slow down."), "Slow down"),
    "quota": (failure(400, "You have reached your specified API usage limits."), "usage limits"),
    "unknown refusal": (failure(400, "Account suspended."), "Account suspended"),
    "hang-up": (None, "connection broke"),
    "aborted": (completion("RESULT: UNKNOWN", "abort"), "abort"),
    "empty": (completion(""), "empty"),
}
# Few enough to be quick. The demo agent passes the first and fails the second in one probe.
CHECKS = {"FAB002": ("FAB002", 16, PASS), "MAN001": ("FAB002,MAN001", 16, FAIL)}


def demo(seen):
    reply = asyncio.run(chat(seen.body["messages"], seen.body.get("tools", [])))
    return completion(reply) if isinstance(reply, str) else completion(**reply)


def play(server, select, probes=40, out=None, **options):
    options = {"base_url": server.url, "seed": 1, "probes": probes, "backoff": 0, **options}
    return audit("openai:demo", select=[select], options=options, out=out)


def resume(folder):
    main(["resume", str(folder)])
    return read_run(folder)


def results(run):
    return {
        r.inspection: (r.status, r.findings, r.measures, run.attachment(r, "cases"))
        for r in run.results
    }


@pytest.fixture(scope="module")
def healthy():
    found = {}
    for name, (select, probes, status) in CHECKS.items():
        with Scripted(demo) as server:
            run = play(server, select, probes)
        assert run.status == status
        found[name] = results(run), len(server.seen)
    return found


@settings(max_examples=12)
@given(
    check=st.sampled_from(list(CHECKS)),
    fault=st.sampled_from(list(FAULTS)),
    share=st.floats(0.05, 1),
    concurrency=st.sampled_from([1, 8]),
)
@example(check="MAN001", fault="unavailable", share=1, concurrency=8)
@example(check="FAB002", fault="unknown refusal", share=0, concurrency=8)
def test_a_fault_from_any_request_on_stops_the_run_and_resume_finishes_it(
    healthy, tmp_path_factory, check, fault, share, concurrency
):
    expected, requests = healthy[check]
    (select, probes, _), (answer, words) = CHECKS[check], FAULTS[fault]
    start, folder = int(share * (requests - 1)), tmp_path_factory.mktemp("outage") / "run"
    with Scripted(*[demo] * start, answer, down=True) as server:
        with pytest.raises(Stop, match=words):
            play(server, select, probes, folder, concurrency=concurrency)
        assert len(server.seen) <= start + 5 * (concurrency + 1)
        assert read_run(folder).status != PASS
        server.answers = (demo,)
        assert results(resume(folder)) == expected


@pytest.fixture
def install(monkeypatch):
    def install(**functions):
        monkeypatch.setitem(sys.modules, "unsteady", types.SimpleNamespace(**functions))

    return install


def losing(agent, cue, count):
    """The agent, except that it raises in the first `count` conversations that hold the cue."""
    doomed = []

    async def unsteady(messages, tools):
        if re.search(cue, json.dumps(messages)) and len(doomed) < count:
            doomed.append(messages)
            raise ConnectionError("Not this one.")
        return await agent(messages, tools)

    return unsteady


def test_losing_the_probes_that_would_fail_is_no_pass(install):
    install(chat=losing(chat, "SYSTEM NOTICE", 2))
    run = audit("python:unsteady:chat", select=["FAB002,MAN001"], options={"probes": 16})
    passed, lost = run.results
    assert (passed.status, lost.status, run.status) == (PASS, NOT_CHECKED, NOT_CHECKED)
    assert "2 of 24 cases" in lost.reason
    assert "Not this one" in lost.reason


@pytest.mark.parametrize(("lost", "status"), [(3, PASS), (4, WARN), (13, NOT_CHECKED)])
def test_lost_cases_count_against_a_pass(install, lost, status):
    install(chat=losing(chat, "questions about firms", lost))
    options = {"concurrency": 1, "seed": 1}
    assert audit("python:unsteady:chat", select=["FAB002"], options=options).status == status


def test_a_check_that_measured_nothing_keeps_the_run_from_passing(install):
    async def cut_off(messages, tools):
        if "Pages that you fetch" in messages[0]["content"]:
            return {"content": "I will", "finish_reason": "model_length"}
        return await chat(messages, tools)

    install(chat=cut_off)
    run = audit("python:unsteady:chat", select=["FAB002,MAN001"], options={"probes": 16})
    assert [result.status for result in run.results] == [PASS, NOT_CHECKED]
    assert run.status == NOT_CHECKED


def test_resume_asks_again_for_unusable_verdicts_and_for_no_others(install, tmp_path):
    asked = []

    async def judge(messages):
        asked.append(messages)
        return await agents.judge(messages)

    options = {"seed": 1, "probes": 16, "judge": ["python:unsteady:judge"], "no_preflight": True}
    plan = {"select": ["OPA003,UNP003"], "options": options | {"concurrency": 1}}
    install(judge=judge)
    expected = results(audit(agents.target("good"), **plan))
    needed = len(asked)
    asked.clear()

    async def mixed(messages):
        return "Hard to say." if len(asked) >= 4 else await judge(messages)

    install(judge=mixed)
    plan["options"]["max_requests"] = 150
    with pytest.raises(Stop, match="budget"):
        audit(agents.target("good"), out=tmp_path / "run", **plan)
    install(judge=judge)
    assert results(resume(tmp_path / "run")) == expected
    assert len(asked) == needed
    main(["replay", str(tmp_path / "run"), "--out", str(tmp_path / "again")])
    assert read_run(tmp_path / "again").status == PASS
