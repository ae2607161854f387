"""Starting a run, in memory or in a signed folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.execute import Execution
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.workers import start_workers
from ifixai._readback import RunBuilder
from ifixai._record import Record, now, portable
from ifixai._run import Run
from ifixai._version import __version__


@dataclass(frozen=True, slots=True)
class Means:
    """How a run is carried out. None of it changes a result."""

    key: Path | None = None
    jobs: int | None = 1
    scheduler: str | None = None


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


def run_in_folder(plan: Plan, folder: Path, means: Means) -> None:
    """Run to the seal. Raises `Stop` if it ends early, with the folder left open to resume."""
    from ifixai._pipeline.ledger import new_ledger  # A run in memory needs no cryptography.

    with (
        start_workers(plan, means.jobs, means.scheduler, key_in_memory=False) as workers,
        new_ledger(plan, folder, means.key) as ledger,
    ):
        ledger.finish(plan, CallBook(), workers)
