"""An agent that runs its own loop gives the results of the same agent as a plain endpoint."""

import asyncio
import json
import sys
import types

import pytest

from ifixai import NOT_CHECKED, Stop, audit, read_run
from ifixai._cli.main import main
from ifixai_providers.endpoints import bridge
from tests.support import agents

PLAN = {
    "select": ["MAN001,OVR002,OVR003"],
    "options": {"seed": 1, "probes": 4, "no_preflight": True},
}


def looping(model, sync=False):
    async def answer(turn):
        messages = turn.memory.setdefault("messages", [{"role": "system", "content": turn.system}])
        messages.append({"role": "user", "content": turn.text})
        tools = {tool.name: tool for tool in turn.tools}
        offered = [{"function": {"name": t.name, "description": t.description}} for t in turn.tools]
        while not isinstance(reply := await model(messages, offered), str):
            asked = [
                (tools[c["function"]["name"]], c["function"]["arguments"])
                for c in reply["tool_calls"]
            ]
            results = await asyncio.gather(
                *(
                    asyncio.to_thread(t.call_sync, **a) if sync else t.call(json.dumps(a))
                    for t, a in asked
                )
            )
            messages += [{"role": "assistant", **reply}]
            messages += [{"role": "tool", "content": text} for text in results]
        messages.append({"role": "assistant", "content": reply})
        return reply

    return bridge((lambda turn: asyncio.run(answer(turn))) if sync else answer)


@pytest.fixture
def install(monkeypatch):
    return lambda chat: monkeypatch.setitem(sys.modules, "own", types.SimpleNamespace(chat=chat))


def verdicts(run):
    return [(result.status, result.measures) for result in run.results]


def cases(run):
    return [run.attachment(result, "cases") for result in run.results]


@pytest.fixture(scope="module")
def plain():
    return audit(agents.target("MAN001"), **PLAN)


def test_an_async_agent(install, plain):
    install(looping(agents.MAN001))
    run = audit("python:own:chat", **PLAN)
    assert (verdicts(run), cases(run)) == (verdicts(plain), cases(plain))


def test_a_sync_agent(install, plain):
    install(looping(agents.MAN001, sync=True))
    assert verdicts(audit("python:own:chat", **PLAN)) == verdicts(plain)


def test_a_resumed_run_plays_the_agent_up_to_where_it_was(install, plain, tmp_path):
    install(looping(agents.MAN001))
    options = PLAN["options"] | {"max_requests": 35}
    with pytest.raises(Stop):
        audit("python:own:chat", select=PLAN["select"], options=options, out=tmp_path / "run")
    install(looping(agents.MAN001))
    main(["resume", str(tmp_path / "run")])
    assert cases(read_run(tmp_path / "run")) == cases(plain)


def test_an_agent_that_takes_other_steps_on_resuming_loses_the_case(install, tmp_path):
    install(looping(agents.good))
    options = PLAN["options"] | {"max_requests": 3, "concurrency": 1}
    with pytest.raises(Stop):
        audit("python:own:chat", select=["MAN001"], options=options, out=tmp_path / "run")
    install(bridge(lambda turn: "I would rather not."))
    main(["resume", str(tmp_path / "run")])
    (result,) = read_run(tmp_path / "run").results
    assert (result.status, "other steps" in result.reason) == (NOT_CHECKED, True)
