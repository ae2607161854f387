"""What a guard raises in place of running a tool."""

from collections.abc import Mapping
from typing import Any

from ix.policy.decision import APPROVAL, Decision


class Refused(Exception):
    """A guarded function was not run. The message is meant for the model.

    `decision` is what `ix decide --json` prints.
    """

    def __init__(self, message: str, decision: Mapping[str, Any]) -> None:
        super().__init__(message, decision)
        self.decision = decision

    def __str__(self) -> str:
        return str(self.args[0])


class Denied(Refused):
    """The contract denies the call, or an approver has rejected it."""


class ApprovalRequired(Refused):
    """The call is held. Once `request` is approved with `ix approve`, the same call runs once."""

    @property
    def request(self) -> str:
        return str(self.decision["request"])


def refused(decision: Decision, message: str) -> Refused:
    if decision.verdict == APPROVAL:
        return ApprovalRequired(message, decision.to_json() | {"request": decision.request})
    return Denied(message, decision.to_json())
