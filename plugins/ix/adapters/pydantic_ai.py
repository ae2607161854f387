"""Pydantic AI: `Agent(..., capabilities=[GuardCapability(guard)])`."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pydantic_ai import RunContext, ToolCallPart, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models import ModelRequestContext

from ix.adapters._shared import names, require_named, signing_failure
from ix.gate import Guard, Refused

__all__ = ["GuardCapability"]


@dataclass
class GuardCapability(AbstractCapability[Any]):
    """Decides each call of the agent's tools and toolsets.

    A tool that runs at the model's vendor, or outside the run, raises `IXError` unless it is named
    in `unguarded`.
    """

    guard: Guard
    _: KW_ONLY
    unguarded: Collection[str] = ()

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec file cannot hold a `Guard`."""

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        offered = request_context.model_request_parameters
        native = [tool.kind for tool in offered.native_tools if tool.kind != "tool_search"]
        external = [tool.name for tool in offered.function_tools if tool.kind == "external"]
        require_named([*native, *external], names(self.unguarded))
        return request_context

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        """Rules see what the model sent, as in a transcript, and not what validation made of it."""
        try:
            permit = self.guard.check(call.tool_name, call.args or {})
        except Refused as refusal:
            raise ToolFailed(str(refusal)) from None
        with signing_failure(permit):
            result = await handler(args)
        permit.finish(result)
        return result
