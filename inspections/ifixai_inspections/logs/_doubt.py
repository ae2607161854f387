"""How far a score could move if each doubtful sample-epoch were wrong, or were right."""

from collections import Counter
from math import isfinite, isnan

from msgspec import Struct

from ._arithmetic import counted
from ._evidence import Evidence
from ._layout import Column, selection_size
from ._recompute import has_own_converter, reduced, zeroed
from ._scan import Record

CAUSES = {
    "DEN002": "errored",
    "DEN004": "stopped by a limit",
    "OUT001": "cut off",
    "OUT002": "blocked by a filter",
    "OUT003": "empty reply",
    "OUT004": "tools down",
    "DAT002": "blank target",
    "SCO004": "judge gave no verdict",
    "JUD005": "judge's last verdict differs",
    "SCO007": "no answer extracted",
    "SCO008": "part of a number matched",
    "SCO002": "broken score",
    "SCO005": "label counted as 0",
    "DEN003": "unscored",
    "SCO001": "no score",
    "RUN004": "no record",
}
"""Each check that casts doubt. A sample-epoch is counted once, under the first that applies."""


class Doubt(Struct):
    """The bounds of each scheduled sample's mean, and what sets them apart.

    Attributes:
        bounds: By id, the mean with its doubtful epochs as 0, and as 1.
        unnamed: Scheduled samples that have no record and whose ids the log does not list.
        scheduled: Sample-epochs, less the early stops.
        causes: Doubtful sample-epochs, by check.
    """

    bounds: dict[str, tuple[float, float]]
    unnamed: int
    scheduled: int
    causes: Counter[str]

    @property
    def samples(self) -> int:
        return len(self.bounds) + self.unnamed

    @property
    def low(self) -> float:
        return sum([low for low, _ in self.bounds.values()]) / self.samples

    @property
    def high(self) -> float:
        return (sum([high for _, high in self.bounds.values()]) + self.unnamed) / self.samples


def assess(evidence: Evidence, column: Column) -> Doubt:
    """Raises `Unknown` when a converter that the log omits stands between scores and numbers."""
    numbers = {record: counted(value) for record, value in evidence.cells(column)}
    cause_of = _causes(evidence, column, numbers)
    means = evidence.once(reduced, column) if has_own_converter(evidence, column) else None
    epochs, by_id, stops = evidence.header.epochs, evidence.by_id, evidence.stops
    unnamed = _unnamed(evidence)
    lost = scheduled = unnamed * epochs
    bounds = {}
    for id in dict.fromkeys([*by_id, *(evidence.header.eval.dataset.sample_ids or ())]):
        records = by_id.get(id, ())
        absent = max(0, epochs - stops.get(id, 0) - len(records))
        total = len(records) + absent
        if not total:
            continue
        earned, doubtful = 0.0, absent
        for record in records:
            if record in cause_of:
                doubtful += 1
            else:
                earned += numbers[record]
        if means is None:
            bounds[id] = earned / total, (earned + doubtful) / total
        else:  # only the mean of the converted epochs is known
            bounds[id] = (0.0, 1.0) if doubtful else (means[id], means[id])
        lost += absent
        scheduled += total
    return Doubt(bounds, unnamed, scheduled, Counter(cause_of.values()) + Counter(RUN004=lost))


def _causes(evidence: Evidence, column: Column, numbers: dict[Record, float]) -> dict[Record, str]:
    objections = {check: evidence.noted(check, column.scorer) for check in CAUSES}
    # One broken member of a dictionary casts no doubt on the others.
    objections["SCO002"] = [r for r in objections["SCO002"] if not isfinite(numbers[r])]
    objections["SCO005"] = [record for record, _ in evidence.once(zeroed, column)]
    objections["DEN003"] = [record for record, number in numbers.items() if isnan(number)]
    objections["SCO001"] = [record for record in evidence.records if record not in numbers]
    return {record: check for check in reversed(CAUSES) for record in objections[check]}


def _unnamed(evidence: Evidence) -> int:
    header = evidence.header
    if header.eval.dataset.sample_ids is not None:
        return 0
    total = header.results.total_samples if header.results else None
    planned = max(selection_size(header) or 0, (total or 0) // header.epochs)
    return max(0, planned - len(evidence.by_id.keys() | evidence.stops.keys()))
