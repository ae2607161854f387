"""Opening one target and running its inspections. Everything learned goes to a sink as records."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ifixai import _plugins, _storage
from ifixai._errors import NotASubject, Unreachable, Unreadable
from ifixai._findings import Finding
from ifixai._inspection import Entry, Inspection
from ifixai._packs import load_packs
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.outcome import Gap, Outcome, Sink, gap_after
from ifixai._pipeline.packing import MOST_UNPACKED, pack
from ifixai._pipeline.scan import Facts
from ifixai._pipeline.targets import Target
from ifixai._providers import provider_or_none
from ifixai._record import DIGEST, portable
from ifixai._reserved import UNREACHABLE, UNREADABLE
from ifixai._roles import Executor, Options
from ifixai._status import ERROR, NOT_CHECKED
from ifixai._text import without_secrets

_LARGEST_INLINE_SUMMARY = 2048

Written = tuple[str, Mapping[str, Any], Mapping[str, bytes]]


@dataclass(frozen=True, slots=True)
class Job:
    """All that a worker needs. `progress` is the journal's, for an interrupted run."""

    target: Target
    kind: str
    ids: Sequence[str]
    across: Sequence[str]
    options: Options
    folder: str
    progress: Mapping[str, tuple[set[str], set[str]]]
    packed: bool


@dataclass(slots=True)
class Services:
    """What only the main process has."""

    calls: CallBook = field(default_factory=CallBook)
    pool: Executor | None = None


def examine_in_worker(jobs: Sequence[Job]) -> list[Written]:
    records: list[Written] = []
    token = _storage.working_folder.set(Path(jobs[0].folder))
    try:
        for job in jobs:
            examine(job, lambda *record: records.append(record), Services())
    finally:
        _storage.working_folder.reset(token)
    return records


def examine(job: Job, sink: Sink, services: Services, lost: str | None = None) -> None:
    """Inspect each subject of a target; or, if its worker was `lost`, record why none was."""
    target = job.target
    whole, met = _Examination(job, target.name, sink, services), False
    with whole.reporting_faults():
        if lost:
            raise Unreachable(lost)
        try:
            with closing(target.subjects(job.options)) as subjects:
                for number, subject in enumerate(subjects):
                    job = replace(job, packed=True) if number == MOST_UNPACKED else job
                    met, name = True, subject.name if target.claim else target.name
                    one = whole if name == target.name else _Examination(job, name, sink, services)
                    with one.reporting_faults():
                        one.inspect(subject)
        except NotASubject as error:
            if met or not target.in_folder:
                raise
            sink("skipped", {"name": target.name, "reason": str(error)}, {})
            return
    if target.claim:
        sink("finished", {"name": target.name}, {})


class _Examination:
    """What is recorded under one subject's name."""

    def __init__(self, job: Job, name: str, sink: Sink, services: Services) -> None:
        self._job, self._name, self._sink, self._services = job, name, sink, services
        self._announced = name in job.progress
        waiting, others = job.progress.get(name, (job.ids, ()))
        self._done = {*job.ids, *others}.difference(waiting)
        self._inspected = self._announced and not waiting and bool(job.ids)
        self._packed: dict[str, Any] = {}

    @contextmanager
    def reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            if self._inspected:
                self._give_up(f"After it was inspected: {error}")
            else:
                self._fail_unreadable(str(error), getattr(error, "fix", ""))
                self._leave_rest(Gap(NOT_CHECKED, "The subject cannot be read."))
        except (Unreachable, _plugins.PluginError) as error:
            self._give_up(str(error))
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"The subject was {self._name}.")
            raise
        except BaseException as error:
            self._give_up(gap_after(error, f"The provider {self._job.target.provider}").reason)
        if self._packed:
            packed, self._packed = self._packed, {}
            self._sink("results", portable({"subject": self._name, **packed}), {})

    def inspect(self, subject: Any) -> None:
        if not self._inspected:
            self._inspect(subject)
            self._inspected = True

    def _give_up(self, reason: str) -> None:
        """One ERROR for the subject, and nothing claimed of the inspections that it starved."""
        self._announce()
        self._write_gap(UNREACHABLE.id, Gap(ERROR, without_secrets(reason)))
        self._leave_rest(Gap(NOT_CHECKED, f"The subject was not inspected ({UNREACHABLE.id})."))

    def _announce(self, subject: Any = None) -> None:
        if self._announced:
            return
        sha256, target = subject.sha256 if subject is not None else None, self._job.target
        body = {
            "name": self._name,
            "kind": self._job.kind,
            "sha256": sha256 and str(sha256),
            "inspections": self._job.ids,
            "details": portable(dict(getattr(subject, "details", {}))),
        }
        # A released provider's own `files` may mean anything.
        if isinstance(files := getattr(subject, "files", None), Mapping) and files:
            digests = {
                str(name): each for name, each in files.items() if DIGEST.fullmatch(str(each))
            }
            if digests and (target.claim or digests != {self._name: sha256}):
                body["files"] = portable(digests)
        self._announced = True
        self._sink("subject", body | ({"target": target.name} if target.claim else {}), {})

    def _inspect(self, subject: Any) -> None:
        job = self._job
        packs = load_packs((job.kind,)).given(job.options)
        pack = packs.by_kind[job.kind]
        todo = [pack[id] for id in job.ids if id in pack and id not in self._done]
        across = [pack[id] for id in job.across if id in pack]
        facts = Facts(job.kind, todo + across, subject.parts, self._services.pool)
        # Workers scan by now, so the digest of a large file is taken meanwhile.
        self._announce(subject)
        facts.gather()
        for id in job.ids:
            if id not in pack:
                self._write_gap(id, Gap(ERROR, f"No installed pack holds {id}."))
        outcomes, waiting = [], []
        for each in todo:
            culprit = f"The pack {packs.pack_of[each.id]}"
            is_async = each.is_async
            outcome = Outcome(each.entry, [self._name], culprit, reads_subject=not is_async)
            starved = facts.starved(each)
            outcome.gap = starved or facts.saw_nothing(each)
            if is_async and not starved:
                waiting.append((outcome, each.body, facts.arguments(each)))
                continue
            if not starved:
                outcome.run(each.body, subject, *facts.arguments(each))
            outcomes.append(outcome)
        # A subject may decode a part only when a body asks for it, and find the damage then.
        damage = next(filter(None, [facts.unreadable, *(o.unreadable for o in outcomes)]), None)
        if damage:
            self._fail_unreadable(damage)
        elif across:
            # Before the results, so that a subject with all its results is finished.
            self._summarise(subject, across, facts)
        for outcome in outcomes:
            self._write(outcome)
        if waiting:
            from ifixai._pipeline.context import Session

            session = Session(subject, self._name, job.options, self._services.calls, self._sink)
            session.run(waiting, self._write)

    def _summarise(self, subject: Any, across: Sequence[Inspection], facts: Facts) -> None:
        values, errors, blobs = {}, {}, {}
        for each in across:
            gap = facts.starved(each)
            try:
                if gap is None and each.across:
                    value = portable(each.across(subject, *facts.arguments(each)))
                    if len(encoded := json.dumps(value).encode()) > _LARGEST_INLINE_SUMMARY:
                        blobs[each.id] = encoded  # Equal ones are then stored once.
                    elif value is not None:
                        values[each.id] = value
            except BaseException as error:
                gap = gap_after(error, f"The summary for {each.id}")
            if gap and gap.status is ERROR:
                errors[each.id] = gap.reason
        self._sink("summary", {"subject": self._name, "values": values, "errors": errors}, blobs)

    def _fail_unreadable(self, reason: str, fix: str = "") -> None:
        """Even when that id was not selected: an unreadable subject never passes."""
        self._announce()
        provider = provider_or_none(self._job.target.provider)
        outcome = Outcome(Entry((provider and provider.unreadable) or UNREADABLE.id), [self._name])
        outcome.take(Finding(without_secrets(reason), where=self._name, fix=fix))
        self._write(outcome, unreadable=True)

    def _leave_rest(self, gap: Gap) -> None:
        for id in self._job.ids:
            self._write_gap(id, gap)

    def _write_gap(self, id: str, gap: Gap) -> None:
        outcome = Outcome(Entry(id), [self._name])
        outcome.gap = gap
        self._write(outcome)

    def _write(self, outcome: Outcome, **marks: bool) -> None:
        if outcome.entry.id not in self._done:
            outcome.write(self._pack if self._job.packed else self._sink, **marks)
            self._done.add(outcome.entry.id)

    def _pack(self, type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        if blobs or not pack(self._packed, body):
            self._sink(type, body, blobs)
