"""Judging a sealed run again from its record, as a new run that names the old head."""

import json
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from ifixai import _plugins, manifest
from ifixai._errors import UsageError
from ifixai._findings import Finding
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.execute import Execution
from ifixai._pipeline.ledger import new_ledger
from ifixai._pipeline.outcome import Outcome
from ifixai._pipeline.packing import Patterns, unpack
from ifixai._pipeline.plan import plan_on_record
from ifixai._pipeline.watchdog import time_limit
from ifixai._pipeline.workers import Means, Workers
from ifixai._record import Record, portable
from ifixai._reserved import REPLAY
from ifixai._status import PASS

_MOST_DIFFERENCES_LISTED = 50


class _Results:
    """A run's first record, its subjects' digests, and the status and a digest of each result."""

    def __init__(self) -> None:
        self.start: Record | None = None
        self.found: dict[tuple[str, str], tuple[str, bytes]] = {}
        self._patterns = Patterns()
        self.digests: dict[str, object] = {}

    def note(self, record: Record) -> None:
        body = record.body
        if record.type == "run":
            self.start = record
        elif record.type == "subject":
            self.digests[body["name"]] = body.get("sha256"), body.get("files")
        elif record.type == "results":
            for result in unpack(body, self._patterns.read(body)):
                self.note(replace(record, type="result", body=result))
        elif record.type == "result" and body["inspection"] != REPLAY.id:
            content = json.dumps([portable(body), record.blobs], sort_keys=True).encode()
            place = body.get("scope") or ", ".join(body["subjects"])
            self.found[body["inspection"], place] = body["status"], sha256(content).digest()


def replay(source: Path, folder: Path, means: Means) -> None:
    """Judge the run in `source` again, into `folder`. It is done in this process."""
    recorded, replayed = _Results(), _Results()
    read_blob = partial(manifest.read_blob, source)
    calls = CallBook(read_blob, replaying=True)

    def note(record: Record) -> None:
        recorded.note(record)
        calls.note(record)

    outcome = manifest.verify(source, on_record=note)
    if outcome.broken and outcome.status == "invalid":
        raise outcome.broken
    if outcome.broken:
        raise UsageError(f"{source} is not sealed. Finish it first with `ifixai resume`.")
    plan = plan_on_record(recorded.start, read_blob)
    plan.require_files_here()
    plan = replace(
        plan,
        options={**plan.options, "replay": True},
        plugins=_plugins.census(),
        replays=outcome.head,
    )
    with new_ledger(plan.to_record, folder, means) as ledger, time_limit(means.time_limit):
        ledger.listeners.append(replayed.note)
        # Workers cannot answer from the record, so with them a replay could send a request.
        ledger.finish(plan, calls, Workers(), means, partial(_compare, recorded, replayed))


def _compare(recorded: _Results, replayed: _Results, execution: Execution) -> None:
    outcome = Outcome(REPLAY, [])
    changed = [name for name, now in replayed.digests.items() if recorded.digests.get(name) != now]
    for name in changed[:_MOST_DIFFERENCES_LISTED]:
        outcome.take(Finding("This is not the file that the run inspected.", where=name))
    old, new, then = recorded.found, replayed.found, recorded.start and recorded.start.body
    differing = [key for key in old | new if old.get(key) != new.get(key)]
    if differing and then and not then["plugins"].items() <= execution.plan.plugins.items():
        outcome.take(Finding("Versions differ, so only statuses were compared.", status=PASS))
        differing = [key for key in differing if old.get(key, ())[:1] != new.get(key, ())[:1]]
    for key in differing[:_MOST_DIFFERENCES_LISTED]:
        before, after = (run.found.get(key, ("absent",))[0] for run in (recorded, replayed))
        change = "with other findings or measures" if before == after else f"but is now {after}"
        outcome.take(Finding(f"{key[0]} was {before}, {change}.", where=key[1]))
    if unlisted := len(differing[_MOST_DIFFERENCES_LISTED:]):
        outcome.take(Finding(f"{unlisted} more results differ."))
    # Agreeing with a run that checked nothing must not turn it into a PASS.
    if changed or differing or execution.journal.status().rank:
        execution.record_general(outcome, "replay")
