"""`ix run --state`: the calls of a run share history, approvals and receipts with gates."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from ifixai.keys import signing_key
from ix.gate.keeper import unrecorded, warn
from ix.gate.state import State
from ix.policy.decision import Decision
from ix.policy.frame import Call
from ix.policy.referee import Arguments, Referee, prepare
from ix.policy.rules import Policy, Rules


class _StateReferee(Referee):
    def __init__(self, policy: Policy, folder: Path, key: Path | None) -> None:
        super().__init__(policy, script=[])
        self._earlier: list[Call] = []
        self._receipt = 0
        self.state = State(folder, policy, signing_key(key), self._earlier.append)

    def admit(self, rules: Rules, tool: str, arguments: Arguments) -> Decision:
        with ExitStack() as lock:
            try:
                ledger = lock.enter_context(self.state.locked())
            except Exception as error:
                return self._note(unrecorded(tool, error), [])
            is_timed = ledger.history.is_timed
            earlier, self._earlier[:] = [_noted(each, is_timed) for each in self._earlier], []
            bare = ledger.situated(Call(tool, None), time.time())
            call = prepare(rules, ledger.history, bare, arguments)  # Its errors are the run's own.
            scope = {"in_force": [list(rule.statement.at) for rule in rules.matching(tool)]}
            try:
                ruling, self._receipt = self.state.admit(rules, call, scope)
            except Exception as error:
                return self._note(unrecorded(tool, error), earlier)
        return self._note(ruling.decision, earlier, at=is_timed and call.time, changed=call.changed)

    def finish(self, result: Any, is_error: bool = False) -> None:
        try:
            self.state.finish(self._receipt, result, is_error)
        except Exception as error:
            warn(f"the outcome of receipt {self._receipt} could not be written: {error}")

    def _note(self, decision: Decision, earlier: list[Any], **facts: Any) -> Decision:
        facts |= {"request": decision.request, "approver": decision.approver}
        if not decision.applied or (decision.request and decision.refusal):
            facts["refusal"] = decision.refusal
        self.script.append({"earlier": earlier} | {k: v for k, v in facts.items() if v})
        return decision


def _noted(call: Call, is_timed: bool) -> list[Any]:
    """As much of an earlier call as a replay needs."""
    if is_timed or call.session is not None or call.user is not None:
        return [call.tool, call.args, call.cwd, call.session, call.user, call.time]
    return [call.tool, call.args, call.cwd]


@contextmanager
def open_referee(policy: Policy, folder: Path, key: Path | None) -> Iterator[Referee]:
    referee = _StateReferee(policy, folder, key)
    with closing(referee.state):
        yield referee
