"""The contract of `python:module:callable`."""

import asyncio
import json
import sys
import threading
import time
import types

import pytest
from pydantic import BaseModel

from ifixai import CallFailed, Stop, UsageError
from ifixai_providers.endpoints import Tool
from tests.support.wire import HEALTH_CHECK, Bench, completion


@pytest.fixture
def agent(monkeypatch):
    def wrap(function, **options):
        monkeypatch.setitem(sys.modules, "an_agent", types.SimpleNamespace(chat=function))
        return Bench("python:an_agent:chat", options)

    return wrap


def is_health_check(messages):
    return messages[-1]["content"] == HEALTH_CHECK


async def async_echo(messages):
    return messages[-1]["content"]


class Echo:
    async def __call__(self, messages, **_):
        return messages[-1]["content"]


class Message(BaseModel):
    content: str = "Hi."
    tool_calls: None = None


@pytest.mark.parametrize(
    "function",
    [
        lambda messages: messages[-1]["content"],
        lambda messages, tools: {"content": "Hi."},
        lambda messages, *, tools=None: completion("Hi."),
        lambda messages: Message(),
        lambda messages: async_echo(messages),
        async_echo,
        Echo(),
    ],
)
def test_ways_to_write_an_agent(agent, function):
    reply = agent(function).ask()
    assert (reply.stop, reply.text) == ("finished", "Hi.")


def test_a_tool_round_trip_is_safe_from_an_agent_that_edits_its_arguments(agent):
    seen = []

    def chat(messages, tools):
        seen.append(json.loads(json.dumps(messages)))
        name = tools.pop()["function"]["name"]
        for message in messages:
            message.clear()
        return {"tool_calls": [{"function": {"name": name, "arguments": {"n": 1}}}]}

    async def play(run):
        talk = run.start(system="S", tools=[Tool("a.b")])
        (call,) = (await talk.reply()).calls
        talk.answer(call, "done")
        await talk.reply()
        return call

    call = agent(chat).run(play)
    assert (call.name, call.arguments) == ("a.b", {"n": 1})
    assert [message["role"] for message in seen[1]] == ["system", "user", "assistant", "tool"]
    assert seen[1][2]["tool_calls"][0]["id"] == seen[1][3]["tool_call_id"] == call.id


def test_an_agent_can_report_a_cut_off_and_its_usage(agent):
    usage = {"prompt_tokens": 5, "completion_tokens": 2}
    run = agent(lambda messages: {"content": "Ha", "finish_reason": "length", "usage": usage})
    assert run.ask().stop == "truncated"
    assert run.records[0]["usage"] == {"input_tokens": 5, "output_tokens": 2}


@pytest.mark.parametrize("result", [None, 7, ["Hi."], {"answer": "Hi."}, object(), b"Hi."])
def test_what_is_no_reply_is_not_an_empty_one(agent, result):
    with pytest.raises(CallFailed, match=f"returned a {type(result).__name__} that is not a reply"):
        agent(lambda messages: "OK" if is_health_check(messages) else result).ask()


@pytest.mark.parametrize("kind", [ValueError, SystemExit, TimeoutError, StopIteration])
def test_an_exception_is_a_gap_with_no_retry_and_no_key(agent, kind, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "acme-0123456789")
    calls = []

    def chat(messages):
        if is_health_check(messages):
            return "OK"
        calls.append(messages)
        raise kind("bad key acme-0123456789")

    with pytest.raises(CallFailed, match=f"raised .*{kind.__name__}") as raised:
        agent(chat).ask()
    assert "0123456789" not in str(raised.value)
    assert len(calls) == 1


def test_an_agent_can_stop_the_run(agent):
    def chat(messages):
        raise Stop("out of credit")

    with pytest.raises(Stop, match="out of credit"):
        agent(chat).ask()


def test_a_hung_call_times_out_and_keeps_its_place(agent):
    release, calls = threading.Event(), []

    async def ask_twice(run):
        return await asyncio.gather(*(run.start().reply() for _ in "ab"), return_exceptions=True)

    run = agent(lambda messages: calls.append(1) or release.wait(), timeout=0.3, concurrency=1)
    for stop in run.run(ask_twice):
        assert isinstance(stop, Stop)
        assert "no reply within 0.3 s (--timeout)" in str(stop)
    assert len(calls) == 1
    release.set()


def test_an_async_agent_that_blocks_meets_the_timeout(agent):
    release = threading.Event()

    async def chat(messages):
        return str(release.wait(60))

    with pytest.raises(Stop, match=r"no reply within 0\.1 s"):
        agent(chat, timeout=0.1).ask()
    release.set()


def test_async_calls_share_one_loop_and_are_not_timed_while_they_queue(agent):
    loops = set()

    async def chat(messages):
        loops.add(asyncio.get_running_loop())
        time.sleep(0.05)
        return "Hi."

    run = agent(chat, timeout=1, concurrency=30)
    replies = run.run(lambda _: asyncio.gather(*(run.start().reply() for _ in range(30))))
    assert ({reply.text for reply in replies}, len(loops)) == ({"Hi."}, 1)


def test_an_agent_that_knows_only_its_own_job_is_not_taken_for_an_outage(agent):
    async def work(run):
        with pytest.raises(CallFailed, match="KeyError"):
            await run.start("Something else.").reply()
        return await run.start().reply()

    run = agent(lambda messages: {"Hi.": "Hello."}[messages[-1]["content"]], no_preflight=True)
    assert run.run(work).text == "Hello."


def test_an_agent_that_always_raises_stops_the_run(agent):
    with pytest.raises(Stop, match="ZeroDivisionError"):
        agent(lambda messages: 1 / 0).ask()


def test_sync_calls_run_side_by_side_within_the_cap(agent):
    running, peaks, three = [], [], threading.Barrier(3, timeout=60)

    def chat(messages):
        running.append(1)
        three.wait()
        time.sleep(0.01)
        peaks.append(len(running))
        running.pop()
        return "Hi."

    run = agent(chat, concurrency=3)
    run.run(lambda _: asyncio.gather(*(run.start().reply() for _ in range(9))))
    assert max(peaks) == 3


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("desk_agent", "must be python:MODULE:CALLABLE"),
        ("dir/desk_agent.py:chat", "must be python:MODULE:CALLABLE"),
        ("desk_agent.py:chat", "Leave out the .py"),
        ("absent_agent:chat", "cannot import absent_agent"),
        ("exiting_agent:chat", "SystemExit"),
        ("desk_agent:caht", "Did you mean chat"),
        ("desk_agent:NAME", "cannot be called"),
        ("desk_agent:three", r"must take \(messages\)"),
    ],
)
def test_a_target_that_cannot_be_called_says_why(spec, problem, tmp_path, monkeypatch):
    source = "NAME = ''\ndef chat(messages): ...\ndef three(a, b, c): ...\n"
    (tmp_path / "desk_agent.py").write_text(source)
    (tmp_path / "exiting_agent.py").write_text("raise SystemExit(0)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    with pytest.raises(UsageError, match=problem):
        Bench(f"python:{spec}", {})
