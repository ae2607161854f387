"""Walking a plan from wherever its journal stands to the last result."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ifixai._diagnostics import diagnose
from ifixai._packs import load_packs
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.examine import Job, Services, examine, examine_in_worker
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.outcome import Gap, Outcome, Sink, gap_after
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.targets import Target
from ifixai._pipeline.waivers import waiver_for
from ifixai._pipeline.workers import Workers
from ifixai._providers import provider_or_none
from ifixai._reserved import PLUGINS
from ifixai._roles import Executor, Provider
from ifixai._status import ERROR, NOT_CHECKED


@dataclass(slots=True)
class Execution:
    """`append` writes a record, and must pass it on to `journal` before it returns."""

    plan: Plan
    journal: Journal
    append: Sink
    read_blob: Callable[[str], bytes]
    calls: CallBook = field(default_factory=CallBook)
    workers: Workers = field(default_factory=Workers)

    def run(self) -> None:
        for problem in self.plan.problems:
            self._report_plugin(problem)
        todo = (t for t in self.plan.targets if not self.journal.is_finished(t.name))
        # Stretches of targets keep the plan's order, so no order depends on the workers.
        for is_sent, targets in groupby(todo, self._is_sent_whole):
            jobs = list(map(self._job, targets))
            if is_sent and self.workers.executor:
                self._send(jobs, self.workers.executor)
            else:
                self._examine_here(jobs)
        self._mark_superseded()
        for kind, ids in self.plan.across.items():
            for id in ids:
                self._inspect_across(kind, id)

    def record(self, type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        if type == "result" and (waiver := waiver_for(body, self.plan.waivers)):
            body = {**body, "waiver": waiver}
        elif type == "subject":
            diagnose("info", "inspecting", subject=body["name"], kind=body["kind"])
        self.append(type, body, blobs)

    def record_general(self, outcome: Outcome, scope: str) -> None:
        """Write a result that belongs to no single subject, unless it is on record."""
        if (outcome.entry.id, scope) not in self.journal.general:
            outcome.write(self.record, across=True, scope=scope)

    def _is_sent_whole(self, target: Target) -> bool:
        return self.workers.takes_whole(target) and not self.journal.progress(target.name)

    def _job(self, target: Target) -> Job:
        kind = target.kind
        has_peers = target.claim or len(self.plan.by_kind[kind]) > 1
        return Job(
            target,
            kind,
            self.plan.each.get(kind, ()),
            self.plan.across.get(kind, ()) if has_peers else (),
            self.plan.options,
            os.getcwd(),
            self.journal.progress(target.name),
        )

    def _examine_here(self, jobs: Iterable[Job]) -> None:
        can_split = self.workers.split_from < float("inf")
        services = Services(self.calls, self.workers.executor if can_split else None)
        for job in jobs:
            examine(job, self.record, services)

    def _send(self, jobs: list[Job], executor: Executor) -> None:
        for job, records in zip(jobs, executor.map(examine_in_worker, jobs), strict=True):
            if isinstance(records, Exception):
                examine(job, self.record, Services(), lost=gap_after(records, "A worker").reason)
            else:
                for record in records:
                    self.record(*record)

    def _mark_superseded(self) -> None:
        """Only among files found in folders: a file that the user names is always judged."""
        states = self.journal.subjects
        found: dict[int, tuple[Provider, dict[str, Any]]] = {}
        for target in self.plan.targets:
            provider = provider_or_none(target.provider)
            if provider and provider.supersede and target.in_folder:
                for name in self.journal.progress(target.name):
                    _, details = found.setdefault(id(provider), (provider, {}))
                    details[name] = json.loads(states[name].details)
        for provider, details in found.values():
            try:
                replaced = dict(provider.supersede(details)) if provider.supersede else {}
            except BaseException as error:
                self._report_plugin(gap_after(error, f"The {provider.kind} provider").reason)
                continue
            for name in details:
                if replaced.get(name, name) != name and not states[name].superseded:
                    self.record("superseded", {"subject": name, "by": str(replaced[name])}, {})

    def _inspect_across(self, kind: str, id: str) -> None:
        states = self.journal.subjects
        names = [name for name, s in states.items() if s.kind == kind and not s.superseded]
        packs = load_packs((kind,)).given(self.plan.options)
        inspection = packs.by_kind[kind].get(id)
        summaries = self.journal.summaries(id, names, self.read_blob)
        failed = next((name for name in names if id in states[name].summary_errors), None)
        outcome = Outcome(self.plan.catalogue[id], names, f"The pack {packs.pack_of.get(id)}")
        if inspection is None:
            outcome.gap = Gap(ERROR, f"No installed pack holds {id}.")
        elif failed:
            outcome.gap = Gap(ERROR, f"{failed}: {states[failed].summary_errors[id]}")
        elif len(summaries) < 2:
            outcome.gap = Gap(NOT_CHECKED, f"It takes two {kind}s that can be compared.")
        else:
            outcome.run(inspection.body, summaries)
        self.record_general(outcome, kind)

    def _report_plugin(self, problem: str) -> None:
        outcome = Outcome(PLUGINS, [])
        outcome.gap = Gap(ERROR, problem)
        self.record_general(outcome, problem)
