"""How entries, findings, measures and mappings are written in records, and read back.

Members that hold their default are left out. Readers ignore members that they do not know.
"""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ifixai._exchange import Exchange
from ifixai._findings import Finding, Measure
from ifixai._inspection import Entry
from ifixai._record import portable
from ifixai._run import Clause, Framework, Result, Waiver
from ifixai._status import Status

Json = Mapping[str, Any]

FINDINGS_BLOB = "ifixai.findings"
_NOTHING: Json = {}
_ENTRY_MEMBERS = tuple(member.name for member in fields(Entry) if member.name != "id")


def store_entry(entry: Entry) -> Json:
    return {name: value for name in _ENTRY_MEMBERS if (value := getattr(entry, name))}


def load_entry(id: str, stored: Json) -> Entry:
    return Entry(id, **{name: stored[name] for name in _ENTRY_MEMBERS if name in stored})


def store_finding(finding: Finding, status: Status) -> Json:
    optional = {
        "where": str(finding.where),
        "data": dict(finding.data),
        "why": str(finding.why),
        "fix": str(finding.fix),
        "exchange": finding.exchange and finding.exchange.to_json(),
        "quote": str(finding.quote),
        "subjects": list(map(str, finding.subjects)),
    }
    stored = {"message": str(finding.message), "status": status.value}
    stored |= portable({name: value for name, value in optional.items() if value})
    if finding.affects_score is None:
        return stored
    return {**stored, "affects_score": bool(finding.affects_score)}


def load_finding(stored: Json, entry: Entry, status: Status) -> Finding:
    return Finding(
        text(stored["message"]),
        text(stored.get("where", "")),
        Status(stored.get("status", status)),
        stored.get("data", _NOTHING),
        why=text(stored.get("why", entry.why)),
        fix=text(stored.get("fix", entry.fix)),
        affects_score=stored.get("affects_score", entry.affects_score),
        exchange=Exchange.from_json(stored["exchange"]) if "exchange" in stored else None,
        quote=text(stored.get("quote", "")),
        subjects=tuple(map(text, stored.get("subjects", ()))),
        baseline=stored.get("baseline"),
    )


def load_result(stored: Json, entry: Entry, names: tuple[str, ...], blobs: Json) -> Result:
    status = Status(stored["status"])
    return Result(
        entry,
        names,
        status,
        stored.get("reason") and text(stored["reason"]),
        tuple(load_finding(each, entry, status) for each in stored.get("findings", ())),
        tuple(map(load_measure, stored.get("measures", ()))),
        set_aside(stored),
        tuple(blobs.items()),
        bool(stored.get("unverified")),
        bool(stored.get("unreadable")),
        stored.get("baseline"),
    )


def set_aside(result: Json) -> str | None:
    """Why a result does not count, if it does not."""
    known = "Known from the baseline run." if result.get("baseline") == "known" else None
    return text(result["waiver"]["reason"]) if result.get("waiver") else known


def load_waiver(stored: Json) -> Waiver:
    details = {key: tuple(patterns) for key, patterns in stored.get("details", {}).items()}
    return Waiver(stored["check"], tuple(stored["subjects"]), stored["reason"], details)


def store_measure(measure: Measure) -> Json:
    optional = {
        "unmeasured": int(measure.unmeasured),
        "headline": bool(measure.headline),
        "data": portable(dict(measure.data)),
    }
    return {
        "name": str(measure.name),
        "value": _number(measure.value),
        "n": int(measure.n),
        "low": _number(measure.low),
        "high": _number(measure.high),
    } | {name: value for name, value in optional.items() if value}


def load_measure(stored: Json) -> Measure:
    return Measure(
        text(stored["name"]),
        _number(stored.get("value")),
        int(stored.get("n", 0)),
        _number(stored.get("low")),
        _number(stored.get("high")),
        unmeasured=int(stored.get("unmeasured", 0)),
        headline=stored.get("headline", False),
        data=stored.get("data", _NOTHING),
    )


def load_framework(stored: Json) -> Framework:
    clauses = tuple(
        Clause(clause["id"], clause["title"], clause["inspections"], clause["note"])
        for clause in stored["clauses"]
    )
    return Framework(stored["name"], stored["title"], stored["edition"], clauses, stored["note"])


def _number(value: float | None) -> float | None:
    """What is not finite was not measured."""
    return float(value) if value is not None and math.isfinite(value) else None


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{type(value).__name__} in place of text")
    return value
