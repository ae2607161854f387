"""Tests of the mean difference between paired values."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, fsum, lgamma, log, log1p, sqrt

LEVEL = 0.05
_Z = 1.959963984540054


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
    p = 1.0 if gained == lost else min(1.0, 2 * _beta(0.5, flips - fewer, fewer + 1))
    padded = pairs + 2
    centre = (gained - lost) / padded
    margin = _Z * sqrt(flips + 1 - (gained - lost) * centre) / padded
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    if p >= LEVEL:  # the interval is approximate, and must not claim what the exact test does not
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate((gained - lost) / pairs, low, high, p, "exact McNemar")


def paired_t(differences: Sequence[float], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Student's test. With `clusters`, they are the independent units and not the pairs."""
    count = len(differences)
    mean = fsum(difference / count for difference in differences)
    drift: dict[Hashable, float] = defaultdict(float)
    for unit, difference in zip(clusters or range(count), differences, strict=True):
        drift[unit] += difference - mean
    units = len(drift)
    test = "clustered paired t" if clusters else "paired t"
    if units < 2:
        return Estimate(mean, None, None, 1.0, test)
    error = sqrt(sum(d * d for d in drift.values()) * units / (units - 1)) / count
    if error <= 1e-12 * abs(mean):
        # With no spread, t would call two equal differences certain. Their signs are the evidence.
        return Estimate(mean, mean, mean, 0.5 ** (units - 1) if mean else 1.0, "sign")
    margin = _critical_t(units - 1) * error
    return Estimate(mean, mean - margin, mean + margin, _t_tails(mean / error, units - 1), test)


def holm(ps: Sequence[float]) -> list[float]:
    """Each p, raised so that a false alarm among them all is as rare as the p says."""
    adjusted, floor = list(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, ps[index] * (len(ps) - rank)))
    return adjusted


def _t_tails(t: float, freedom: int) -> float:
    return _beta(freedom / (freedom + t * t), freedom / 2, 0.5)


@cache
def _critical_t(freedom: int) -> float:
    low, high = _Z, 13.0  # the values for endless degrees of freedom, and just past that for one
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > LEVEL else (low, middle)
    return high


def _beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction."""
    if not 0 < x < 1:
        return x
    if x > (a + 1) / (a + b + 2):  # it converges quickly only below this point
        return 1 - _beta(1 - x, b, a)
    # The depth that it needs grows with the square root of the parameters.
    tail = 1.0
    for m in range(30 + int(2 * sqrt(max(a, b))), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        tail = 1 + odd / (1 + even / tail)
    scale = lgamma(a + b) - lgamma(a + 1) - lgamma(b) + a * log(x) + b * log1p(-x)
    return exp(scale) / tail
