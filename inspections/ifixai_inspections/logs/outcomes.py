"""A log's scores as numbers, for code that compares logs or asks what a score would have been."""

from collections.abc import Hashable, Iterator, Set
from contextlib import suppress

from msgspec import Struct

from ifixai import Finding, NotChecked, catalogue
from ifixai_providers.logs import Log

from . import across, runs
from ._arithmetic import Unknown, reduce
from ._doubt import assess
from ._evidence import Evidence
from ._gather import gather
from ._layout import Column
from ._recompute import epochs_by_id, has_own_converter, labels, recompute, reduced
from ._scan import Record, scan
from ._spec import Spec, judgement, specs_of, why_no_samples

__all__ = ["Outcomes", "Record", "Scores", "headlines_without", "scan"]

_LARGEST = 1e150  # past this, a square overflows: such a score is as good as infinite
_ACROSS = (
    across.same_judges,
    across.same_settings,
    across.settings_pinned_alike,
    across.same_samples,
    across.same_protocol,
)


class Scores(Struct):
    """One score of a log, by sample id.

    Attributes:
        values: The mean over a sample's scored epochs.
        bounds: That mean with doubtful epochs as 0 and as 1; empty unless scores lie from 0 to 1.
        clusters: Each sample's cluster, when the score's error bar declares them.
    """

    values: dict[str, float]
    bounds: dict[str, tuple[float, float]]
    clusters: dict[str, Hashable]


class Outcomes:
    """What one pass over a log tells.

    Attributes:
        scores: Each score that is a number, by the name of its entry.
        faults: Findings, as `ID message`, that say the log is unfinished or was altered.
    """

    def __init__(self, log: Log) -> None:
        checks = {each.id: each for each in catalogue("log")}
        specs = specs_of(list(checks.values()))
        doubts = [spec for spec in specs if spec.doubt]
        scans = [each for spec in doubts for each in spec.scans.values()]
        evidence = gather(log, [*scans, *(check.scan for check in _ACROSS if check.scan)])
        if not evidence.records:
            raise NotChecked(why_no_samples(log))
        self.task = log.header.eval.task
        self.scores = dict(_all_scores(evidence, doubts))
        self.faults = [*_messages("RUN001", runs.run_finished.body(log))] + [
            message
            for spec in specs
            if spec.id in ("RUN004", "MET001")
            for message in _messages(spec.id, iter(judgement(evidence, spec).others))
        ]
        self._summaries = [
            check.across(log, evidence.facts[check.scan]) if check.scan else check.across(log)
            for check in _ACROSS
            if check.across
        ]

    def differences(self, other: "Outcomes") -> list[str]:
        """What the XRN checks find between this log, called A, and `other`, called B."""
        return [
            message
            for check, a, b in zip(_ACROSS, self._summaries, other._summaries, strict=True)
            for message in _messages(check.id, check.body({"A": a, "B": b | {"task": self.task}}))
        ]


def _messages(id: str, found: Iterator[object]) -> Iterator[str]:
    with suppress(NotChecked):
        yield from (f"{id} {item.message}" for item in found if isinstance(item, Finding))


def _all_scores(evidence: Evidence, doubts: list[Spec]) -> Iterator[tuple[str, Scores]]:
    """Entries that differ only in their reducer are one score here, since epochs are averaged."""
    columns: dict[str, Column] = {}
    for column in sorted(evidence.layout.columns, key=lambda column: column.reducer != "mean"):
        if column.metrics:
            columns.setdefault(column.title, column)
    names = [column.entry.name for column in columns.values()]
    for title, column in columns.items():
        with suppress(Unknown):
            name = column.entry.name
            yield name if names.count(name) == 1 else title, _scores(evidence, column, doubts)


def _scores(evidence: Evidence, column: Column, doubts: list[Spec]) -> Scores:
    if has_own_converter(evidence, column):
        if column.reducer != "mean" or all("to_float" in m.params for m in column.numeric):
            raise Unknown("only a mean reducer's own converter leaves its numbers in the log")
        means = evidence.once(reduced, column)
    else:
        epochs = evidence.once(epochs_by_id, column)
        means = {id: reduce("mean", values) for id, values in epochs.items()}
    values = {id: number for id, number in means.items() if abs(number) < _LARGEST}
    is_share = all(0 <= number <= 1 for number in values.values())
    clusters = {}
    if key := next((metric.cluster for metric in column.numeric if metric.cluster), None):
        firsts = (evidence.by_id[id][0] for id in values)
        clusters = dict(zip(values, labels(evidence, key, firsts), strict=True))
    return Scores(values, assess(evidence, column, doubts).bounds if is_share else {}, clusters)


def headlines_without(
    log: Log, records: list[Record], left_out: Set[tuple[str, int]]
) -> list[tuple[str, str, float, float]]:
    """Each entry's name, first metric, its stored value, and its value without some samples.

    `records` are the facts of `scan`, and `left_out` holds ids with their epochs. The last number
    is NaN when no scored sample remains. An entry that cannot be recomputed is left out.
    """
    rest = [record for record in records if (record.id, record.epoch) not in left_out]
    touched = {id for id, _ in left_out}
    kept = Evidence(log, rest, partial=any(record.id in touched for record in rest))
    found = []
    for column in kept.layout.columns:
        for metric in column.metrics[:1]:
            with suppress(Unknown):
                value, _ = recompute(kept, column, metric)
                found.append((column.entry.name, metric.label, metric.value, value))
    return found
