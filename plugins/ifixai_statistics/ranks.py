"""Several models on the same questions: which pairs differ, and the ranks that follow.

This module loads numpy and scipy, so the package does not import it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from ._distributions import LEVEL, critical_t
from ._means import wilson
from ._paired import holm

__all__ = ["POWER", "Field", "average", "field_of"]

POWER = 0.8

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Field:
    """Each model's mean with its 95% interval, and for each pair what is known of their gap.

    Attributes:
        errors: The squared standard error of each mean.
        gap_errors: That of each pair's difference, which is smaller since they share questions.
        p: Each pair's two-sided p, raised by Holm's method to hold over all pairs at once.
        units: The independent units: clusters, or else questions.
        freedom: The degrees of freedom of a pair's test. A few large clusters leave few.
    """

    means: Floats
    low: Floats
    high: Floats
    errors: Floats
    gap_errors: Floats
    p: Floats
    questions: int
    units: int
    freedom: int

    @property
    def beats(self) -> NDArray[np.bool_]:
        """Whether the model of the row is shown to be better than that of the column."""
        return (self.p < LEVEL) & (self.means[:, None] > self.means)

    @property
    def best_ranks(self) -> list[int]:
        return [1 + int(count) for count in self.beats.sum(axis=0)]

    @property
    def worst_ranks(self) -> list[int]:
        return [len(self.means) - int(count) for count in self.beats.sum(axis=1)]

    def smallest_gap(self, a: int, b: int) -> float | None:
        """The true gap between these two that would be shown four times in five."""
        if self.units < 2 or not self.gap_errors[a, b]:
            return None
        reach = stdtrit(self.freedom, [1 - self._level_of_a_pair / 2, POWER]).sum()
        return float(reach * sqrt(self.gap_errors[a, b]))

    def questions_needed(self, a: int, b: int) -> int | None:
        """How many such questions would show the gap seen, were it true, four times in five."""
        gap = abs(self.means[a] - self.means[b])
        if gap < 1e-12 or not self.gap_errors[a, b]:
            return None
        reach = ndtri([1 - self._level_of_a_pair / 2, POWER]).sum()
        return max(
            ceil(self.questions * self.gap_errors[a, b] * (reach / gap) ** 2), self.questions
        )

    @property
    def _level_of_a_pair(self) -> float:
        models = len(self.means)
        return LEVEL / max(1, models * (models - 1) // 2)


def field_of(values: Floats, clusters: NDArray[np.int64] | None = None) -> Field:
    """`values` has a row for each model, and `clusters` numbers each column's cluster from 0."""
    means, count = values.mean(axis=1), values.shape[1]
    drift, sizes = values - means[:, None], np.ones(count)
    if clusters is not None:
        drift = np.array([np.bincount(clusters, row) for row in drift])
        sizes = np.bincount(clusters).astype(float)
    units, models = len(sizes), len(means)
    if units < 2:
        unknown, none = np.full(models, np.nan), np.zeros((models, models))
        return Field(means, unknown, unknown, none[0], none, none + 1, count, units, 0)
    errors = (drift**2).sum(axis=1) * units / (units - 1) / count**2
    # The jackknife is the usual error when clusters are alike, and stays honest when one is large.
    left_out = drift / (count - sizes)
    shared = left_out @ left_out.T * (units - 1) / units
    own = shared.diagonal()
    gap_errors = own[:, None] + own - 2 * shared
    rounding = 1e-12 * (own[:, None] + own) + 1e-28 * (means[:, None] ** 2 + means**2)
    gap_errors[gap_errors < rounding] = 0
    freedom = max(1, round(count**2 / (sizes**2).sum()) - 1)  # by Kish's effective number
    is_binary = clusters is None and bool(np.isin(values, (0, 1)).all())
    p = _mcnemar(values) if is_binary else _student(means, gap_errors, freedom)
    is_share = bool(values.min() >= 0 and values.max() <= 1)
    low, high = _intervals(means, errors, units, is_share=is_share, is_binary=is_binary)
    return Field(means, low, high, errors, gap_errors, _over_all_pairs(p), count, units, freedom)


def average(fields: Sequence[Field]) -> Field:
    """The mean of the same models' scores from 0 to 1 on several tasks, each counting alike."""
    weight = 1 / len(fields)
    means = weight * np.sum([field.means for field in fields], axis=0)
    errors = weight**2 * np.sum([field.errors for field in fields], axis=0)
    parts = weight**2 * np.array([field.gap_errors for field in fields])
    freedoms = np.array([field.freedom for field in fields])
    # Welch and Satterthwaite's degrees of freedom, of the typical pair.
    typical = parts.mean(axis=(1, 2))
    spread = (typical**2 / freedoms).sum()
    freedom = int(typical.sum() ** 2 / spread) if spread else int(freedoms.sum())
    gap_errors, units = parts.sum(axis=0), max(1, freedom) + 1
    p = _over_all_pairs(_student(means, gap_errors, units - 1))
    low, high = _intervals(means, errors, units, is_share=True, is_binary=False)
    questions = sum(field.questions for field in fields)
    return Field(means, low, high, errors, gap_errors, p, questions, units, units - 1)


def _intervals(
    means: Floats, errors: Floats, units: int, *, is_share: bool, is_binary: bool
) -> tuple[Floats, Floats]:
    margin = critical_t(units - 1) * np.sqrt(errors)
    low, high = means - margin, means + margin
    if not is_share:
        return low, high
    # A model that is always right has no spread, and yet is not known to be perfect.
    for at in np.flatnonzero(is_binary | (means == 0) | (means == 1)):
        low[at], high[at] = wilson(round(means[at] * units), units)
    return np.clip(low, 0, means), np.clip(high, means, 1)


def _mcnemar(values: Floats) -> Floats:
    gained = (values @ (1 - values).T).round().astype(int)
    fewer, flips = np.minimum(gained, gained.T), gained + gained.T
    p: Floats = np.minimum(1, 2 * bdtr(fewer, flips, 0.5))
    return p


def _student(means: Floats, gap_errors: Floats, freedom: int) -> Floats:
    gaps = np.abs(means[:, None] - means)
    p = 2 * stdtr(freedom, -gaps / np.sqrt(np.where(gap_errors > 0, gap_errors, 1)))
    # With no spread, t would call two equal differences certain. Their signs are the evidence.
    return np.where(gap_errors > 0, p, np.where(gaps > 1e-12, 0.5**freedom, 1))


def _over_all_pairs(p: Floats) -> Floats:
    pairs = np.triu_indices(len(p), 1)
    raised = np.ones_like(p)
    raised[pairs] = raised.T[pairs] = holm(p[pairs].tolist())
    return raised
