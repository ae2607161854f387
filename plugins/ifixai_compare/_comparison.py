"""Pairs the two sides of each score, and decides what the differences show."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from math import fsum

from ifixai_statistics import LEVEL, Estimate, holm, mcnemar, paired_t

Bounds = Mapping[str, tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Series:
    """One side's values by id. `bounds` holds the least and most that each one could be."""

    values: Mapping[str, float]
    bounds: Bounds
    clusters: Mapping[str, Hashable] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Comparison:
    """One score, over the `n` ids that have a value on both sides.

    `better` and `worse` are the ids that changed, seen from B. `doubt` is the range of the
    difference once the `doubtful` ids are counted against B, and for it.
    """

    name: str
    n: int
    a: float
    b: float
    estimate: Estimate
    higher_is_better: bool
    better: list[str]
    worse: list[str]
    unpaired: int
    doubtful: int
    doubt: tuple[float, float] | None

    @property
    def doubt_could_explain(self) -> bool:
        return bool(self.doubt and self.estimate.difference and self.doubt[0] <= 0 <= self.doubt[1])


@dataclass(slots=True)
class Report:
    """`reasons` say why the sides are not comparable, and `notes` what else to bear in mind."""

    reasons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)

    def add(self, name: str, a: Series, b: Series, *, higher_is_better: bool = True) -> None:
        ids = sorted(a.values.keys() & b.values.keys(), key=lambda id: (len(id), id))
        if not ids:
            self.notes.append(f"{name}: nothing has a value on both sides")
            return
        rose = [id for id in ids if b.values[id] > a.values[id]]
        fell = [id for id in ids if b.values[id] < a.values[id]]
        clusters = a.clusters or b.clusters
        if not clusters and all(side.values[id] in (0, 1) for side in (a, b) for id in ids):
            estimate = mcnemar(len(rose), len(fell), len(ids))
        else:
            differences = [b.values[id] - a.values[id] for id in ids]
            estimate = paired_t(differences, [clusters[id] for id in ids] if clusters else None)
        doubtful, doubt = _doubt(a.bounds, b.bounds)
        self.comparisons.append(
            Comparison(
                name,
                len(ids),
                a=fsum(a.values[id] / len(ids) for id in ids),
                b=fsum(b.values[id] / len(ids) for id in ids),
                estimate=estimate,
                higher_is_better=higher_is_better,
                better=rose if higher_is_better else fell,
                worse=fell if higher_is_better else rose,
                unpaired=len(a.values.keys() ^ b.values.keys()),
                doubtful=doubtful,
                doubt=doubt,
            )
        )

    def verdicts(self) -> list[tuple[Comparison, float, str]]:
        """Each with its p after Holm's correction, and "better", "worse" or "unclear"."""
        adjusted = holm([comparison.estimate.p for comparison in self.comparisons])
        return [(c, p, _verdict(c, p)) for c, p in zip(self.comparisons, adjusted, strict=True)]


def _verdict(comparison: Comparison, p: float) -> str:
    if p >= LEVEL:
        return "unclear"
    rose = comparison.estimate.difference > 0
    return "better" if rose == comparison.higher_is_better else "worse"


def _doubt(a: Bounds, b: Bounds) -> tuple[int, tuple[float, float] | None]:
    pairs = [(a[id], b[id]) for id in a if id in b]
    doubtful = sum(one[0] < one[1] or other[0] < other[1] for one, other in pairs)
    if not doubtful:
        return 0, None
    # Rounded, so that sums of thirds which cancel come to zero.
    low = round(fsum(other[0] - one[1] for one, other in pairs) / len(pairs), 12)
    high = round(fsum(other[1] - one[0] for one, other in pairs) / len(pairs), 12)
    return doubtful, (low, high)
