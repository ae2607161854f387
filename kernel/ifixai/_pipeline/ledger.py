"""A run folder while it is being written: from its first record to the seal, or to a stop."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ifixai import keys, manifest
from ifixai._errors import Stop, UsageError
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.execute import Execution
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.outcome import Outcome
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.workers import Means, Workers
from ifixai._record import Record
from ifixai._reserved import BASELINE
from ifixai._text import without_secrets


@contextmanager
def new_ledger(
    first: Callable[[], tuple[Any, Any]], folder: Path, means: Means
) -> Iterator["Ledger"]:
    """`first` gives the body and the blobs of the first record."""
    key, file = keys.signing_key(means.key), folder / manifest.FILE_NAME
    taken = UsageError(
        f"{folder} holds a run already. Name another folder, or finish it with `ifixai resume`."
    )
    if os.path.exists(file) and os.path.getsize(file):
        raise taken
    attributes = folder / ".gitattributes"
    litter = [file] if os.path.lexists(attributes) else [file, attributes]
    with open_ledger(folder, key, [means.on_record]) as ledger:
        if ledger.writer.records:  # Another process has made a whole run since we looked.
            raise taken
        try:
            ledger.start(*first())
            yield ledger
        except (UsageError, Stop) as error:
            begun = ledger.journal.start if isinstance(error, Stop) else ledger.journal.has_evidence
            if not begun:
                ledger.discard(litter)  # So that the next attempt can use the same folder.
            raise


@contextmanager
def open_ledger(
    folder: Path, key: keys.PrivateKey, listeners: Sequence[Callable[[Record], None]] = ()
) -> Iterator["Ledger"]:
    try:
        ledger = Ledger(folder, key, listeners)
    except OSError as error:
        hint = "" if os.path.exists(folder / manifest.FILE_NAME) else " Name another with --out."
        raise UsageError(f"Cannot write to the folder {folder}: {error.strerror}.{hint}") from None
    with ledger.writer, ledger.writer.locked(wait=False):
        yield ledger


class Ledger:
    """A run folder that is being written, and those who follow its records."""

    def __init__(
        self, folder: Path, key: keys.PrivateKey, listeners: Sequence[Callable[[Record], None]]
    ) -> None:
        self.journal = Journal()
        self.listeners = [self.journal.note, *listeners]
        self.writer = manifest.Writer(folder, key, self._tell)
        self.read_blob = partial(manifest.read_blob, folder)

    def start(self, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        with self._stopping_on_disk_faults():
            self.writer.start(body, blobs)

    def resume(self) -> None:
        with self._stopping_on_disk_faults():
            self.writer.resume()

    def finish(
        self,
        plan: Plan,
        calls: CallBook,
        workers: Workers,
        means: Means,
        before_seal: Callable[[Execution], None] | None = None,
    ) -> None:
        def append(type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
            self.append(type, means.screen(plan.options, type, body), blobs)

        calls.sync, journal = self._stopping_on_disk_faults()(self.writer.sync), self.journal
        try:
            execution = Execution(plan, journal, append, self.read_blob, calls, workers, means)
            execution.run()
            lost = Outcome(BASELINE, [], "The baseline")
            if plan.baseline and means.missing:
                lost.run(means.missing, plan.baseline, map(journal.details, journal.subjects))
            if lost.gap:
                execution.record_general(lost, "baseline")
            if before_seal:
                before_seal(execution)
        except Stop as stop:
            with suppress(OSError):  # The disk may be the reason.
                self.writer.append("stop", {"reason": without_secrets(str(stop))})
                self.writer.sync()
            raise
        except KeyboardInterrupt as interrupt:
            # It may have struck inside an append, so one more record could break the chain.
            notes = list(dict.fromkeys(getattr(interrupt, "__notes__", [])))[:2]
            raise Stop(" ".join(["It was interrupted.", *notes])) from None
        self.seal()

    def seal(self) -> None:
        with self._stopping_on_disk_faults():
            self.writer.seal(self.journal.status().value)

    def append(self, type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes]) -> None:
        with self._stopping_on_disk_faults():
            self.writer.append(type, body, blobs)

    def discard(self, litter: Sequence[Path]) -> None:
        folder, start = self.writer.folder, self.journal.start
        for digest in start.blobs.values() if start else ():
            (folder / "blobs" / digest).unlink()
        for path in litter:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            (folder / "blobs").rmdir()
            folder.rmdir()

    def _tell(self, record: Record) -> None:
        for listener in self.listeners:
            listener(record)

    @contextmanager
    def _stopping_on_disk_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Stop(f"Cannot write to {self.writer.folder}: {error.strerror}.") from None
