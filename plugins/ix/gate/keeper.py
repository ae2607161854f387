"""The step that the MCP gate and the Python guard share: admit a call, then note its outcome."""

from pathlib import Path
from typing import Any, NamedTuple

from ix.contract import Contract
from ix.errors import IXError
from ix.gate.notices import warn
from ix.policy.decision import DENY, Decision, decide

__all__ = [
    "IMPOSTOR",
    "RESERVED_PREFIX",
    "Admission",
    "Keeper",
    "is_tool_name",
    "unrecorded",
    "warn",
]

RESERVED_PREFIX = "mcp:"
LONGEST_NAME = 1024
IMPOSTOR = f"names that start with '{RESERVED_PREFIX}' stand for MCP methods, not for tools"


class Admission(NamedTuple):
    """`receipt` is the number of its record, and `note` says why an approval did not count."""

    decision: Decision
    receipt: int | None = None
    note: str = ""

    def explain(self, contract: Contract) -> str:
        note = self.note or contract.unmet_allows(self.decision)
        return f"{self.decision.explain()} {note}".rstrip()


class Keeper:
    """Without a state directory there are no receipts, so the contract must not need them."""

    def __init__(self, contract: Contract, state: Path | None, key: Path | None) -> None:
        self.contract = contract
        self._no_history = contract.policy.history()
        self._state = None
        if state is not None:
            from ifixai.keys import signing_key  # Here, since cryptography is slow to import.
            from ix.gate.state import State

            self._state = State(state, contract.policy, signing_key(key))
        elif contract.needs_state:
            raise IXError(
                f"{contract.policy.program.filename} uses history or approvals, "
                "so it needs a state directory: give --state DIR, or state= to a Guard"
            )

    def close(self) -> None:
        if self._state:
            self._state.close()

    def admit(
        self,
        tool: str,
        args: dict[str, Any] | None,
        *,
        refusal: str | None = None,
        resumes: str | None = None,
    ) -> Admission:
        """Decide, or deny for the given `refusal`. This never raises: any fault is a deny."""
        rules, call = self.contract.rules, self.contract.call(tool, args)
        if self._state is None:
            refused = Decision(DENY, tool, refusal=refusal)
            return Admission(refused if refusal else decide(rules, self._no_history, call))
        scope = {"agent": self.contract.agent} if self.contract.agent else {}
        try:
            with self._state.locked():
                ruling, receipt = self._state.admit(rules, call, scope, refusal, resumes)
        except Exception as error:
            return Admission(unrecorded(tool, error))
        return Admission(ruling.decision, receipt, ruling.note)

    def finish(
        self, receipt: int | None, result: Any, is_error: bool, state: str | None = None
    ) -> None:
        """The call has happened, so its result is handed on even if this cannot be written."""
        if self._state and receipt is not None:
            try:
                self._state.finish(receipt, result, is_error, state)
            except Exception as error:
                warn(f"the outcome of receipt {receipt} could not be written: {error}")


def is_tool_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name) <= LONGEST_NAME and name.isprintable()


def unrecorded(tool: str, error: Exception) -> Decision:
    """The cause goes to the operator alone: it may name the state directory."""
    warn(f"denied {tool}, because its receipt could not be written: {error}")
    return Decision(DENY, tool, refusal="its receipt could not be written")
