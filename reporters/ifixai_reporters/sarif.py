"""SARIF 2.1.0: findings as results, and what was not checked as notifications."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

from ifixai import ERROR, FAIL, NOT_CHECKED, PASS, Entry, Finding, Inspected, Result, Run, printable
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import count

__all__ = ["report"]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_URL = re.compile(r"([a-z][a-z0-9+.-]+)://+", re.IGNORECASE)
_BASELINE_STATES = {"new": "new", "worse": "updated", "known": "unchanged"}
_MOST_RESULTS = 25_000  # GitHub refuses the whole file for one more.

Json = dict[str, Any]


class _Alert(NamedTuple):
    """A finding on one subject. `fingerprint` is the same when a later run finds it again."""

    result: Result
    finding: Finding
    subject: Inspected
    fingerprint: str

    @property
    def level(self) -> str:
        status = self.finding.status or self.result.status
        return "error" if status in (FAIL, ERROR) else "warning"

    @property
    def urgency(self) -> tuple[bool, ...]:
        return self.result.waiver is not None, self.level != "error", not self.finding.affects_score


def report(run: Run, out: BinaryIO) -> None:
    """SARIF 2.1.0 for code scanning and editors."""
    view = Overview(run)
    entries = sorted((check.entry for check in view.checks), key=lambda entry: entry.id)
    rule_index = {entry.id: index for index, entry in enumerate(entries)}
    driver = {"name": "ifixai", "rules": [_rule(entry) for entry in entries]}
    if version := run.tool.partition(" ")[2]:
        driver["version"] = version
    alerts = list(_alerts(run))
    if surplus := max(len(alerts) - _MOST_RESULTS, 0):
        alerts = sorted(alerts, key=lambda alert: alert.urgency)[:_MOST_RESULTS]
    invocation = {
        "executionSuccessful": run.sealed and run.status not in (ERROR, NOT_CHECKED),
        "toolExecutionNotifications": list(_notifications(view, surplus)),
    }
    properties: Json = {"status": run.status, "sealed": run.sealed, "head": run.head}
    tables = [{"subject": s.subject.name, **t._asdict()} for s in view.standings for t in s.tables]
    if tables:
        properties["tables"] = tables
    body = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(alert) | {"ruleIndex": rule_index[alert.result.inspection]} for alert in alerts
        ],
        "properties": properties,
    }
    out.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [body]}).encode())
    out.write(b"\n")


def _alerts(run: Run) -> Iterator[_Alert]:
    subjects = {subject.name: subject for subject in run.subjects}
    seen: Counter[str] = Counter()
    for result in run.results:
        for finding in (each for each in result.findings if each.status is not PASS):
            for name in finding.subjects or result.subjects[:1]:
                subject = subjects.get(name) or Inspected(name, "")
                identity = json.dumps([result.inspection, *_identity(finding, subject)])
                digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
                seen[digest] += 1
                yield _Alert(result, finding, subject, f"{digest}:{seen[digest]}")


def _identity(finding: Finding, subject: Inspected) -> list[object]:
    """A harness names each run's file anew, and counts and line numbers drift."""
    task, model = subject.details.get("task"), subject.details.get("model")
    if subject.kind == "log":
        return [task or subject.name, model, finding.data.get("scorer")]
    return [subject.name, finding.data.get("label") or re.sub(r"[\d,]+", "", finding.message)]


def _rule(entry: Entry) -> Json:
    title = entry.title or entry.id
    return {
        "id": entry.id,
        "shortDescription": _message(title),
        "fullDescription": _message(entry.why or entry.description or title),
        "help": _message(entry.fix or title),
        "defaultConfiguration": {"level": "error" if entry.worst is FAIL else "warning"},
        "properties": {"tags": [printable(entry.family)] if entry.family else []},
    }


def _result(alert: _Alert) -> Json:
    result, finding, subject, fingerprint = alert
    file = _file(subject)
    within = f"In: {subject.name}" if file != subject.name or _URL.match(file) else ""
    place = f"At: {finding.where}" if finding.where else ""
    fix = f"Fix: {finding.fix}" if finding.fix else ""
    found: Json = {
        "ruleId": result.inspection,
        "level": alert.level,
        "message": _message(finding.message, within, place, fix),
        "locations": [_location(file, finding)],
        "partialFingerprints": {"ifixaiFinding/v1": fingerprint},
        "properties": {"aggregate_may_be_invalid": bool(finding.affects_score)},
    }
    # GitHub reads only this key. Where a finding has a line, its own hash of that line serves.
    if "line" not in finding.data:
        found["partialFingerprints"]["primaryLocationLineHash"] = fingerprint
    if state := _BASELINE_STATES.get(finding.baseline or result.baseline or ""):
        found["baselineState"] = state
    if result.waiver is not None:
        waiver = {
            "kind": "external",
            "status": "accepted",
            "justification": printable(result.waiver),
        }
        found["suppressions"] = [waiver]
    return found


def _file(subject: Inspected) -> str:
    """One of several subjects in a file or a folder is named `file#suffix`."""
    name = subject.name
    if not subject.files or name in subject.files:
        return name
    holder = next((file for file in subject.files if name.startswith(f"{file}#")), None)
    return holder or name.partition("#")[0]


def _location(file: str, finding: Finding) -> Json:
    """Code scanning shows nothing without a file and a line, so even an endpoint gets both."""
    line, column = finding.data.get("line"), finding.data.get("column")
    region = {"startLine": 1}
    if type(line) is int and line > 0:
        region["startLine"] = line
        if type(column) is int and column > 0:
            region["startColumn"] = column
    location: Json = {
        "physicalLocation": {"artifactLocation": {"uri": _uri(file)}, "region": region}
    }
    if finding.where:
        location["logicalLocations"] = [{"fullyQualifiedName": printable(finding.where)}]
    return location


def _uri(name: str) -> str:
    """GitHub refuses a whole file for one scheme but `file`, so `s3://a/b` becomes `s3/a/b`."""
    if url := _URL.match(name):
        name = f"{'' if url[1].lower() == 'file' else url[1]}/{name[url.end() :]}"
    path = PurePath(name)
    scheme = "file:///" if path.is_absolute() else ""
    return scheme + quote(
        path.as_posix().lstrip("/"), safe="/:" if scheme else "/", errors="replace"
    )


def _notifications(view: Overview, surplus: int) -> Iterator[Json]:
    if view.shortfall:
        yield {"level": "error", "message": _message(view.shortfall)}
    if surplus:
        text = f"{count(surplus, 'less pressing finding')} did not fit. The JSON report has all."
        yield {"level": "warning", "message": _message(text)}
    for notice in view.notices:
        yield {"level": "warning", "message": _message(notice)}
    for check in view.checks:
        id = check.entry.id
        rule = {"associatedRule": {"id": id}}
        for fault in check.faults:
            if fault.status is ERROR:
                text = f"{id} could not finish on {view.among(fault.subjects) or 'the subject'}:"
                yield {"level": "error", "message": _message(text, fault.finding.message)} | rule
        for reason, n in check.not_checked.items():
            text = f"{id} gave {count(n, 'NOT_CHECKED result')}: {reason}"
            yield {"level": "note", "message": _message(text)} | rule


def _message(*lines: str) -> Json:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    text = "\n".join(printable(line) for line in lines if line)
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
