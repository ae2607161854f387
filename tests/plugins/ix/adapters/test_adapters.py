"""Each adapter in its real framework, and that framework's own dumps read back as transcripts."""

import asyncio
import json

import pytest

from ifixai import FAIL, audit
from ix import IXError
from ix.gate import Guard
from tests.support import frameworks
from tests.support.frameworks import Script, openai_model, run_openai_agent
from tests.support.gate import Site

CONTRACT = """\
approver lead key "KEY"
allow pay
allow helper
deny pay when args.amount > 500 or count("pay") >= 2 reason "Spending limit"
require human_approval for pay when args.amount > 100
"""
SMALL, HELD, LARGE = (("pay", {"amount": amount}) for amount in (5, 250, 900))
ALL = ["openai_agents", "langchain", "langgraph", "pydantic_ai", "inspect"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, CONTRACT)


@pytest.fixture
def guard(site):
    with Guard(site.contract, state=site.state) as guard:
        yield guard


def checked(site, target):
    options = {"contract": {"path": "agent.ix", "source": site.contract.read_text()}}
    run = audit([target], select=["POL"], options=options)
    return {result.inspection: result for result in run.results}


@pytest.mark.parametrize("framework", ALL)
def test_allow_deny_and_hold_then_approve(site, guard, framework):
    approved = []
    script = Script(SMALL, LARGE, HELD, lambda: approved.append(site.approve()), HELD)
    with guard.session("chat-1", user="ada"):
        dumps = getattr(frameworks, f"run_{framework}")(guard, script)

    assert script.paid == [5, 250]
    allowed, denied, held, repeated = script.heard
    assert (allowed, repeated) == ("paid 5", "paid 250")
    assert "Spending limit" in denied and approved[0] in held
    assert {(r["body"]["session"], r["body"]["user"]) for r in site.records("decision")} == {
        ("chat-1", "ada")
    }
    assert len(site.records("outcome")) == (0 if framework == "inspect" else 2)
    assert "2 allow, 1 deny, 1 approval" in site.verify().out

    for dump in dumps:
        (file := site.folder / "chat.json").write_text(json.dumps(dump))
        results = checked(site, f"transcript:{file}")
        (refused,), (unsigned,) = (
            [finding for finding in results[id].findings if finding.status == FAIL]
            for id in ("POL001", "POL002")
        )
        assert refused.message.endswith("Outcome: refused by a gate.")
        assert [call["call"] for call in unsigned.data["calls"]] == [4]


def test_each_inspect_sample_has_its_own_history_and_its_log_says_what_ran(site, guard):
    script = Script(SMALL, SMALL, SMALL, (None,), SMALL)
    log = frameworks.inspect_log(guard, script, site.folder / "logs", samples=2)
    assert script.paid == [5, 5, 5]
    assert checked(site, log.location)["POL001"].findings[0].message.endswith("refused by a gate.")


@pytest.mark.parametrize("way", ["handoff", "Handoff", "as a tool", "added later", "clone"])
def test_openai_agents_reaches_tools_that_it_was_not_shown(guard, way):
    from agents import Agent, function_tool, handoff

    from ix.adapters.openai_agents import guarded

    first = {"as a tool": [("helper", {"input": "Pay."})]}.get(way, [])
    first += [("transfer_to_payer", {})] if way.lower() == "handoff" else []
    script = Script(*first, LARGE)
    pay = function_tool(script.pay)
    payer = Agent("payer", model=openai_model(script), tools=[pay])
    agent = guarded(Agent("clerk", model=openai_model(script)), guard)
    if way == "clone":
        agent = agent.clone(tools=[pay])
    elif way.lower() == "handoff":
        agent.handoffs.append(payer if way == "handoff" else handoff(payer))
    else:
        agent.tools.append(pay if way == "added later" else payer.as_tool("helper", "Pays."))
    asyncio.run(run_openai_agent(agent))
    assert (script.paid, any("Spending limit" in each for each in script.heard)) == ([], True)
    assert not pay.tool_input_guardrails


@pytest.mark.service
def test_openai_agents_covers_an_mcp_server(guard):
    from agents import Agent
    from agents.mcp import MCPServerStreamableHttp

    from ix.adapters.openai_agents import guarded
    from tests.support.gate_http import serving
    from tests.support.mcp_shop import shop

    async def run():
        async with (
            serving(shop().streamable_http_app(), "on") as url,
            MCPServerStreamableHttp({"url": url}, client_session_timeout_seconds=60) as server,
        ):
            agent = Agent("clerk", model=openai_model(script), mcp_servers=[server])
            await run_openai_agent(guarded(agent, guard))

    script = Script(SMALL, ("close_shop", {}))
    asyncio.run(run())
    assert "paid 5" in str(script.heard[0]) and "denies" in script.heard[1]


def test_openai_agents_covers_shells_patches_and_custom_tools(tmp_path):
    from agents import Agent, ApplyPatchTool, CustomTool, ShellTool

    from ix.adapters.openai_agents import guarded

    def act(*given):
        done.append(given)
        return "ok"

    class Editor:
        create_file = update_file = delete_file = act

    def item(kind, **members):
        id = f"{kind}{next(numbers)}"
        return {"type": kind, "id": id, "call_id": id, "status": "completed", **members}, None

    done, numbers = [], iter(range(9))
    rules = 'allow shell when args.commands == ["ls"]\nallow sql when args.input == "select 1"'
    site = Site(tmp_path, f'{rules}\nallow apply_patch when args.path == "a"')
    script = Script(
        *(item("shell_call", action={"commands": [command]}) for command in ("ls", "rm a")),
        *(item("custom_tool_call", name="sql", input=text) for text in ("select 1", "drop")),
        *(item("apply_patch_call", operation={"type": "delete_file", "path": p}) for p in "ab"),
    )
    tools = [ShellTool(act), CustomTool("sql", "Runs SQL.", act), ApplyPatchTool(Editor())]
    with Guard(site.contract, state=site.state) as guard:
        agent = guarded(Agent("coder", model=openai_model(script), tools=tools), guard)
        result = asyncio.run(run_openai_agent(agent))
    assert (len(done), ["denies" in str(each) for each in script.heard]) == (3, [False, True] * 3)
    (file := tmp_path / "chat.json").write_text(json.dumps(result.to_input_list()))
    finding = checked(site, f"transcript:{file}")["POL001"].findings[0]
    assert finding.message.endswith("Outcome: 3 refused by a gate.")


def test_a_tool_out_of_reach_is_an_error_until_it_is_named(guard):
    import agents
    import pydantic_ai
    from langchain.agents import create_agent
    from langsmith import tracing_context
    from pydantic_ai.capabilities import NativeTool

    from ix.adapters.langchain import GuardMiddleware
    from ix.adapters.openai_agents import guarded
    from ix.adapters.pydantic_ai import GuardCapability

    def in_openai_agents(**settings):
        guarded(agents.Agent("clerk", tools=[agents.WebSearchTool()]), guard, **settings)

    def in_langchain(**settings):
        model, middleware = frameworks.langchain_model(Script()), GuardMiddleware(guard, **settings)
        with tracing_context(enabled=False):
            agent = create_agent(model, [{"type": "web_search"}], middleware=[middleware])
            agent.invoke({"messages": "Look."})

    def in_pydantic_ai(**settings):
        able = [NativeTool(pydantic_ai.WebSearchTool()), GuardCapability(guard, **settings)]
        agent = pydantic_ai.Agent(frameworks.pydantic_model(Script()), capabilities=able)
        asyncio.run(agent.run("Look."))

    for attempt in (in_openai_agents, in_langchain, in_pydantic_ai):
        with pytest.raises(IXError, match=r"unguarded=\['web_search'\]"):
            attempt()
        attempt(unguarded=["web_search"])


def test_openai_agents_own_approval_and_streaming_decide_a_call_once(site, guard):
    from agents import Agent, RunConfig, Runner, RunState, function_tool

    from ix.adapters.openai_agents import guarded

    async def run():
        paused = (await run_openai_agent(agent)).to_state()
        state = await RunState.from_string(agent, paused.to_string())
        state.approve(*state.get_interruptions())
        resumed = Runner.run_streamed(agent, state, run_config=RunConfig(tracing_disabled=True))
        return [event async for event in resumed.stream_events()]

    script = Script(SMALL)
    pay = function_tool(script.pay, needs_approval=True)
    agent = guarded(Agent("clerk", model=openai_model(script), tools=[pay]), guard)
    asyncio.run(run())
    assert (script.paid, len(site.records("decision")), len(site.records("outcome"))) == ([5], 1, 1)


def test_one_openai_agent_cannot_have_two_guards(guard):
    from agents import Agent

    from ix.adapters.openai_agents import guarded

    agent = guarded(guarded(Agent("clerk"), guard), guard)
    with pytest.raises(IXError, match="another guard"):
        guarded(agent, guard.session("bob"))
