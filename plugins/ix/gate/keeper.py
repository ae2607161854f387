"""The step that the MCP gate and the Python guard share: admit a call, then note its outcome."""

import time
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ix.contract import Contract
from ix.errors import IXError, quoted
from ix.gate.notices import warn
from ix.gate.tool_definitions import ToolDefinitions, definition_bytes
from ix.policy.decision import ALLOW, DENY, Decision, decide

__all__ = [
    "IMPOSTOR",
    "RESERVED_PREFIX",
    "Admission",
    "Caller",
    "Keeper",
    "caller_of",
    "is_tool_name",
    "unrecorded",
    "warn",
]

RESERVED_PREFIX = "mcp:"
LONGEST_NAME = 1024
IMPOSTOR = f"names that start with '{RESERVED_PREFIX}' stand for MCP methods, not for tools"


class Caller(NamedTuple):
    """Whose call it is. History belongs to the session, and an approval to both."""

    session: str | None = None
    user: str | None = None


NOBODY = Caller()


def caller_of(session: str | None, user: str | None) -> Caller:
    """Raises `IXError` for a name that is blank or that a reviewer could not read."""
    for what, name in (("session", session), ("user", user)):
        if name is not None and not (is_tool_name(name) and name == name.strip()):
            raise IXError(
                f"{quoted(repr(name).strip(chr(39)))} cannot name a {what}: give text of 1 to "
                f"{LONGEST_NAME} printable characters, with no space at either end"
            )
    return Caller(session, user)


class Admission(NamedTuple):
    """`receipt` is the number of its record, and `note` says why an approval did not count."""

    decision: Decision
    receipt: int | None = None
    note: str = ""
    observed: bool = False

    @property
    def goes_ahead(self) -> bool:
        return self.observed or self.decision.verdict == ALLOW

    def explain(self, contract: Contract) -> str:
        note = self.note or contract.unmet_allows(self.decision)
        return f"{self.decision.explain()} {note}".rstrip()


class Keeper:
    """Without a state directory there are no receipts, so the contract must not need them."""

    def __init__(
        self, contract: Contract, state: Path | None, key: Path | None, *, observe: bool = False
    ) -> None:
        self.contract = contract
        self.observes = observe
        self._no_history = contract.policy.history()
        self._unrecorded_definitions = ToolDefinitions()
        self._changes_told: set[bytes] = set()
        self._state = None
        if state is not None:
            from ifixai.keys import signing_key  # Here, since cryptography is slow to import.
            from ix.gate.state import State

            self._state = State(state, contract.policy, signing_key(key))
        elif observe or contract.needs_state:
            name = contract.policy.program.filename
            need = "observing only records" if observe else f"{name} uses history or approvals"
            raise IXError(
                f"{need}, so it needs a state directory: give --state DIR, or state= to a Guard"
            )
        if observe:
            warn("observing only: decisions are recorded, and no call is blocked")

    def close(self) -> None:
        if self._state:
            self._state.close()

    def admit(
        self,
        tool: str,
        args: dict[str, Any] | None,
        *,
        caller: Caller = NOBODY,
        refusal: str | None = None,
        waivable: bool = False,
        resumes: str | None = None,
        outcome: bool = True,
        hidden_user: str | None = None,
    ) -> Admission:
        """Decide, or deny for the given `refusal`. This never raises: any fault is a deny.

        A refusal holds even while observing, unless it is `waivable`. `outcome` is false when
        the result will never be seen. `hidden_user` tells apart callers that have no name.
        """
        rules, call = self.contract.rules, self.contract.call(tool, args, *caller)
        if self._state is None:
            refused = Decision(DENY, tool, refusal=refusal)
            return Admission(refused if refusal else decide(rules, self._no_history, call))
        observed = self.observes and (waivable or not refusal)
        scope: dict[str, Any] = {"agent": self.contract.agent} if self.contract.agent else {}
        scope |= ({"observed": True} if observed else {}) | ({} if outcome else {"outcome": False})
        try:
            with self._state.locked() as ledger:
                call = ledger.situated(call, time.time())
                if hidden_user and caller == NOBODY:
                    call = ledger.held_for(call, self._state.pseudonym(hidden_user))
                ruling, receipt = self._state.admit(rules, call, scope, refusal, resumes)
        except Exception as error:
            return Admission(unrecorded(tool, error, observed), observed=observed)
        return Admission(ruling.decision, receipt, ruling.note, observed)

    def finish(
        self, receipt: int | None, result: Any, is_error: bool, state: str | None = None
    ) -> None:
        """The call has happened, so its result is handed on even if this cannot be written."""
        if self._state and receipt is not None:
            try:
                self._state.finish(receipt, result, is_error, state)
            except Exception as error:
                warn(f"the outcome of receipt {receipt} could not be written: {error}")

    def listed(self, definitions: Mapping[str, Any]) -> set[str]:
        """Record what a server says of its tools, and give those that the client may see."""
        try:
            written = {tool: definition_bytes(each) for tool, each in definitions.items()}
            changed = self._define(written)
            for tool in sorted(each for each in changed if written[each] not in self._changes_told):
                self._changes_told.add(written[tool])
                advice = "; `ix accept` shows how, and can accept it" if self._state else ""
                warn(f"the server has changed the definition of {quoted(tool)}{advice}")
        except Exception as error:
            warn(f"the server's tool definitions could not be recorded: {error}")
            changed = set(definitions)
        if self.observes:
            return set(definitions)
        shown = set(filter(self.contract.rules.may_allow, definitions))
        return shown - {tool for tool in changed if self._is_denied_if_changed(tool)}

    def _define(self, written: Mapping[str, bytes]) -> set[str]:
        if self._state:
            return self._state.define(written)
        for tool, definition in written.items():
            self._unrecorded_definitions.see(tool, sha256(definition).hexdigest())
        return set(filter(self._unrecorded_definitions.has_changed, written))

    def _is_denied_if_changed(self, tool: str) -> bool:
        """Such a tool is hidden: a new description can steer the model without being called."""
        call = self.contract.call(tool, None)._replace(changed=True)
        applied = decide(self.contract.rules, self.contract.policy.history(), call).applied
        return any(
            rule.effect == "deny" and rule.condition and rule.condition.reads_definition
            for rule, _ in applied
        )


def is_tool_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name) <= LONGEST_NAME and name.isprintable()


def unrecorded(tool: str, error: Exception, observed: bool = False) -> Decision:
    """The cause goes to the operator alone: it may name the state directory."""
    what = f"{tool} goes ahead unrecorded" if observed else f"denied {tool}"
    warn(f"{what}, because its receipt could not be written: {error}")
    return Decision(DENY, tool, refusal="its receipt could not be written")
