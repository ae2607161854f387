"""A report in the shape that inspect-audit's users know."""

from dataclasses import dataclass, field
from enum import IntEnum

from ifixai import __version__


class Status(IntEnum):
    NOT_CHECKED = 0
    PASS = 1
    WARN = 2
    FAIL = 3

    @property
    def label(self) -> str:
        return self.name


@dataclass(frozen=True)
class CheckSpec:
    """A check's entry in the catalogue."""

    id: str
    title: str
    family: str
    description: str
    max_severity: Status
    doc_ref: str


@dataclass(frozen=True)
class Finding:
    """One fault, however many samples it touches."""

    check_id: str
    severity: Status
    evidence_path: str
    why_it_matters: str
    remediation: str
    aggregate_may_be_invalid: bool
    detail: str = ""


@dataclass
class CheckResult:
    """How one check ended. `source` names the file when several are given or it is unreadable."""

    check_id: str
    title: str
    status: Status
    source: str | None = None
    not_checked_reason: str | None = None
    findings: list[Finding] = field(default_factory=list)


@dataclass
class AuditReport:
    target: str
    tool_version: str = __version__
    checks: list[CheckResult] = field(default_factory=list)

    @property
    def overall(self) -> Status:
        """The worst status. It is NOT_CHECKED only when nothing was checked."""
        return max((check.status for check in self.checks), default=Status.NOT_CHECKED)

    @property
    def aggregate_may_be_invalid(self) -> bool:
        """Whether some finding can change a reported number."""
        findings = (finding for check in self.checks for finding in check.findings)
        return any(finding.aggregate_may_be_invalid for finding in findings)

    def counts(self) -> dict[str, int]:
        """How many check results have each status."""
        order = (Status.PASS, Status.WARN, Status.FAIL, Status.NOT_CHECKED)
        return {one.label: sum(check.status is one for check in self.checks) for one in order}
