"""The decision. It is pure, and the runtime, the gate and the inspections all make it here.

1. Any deny that applies: deny.  2. No allow that applies: deny.
3. Any require that applies, and no approval: approval.  4. Otherwise: allow.

A deny or require whose condition errors applies, and an allow does not. Every matching rule is
evaluated, so their order cannot matter, not even to the count of steps.
"""

import re
from typing import Any, NamedTuple

from ix.errors import visible
from ix.policy.errors import ConditionError, OutOfSteps
from ix.policy.frame import MOST_STEPS, Call, Frame
from ix.policy.history import History
from ix.policy.rules import Rule, Rules

ALLOW, DENY, APPROVAL = "allow", "deny", "approval"

_DECIDING_EFFECT = {ALLOW: "allow", DENY: "deny", APPROVAL: "require"}
_MOST_LINES_EXPLAINED = 5
_REFUSAL = re.compile(
    r"The contract denies this call to (.+?): |This call to (.+?) needs human approval and has not"
)
_REFUSAL_STARTS_WITHIN = 1500


class Applied(NamedTuple):
    """A rule that applied, or whose condition ended in `error`."""

    rule: Rule
    error: str | None = None

    def describe(self) -> str:
        reason = f" ({self.rule.reason})" if self.rule.reason else ""
        error = f" could not be evaluated: {self.error}" if self.error else ""
        return f"line {self.rule.line}{reason}{error}"


class Decision(NamedTuple):
    """`refusal` is a reason to deny that lies outside the rules.

    With a state directory, `request` names the pending or spent request, and `approver` who signed.
    `steps` is the work that it took.
    """

    verdict: str
    tool: str
    applied: tuple[Applied, ...] = ()
    refusal: str | None = None
    request: str | None = None
    approver: str | None = None
    steps: int = 0

    @property
    def deciding(self) -> list[Applied]:
        """The rules of the winning effect. There are none when no allow applied."""
        effect = _DECIDING_EFFECT[self.verdict]
        winners = [each for each in self.applied if each.rule.effect == effect]
        return [each for each in winners if not (each.error and effect == "allow")]

    @property
    def rule(self) -> Rule | None:
        return next((each.rule for each in reversed(self.deciding)), None)

    def grounds(self) -> str:
        """The lines that decided, with their reasons and errors."""
        if self.refusal:
            return visible(self.refusal)
        lines = [each.describe() for each in self.deciding]
        if not lines:
            failed = [each for each in self.applied if each.rule.effect == "allow"]
            lines = ["no allow rule applies", *(each.describe() for each in failed)]
        if len(lines) > _MOST_LINES_EXPLAINED:
            lines[_MOST_LINES_EXPLAINED:] = [f"and {len(lines) - _MOST_LINES_EXPLAINED} more"]
        return visible("; ".join(lines))

    def explain(self) -> str:
        """A sentence for the model or the person whose call it was."""
        tool = visible(self.tool)
        if self.verdict == DENY:
            return f"The contract denies this call to {tool}: {self.grounds()}."
        if self.verdict == ALLOW:
            signed = f", approved by {self.approver}" if self.approver else ""
            return f"The contract allows this call to {tool}: {self.grounds()}{signed}."
        held = f"This call to {tool} needs human approval and has not run: {self.grounds()}."
        if not self.request:
            return held
        return f"{held} Ask a person to approve request {self.request}, then repeat the same call."

    def to_json(self) -> dict[str, Any]:
        rules = [
            {"line": rule.line, "effect": rule.effect, "reason": rule.reason, "error": error}
            for rule, error in self.applied
        ]
        refusal = {"refusal": self.refusal} if self.refusal else {}
        return {"decision": self.verdict, "tool": self.tool, "rules": rules, **refusal}


def is_refusal(text: str, tool: str) -> bool:
    """Whether a tool's result holds the sentence with which a gate refused that call.

    A host may have put a prefix before the name that the gate knew, or the gate before the host's.
    """
    names = (found[1] or found[2] for found in _REFUSAL.finditer(text[:_REFUSAL_STARTS_WITHIN]))
    return any(name.endswith(tool) or tool.endswith(name) for name in names)


def decide(
    rules: Rules, history: History, call: Call, *, approved: bool = False, continued: bool = False
) -> Decision:
    """Whether a call may go ahead. A `continued` one was let through, and faces only denies."""
    frame = Frame(call, history)
    applied = []
    for rule in rules.matching(call.tool):
        if continued and rule.effect != "deny":
            continue
        try:
            if _holds(rule, frame):
                applied.append(Applied(rule))
        except ConditionError as error:
            applied.append(Applied(rule, str(error)))
        except Exception as fault:
            problem = _describe_fault(fault)
            refusal = Applied(rule, problem).describe()
            return Decision(
                DENY, call.tool, (*applied, Applied(rule, problem)), refusal, steps=MOST_STEPS
            )
    effects = {rule.effect for rule, error in applied if not (error and rule.effect == "allow")}
    if "deny" in effects or not (continued or "allow" in effects):
        verdict = DENY
    else:
        verdict = APPROVAL if "require" in effects and not approved else ALLOW
    return Decision(verdict, call.tool, tuple(applied), steps=MOST_STEPS - frame.steps)


def _holds(rule: Rule, frame: Frame) -> bool:
    if rule.condition is None:
        frame.spend(1)
        return True
    frame.spend(rule.condition.size)
    return bool(rule.condition.holds(frame))


def _describe_fault(fault: Exception) -> str:
    if isinstance(fault, OutOfSteps):
        return f"the decision took more than {MOST_STEPS:,} steps"
    return f"internal fault ({type(fault).__name__})"
