"""An opened log: the subject that log inspections receive."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple, Self

from ifixai import NotChecked, Options

from ._contents import Contents
from ._harness import Harness, Has
from ._header import Entry, Header, Reduction
from ._part import Part, parts_of
from ._sample import Sample
from .reading import Source

_SPREADS = ("stderr", "bootstrap_stderr", "std", "var")


class Rerun(NamedTuple):
    """What `--rerun` did to a log.

    Attributes:
        chosen: The first scores of each replaced sample that had met no mishap, such as an error.
        others: The scores of the samples without a mishap that were not run again.
        dropped: The metrics that could not be worked out again.
    """

    names: list[str]
    chosen: list[dict[str, Any]]
    others: list[dict[str, Any]]
    dropped: list[str]


class Log:
    """One model's results on one task, from any harness. Its samples reach an inspection one at a
    time, through `scan`. The constructor opens an Inspect log; `open_logs` opens any.

    Attributes:
        name: The path or URL that the user gave, with `#` and a label if it holds several logs.
        header: Everything but the samples.
        records: How many sample records `scan` will see: 0 when only the header is read.
        repeats: For each sample that an `.eval` file holds several times, the member's name and
            the number of copies. Only the last copy is read, as in Inspect.
        header_only: Whether the user asked to leave the samples unread.
        options: The options of the run.
        rerun: What `--rerun` replaced in it, or None.
    """

    kind = "log"
    rerun: Rerun | None = None

    def __init__(self, name: str, path: Path, *, header_only: bool = False) -> None:
        from ._formats import read_inspect

        source = Source.at(path, name)
        options = {"header_only": header_only}
        self._hold(name, read_inspect(source), [source], options, Source.sha256)

    @classmethod
    def _of(
        cls,
        name: str,
        contents: Contents,
        sources: Sequence[Source],
        options: Options,
        digest: Callable[[Source], str] = Source.sha256,
    ) -> Self:
        log = cls.__new__(cls)
        log._hold(name, contents, sources, options, digest)
        return log

    def _hold(
        self,
        name: str,
        contents: Contents,
        sources: Sequence[Source],
        options: Options,
        digest: Callable[[Source], str],
    ) -> None:
        self._contents, self._digest = contents, digest
        self._sources = sources if contents.files is None else contents.files
        self.name, self.options = name, options
        self.header: Header = contents.header
        self.header_only = bool(options.get("header_only"))
        self.records = 0 if self.header_only else len(contents.records)
        self.repeats: Mapping[str, int] = contents.repeats
        self.parts: Sequence[Callable[[], Iterator[Sample]]] = (
            [_only_the_header] if self.header_only else parts_of(contents)
        )

    @property
    def has(self) -> frozenset[Has]:
        """What the log's format records. Of anything else, its silence says nothing."""
        return self.header.has

    @property
    def harness(self) -> Harness:
        return self.header.harness

    def samples(self) -> Iterator[Sample]:
        """Read every sample, for scripts and tests. An inspection shares one pass with `scan`."""
        for part in self.parts:
            yield from part()

    def sample(self, id: str | int, epoch: int = 1, *, position: int | None = None) -> Sample:
        """Read one sample. Raises `KeyError` if the log does not hold it.

        `position` is its place among `samples()`, if you know it, which spares a search.
        """
        key = str(id), epoch
        position = self._stated_positions.get(key) if position is None else position
        if position is not None and 0 <= position < len(self._contents.records):
            found = self._sample_at(position)
            if (found.id, found.epoch) == key:
                return found
        return self._sample_at(self._true_positions[key])

    @cached_property
    def files(self) -> dict[str, str]:
        """The SHA-256 of each file that the log was read from, by name."""
        return {source.name: self._digest(source) for source in self._sources}

    @cached_property
    def sha256(self) -> str:
        """The digest of the file; of several, the digest of their sorted digests, a line each."""
        digests = sorted(self.files.values())
        if len(digests) == 1:
            return digests[0]
        return hashlib.sha256("".join(f"{digest}\n" for digest in digests).encode()).hexdigest()

    @cached_property
    def reductions(self) -> list[Reduction]:
        """The values stored after epochs were combined, if any. They are read on first use."""
        return self._contents.reductions()

    @property
    def details(self) -> dict[str, Any]:
        """What reports say about the log."""
        run = self.header.eval
        details: dict[str, Any] = {
            "format": self.harness.name,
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
        if self._contents.notes:
            details["notes"] = list(self._contents.notes)
        return details

    def _sample_at(self, position: int) -> Sample:
        (found,) = Part.of(self._contents, position, 1)()
        return found

    @cached_property
    def _stated_positions(self) -> dict[tuple[str, int], int]:
        keys = self._contents.keys
        return {key: position for position, key in enumerate(keys() if keys else ())}

    @cached_property
    def _true_positions(self) -> dict[tuple[str, int], int]:
        return {(each.id, each.epoch): position for position, each in enumerate(self.samples())}


def _lead_metric(entry: Entry) -> dict[str, Any]:
    """The first stored metric that is a score, and not the spread of one."""
    name = min(entry.metrics, key=_SPREADS.__contains__)
    value = entry.metrics[name].value
    finite = value is not None and isfinite(value)
    return {"name": entry.name, "metric": name, "value": value if finite else None}


def _only_the_header() -> Iterator[Sample]:
    raise NotChecked("only the header was read")
