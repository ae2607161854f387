"""Tests of the mean difference between paired values."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import fsum, sqrt

from ._distributions import LEVEL, Z, beta, critical_t, t_tails
from ._means import clustered_stderr


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean difference, its 95% interval and its two-sided p."""

    difference: float
    low: float | None
    high: float | None
    p: float
    test: str


def mcnemar(gained: int, lost: int, pairs: int) -> Estimate:
    """The exact test, with Agresti and Min's interval, which keeps a width when nothing flips."""
    fewer, flips = min(gained, lost), gained + lost
    p = 1.0 if gained == lost else min(1.0, 2 * beta(0.5, flips - fewer, fewer + 1))
    padded = pairs + 2
    centre = (gained - lost) / padded
    margin = Z * sqrt(flips + 1 - (gained - lost) * centre) / padded
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    if p >= LEVEL:  # the interval is approximate, and must not claim what the exact test does not
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate((gained - lost) / pairs, low, high, p, "exact McNemar")


def paired_t(differences: Sequence[float], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Student's test. With `clusters`, they are the independent units and not the pairs."""
    count = len(differences)
    mean = fsum(difference / count for difference in differences)
    units = len(set(clusters)) if clusters else count
    test = "clustered paired t" if clusters else "paired t"
    if units < 2:
        return Estimate(mean, None, None, 1.0, test)
    error = clustered_stderr(differences, clusters or range(count))
    if error <= 1e-12 * abs(mean):
        # With no spread, t would call two equal differences certain. Their signs are the evidence.
        return Estimate(mean, mean, mean, 0.5 ** (units - 1) if mean else 1.0, "sign")
    margin = critical_t(units - 1) * error
    return Estimate(mean, mean - margin, mean + margin, t_tails(mean / error, units - 1), test)


def holm(ps: Sequence[float]) -> list[float]:
    """Each p, raised so that a false alarm among them all is as rare as the p says."""
    adjusted, floor = list(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, ps[index] * (len(ps) - rank)))
    return adjusted
