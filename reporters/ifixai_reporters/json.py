"""Everything in a run, for programs. `report.schema.json` describes it."""

import json
from collections.abc import Iterable
from typing import Any, BinaryIO

from ifixai import Finding, Inspected, Measure, Result, Run
from ifixai_reporters._checks import KNOWN, LABELS, WAIVED
from ifixai_reporters._clauses import DISCLAIMER, Coverage, Evidence
from ifixai_reporters._overview import Overview
from ifixai_reporters._scores import digests_of

__all__ = ["report"]

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def report(run: Run, out: BinaryIO) -> None:
    """Every result as JSON, with a published schema."""
    view = Overview(run)
    out.write(b"{\n")
    for name, value in _summary(view).items():
        out.write(f'  "{name}": {_encode(value)},\n'.encode())
    _array(out, "mappings", map(_mapping, view.coverage), b",")
    _array(out, "subjects", map(_subject, run.subjects), b",")
    _array(out, "results", map(_result, run.results), b"")
    out.write(b"}\n")


def _array(out: BinaryIO, name: str, items: Iterable[object], end: bytes) -> None:
    """An item a line: a large run is never held twice, and grep and diff still work."""
    out.write(f'  "{name}": ['.encode())
    separator = ""
    for item in items:
        out.write(f"{separator}\n    {_encode(item)}".encode())
        separator = ","
    out.write(b"\n  ]%b\n" % end)


def _summary(view: Overview) -> dict[str, Any]:
    run = view.run
    counts = {label: view.counts[label] for label in LABELS}
    counts[WAIVED] += counts.pop(KNOWN)
    return {
        "schema": 1,
        "status": run.status,
        "summary": view.meaning,
        "notices": view.notices,
        "aggregate_may_be_invalid": any(check.affects_score for check in view.checks),
        "counts": counts,
        "sealed": run.sealed,
        "pending": run.pending,
        "stopped": run.stopped,
        "run": None if run.folder is None else str(run.folder),
        "head": run.head or None,
        "key": run.key or None,
        "origin_checked": run.origin_checked,
        "replays": run.replays,
        "baseline": run.baseline,
        "id": run.id,
        "tool": run.tool,
        "started": run.started,
        "ended": run.ended or None,
        "targets": list(run.targets),
        "plugins": dict(run.plugins),
        "left_out": list(run.left_out),
        "skipped": [{"name": name, "reason": reason} for name, reason in run.skipped.items()],
        "unused_waivers": [
            {"inspection": waiver.check, "subjects": waiver.subjects, "reason": waiver.reason}
            | ({"details": dict(waiver.details)} if waiver.details else {})
            for waiver in run.unused_waivers
        ],
        # A run's JSON keeps the words that release 1.0 gave it.
        "limits": [each.replace("Live checks", "Live inspections") for each in view.limits],
    }


def _subject(subject: Inspected) -> dict[str, Any]:
    return {
        "name": subject.name,
        "kind": subject.kind,
        "sha256": subject.sha256,
        "files": dict(digests_of(subject)),
        "superseded_by": subject.superseded_by,
        "details": dict(subject.details),
        "calls": subject.calls,
        "usage": dict(subject.usage),
    }


def _result(result: Result) -> dict[str, Any]:
    members = {
        "inspection": result.entry.id,
        "title": result.entry.title,
        "family": result.entry.family,
        "subjects": result.subjects,
        "status": result.status,
        "reason": result.reason,
        "waiver": result.waiver,
        "findings": [_finding(finding, result) for finding in result.findings],
        "measures": [_measure(measure) for measure in result.measures],
    }
    rare = {"unverified": result.unverified, "baseline": result.baseline}
    return members | {name: value for name, value in rare.items() if value}


def _finding(finding: Finding, result: Result) -> dict[str, Any]:
    members = {
        "status": finding.status or result.status,
        "message": finding.message,
        "where": finding.where,
        "why": finding.why,
        "fix": finding.fix,
        "aggregate_may_be_invalid": bool(finding.affects_score),
        "subjects": finding.subjects or result.subjects,
        "data": dict(finding.data),
    }
    if finding.baseline:
        members["baseline"] = finding.baseline
    if finding.exchange:
        members |= {"exchange": finding.exchange.to_json(), "quote": finding.quote}
    return members


def _measure(measure: Measure) -> dict[str, Any]:
    return {
        "name": measure.name,
        "value": measure.value,
        "n": measure.n,
        "low": measure.low,
        "high": measure.high,
        "unmeasured": measure.unmeasured,
        "headline": measure.headline,
        "data": dict(measure.data),
    }


def _mapping(coverage: Coverage) -> dict[str, Any]:
    framework = coverage.framework
    return {
        "name": framework.name,
        "title": framework.title,
        "edition": framework.edition,
        "note": f"{DISCLAIMER} {framework.note}".strip(),
        "clauses": [_clause(evidence) for evidence in coverage.clauses],
    }


def _clause(evidence: Evidence) -> dict[str, Any]:
    clause = evidence.clause
    return {
        "id": clause.id,
        "title": clause.title,
        "note": clause.note,
        "worst_status": evidence.status if evidence.checks else None,
        "evidence": [
            {
                "inspection": check.entry.id,
                "status": check.found,
                "waived": check.found is not check.status,
                "relevance": clause.inspections[check.entry.id],
            }
            for check in evidence.checks
        ],
        "not_checked": evidence.absent,
    }
