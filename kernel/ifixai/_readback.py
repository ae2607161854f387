"""Records in, a `Run` out."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import TYPE_CHECKING, Any

from ifixai import _stored
from ifixai._errors import UsageError
from ifixai._inspection import Entry
from ifixai._pipeline.packing import Pattern, Patterns, unpack
from ifixai._record import Record
from ifixai._run import Inspected, Result, Run
from ifixai._shelf import MANY, LazySequence, Shelf
from ifixai._status import ERROR, NOT_CHECKED, PASS, Status
from ifixai._text import describe_error

if TYPE_CHECKING:
    from ifixai.keys import PublicKey

_LOST = "It was planned, but has no result."
_ODD_BODY = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


@dataclass(slots=True)
class _Subject:
    """`plain` holds the numbers of the lists of results that it shares with others."""

    kind: str
    described: dict[str, Any]
    records: list[tuple[_stored.Json, Mapping[str, str]]]
    waiting: frozenset[str]
    is_target: bool
    plain: tuple[int, ...] = ()
    size: int = 0
    status: Status = NOT_CHECKED
    unverified: bool = False
    superseded_by: str | None = None


class RunBuilder:
    def __init__(self) -> None:
        self._start = Record(0, "", "", "run", {}, {})
        self._ended = ""
        self._entries: dict[str, Entry] = {}
        self._subjects: Shelf[str, _Subject] = Shelf()
        self._shared: Shelf[int, list[tuple[str | None, list[str]]]] = Shelf()
        self._across: list[Record] = []
        self._finished = 0
        self._skipped: dict[str, str] = {}
        self._used_waivers: set[int | None] = set()
        self._stopped: str | None = None
        self._seal: str | None = None
        self._misunderstood: str | None = None
        self._patterns, self._split = Patterns(), lru_cache(maxsize=256)(self._set_apart)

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
        start, body, sealed = self._start, self._start.body, self._seal is not None
        names, counted, starts, shared = list(self._subjects), [], array("q", [0]), list[int]()
        kinds, statuses, unverified, finished = defaultdict(list), set(), False, self._finished
        for name, each in self._subjects.items():
            finished += each.is_target and not each.waiting
            if each.superseded_by is None:
                counted.append(name)
                kinds[each.kind].append(name)
                starts.append(starts[-1] + each.size + sealed * len(each.waiting))
                statuses.add(ERROR if sealed and each.waiting else each.status)
                unverified |= each.unverified
                shared += each.plain
        among = cache(lambda kind: tuple(kinds[kind]))
        across = [self._result_across(record, among, read_blob) for record in self._across]
        starts.append(starts[-1] + len(across))
        results = LazySequence(
            starts, lambda n: self._results_of(counted[n]) if n < len(counted) else across
        )
        results.condensed = partial(self._condensed, counted, across, Counter(shared))
        inspected = LazySequence(range(len(names) + 1), lambda n: [self._inspected(names[n])])
        statuses |= {result.counted_status for result in across}
        if results and self._seal and self._seal in Status.__members__:
            statuses.add(Status(self._seal))
        status, unverified = Status.worst(statuses), unverified or any(r.unverified for r in across)
        mappings = json.loads(read_blob(start.blobs["mappings"])) if body.get("mappings") else []
        unused = (w for n, w in enumerate(body.get("waivers", [])) if n not in self._used_waivers)
        return Run(
            status=NOT_CHECKED if status is PASS and (unverified or not sealed) else status,
            subjects=inspected if len(names) > MANY else list(inspected),
            results=results if len(names) > MANY else list(results),
            id=body.get("id", ""),
            tool=body.get("tool", ""),
            started=start.time,
            ended=self._ended,
            targets=body.get("targets", []),
            options=body.get("options", {}),
            plugins=body.get("plugins", {}),
            left_out=body.get("left_out", []),
            skipped=self._skipped,
            unused_waivers=list(map(_stored.load_waiver, unused)),
            mappings=list(map(_stored.load_framework, mappings)),
            replays=body.get("replays"),
            baseline=body.get("baseline"),
            sealed=sealed,
            resumable=not sealed and "targets" in start.blobs and not body.get("replays"),
            unverified=unverified,
            pending=0 if sealed else max(0, body.get("planned", 0) - finished - len(self._skipped)),
            stopped=None if sealed else self._stopped,
            _read_blob=read_blob,
        )

    def _inspected(self, name: str) -> Inspected:
        subject = self._subjects[name]
        return Inspected(
            name, subject.kind, superseded_by=subject.superseded_by, **subject.described
        )

    def _results_of(self, name: str, *, plain: bool = True) -> list[Result]:
        subject, names = self._subjects[name], (name,)
        results = [self._result(body, blobs, names) for body, blobs in subject.records]
        for place in subject.plain if plain else ():
            results += self._plain(place, names)
        for id in subject.waiting if self._seal is not None else ():
            results.append(Result(self._entry(id), names, ERROR, _LOST))
        return sorted(results, key=attrgetter("entry.id"))

    def _plain(self, place: int, names: tuple[str, ...]) -> Iterator[Result]:
        for why, ids in self._shared[place]:
            status = PASS if why is None else NOT_CHECKED
            yield from (Result(self._entry(id), names, status, why) for id in ids)

    def _condensed(self, names: list[str], across: list[Result], shared: Counter[int]) -> Any:
        own = (result for name in names for result in self._results_of(name, plain=False))
        yield from ((result, 1) for result in chain(own, across))
        for place, number in shared.items():
            yield from ((result, number) for result in self._plain(place, ()))

    def _result_across(
        self, record: Record, among: Callable[[str], Any], read_blob: Callable[[str], bytes]
    ) -> Result:
        body, blobs = record.body, dict(record.blobs)
        if not body.get("all_subjects"):
            return self._result(body, blobs, body["subjects"])
        findings = json.loads(read_blob(blobs.pop(_stored.FINDINGS_BLOB)))
        return self._result({**body, "findings": findings}, blobs, among(body["scope"]))

    def _result(self, body: _stored.Json, blobs: Mapping[str, str], names: Sequence[str]) -> Result:
        return _stored.load_result(body, self._entry(body["inspection"]), tuple(names), blobs)

    def _entry(self, id: str) -> Entry:
        return self._entries.get(id) or Entry(intern(id), id)

    def _keep(self, subject: _Subject, body: _stored.Json, blobs: Mapping[str, str]) -> None:
        result = self._result(body, blobs, ())
        subject.records.append((body, blobs))
        subject.status = Status.worst([subject.status, result.counted_status])
        subject.unverified |= result.unverified
        self._count(subject, [result.inspection])

    def _count(self, subject: _Subject, ids: Sequence[str]) -> None:
        subject.size += len(ids)
        subject.waiting = subject.waiting.difference(ids)

    def _read_run(self, record: Record) -> None:
        self._start = record
        stored = record.body.get("catalogue", {})
        self._entries = {id: _stored.load_entry(id, entry) for id, entry in stored.items()}

    def _read_subject(self, record: Record) -> None:
        body = record.body
        kind, planned = intern(body["kind"]), frozenset(map(intern, body.get("inspections", ())))
        described = {key: dict(body.get(key, {})) for key in ("details", "files")}
        described |= {"sha256": body.get("sha256")}  # type: ignore[dict-item]
        subject = _Subject(kind, described, [], planned, is_target="target" not in body)
        self._subjects[_stored.text(body["name"])] = subject

    def _read_finished(self, record: Record) -> None:
        self._finished += 1

    def _read_details(self, record: Record) -> None:
        described = self._subjects.take(record.body["subject"]).described
        described["details"] = {**described["details"], **record.body["details"]}

    def _read_skipped(self, record: Record) -> None:
        self._skipped[intern(record.body["name"])] = intern(record.body["reason"])

    def _read_superseded(self, record: Record) -> None:
        self._subjects.take(record.body["subject"]).superseded_by = intern(record.body["by"])

    def _read_call(self, record: Record) -> None:
        described = self._subjects.take(record.body["subject"]).described
        usage = Counter(described.get("usage", {}))
        usage.update(record.body.get("usage", {}))
        described |= {"calls": described.get("calls", 0) + 1, "usage": dict(usage)}

    def _read_result(self, record: Record) -> None:
        body = record.body
        names = list(map(intern, body["subjects"]))
        if len(names) == 1 and not body.get("across") and names[0] in self._subjects:
            self._keep(self._subjects.take(names[0]), body, record.blobs)
        else:
            self._result(body, record.blobs, names)  # Now, so that a fault is given its line.
            self._across.append(record)
        self._used_waivers.add(body.get("waiver", {}).get("index"))

    def _read_results(self, record: Record) -> None:
        body, subject = record.body, self._subjects.take(record.body["subject"])
        own, ids, place = self._split(self._patterns.read(body), tuple(body.get("measures", ())))
        for result in unpack(body, own):
            self._keep(subject, result, {})
        self._count(subject, ids)
        subject.plain += (place,)

    def _set_apart(
        self, pattern: Pattern, measured: tuple[str, ...]
    ) -> tuple[Pattern, list[str], int]:
        """What a subject keeps for itself, and the ids and the place of what it shares."""
        passed = dict(pattern).get(None, ())
        kept = {*measured, *(() if set(measured).intersection(passed) else passed[:1])}
        own = tuple((why, tuple(id for id in ids if id in kept)) for why, ids in pattern)
        rest = [(why, [intern(id) for id in ids if id not in kept]) for why, ids in pattern]
        self._shared[place := len(self._shared)] = rest
        return own, [id for _, ids in rest for id in ids], place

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
