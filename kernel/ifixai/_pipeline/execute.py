"""Walking a plan from wherever its journal stands to the last result."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count, groupby, tee
from typing import Any

from ifixai import _stored
from ifixai._diagnostics import diagnose
from ifixai._inspection import Entry
from ifixai._packs import load_packs
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.estimate import expected_calls
from ifixai._pipeline.examine import Job, Services, Written, examine, examine_in_worker
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.outcome import Gap, Outcome, Sink, gap_after
from ifixai._pipeline.packing import MOST_UNPACKED, Patterns
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.targets import Target
from ifixai._pipeline.waivers import waiver_for
from ifixai._pipeline.watchdog import time_limit
from ifixai._pipeline.workers import Means, Workers, batches
from ifixai._providers import provider_or_none
from ifixai._record import Portable
from ifixai._reserved import PLUGINS
from ifixai._roles import Executor, Provider
from ifixai._shelf import MANY, loaded
from ifixai._status import ERROR, FAIL, NOT_CHECKED, WARN

_MADE_PORTABLE = ("subject", "summary", "results")
_SMALL_BLOB = 8192


@dataclass(slots=True)
class Execution:
    """`append` writes a record, and must pass it on to `journal` before it returns."""

    plan: Plan
    journal: Journal
    append: Sink
    read_blob: Callable[[str], bytes]
    calls: CallBook = field(default_factory=CallBook)
    workers: Workers = field(default_factory=Workers)
    means: Means = field(default_factory=Means)
    _patterns: Patterns = field(default_factory=Patterns)
    _folder: str = field(default_factory=os.getcwd)
    _sightings: Any = field(default_factory=lambda: lru_cache(8 * MANY)(lambda mark: count()))

    def run(self) -> None:
        for problem in self.plan.problems:
            self._report_plugin(problem)
        todo = (t for t in self.plan.targets if not self.journal.is_finished(t.name))
        can_split = self.workers.split_from < float("inf")
        services = Services(self.calls, self.workers.executor if can_split else None)
        # Only this process has the budget, and can put each paid reply on record at once.
        calling = expected_calls(self.plan).keys()
        kept = {kind for kind, ids in self.plan.each.items() if calling & set(ids)}
        # Stretches of targets keep the plan's order, so no order depends on the workers.
        for is_sent, targets in groupby(todo, lambda t: t.kind not in kept and self._goes_whole(t)):
            if is_sent and self.workers.executor:
                self._send(batches(list(targets), len(self.plan.targets)), self.workers.executor)
            else:
                for target in targets:
                    examine(self._job(target), self.record, services)
        self._mark_superseded()
        for kind, ids in self.plan.across.items():
            states = self.journal.subjects.items()
            names = tuple(name for name, s in states if s.kind == kind and not s.superseded)
            for id in ids:
                self._inspect_across(kind, id, names)

    def record(self, type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        if type == "result" and body["status"] in (WARN, FAIL):
            body = self._set_aside(body)
        if type == "result" and len(body["subjects"]) > MANY:
            # A line has a limit, which the names of very many subjects would pass.
            blobs = {**blobs, _stored.FINDINGS_BLOB: json.dumps(body["findings"]).encode()}
            body = {**body, "subjects": [], "all_subjects": True, "findings": []}
        elif type == "results":
            body = self._patterns.shorten(body)
        elif type == "summary" and len(self.plan.targets) > MANY:
            # A file costs a sync and a whole block, which a small one repays only when shared.
            small = (id for id, blob in blobs.items() if len(blob) < _SMALL_BLOB)
            new = [id for id in small if next(self._sightings(hash(blobs[id]))) == 0]
            body = {**body, "values": body["values"] | {id: json.loads(blobs[id]) for id in new}}
            blobs = {id: blob for id, blob in blobs.items() if id not in new}
        elif type == "subject":
            diagnose("info", "inspecting", subject=body["name"], kind=body["kind"])
        self.append(type, Portable(body) if type in _MADE_PORTABLE else body, blobs)

    def record_general(self, outcome: Outcome, scope: str) -> None:
        """Write a result that belongs to no single subject, unless it is on record."""
        if (outcome.entry.id, scope) not in self.journal.general:
            outcome.write(self.record, across=True, scope=scope)

    def _set_aside(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        plan, details = self.plan, self.journal.details
        if not (plan.waivers or plan.baseline):
            return body
        entry = plan.catalogue.get(id := body["inspection"]) or Entry(id)
        result = _stored.load_result(body, entry, tuple(body["subjects"]), {})
        if waiver := waiver_for(result, plan.waivers, details):
            return {**body, "waiver": waiver}
        if not plan.baseline:
            return body
        # What could not be read or verified is never known, or losing evidence would help.
        is_sound = result.subjects and not (result.unreadable or result.unverified)
        marks = self.means.compare(plan.baseline, result, details) if is_sound else {}
        numbered = enumerate(body["findings"])
        findings = [each | {"baseline": marks[n]} if n in marks else each for n, each in numbered]
        mark = min(marks.values(), key=("new", "worse", "known").index, default="new")
        return {**body, "findings": findings, "baseline": mark}

    def _goes_whole(self, target: Target) -> bool:
        return self.workers.takes_whole(target) and not self.journal.progress(target.name)

    def _job(self, target: Target) -> Job:
        kind = target.kind
        has_peers = target.claim or len(self.plan.by_kind[kind]) > 1
        return Job(
            target,
            kind,
            self.plan.each.get(kind, ()),
            self.plan.across.get(kind, ()) if has_peers else self._across_one(kind),
            self.plan.options,
            self._folder,
            self.journal.progress(target.name),
            packed=len(self.plan.targets) > MOST_UNPACKED,
        )

    def _across_one(self, kind: str) -> list[str]:
        pack = load_packs((kind,)).given(self.plan.options).by_kind[kind]
        ids = self.plan.across.get(kind, ())
        return [id for id in ids if id in pack and not pack[id].needs_peers]

    def _send(self, groups: Iterable[list[Target]], executor: Executor) -> None:
        ours, theirs = tee(list(map(self._job, batch)) for batch in groups)
        answers = executor.map(partial(_examine_within, self.means.time_limit), theirs)
        for jobs in ours:
            try:
                records = next(answers)
            except KeyboardInterrupt as interrupt:
                interrupt.add_note(f"The first unfinished target was {jobs[0].target.name}.")
                raise
            if not isinstance(records, Exception):
                for record in records:
                    self.record(*record)
                continue
            reason = gap_after(records, "A worker").reason
            if len(jobs) > 1:  # Alone, only the guilty one fails again.
                self._send(([job.target] for job in jobs), executor)
            else:
                examine(jobs[0], self.record, Services(), lost=reason)

    def _mark_superseded(self) -> None:
        """Only among files found in folders: a file that the user names is always judged."""
        found: dict[int, tuple[Provider, list[str]]] = {}
        for target in self.plan.targets:
            provider = provider_or_none(target.provider)
            if provider and provider.supersede and target.in_folder:
                _, subjects = found.setdefault(id(provider), (provider, []))
                subjects += self.journal.announced(target.name)
        for provider, names in found.values():
            details = loaded(names, self.journal.details)
            try:
                replaced = dict(provider.supersede(details)) if provider.supersede else {}
            except BaseException as error:
                self._report_plugin(gap_after(error, f"The {provider.kind} provider").reason)
                continue
            for name in names:
                if replaced.get(name, name) != name and not self.journal.subjects[name].superseded:
                    self.record("superseded", {"subject": name, "by": str(replaced[name])}, {})

    def _inspect_across(self, kind: str, id: str, names: tuple[str, ...]) -> None:
        packs, errors = load_packs((kind,)).given(self.plan.options), self.journal.summary_errors
        inspection = packs.by_kind[kind].get(id)
        summaries = self.journal.summaries(id, names, self.read_blob)
        failed = next((name for name in names if id in errors.get(name, ())), None)
        outcome = Outcome(self.plan.catalogue[id], names, f"The pack {packs.pack_of.get(id)}")
        if inspection is None:
            outcome.gap = Gap(ERROR, f"No installed pack holds {id}.")
        elif failed:
            outcome.gap = Gap(ERROR, f"{failed}: {errors[failed][id]}")
        elif len(summaries) < (2 if inspection.needs_peers else 1):
            outcome.gap = Gap(NOT_CHECKED, f"It takes two {kind}s that can be compared.")
        else:
            outcome.run(inspection.body, summaries)
        self.record_general(outcome, kind)

    def _report_plugin(self, problem: str) -> None:
        outcome = Outcome(PLUGINS, [])
        outcome.gap = Gap(ERROR, problem)
        self.record_general(outcome, problem)


def _examine_within(seconds: float, jobs: list[Job]) -> list[Written]:
    with time_limit(seconds):
        return examine_in_worker(jobs)
