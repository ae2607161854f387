"""An opened log: the subject that log inspections receive."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from io import BufferedReader, FileIO
from math import isfinite
from pathlib import Path
from stat import S_ISREG
from typing import Any, Self

from msgspec import Struct

from ifixai import NotChecked, Unreachable, Unreadable

from ._containers import Place, locate, place_reader, read_contents, read_reductions
from ._decode import Malformed
from ._header import Entry, Header, Reduction
from ._sample import Sample, decode_sample

_SPREADS = ("stderr", "bootstrap_stderr", "std", "var")
_PART_SIZE = 8 << 20
# Each part carries the header to its worker, and a header grows with the number of samples.
_MOST_PARTS = 64


class _File(Struct, frozen=True):
    """A file as it was when first seen. A running eval rewrites its log, which is no damage."""

    path: Path
    size: int
    modified: int

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            status = path.stat()
        except OSError as error:
            raise Unreadable(_explain(error)) from None
        if not S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        return cls(path, status.st_size, status.st_mtime_ns)

    @contextmanager
    def open(self) -> Iterator["BufferedReader[FileIO]"]:
        try:
            with BufferedReader(FileIO(self.path), 1 << 16) as file:
                try:
                    yield file
                finally:
                    self._require_unchanged(file)
        except Malformed as error:
            raise Unreadable(str(error)) from None
        except PermissionError as error:
            raise Unreadable(_explain(error)) from None
        except OSError as error:
            raise Unreachable(_explain(error)) from None

    def _require_unchanged(self, file: "BufferedReader[FileIO]") -> None:
        status = os.fstat(file.fileno())
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified):
            raise Unreachable("the log changed while it was being read; audit it again")


def _explain(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "the file does not exist"
    return f"the file cannot be read: {error.strerror}"


class Log:
    """An Inspect eval log. Its samples reach an inspection one at a time, through `scan`.

    Attributes:
        name: The path or URL that the user gave.
        header: Everything but the samples.
        records: How many sample records `scan` will see: 0 when only the header is read.
        repeats: For each sample that an `.eval` file holds several times, the member's name and
            the number of copies. Only the last copy is read, as in Inspect.
        header_only: Whether the user asked to leave the samples unread.
    """

    kind = "log"

    def __init__(self, name: str, path: Path, *, header_only: bool = False) -> None:
        self._file = _File.at(path)
        with self._file.open() as file:
            contents = read_contents(file)
        self.name = name
        self.header: Header = contents.header
        self.header_only = header_only
        self.records = 0 if header_only else len(contents.samples) + contents.chunked
        self.repeats: Mapping[str, int] = contents.repeats
        self._reductions = contents.reductions
        self.parts: Sequence[Callable[[], Iterator[Sample]]]
        if header_only:
            self.parts = [partial(_unavailable, "only the header was read")]
        elif contents.chunked:
            self.parts = [partial(_unavailable, "the samples are in Inspect's chunked layout")]
        else:
            slices = _slice(contents.samples)
            self.parts = [partial(_samples, self._file, self.header, some) for some in slices]

    def samples(self) -> Iterator[Sample]:
        """Read every sample, for scripts and tests. An inspection shares one pass with `scan`."""
        for part in self.parts:
            yield from part()

    @cached_property
    def sha256(self) -> str:
        """The digest of the file. It is taken on first use."""
        with self._file.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @cached_property
    def reductions(self) -> list[Reduction]:
        """The values stored after epochs were combined, if any. They are read on first use."""
        if self._reductions is None:
            return []
        with self._file.open() as file:
            return read_reductions(file, self._reductions)

    @property
    def details(self) -> dict[str, Any]:
        """What reports say about the log."""
        run = self.header.eval
        details: dict[str, Any] = {
            "task": run.task,
            "model": run.model,
            "status": self.header.status,
            "created": run.created,
            "samples": self.records,
            "task_id": run.task_id,
            "scores": [_lead_metric(entry) for entry in self.header.entries if entry.metrics],
        }
        if run.shards:
            details["shards"] = [f"{entry.shard}/{entry.log}" for entry in run.shards.ledger]
        return details


def _lead_metric(entry: Entry) -> dict[str, Any]:
    """The first stored metric that is a score, and not the spread of one."""
    name = min(entry.metrics, key=_SPREADS.__contains__)
    value = entry.metrics[name].value
    finite = value is not None and isfinite(value)
    return {"name": entry.name, "metric": name, "value": value if finite else None}


def _slice(places: Sequence[Place]) -> list[list[Place]]:
    """Runs of samples of about equal weight. They depend on the log alone, never on `--jobs`."""
    goal = max(_PART_SIZE, sum([place.size for place in places]) // _MOST_PARTS)
    slices: list[list[Place]] = []
    weight = goal
    for place in places:
        if weight >= goal:
            slices.append([])
            weight = 0
        slices[-1].append(place)
        weight += place.size
    return slices


def _samples(source: _File, header: Header, places: list[Place]) -> Iterator[Sample]:
    with source.open() as file:
        read = place_reader(file)
        for place in places:
            try:
                yield decode_sample(read(place), header)
            except Malformed as error:
                raise locate(place, error) from None


def _unavailable(reason: str) -> Iterator[Sample]:
    raise NotChecked(reason)
