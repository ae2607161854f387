"""A report as JSON and as text."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ifixai import printable
from inspect_audit._report import AuditReport, CheckResult, Status


def to_dict(report: AuditReport) -> dict[str, Any]:
    return {
        "tool": "inspect-audit",
        "tool_version": report.tool_version,
        "target": report.target,
        "overall": report.overall.label,
        "aggregate_may_be_invalid": report.aggregate_may_be_invalid,
        "counts": report.counts(),
        "checks": [asdict(check, dict_factory=_with_labels) for check in report.checks],
    }


def _with_labels(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value.label if isinstance(value, Status) else value for name, value in fields}


def to_json(report: AuditReport) -> str:
    return json.dumps(to_dict(report), indent=2)


def to_text(report: AuditReport, verbose: bool = False) -> str:
    """The failures and warnings, worst first. `verbose` adds the other checks."""
    verdict = f"VERDICT: {report.overall.label}"
    if report.aggregate_may_be_invalid:
        verdict += " (the reported score may be wrong)"
    counts = ", ".join(f"{count} {label}" for label, count in report.counts().items())
    lines = [verdict, f"inspect-audit {report.tool_version}: {report.target}", ""]
    for check in sorted(report.checks, key=lambda check: -check.status):
        if verbose or check.status >= Status.WARN:
            lines += _describe(check)
    if lines[-1]:
        lines.append("")
    lines.append(f"Checks: {counts}")
    if report.overall is Status.PASS:
        lines.append("PASS means that these checks found no fault, not that the eval is valid.")
    if not report.checks:
        lines.append("No log was found, so nothing is known.")
    return "\n".join(map(printable, [*lines, verdict]))


def _describe(check: CheckResult) -> Iterator[str]:
    source = f" [{check.source}]" if check.source else ""
    reason = f": {check.not_checked_reason}" if check.not_checked_reason else ""
    yield f"{check.status.label} {check.check_id} {check.title}{source}{reason}"
    for finding in check.findings:
        yield f"    {finding.detail}"
        if finding.evidence_path:
            yield f"    Where: {finding.evidence_path}"
        yield f"    Why: {finding.why_it_matters}"
        yield f"    Fix: {finding.remediation}"
        yield ""
