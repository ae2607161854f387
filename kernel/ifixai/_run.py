"""A run as it is read back from its manifest: all that a reporter ever sees."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from ifixai._findings import Finding, Measure
from ifixai._inspection import Entry
from ifixai._status import PASS, Status


@dataclass(frozen=True, slots=True)
class Result:
    """How one inspection ended on one subject, or across several.

    `reason` explains NOT_CHECKED and ERROR. `waiver` is the reason for which the user set a WARN
    or FAIL aside: `status` stays what was found, and the run counts `counted_status`.
    An `unverified` result lacks evidence that should be there, so the run cannot pass. An
    `unreadable` one says that its subject is. In a run with a baseline, a WARN or FAIL has the
    `baseline` "new", "worse" or "known"; a known one has a `waiver` too.
    """

    entry: Entry
    subjects: tuple[str, ...]
    status: Status
    reason: str | None = None
    findings: tuple[Finding, ...] = ()
    measures: tuple[Measure, ...] = ()
    waiver: str | None = None
    attachments: tuple[tuple[str, str], ...] = ()
    unverified: bool = False
    unreadable: bool = False
    baseline: str | None = None

    @property
    def inspection(self) -> str:
        return self.entry.id

    @property
    def counted_status(self) -> Status:
        return self.status if self.waiver is None else PASS


@dataclass(frozen=True, slots=True)
class Inspected:
    """A subject as the manifest describes it. `usage` sums what its outside `calls` reported.

    `files` holds the SHA-256 of each file that was read, by name, if the provider gave them.
    """

    name: str
    kind: str
    sha256: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    superseded_by: str | None = None
    calls: int = 0
    usage: Mapping[str, int] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Waiver:
    """Sets one inspection aside for the subjects that match a pattern.

    `details` narrows it: patterns for members of a finding's `data` or its subject's `details`.
    """

    check: str
    subjects: tuple[str, ...]
    reason: str
    details: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Clause:
    """A clause of a framework. `inspections` maps each relevant id to why it is relevant."""

    id: str
    title: str
    inspections: Mapping[str, str]
    note: str = ""


@dataclass(frozen=True, slots=True)
class Framework:
    """A mapping: which inspections give evidence relevant to which clauses."""

    name: str
    title: str
    edition: str
    clauses: tuple[Clause, ...]
    note: str = ""


@dataclass(frozen=True, slots=True)
class ReportOptions:
    """How the user asked to see a run. `encoding` is that of the stream being written."""

    verbose: bool = False
    encoding: str = "utf-8"
    signing_key: Path | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A verified run.

    `results` follow the order of `subjects`, then of ids; those across subjects come last. The
    results of superseded subjects are left out. A run that is not `sealed` is partial: its status
    is never PASS, `pending` counts the subjects still to finish, and `stopped` may say why.
    `left_out` holds the ids that were not selected, and `skipped` the files that are no subject,
    each with the reason. `key` is the signer's public key as `ed25519:<hex>`; it and `head` are
    empty, and `folder` is None, for a run made in memory. `baseline` is the head of the run that
    findings were compared with. `unverified` says that some result is, and `resumable` that
    `ifixai resume` can finish the run. With over 1,000 subjects, `subjects` and `results` are read
    from a temporary file on each pass.
    """

    status: Status
    subjects: Sequence[Inspected]
    results: Sequence[Result]
    id: str = ""
    tool: str = ""
    started: str = ""
    ended: str = ""
    targets: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    plugins: Mapping[str, str] = field(default_factory=dict)
    left_out: Sequence[str] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)
    unused_waivers: Sequence[Waiver] = ()
    mappings: Sequence[Framework] = ()
    replays: str | None = None
    baseline: str | None = None
    sealed: bool = True
    resumable: bool = False
    unverified: bool = False
    pending: int = 0
    stopped: str | None = None
    folder: Path | None = None
    head: str = ""
    key: str = ""
    origin_checked: bool = False
    report: ReportOptions = ReportOptions()
    _read_blob: Callable[[str], bytes] = field(default={"": b""}.__getitem__, repr=False)

    def __repr__(self) -> str:
        size = f"{len(self.subjects):,} subjects, {len(self.results):,} results"
        return f"<Run {self.status}: {size}{'' if self.sealed else ', unsealed'}>"

    def condensed(self) -> Iterator[tuple[Result, int]]:
        """Each result, and how many it stands for: far quicker than `results` in a large run.

        There, results that say only PASS or NOT_CHECKED come last, merged with their likes and
        without subjects. A subject that passed anything keeps one PASS of its own.
        """
        merged = getattr(self.results, "condensed", None)
        return merged() if merged else ((result, 1) for result in self.results)

    def attachment(self, result: Result, name: str) -> Any:
        """The JSON that an inspection attached to a result, or None."""
        digest = dict(result.attachments).get(name)
        return None if digest is None else json.loads(self._read_blob(digest))


Reporter: TypeAlias = Callable[[Run, BinaryIO], None]
