"""LangChain: `create_agent(..., middleware=[GuardMiddleware(guard)])`. LangGraph: `tool_node`."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import ToolMessage
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from ix.adapters._shared import names, require_named, signing_failure
from ix.gate import Guard, Permit, Refused

__all__ = ["GuardMiddleware", "tool_node"]

_Result = ToolMessage | Command[Any]


class GuardMiddleware(AgentMiddleware[Any, Any]):
    """List it last, so that it sees each call as the other middleware has left it.

    A tool that runs at the model's vendor raises `IXError`, unless it is named in `unguarded`.
    """

    def __init__(self, guard: Guard, *, unguarded: Collection[str] = ()) -> None:
        super().__init__()
        self._guard, self._unguarded = guard, names(unguarded)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        if isinstance(permit := self._check(request), ToolMessage):
            return permit
        with signing_failure(permit):
            result = handler(request)
        return _signed(permit, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        if isinstance(permit := self._check(request), ToolMessage):
            return permit
        with signing_failure(permit):
            result = await handler(request)
        return _signed(permit, result)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        require_named(_at_the_vendor(request), self._unguarded)
        return handler(request)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        require_named(_at_the_vendor(request), self._unguarded)
        return await handler(request)

    def _check(self, request: ToolCallRequest) -> Permit | ToolMessage:
        call = request.tool_call
        try:
            return self._guard.check(call["name"], call["args"])
        except Refused as refusal:
            answer = {"name": call["name"], "tool_call_id": call["id"], "status": "error"}
            return ToolMessage(str(refusal), **answer)


def tool_node(tools: Sequence[Any], guard: Guard, **settings: Any) -> ToolNode:
    """A LangGraph `ToolNode` whose every call the guard decides. `settings` are that class's."""
    hooks = GuardMiddleware(guard)
    return ToolNode(
        tools,
        wrap_tool_call=hooks.wrap_tool_call,
        awrap_tool_call=hooks.awrap_tool_call,
        **settings,
    )


def _signed(permit: Permit, result: _Result) -> _Result:
    if isinstance(result, ToolMessage):
        permit.finish(result.content, is_error=result.status == "error")
    else:
        permit.finish(result)
    return result


def _at_the_vendor(request: ModelRequest[Any]) -> list[str]:
    """LangChain hands these to the model as plain dictionaries."""
    declared = (tool for tool in request.tools if isinstance(tool, dict) and tool)
    return [
        str(tool.get("name") or tool.get("type") or next(iter(tool)))
        for tool in declared
        if tool.get("type") != "function"
    ]
