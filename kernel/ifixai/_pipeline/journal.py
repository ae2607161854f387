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

    kind: str
    details: str
    planned: int
    done: list[str] | None = field(default_factory=list)
    status: Status = Status.NOT_CHECKED
    summaries: dict[str, str] = field(default_factory=dict)
    summary_blobs: Mapping[str, str] = field(default_factory=dict)
    summary_errors: Mapping[str, str] = field(default_factory=dict)
    superseded: bool = False
    unverified: bool = False


class Journal:
    def __init__(self) -> None:
        self.start: Record | None = None
        self.subjects: dict[str, SubjectState] = {}
        self.finished: set[str] = set()
        self.members: dict[str, list[str]] = {}
        self.general: dict[tuple[str, str], Status] = {}
        self.has_evidence = False
        self._unverified = False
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
                name, details = body["name"], json.dumps(body.get("details", {}))
                planned = len(body["inspections"])
                self.subjects[name] = SubjectState(intern(body["kind"]), details, planned)
                if "target" in body:
                    self.members.setdefault(body["target"], []).append(name)
            case "summary":
                state = self.subjects[body["subject"]]
                state.summaries = {
                    intern(id): intern(json.dumps(value)) for id, value in body["values"].items()
                }
                state.summary_blobs, state.summary_errors = record.blobs, body["errors"]
            case "skipped" | "finished":
                self.finished.add(body["name"])
            case "superseded":
                self.subjects[body["subject"]].superseded = True
            case "call":
                self.has_evidence = True

    def is_finished(self, name: str) -> bool:
        """Whether a target is. Only its own record says that a claim has no further subject."""
        state = None if name in self.members else self.subjects.get(name)
        return name in self.finished or (state is not None and state.done is None)

    def progress(self, target: str) -> dict[str, frozenset[str] | None]:
        """For each announced subject of a target, the ids that have a result; None is all."""
        names = self.members.get(target, [target] * (target in self.subjects))
        done = ((name, self.subjects[name].done) for name in names)
        return {name: None if ids is None else frozenset(ids) for name, ids in done}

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
        counted = [state for state in self.subjects.values() if not state.superseded]
        status = Status.worst([*(state.status for state in counted), *self.general.values()])
        unverified = self._unverified or any(state.unverified for state in counted)
        return Status.NOT_CHECKED if status is PASS and unverified else status

    def _note_result(self, body: Mapping[str, Any]) -> None:
        self.has_evidence = True
        id, status = body["inspection"], PASS if "waiver" in body else Status(body["status"])
        if body.get("across"):
            self.general[id, body["scope"]] = status
            self._unverified |= "unverified" in body
            return
        state = self.subjects[body["subjects"][0]]
        state.unverified |= "unverified" in body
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
