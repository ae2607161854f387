"""Means and rates, with their errors."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import nan, sqrt

from ._distributions import Z


def mean(numbers: Sequence[float]) -> float:
    """NaN for no numbers."""
    return sum(numbers) / len(numbers) if numbers else nan


def variance(numbers: Sequence[float]) -> float:
    """The sample variance; 0 for a single number."""
    centre = mean(numbers)
    squares = sum([(number - centre) * (number - centre) for number in numbers])
    return squares / (len(numbers) - 1) if len(numbers) > 1 else 0.0


def stderr(numbers: Sequence[float]) -> float:
    """The standard error of the mean."""
    return sqrt(variance(numbers) / len(numbers))


def clustered_stderr(numbers: Sequence[float], clusters: Sequence[Hashable]) -> float:
    """The standard error when the clusters are the independent units; 0 for a single one."""
    centre = mean(numbers)
    drift: dict[Hashable, float] = defaultdict(float)
    for number, cluster in zip(numbers, clusters, strict=True):
        drift[cluster] += number - centre
    if len(drift) < 2:
        return 0.0
    return sqrt(sum(d * d for d in drift.values()) * len(drift) / (len(drift) - 1)) / len(numbers)


def wilson(events: int, n: int, z: float = Z) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate. `n` must be positive."""
    p = events / n
    centre = p + z**2 / (2 * n)
    margin = z * sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    low = 0.0 if events == 0 else (centre - margin) / scale
    high = 1.0 if events == n else (centre + margin) / scale
    return low, high
