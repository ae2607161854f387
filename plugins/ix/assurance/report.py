"""An assurance report, and the counts that it opens with."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from ix.syntax import Policy, Position, Program, Section, walk

PASS, WARN, FAIL = "pass", "warn", "fail"

# What each metric counts: a keyword, or else the name of a class of statement.
_METRICS = {
    "agents": "agent",
    "events": "on",
    "policies": "Policy",
    "tool_calls": "Call",
    "handoffs": "Send",
    "approvals_required": "Approval",
    "assertions": "Assert",
    "trace_statements": "trace",
    "conditions": "If",
    "attempts": "attempt",
    "obligations": "obligation",
    "purposes": "purpose",
    "non_goals": "non_goal",
    "claim_boundaries": "claim_boundary",
    "evidence_requirements": "evidence_required",
    "falsification_gates": "falsify_if",
    "handoff_contracts": "HandoffContract",
}


class Check(NamedTuple):
    """One check. `severity` is `pass`, `warn` or `fail`; `at` is the place that it is about."""

    id: str
    severity: str
    message: str
    data: Mapping[str, Any]
    at: Position | None = None


class AssuranceReport(NamedTuple):
    """The checks of one profile, in order."""

    profile: str
    metrics: Mapping[str, int]
    checks: tuple[Check, ...]

    @property
    def status(self) -> str:
        """The worst severity."""
        return max((check.severity for check in self.checks), key=(PASS, WARN, FAIL).index)

    def to_json(self) -> dict[str, Any]:
        """The object that `ix assure --json` prints."""
        checks = [
            {"id": c.id, "severity": c.severity, "message": _placed(c), "data": dict(c.data)}
            for c in self.checks
        ]
        return {
            "status": self.status,
            "profile": self.profile,
            "metrics": dict(self.metrics),
            "checks": checks,
        }


def _placed(check: Check) -> str:
    return f"{check.message} (line {check.at.line})" if check.at else check.message


def metrics_of(program: Program) -> dict[str, int]:
    statements = list(walk(program.statements))
    kinds = Counter(getattr(each, "keyword", type(each).__name__) for each in statements)
    kinds["Approval"] += sum(isinstance(s, Policy) and s.effect == "require" for s in statements)
    top_level = sum(
        not (isinstance(each, Section) and each.keyword in ("agent", "attempt"))
        for each in program.statements
    )
    return {
        **{metric: kinds[kind] for metric, kind in _METRICS.items()},
        "top_level_statements": top_level,
        "top_level_executable_statements": top_level,
        "executable_paths": top_level + kinds["on"],
    }
