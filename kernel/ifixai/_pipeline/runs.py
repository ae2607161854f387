"""Starting a run, in memory or in a signed folder."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from ifixai import _plugins, _stored
from ifixai._findings import Attachment, Finding, Measure
from ifixai._inspection import Entry
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.execute import Execution
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.outcome import Outcome
from ifixai._pipeline.plan import Plan, Request, make_plan
from ifixai._pipeline.workers import Means, start_workers
from ifixai._readback import RunBuilder, read_folder
from ifixai._record import Record, now, portable
from ifixai._roles import Options
from ifixai._run import Inspected, Run
from ifixai._version import __version__


def run_in_memory(plan: Plan) -> Run:
    journal, builder = Journal(), RunBuilder()
    stored: dict[str, bytes] = {}

    def append(type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        digests = {label: sha256(content).hexdigest() for label, content in blobs.items()}
        stored.update((digests[label], content) for label, content in blobs.items())
        record = Record(0, "", now(), type, portable(body), digests)
        journal.note(record)
        builder.add(record)

    body, blobs = plan.to_record()
    append("run", {"tool": f"ifixai {__version__}", **body}, blobs)
    Execution(plan, journal, append, stored.__getitem__).run()
    append("seal", {"status": journal.status().value}, {})
    return builder.build(stored.__getitem__)


def start(request: Request, folder: Path, means: Means) -> None:
    """Run to the seal. Raises `Stop` if it ends early, with the folder left open to resume."""
    from ifixai._pipeline.ledger import new_ledger  # A run in memory needs no cryptography.

    plan = make_plan(request)
    with (
        start_workers(plan.targets, means, may_fork=True) as workers,
        new_ledger(plan.to_record, folder, means) as ledger,
    ):
        ledger.finish(plan, CallBook(), workers, means)


def sign_run(
    folder: Path,
    subjects: Sequence[Inspected],
    results: Iterable[tuple[Entry, Sequence[str], Iterable[Finding | Measure | Attachment]]],
    *,
    options: Options | None = None,
    key: Path | None = None,
) -> Run:
    """Sign a command's own results as a run, which `verify` and `report` take like any other.

    Each result is an entry, the names of its subjects, and what a body would yield; its status
    follows as a body's does. `key` is a private key's file, by default the user's own.
    """
    from ifixai._pipeline.ledger import new_ledger

    outcomes = []
    for entry, names, items in results:
        outcomes.append(Outcome(entry, list(names), "The command"))
        outcomes[-1].run(lambda items: (item for item in items), items)
    body = {
        "targets": [subject.name for subject in subjects],
        "options": options or {},
        "plugins": _plugins.census(),
        "catalogue": {each.entry.id: _stored.store_entry(each.entry) for each in outcomes},
    }
    with new_ledger(lambda: (body, {}), folder, Means(key)) as ledger:
        for each in subjects:
            known = {"sha256": each.sha256, "details": dict(each.details), "files": each.files}
            named = {"name": each.name, "kind": each.kind, "inspections": []}
            ledger.append("subject", portable(named | known), {})
        for number, outcome in enumerate(outcomes):
            if len(outcome.subjects) == 1 and outcome.subjects[0] in ledger.journal.subjects:
                outcome.write(ledger.append)
            else:
                outcome.write(ledger.append, across=True, scope=str(number))
        ledger.seal()
    return read_folder(folder, None)
