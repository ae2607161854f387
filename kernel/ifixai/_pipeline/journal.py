"""How far a run has come, as its own records tell. A fresh run and a resumed one use the same."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ifixai._pipeline.packing import Patterns
from ifixai._record import Record
from ifixai._shelf import Shelf, loaded
from ifixai._status import NOT_CHECKED, PASS, Status
from ifixai._stored import set_aside


@dataclass(slots=True)
class SubjectState:
    """`waiting` holds the ids with no result. Bytes are JSON; a summary in a blob is its digest."""

    kind: str
    details: bytes
    waiting: set[str] | None
    summaries: dict[str, bytes | str]
    status: Status = NOT_CHECKED
    superseded: bool = False
    unverified: bool = False


class Journal:
    def __init__(self) -> None:
        self.start: Record | None = None
        self.subjects: Shelf[str, SubjectState] = Shelf()
        self.general: dict[tuple[str, str], Status] = {}
        self.summary_errors: dict[str, Mapping[str, str]] = {}
        self.has_evidence = False
        self._finished: set[str] = set()
        self._members: dict[str, list[str]] = {}
        self._extra: dict[str, set[str]] = {}
        self._unverified = False
        self._patterns = Patterns()

    def note(self, record: Record) -> None:
        body = record.body
        match record.type:
            case "result":
                self._note_result(body)
            case "results":
                for reason, ids in self._patterns.read(body):
                    self._advance(body["subject"], ids, PASS if reason is None else NOT_CHECKED)
            case "run":
                self.start = record
            case "subject":
                name, details = body["name"], json.dumps(body.get("details", {})).encode()
                waiting = set(body["inspections"])
                self.subjects[name] = SubjectState(body["kind"], details, waiting, {})
                if "target" in body:
                    self._members.setdefault(body["target"], []).append(name)
            case "summary":
                values = {id: json.dumps(value).encode() for id, value in body["values"].items()}
                self.subjects.take(body["subject"]).summaries = {**values, **record.blobs}
                if body["errors"]:
                    self.summary_errors[body["subject"]] = body["errors"]
            case "skipped" | "finished":
                self._finished.add(body["name"])
            case "superseded":
                self.subjects.take(body["subject"]).superseded = True
            case "call":
                self.has_evidence = True

    def is_finished(self, target: str) -> bool:
        """Only its own record says that a claim has no further subject."""
        state = None if target in self._members else self.subjects.get(target)
        return target in self._finished or (state is not None and state.waiting is None)

    def announced(self, target: str) -> list[str]:
        return self._members.get(target, [target] * (target in self.subjects))

    def progress(self, target: str) -> dict[str, tuple[set[str], set[str]]]:
        """For each announced subject of a target: the ids still to run, and others on record."""
        names = self.announced(target)
        return {n: (self.subjects[n].waiting or set(), self._extra.get(n, set())) for n in names}

    def details(self, name: str) -> Any:
        return json.loads(self.subjects[name].details) if name in self.subjects else {}

    def summaries(
        self, id: str, names: tuple[str, ...], read_blob: Callable[[str], bytes]
    ) -> Mapping[str, Any]:
        """What the subjects left for an inspection across them. Equal ones are decoded once."""
        load = lru_cache(256)(lambda it: json.loads(read_blob(it) if type(it) is str else it))
        having = (name for name in names if id in self.subjects[name].summaries)
        return loaded(having, lambda name: load(self.subjects[name].summaries[id]))

    def status(self) -> Status:
        ends = {(s.status, s.unverified) for s in self.subjects.values() if not s.superseded}
        status = Status.worst({*(status for status, _ in ends), *self.general.values()})
        unverified = self._unverified or any(unverified for _, unverified in ends)
        return NOT_CHECKED if status is PASS and unverified else status

    def _note_result(self, body: Mapping[str, Any]) -> None:
        id, status = body["inspection"], PASS if set_aside(body) else Status(body["status"])
        if body.get("across"):
            self.has_evidence, self.general[id, body["scope"]] = True, status
            self._unverified |= "unverified" in body
            return
        self.subjects.take(name := body["subjects"][0]).unverified |= "unverified" in body
        if id not in (self.subjects[name].waiting or ()):
            self._extra.setdefault(name, set()).add(id)
        self._advance(name, [id], status)

    def _advance(self, name: str, ids: Iterable[str], status: Status) -> None:
        self.has_evidence, state = True, self.subjects.take(name)
        if status.rank > state.status.rank:
            state.status = status
        if state.waiting is not None:
            state.waiting.difference_update(ids)
            state.waiting = state.waiting or None
