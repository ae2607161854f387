"""Inspect: `Task(..., approval=guard_approval(guard))`."""

from inspect_ai.approval import Approval, ApprovalPolicy, Approver, approver
from inspect_ai.model import ChatMessage
from inspect_ai.solver._task_state import sample_state
from inspect_ai.tool import ToolCall, ToolCallView

from ix.gate import Guard, Refused

__all__ = ["guard_approval"]


def guard_approval(guard: Guard) -> list[ApprovalPolicy]:
    """An approval policy for every tool. Each sample is a session, unless the guard has one."""

    @approver(name="ix")
    def contract() -> Approver:
        async def approve(
            message: str, call: ToolCall, view: ToolCallView, history: list[ChatMessage]
        ) -> Approval:
            try:
                _for_this_sample(guard).check(call.function, call.arguments, outcome=False)
            except Refused as refusal:
                return Approval(decision="reject", explanation=str(refusal))
            return Approval(decision="approve")

        return approve

    return [ApprovalPolicy(contract(), "*")]


def _for_this_sample(guard: Guard) -> Guard:
    if guard.current_session is not None or (sample := sample_state()) is None:
        return guard
    return guard.session(f"sample-{sample.uuid}")
