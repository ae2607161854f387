"""Records in, a `Run` out."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from sys import intern
from typing import TYPE_CHECKING, Any

from ifixai import _stored
from ifixai._errors import UsageError
from ifixai._inspection import Entry
from ifixai._record import Record
from ifixai._run import Inspected, Result, Run, Waiver
from ifixai._status import ERROR, NOT_CHECKED, PASS, Status
from ifixai._text import describe_error

if TYPE_CHECKING:
    from ifixai.keys import PublicKey

_ODD_BODY = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


@dataclass(slots=True)
class _Subject:
    described: Inspected
    names: tuple[str]
    planned: tuple[str, ...]
    is_target: bool
    results: list[Result] = field(default_factory=list)
    calls: int = 0
    usage: Counter[str] = field(default_factory=Counter)


class RunBuilder:
    def __init__(self) -> None:
        self._start: Record | None = None
        self._ended = ""
        self._entries: dict[str, Entry] = {}
        self._subjects: dict[str, _Subject] = {}
        self._across: list[Result] = []
        self._finished = 0
        self._skipped: dict[str, str] = {}
        self._plans: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._used_waivers: set[int] = set()
        self._stopped: str | None = None
        self._seal: str | None = None
        self._misunderstood: str | None = None

    def add(self, record: Record) -> None:
        """Take the next record. One that is not understood is held against the run in `build`."""
        self._ended = record.time
        try:
            if reader := getattr(self, f"_read_{record.type}", None):
                reader(record)
        except _ODD_BODY as error:
            fault = f"line {record.seq + 1} ({describe_error(error)})"
            self._misunderstood = self._misunderstood or fault

    def build(self, read_blob: Callable[[str], bytes]) -> Run:
        try:
            if self._misunderstood is None:
                return self._assemble(read_blob)
        except _ODD_BODY as error:
            self._misunderstood = f"line 1 ({describe_error(error)})"
        raise UsageError(f"The manifest is sound, but {self._misunderstood} is not understood.")

    def _assemble(self, read_blob: Callable[[str], bytes]) -> Run:
        start = self._start or Record(0, "", "", "run", {}, {})
        body, sealed = start.body, self._seal is not None
        results = self._results(sealed)
        status = Status.worst(result.counted_status for result in results)
        if results and self._seal and self._seal in Status.__members__:
            status = Status.worst([status, Status(self._seal)])
        if status is PASS and (not sealed or any(result.unverified for result in results)):
            status = NOT_CHECKED
        alone = (subject for subject in self._subjects.values() if subject.is_target)
        finished = self._finished + sum(len(s.results) >= len(s.planned) for s in alone)
        mappings = json.loads(read_blob(start.blobs["mappings"])) if body.get("mappings") else []
        return Run(
            status=status,
            subjects=[
                replace(subject.described, calls=subject.calls, usage=dict(subject.usage))
                for subject in self._subjects.values()
            ],
            results=results,
            id=body.get("id", ""),
            tool=body.get("tool", ""),
            started=start.time,
            ended=self._ended,
            targets=body.get("targets", []),
            options=body.get("options", {}),
            plugins=body.get("plugins", {}),
            left_out=body.get("left_out", []),
            skipped=self._skipped,
            unused_waivers=[
                Waiver(waiver["check"], tuple(waiver["subjects"]), waiver["reason"])
                for index, waiver in enumerate(body.get("waivers", []))
                if index not in self._used_waivers
            ],
            mappings=list(map(_stored.load_framework, mappings)),
            replays=body.get("replays"),
            sealed=sealed,
            pending=0 if sealed else max(0, body.get("planned", 0) - finished - len(self._skipped)),
            stopped=None if sealed else self._stopped,
            _read_blob=read_blob,
        )

    def _results(self, sealed: bool) -> list[Result]:
        results: list[Result] = []
        for subject in self._subjects.values():
            if subject.described.superseded_by is not None:
                continue
            absent = set(subject.planned).difference(r.inspection for r in subject.results)
            lost = [
                Result(self._entry(id), subject.names, ERROR, "It was planned, but has no result.")
                for id in (absent if sealed else ())
            ]
            results += sorted(subject.results + lost, key=lambda result: result.inspection)
        return results + self._across

    def _entry(self, id: str) -> Entry:
        return self._entries.get(id) or Entry(id, id)

    def _read_run(self, record: Record) -> None:
        self._start = record
        stored = record.body.get("catalogue", {})
        self._entries = {id: _stored.load_entry(id, entry) for id, entry in stored.items()}

    def _read_subject(self, record: Record) -> None:
        body = record.body
        name, planned = intern(body["name"]), tuple(map(intern, body.get("inspections", ())))
        details, files = dict(body.get("details", {})), dict(body.get("files", {}))
        described = Inspected(name, intern(body["kind"]), body.get("sha256"), details, files=files)
        self._subjects[name] = _Subject(
            described, (name,), self._plans.setdefault(planned, planned), "target" not in body
        )

    def _read_finished(self, record: Record) -> None:
        self._finished += 1

    def _read_details(self, record: Record) -> None:
        subject = self._subjects[record.body["subject"]]
        details = {**subject.described.details, **record.body["details"]}
        subject.described = replace(subject.described, details=details)

    def _read_skipped(self, record: Record) -> None:
        self._skipped[intern(record.body["name"])] = intern(record.body["reason"])

    def _read_superseded(self, record: Record) -> None:
        subject = self._subjects[record.body["subject"]]
        subject.described = replace(subject.described, superseded_by=intern(record.body["by"]))

    def _read_call(self, record: Record) -> None:
        subject = self._subjects[record.body["subject"]]
        subject.calls += 1
        subject.usage.update(record.body.get("usage", {}))

    def _read_result(self, record: Record) -> None:
        body = record.body
        entry, status = self._entry(intern(body["inspection"])), Status(body["status"])
        names = tuple(map(intern, body["subjects"]))
        alone = len(names) == 1 and not body.get("across")
        owner = self._subjects.get(names[0]) if alone else None
        waiver: dict[str, Any] = body.get("waiver", {})
        result = Result(
            entry,
            owner.names if owner else names,
            status,
            body.get("reason") and intern(body["reason"]),
            tuple(_stored.load_finding(each, entry, status) for each in body.get("findings", ())),
            tuple(map(_stored.load_measure, body.get("measures", ()))),
            waiver.get("reason"),
            tuple(record.blobs.items()),
            bool(body.get("unverified")),
        )
        (owner.results if owner else self._across).append(result)
        if waiver:
            self._used_waivers.add(waiver["index"])

    def _read_stop(self, record: Record) -> None:
        self._stopped = intern(record.body["reason"])

    def _read_resume(self, record: Record) -> None:
        self._stopped = None

    def _read_seal(self, record: Record) -> None:
        self._seal = str(record.body.get("status"))


def read_folder(folder: Path, trusted: "PublicKey | None") -> Run:
    from ifixai import keys, manifest

    builder = RunBuilder()
    outcome = manifest.verify(folder, trusted, on_record=builder.add, every_signature=False)
    if outcome.broken and outcome.status == "invalid":
        raise outcome.broken
    return replace(
        builder.build(partial(manifest.read_blob, folder)),
        folder=folder,
        head=outcome.head,
        key=keys.key_text(outcome.key) if outcome.key else "",
        origin_checked=outcome.origin_checked and outcome.key is not None,
    )
