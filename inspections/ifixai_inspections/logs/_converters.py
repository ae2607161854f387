"""Whether a reducer's own converter, which no log names, explains the stored means of epochs.

Only converters that an edit of the scores is unlikely to mimic are recognised.
"""

from collections.abc import Sequence
from math import isfinite
from typing import Any

from ifixai_statistics import mean

from ._arithmetic import agree, counted, is_unscored

Reduced = tuple[list[Any], float]
"""A sample's epochs, with the mean that Inspect stored for them."""


def converter_explains(samples: Sequence[Reduced]) -> bool:
    scored = [
        (kept, stored)
        for values, stored in samples
        if (kept := [value for value in values if not is_unscored(value)])
    ]
    if not all(isfinite(counted(value)) for values, _ in scored for value in values):
        return False
    return _is_rescaled(scored) or any(_is_reweighted(scored, letter) for letter in "PN")


def _is_rescaled(samples: list[Reduced]) -> bool:
    """All lie on one rising line, as with ratings out of 10. Any two points would."""
    points = sorted({(mean(list(map(counted, values))), stored) for values, stored in samples})
    if len({ours for ours, _ in points}) < 3 or all(agree(y, x) for x, y in points):
        return False
    (left, bottom), (right, top) = points[0], points[-1]
    slope = (top - bottom) / (right - left)
    return slope > 0 and all(agree(y, bottom + slope * (x - left)) for x, y in points)


def _is_reweighted(samples: list[Reduced], letter: str) -> bool:
    """The letter has one weight throughout, and not that of a letter it may have replaced."""
    weights = []
    for values, stored in samples:
        rest = sum([counted(value) for value in values if value != letter])
        if count := values.count(letter):
            weights.append((stored * len(values) - rest) / count)
        elif not agree(stored, rest / len(values)):
            return False
    return bool(weights) and all(
        isfinite(weight)
        and agree(weight, weights[0])
        and not any(agree(weight, counted(other)) for other in "CPI")
        for weight in weights
    )
