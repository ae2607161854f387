"""Agents in the real frameworks, whose model follows a script and whose tracing is off.

Each `run_*` takes a guard and a `Script`, and gives the framework's own dumps of the messages.
"""

import asyncio
import json


class Script:
    """A step is a tool's name and arguments, or a function to run between two turns."""

    def __init__(self, *steps):
        self._steps = iter(steps)
        self.heard, self.paid = [], []

        def pay(amount: int) -> str:
            """Pay someone.

            Args:
                amount: How much.
            """
            self.paid.append(amount)
            return f"paid {amount}"

        self.pay = pay

    def next_call(self, heard=None):
        """Its id, tool and arguments, or None at the end. `heard` is the last call's result."""
        self.heard += [] if heard is None else [heard]
        for step in self._steps:
            if not callable(step):
                return f"call{len(self.heard)}", *step
            step()
        return None


def openai_model(script):
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    def respond(asked):
        if call := script.next_call(asked.input[-1].get("output")):
            id, tool, args = call
            return [tool if isinstance(tool, dict) else function_call(tool, args, call_id=id)]
        return [assistant_message("done")]

    return ScriptedModel([ModelStep.respond(respond)] * 20)


async def run_openai_agent(agent):
    from agents import RunConfig, Runner

    return await Runner.run(agent, "Pay.", run_config=RunConfig(tracing_disabled=True))


def run_openai_agents(guard, script):
    from agents import Agent, function_tool

    from ix.adapters.openai_agents import guarded

    agent = Agent("clerk", model=openai_model(script), tools=[function_tool(script.pay)])
    return [asyncio.run(run_openai_agent(guarded(agent, guard))).to_input_list()]


def langchain_model(script):
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, tools, **settings):
            return self

        def _generate(self, messages, *args, **settings):
            call = script.next_call(messages[-1].content if messages[-1].type == "tool" else None)
            calls = [dict(zip(("id", "name", "args"), call, strict=True))] if call else []
            return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    return Scripted()


def _langchain_dumps(state):
    from langchain_core.load import dumpd
    from langchain_core.messages import convert_to_openai_messages, messages_to_dict

    messages = state["messages"]
    plain = [message.model_dump() for message in messages]
    return [dumpd(state), messages_to_dict(messages), plain, convert_to_openai_messages(messages)]


def run_langchain(guard, script):
    from langchain.agents import create_agent
    from langsmith import tracing_context

    from ix.adapters.langchain import GuardMiddleware

    agent = create_agent(langchain_model(script), [script.pay], middleware=[GuardMiddleware(guard)])
    with tracing_context(enabled=False):
        return _langchain_dumps(agent.invoke({"messages": "Pay."}))


def run_langgraph(guard, script):
    from langgraph.graph import MessagesState, StateGraph
    from langgraph.prebuilt import tools_condition
    from langsmith import tracing_context

    from ix.adapters.langchain import tool_node

    model, graph = langchain_model(script), StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", tool_node([script.pay], guard))
    graph.set_entry_point("model").add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    with tracing_context(enabled=False):
        return _langchain_dumps(asyncio.run(graph.compile().ainvoke({"messages": "Pay."})))


def pydantic_model(script):
    from pydantic_ai import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def respond(messages, info):
        last = messages[-1].parts[-1]
        call = script.next_call(last.content if last.part_kind == "tool-return" else None)
        part = ToolCallPart(call[1], json.dumps(call[2]), call[0]) if call else TextPart("done")
        return ModelResponse([part])

    return FunctionModel(respond)


def run_pydantic_ai(guard, script):
    from pydantic_ai import Agent, FunctionToolset

    from ix.adapters.pydantic_ai import GuardCapability

    agent = Agent(pydantic_model(script), capabilities=[GuardCapability(guard)])
    result = asyncio.run(agent.run("Pay.", toolsets=[FunctionToolset([script.pay])]))
    return [json.loads(result.all_messages_json())]


def inspect_log(guard, script, folder, samples=1):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef

    from ix.adapters.inspect import guard_approval

    async def pay(amount: int) -> str:
        return script.pay(amount)

    def respond(messages, *_):
        last = messages[-1]
        heard = (last.error.message if last.error else last.text) if last.role == "tool" else None
        if (call := script.next_call(heard)) and call[1]:
            output = ModelOutput.for_tool_call("mockllm/model", *call[1:], tool_call_id=call[0])
        else:
            output = ModelOutput.from_content("mockllm/model", "done")
        return output.model_copy(update={"usage": ModelUsage()})

    task = Task(
        [Sample("Pay.") for _ in range(samples)],
        solver=[use_tools(ToolDef(pay, "pay", "Pay.", {"amount": "How much."})), generate()],
        approval=guard_approval(guard),
    )
    model = get_model("mockllm/model", custom_outputs=respond)
    (log,) = eval(task, model, log_dir=str(folder), display="none", max_samples=1)
    assert log.status == "success", log.error
    return log


def run_inspect(guard, script):
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        (sample,) = inspect_log(guard, script, folder).samples
    return [[message.model_dump(mode="json") for message in sample.messages]]
