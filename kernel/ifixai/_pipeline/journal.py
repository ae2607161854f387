"""How far a run has come, as its own records tell. A fresh run and a resumed one use the same."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from sys import intern
from typing import Any

from ifixai._record import Record
from ifixai._status import PASS, Status


@dataclass(slots=True)
class SubjectState:
    """Only what the rest of the run needs, since there may be very many."""

    sha256: str | None
    details: str
    planned: int
    done: list[str] | None = field(default_factory=list)
    status: Status = Status.NOT_CHECKED
    summaries: dict[str, str] = field(default_factory=dict)
    summary_blobs: Mapping[str, str] = field(default_factory=dict)
    summary_errors: Mapping[str, str] = field(default_factory=dict)
    superseded: bool = False


class Journal:
    def __init__(self) -> None:
        self.start: Record | None = None
        self.subjects: dict[str, SubjectState] = {}
        self.skipped: set[str] = set()
        self.general: dict[tuple[str, str], Status] = {}
        self.has_evidence = False
        self._planned: set[str] = set()

    def note(self, record: Record) -> None:
        body = record.body
        match record.type:
            case "result":
                self._note_result(body)
            case "run":
                self.start = record
                self._planned = {id for ids in body.get("inspections", {}).values() for id in ids}
            case "subject":
                details = json.dumps(body.get("details", {}))
                state = SubjectState(body.get("sha256"), details, len(body["inspections"]))
                self.subjects[body["name"]] = state
            case "summary":
                state = self.subjects[body["subject"]]
                state.summaries = {
                    intern(id): intern(json.dumps(value)) for id, value in body["values"].items()
                }
                state.summary_blobs, state.summary_errors = record.blobs, body["errors"]
            case "skipped":
                self.skipped.add(body["name"])
            case "superseded":
                self.subjects[body["subject"]].superseded = True
            case "call":
                self.has_evidence = True

    def is_finished(self, name: str) -> bool:
        return name in self.skipped or (name in self.subjects and self.subjects[name].done is None)

    def summaries(
        self, id: str, names: list[str], read_blob: Callable[[str], bytes]
    ) -> dict[str, Any]:
        """What the subjects left for an inspection across them. Equal ones are decoded once."""
        decode, fetch = cache(json.loads), cache(lambda digest: json.loads(read_blob(digest)))
        found = {}
        for name in names:
            state = self.subjects[name]
            if id in state.summaries:
                found[name] = decode(state.summaries[id])
            elif id in state.summary_blobs:
                found[name] = fetch(state.summary_blobs[id])
        return found

    def status(self) -> Status:
        counted = (state.status for state in self.subjects.values() if not state.superseded)
        return Status.worst([*counted, *self.general.values()])

    def _note_result(self, body: Mapping[str, Any]) -> None:
        self.has_evidence = True
        id, status = body["inspection"], PASS if "waiver" in body else Status(body["status"])
        if body.get("across"):
            self.general[id, body["scope"]] = status
            return
        state = self.subjects[body["subjects"][0]]
        if status.rank > state.status.rank:
            state.status = status
        if state.done is not None:
            state.done.append(id)
            if (
                len(state.done) >= state.planned
                and self._count_planned(state.done) >= state.planned
            ):
                state.done = None

    def _count_planned(self, ids: list[str]) -> int:
        return len(self._planned.intersection(ids))
