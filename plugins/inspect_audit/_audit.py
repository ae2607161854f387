"""Runs ifixai's pipeline in memory and recasts its results."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePath

import ifixai
from inspect_audit._report import AuditReport, CheckResult, CheckSpec, Finding, Status

_UNREADABLE = "RUN000"
_SCHEME = re.compile(r"(?![A-Za-z0-9+.:-]*://)[\w+-]{2,}:")
_Path = str | os.PathLike[str]


def _status(status: ifixai.Status) -> Status:
    """inspect-audit has no ERROR, and a check that broke must not pass."""
    return Status.FAIL if status is ifixai.ERROR else Status[status.name]


def _spec(entry: ifixai.Entry) -> CheckSpec:
    return CheckSpec(
        entry.id,
        entry.title,
        entry.family,
        description=entry.description or entry.why,
        max_severity=_status(entry.worst),
        doc_ref=f"docs/catalogue.md#{entry.id.lower()}",
    )


@cache
def catalog() -> dict[str, CheckSpec]:
    return {each.id: _spec(each.entry) for each in ifixai.catalogue("log") if not each.requires}


def audit_paths(paths: Iterable[_Path] | _Path, header_only: bool = False) -> AuditReport:
    """Audit logs, or folders of them, in this process. No file is written.

    A missing or unreadable log is a RUN000 failure. With `header_only`, the checks that need
    samples are NOT_CHECKED.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    targets = [os.fspath(path) for path in given]
    if not targets:
        return AuditReport("")
    options = {"only_inspect_in_folders": True} | ({"header_only": True} if header_only else {})
    run = ifixai.audit(map(_as_path, targets), options=options)
    several = len(targets) > 1 or len(run.subjects) > 1
    checks = [_recast(result, several) for result in run.results]
    checks.sort(key=lambda check: not _is_unreadable(check.check_id, check.status))
    return AuditReport(", ".join(targets), checks=checks)


def _as_path(target: str) -> str:
    """To ifixai, `openai:MODEL` is a model to call. Here it can only be a file's name."""
    return f"./{target}" if _SCHEME.match(target) else target


def _is_unreadable(check_id: str, status: Status) -> bool:
    return check_id == _UNREADABLE and status is Status.FAIL


def _recast(result: ifixai.Result, several: bool) -> CheckResult:
    check_id, status = result.inspection, _status(result.status)
    findings = [
        Finding(
            check_id,
            _status(finding.status or result.status),
            evidence_path=finding.where,
            why_it_matters=finding.why,
            remediation=finding.fix,
            aggregate_may_be_invalid=bool(finding.affects_score),
            detail=finding.message,
        )
        for finding in result.findings
    ]
    if result.status is ifixai.ERROR:
        findings.append(_breakdown(result))
    named = len(result.subjects) == 1 and (several or _is_unreadable(check_id, status))
    return CheckResult(
        check_id,
        result.entry.title,
        status,
        source=PurePath(result.subjects[0]).name if named else None,
        not_checked_reason=result.reason if status is Status.NOT_CHECKED else None,
        findings=findings,
    )


def _breakdown(result: ifixai.Result) -> Finding:
    return Finding(
        result.inspection,
        Status.FAIL,
        evidence_path="",
        why_it_matters="The check could not finish, so it says nothing about the log.",
        remediation="Remove the cause named above and audit again.",
        aggregate_may_be_invalid=False,
        detail=result.reason or "",
    )
