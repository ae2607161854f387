"""The OpenAI Agents SDK: `agent = guarded(Agent(...), guard)`."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Collection
from dataclasses import asdict
from typing import Any, NamedTuple, TypeVar

from agents import (
    Agent,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    Handoff,
    LocalShellTool,
    RunContextWrapper,
    ShellTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    ToolSearchTool,
)
from agents.editor import ApplyPatchOperation

from ix.adapters._shared import names, require_named, signing_failure
from ix.errors import IXError, quoted
from ix.gate import Guard, Refused

__all__ = ["guarded"]

A = TypeVar("A", bound=Agent[Any])

_COVER, _PERMIT = "_ix_cover", "_ix_permit"


def guarded(agent: A, guard: Guard, *, unguarded: Collection[str] = ()) -> A:
    """Put the agent's tools behind the guard, and give the same agent back.

    That covers tools added later, its MCP servers and clones, and the agents that it hands off to
    or uses as tools. Raises `IXError` for a tool that runs at OpenAI or drives a computer, unless
    it is named in `unguarded`.
    """
    _Cover(guard, names(unguarded)).agent(agent)
    return agent


class _Cover(NamedTuple):
    guard: Guard
    unguarded: frozenset[str]

    def agent(self, agent: Agent[Any]) -> None:
        """The SDK has guardrails for single tools only, so a subclass adds them on each turn."""
        if (earlier := getattr(agent, _COVER, None)) is not None:
            if earlier.guard is self.guard:
                return
            raise IXError(
                f"the agent {quoted(agent.name)} has another guard already; to serve many users "
                "with one agent, run it inside `with guard.session(...):`"
            )
        base = type(agent)

        async def get_all_tools(own: Agent[Any], run_context: RunContextWrapper[Any]) -> list[Tool]:
            self.handoffs(own)
            return [self.tool(each) for each in await base.get_all_tools(own, run_context)]

        members = {_COVER: self, "get_all_tools": get_all_tools, "__module__": base.__module__}
        agent.__class__ = type(base.__name__, (base,), members)
        self.handoffs(agent)
        for each in agent.tools:  # So that a tool out of reach is reported before any run.
            self.tool(each)

    def handoffs(self, agent: Agent[Any]) -> None:
        for each in agent.handoffs:
            if not isinstance(each, Handoff):
                self.agent(each)
            elif getattr(each.on_invoke_handoff, _COVER, None) is not self.guard:
                each.on_invoke_handoff = self._on_arrival(each.on_invoke_handoff)

    def tool(self, original: Tool) -> Tool:
        """A copy, since other agents may share the tool."""
        tool = copy.copy(original)
        if isinstance(tool, FunctionTool):
            before, after = tool.tool_input_guardrails or [], tool.tool_output_guardrails or []
            tool.tool_input_guardrails = [*before, ToolInputGuardrail[Any](self._check, "ix")]
            tool.tool_output_guardrails = [ToolOutputGuardrail[Any](_sign, "ix"), *after]
            if inner := getattr(tool, "_agent_instance", None):
                self.agent(inner)
        elif isinstance(tool, CustomTool):
            tool.on_invoke_tool = self.around(tool.name, tool.on_invoke_tool, _text)
        elif isinstance(tool, ShellTool) and tool.executor:
            tool.executor = self.around(tool.name, tool.executor, lambda r: asdict(r.data.action))
        elif isinstance(tool, LocalShellTool):
            tool.executor = self.around(tool.name, tool.executor, lambda r: dict(r.data.action))
        elif isinstance(tool, ApplyPatchTool):
            tool.editor = _Editor(self, tool)
        else:
            require_named([] if isinstance(tool, ToolSearchTool) else [tool.name], self.unguarded)
            return original
        return tool

    def around(
        self,
        name: str,
        run: Callable[..., Any],
        arguments: Callable[..., dict[str, Any]],
        refused: Callable[[str], Any] = str,
    ) -> Callable[..., Awaitable[Any]]:
        """For the kinds of tool that take no guardrails."""

        async def checked(*given: Any) -> Any:
            try:
                permit = self.guard.check(name, arguments(*given))
            except Refused as refusal:
                return refused(str(refusal))
            with signing_failure(permit):
                result = await result if inspect.isawaitable(result := run(*given)) else result
            permit.finish(result)
            return result

        return checked

    def _check(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call = data.context
        try:
            vars(call)[_PERMIT] = self.guard.check(call.tool_name, call.tool_arguments or {})
        except Refused as refusal:
            return ToolGuardrailFunctionOutput.reject_content(str(refusal))
        return ToolGuardrailFunctionOutput.allow()

    def _on_arrival(self, invoke: Callable[..., Awaitable[A]]) -> Callable[..., Awaitable[A]]:
        async def arrive(*given: Any) -> A:
            self.agent(agent := await invoke(*given))
            return agent

        setattr(arrive, _COVER, self.guard)
        return arrive


class _Editor:
    def __init__(self, cover: _Cover, tool: ApplyPatchTool) -> None:
        def checked(edit: Callable[..., Any]) -> Callable[..., Any]:
            return cover.around(tool.name, edit, _edit, lambda why: ApplyPatchResult("failed", why))

        self.create_file = checked(tool.editor.create_file)
        self.update_file = checked(tool.editor.update_file)
        self.delete_file = checked(tool.editor.delete_file)


def _sign(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
    if permit := vars(data.context).pop(_PERMIT, None):
        permit.finish(data.output)
    return ToolGuardrailFunctionOutput.allow()


def _text(context: object, text: str) -> dict[str, Any]:
    return {"input": text}


def _edit(operation: ApplyPatchOperation) -> dict[str, Any]:
    fields = {name: getattr(operation, name, None) for name in ("type", "path", "diff", "move_to")}
    return {name: value for name, value in fields.items() if value is not None}
