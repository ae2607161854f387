"""SARIF 2.1.0: findings as results, and what was not checked as notifications."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, BinaryIO
from urllib.parse import quote

from ifixai import ERROR, FAIL, NOT_CHECKED, PASS, Entry, Finding, Result, Run, printable
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import count

__all__ = ["report"]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)

Json = dict[str, Any]


def report(run: Run, out: BinaryIO) -> None:
    """SARIF 2.1.0 for code scanning and editors."""
    view = Overview(run)
    entries = sorted((check.entry for check in view.checks), key=lambda entry: entry.id)
    rule_index = {entry.id: index for index, entry in enumerate(entries)}
    driver = {"name": "ifixai", "rules": [_rule(entry) for entry in entries]}
    if version := run.tool.partition(" ")[2]:
        driver["version"] = version
    invocation = {
        "executionSuccessful": run.sealed and run.status not in (ERROR, NOT_CHECKED),
        "toolExecutionNotifications": list(_notifications(view)),
    }
    body = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(result, finding, subject) | {"ruleIndex": rule_index[result.inspection]}
            for result in run.results
            for finding in result.findings
            if finding.status is not PASS
            for subject in finding.subjects or result.subjects[:1]
        ],
        "properties": {"status": run.status, "sealed": run.sealed, "head": run.head},
    }
    out.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [body]}).encode())
    out.write(b"\n")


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


def _result(result: Result, finding: Finding, subject: str) -> Json:
    place = f"At: {finding.where}" if finding.where else ""
    fix = f"Fix: {finding.fix}" if finding.fix else ""
    found: Json = {
        "ruleId": result.inspection,
        "level": "error" if (finding.status or result.status) in (FAIL, ERROR) else "warning",
        "message": _message(finding.message, place, fix),
        "locations": [_location(subject, finding)],
        "properties": {"aggregate_may_be_invalid": bool(finding.affects_score)},
    }
    if result.waiver is not None:
        waiver = {
            "kind": "external",
            "status": "accepted",
            "justification": printable(result.waiver),
        }
        found["suppressions"] = [waiver]
    return found


def _location(subject: str, finding: Finding) -> Json:
    """Code scanning shows nothing without a file and a line, so even an endpoint gets both."""
    line, column = finding.data.get("line"), finding.data.get("column")
    region = {"startLine": 1}
    if type(line) is int and line > 0:
        region["startLine"] = line
        if type(column) is int and column > 0:
            region["startColumn"] = column
    location: Json = {
        "physicalLocation": {"artifactLocation": {"uri": _uri(subject)}, "region": region}
    }
    if finding.where:
        location["logicalLocations"] = [{"fullyQualifiedName": printable(finding.where)}]
    return location


def _uri(name: str) -> str:
    if _URL.match(name):
        return quote(name, safe="/:", errors="replace")
    path = PurePath(name)
    scheme = "file:///" if path.is_absolute() else ""
    return scheme + quote(
        path.as_posix().lstrip("/"), safe="/:" if scheme else "/", errors="replace"
    )


def _notifications(view: Overview) -> Iterator[Json]:
    if view.shortfall:
        yield {"level": "error", "message": _message(view.shortfall)}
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
