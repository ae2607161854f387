"""Each of a log's scores as numbers, whatever labels and reducers it was stored with."""

from collections.abc import Hashable
from contextlib import suppress
from math import isfinite
from sys import intern
from typing import TypeVar

from msgspec import Struct

from ._arithmetic import Unknown, convert, reduce
from ._doubt import Cause, assess
from ._evidence import Evidence
from ._layout import Column
from ._recompute import epochs_by_id, has_own_converter, labels, reduced
from ._scan import Record
from ._spec import Spec

T = TypeVar("T", bound=Hashable)

_LARGEST = 1e150  # past this, a square overflows: such a score is as good as infinite


class Scores(Struct):
    """One score of a log, by sample id.

    Attributes:
        values: The mean over a sample's scored epochs.
        bounds: The least and the most that this mean could be, given the doubts about its epochs.
            It also has the samples with no value, and is empty unless scores lie from 0 to 1.
        clusters: Each sample's cluster, when the score's error bar declares them.
        scorer: The key in `Sample.scores`, and in a blame.
        metric: The name of the stored metric that readers take for the score.
        stored: That metric's value.
    """

    values: dict[str, float]
    bounds: dict[str, tuple[float, float]]
    clusters: dict[str, Hashable]
    scorer: str = ""
    metric: str = ""
    stored: float | None = None


class Measured(Struct):
    """A score, with what a table's rows need of it."""

    name: str
    scorer: str
    scores: Scores
    numbers: dict[Record, float]
    doubtful: dict[Record, Cause]
    absent: dict[str, str]


def measure_columns(evidence: Evidence, doubts: list[Spec]) -> list[Measured]:
    """Entries that differ only in their reducer are one score here, since epochs are averaged."""
    columns: dict[str, Column] = {}
    for column in sorted(evidence.layout.columns, key=lambda column: column.reducer != "mean"):
        if column.metrics:
            columns.setdefault(column.title, column)
    if not evidence.header.entries:  # A run that did not finish has scores, and no results.
        columns = {scorer: Column.bare(scorer) for scorer in evidence.scorers}
    names = [column.entry.name for column in columns.values()]
    found = []
    for title, column in columns.items():
        with suppress(Unknown):
            name = column.entry.name if names.count(column.entry.name) == 1 else title
            found.append(_measure(evidence, name, column, doubts))
    return found


def _measure(evidence: Evidence, name: str, column: Column, doubts: list[Spec]) -> Measured:
    if has_own_converter(evidence, column):
        if column.reducer != "mean" or all("to_float" in m.params for m in column.numeric):
            raise Unknown("only a mean reducer's own converter leaves its numbers in the log")
        means = evidence.once(reduced, column)
        numbers = {r: means[r.id] for r, _ in evidence.cells(column) if r.id in means}
    else:
        epochs = evidence.once(epochs_by_id, column)
        means = {id: reduce("mean", values) for id, values in epochs.items()}
        numbers = {record: convert(value) or 0.0 for record, value in evidence.cells(column)}
    values = _compact({id: number for id, number in means.items() if abs(number) < _LARGEST})
    is_share = all(0 <= number <= 1 for number in set(values.values()))
    clusters = {}
    if key := next((metric.cluster for metric in column.numeric if metric.cluster), None):
        firsts = (evidence.by_id[id][0] for id in values)
        clusters = dict(zip(values, labels(evidence, key, firsts), strict=True))
    doubt = assess(evidence, column, doubts)
    scores = Scores(values, _compact(doubt.bounds) if is_share else {}, clusters, column.scorer)
    if column.metrics:
        lead = column.lead
        scores.metric, scores.stored = lead.label, lead.value if isfinite(lead.value) else None
    numbers = {record: number for record, number in numbers.items() if abs(number) < _LARGEST}
    return Measured(name, column.scorer, scores, numbers, doubt.doubtful, doubt.absent)


def _compact(by_id: dict[str, T]) -> dict[str, T]:
    """Equal ids and values as one object, since a ranking holds a hundred of these at once."""
    seen: dict[T, T] = {}
    return {intern(id): seen.setdefault(value, value) for id, value in by_id.items()}
