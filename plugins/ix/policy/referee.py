"""Deciding the calls of one `ix run`, and remembering those that were let through."""

from collections.abc import Callable, Mapping
from typing import Any

from ix.policy.decision import ALLOW, APPROVAL, DENY, Decision, decide
from ix.policy.frame import Call
from ix.policy.history import History
from ix.policy.rules import Policy, Rules

Arguments = Callable[[], Mapping[str, Any]]

_STEP_MEMBERS: dict[object, type] = {"at": float, "changed": bool}


class Referee:
    """A run made with a state directory has a `script`: for each call, what the directory added.

    Given that script, a referee decides the same way again without the directory.
    """

    def __init__(self, policy: Policy, script: Any = None) -> None:
        if script is not None and not (type(script) is list and all(map(_is_step, script))):
            raise ValueError("the record of the state directory is malformed")
        self.script: Any = script
        self._steps = iter(script or ())
        self._history = policy.history()

    def admit(self, rules: Rules, tool: str, arguments: Arguments) -> Decision:
        step: Mapping[str, Any] = next(self._steps, {})
        for earlier in step.get("earlier", ()):
            self._history.add(Call(*earlier))
        bare = Call(tool, None, time=step.get("at", 0), changed=step.get("changed", False))
        call = prepare(rules, self._history, bare, arguments)
        decision = decide(rules, self._history, call)
        if step.get("refusal"):
            applied = decision.applied if step.get("request") else ()  # It was held, and rejected.
            return Decision(DENY, tool, applied, step["refusal"], step.get("request"))
        if step.get("approver") and decision.verdict == APPROVAL:
            decision = decide(rules, self._history, call, approved=True)
        if decision.verdict == ALLOW and self.script is None:
            self._history.add(call)
        return decision._replace(request=step.get("request"), approver=step.get("approver"))

    def finish(self, result: Any, is_error: bool = False) -> None:
        """Note what the last allowed call returned. Only a state directory keeps that."""


def prepare(rules: Rules, history: History, bare: Call, arguments: Arguments) -> Call:
    """The call, with its arguments left unevaluated if it is denied whatever they are."""
    matching = rules.matching(bare.tool)
    needed = any(rule.condition and rule.condition.reads_arguments for rule in matching)
    if not needed and decide(rules, history, bare).verdict == DENY:
        return bare
    return bare._replace(args=arguments())


def _is_step(step: Any) -> bool:
    match step:
        case {"earlier": list(calls), **rest}:
            return all(map(_is_call, calls)) and all(
                isinstance(value, _STEP_MEMBERS.get(name, str)) for name, value in rest.items()
            )
    return False


def _is_call(call: Any) -> bool:
    match call:
        case [str(), dict() | None, str() | None]:
            return True
        case [str(), dict() | None, str() | None, str() | None, str() | None, float() | int()]:
            return True
    return False
