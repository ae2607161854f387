"""A mean from a stratified draw, with an interval that holds for few labels and for no errors."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

from ._distributions import Z

__all__ = ["Rate", "Tally", "stratified"]

_FEW = 3.5


class Tally(NamedTuple):
    """What is known of one stratum. Outcomes lie from 0 to 1, and None leaves a member out.

    Attributes:
        drawn: The outcomes of members that were drawn at random. They speak for the unseen ones.
        known: The outcomes of members that were chosen in any other way. They speak for no other.
        passed: How many members were drawn and got no outcome, perhaps because of what it is.
        guess: The outcome to assume while nothing was drawn; None leaves the unseen members out.
        weight: What each member counts for.
    """

    size: int
    drawn: Sequence[float | None]
    known: Sequence[float | None] = ()
    passed: int = 0
    guess: float | None = None
    weight: float = 1.0


class Rate(NamedTuple):
    """A mean with its 95% interval, from `n` outcomes."""

    value: float
    low: float
    high: float
    n: int


class _Part(NamedTuple):
    """Members whose mean may be off by chance, by `down` and `up`, and their number by `sway`."""

    weight: float
    mean: float
    down: float = 0.0
    up: float = 0.0
    sway: float = 0.0


def stratified(tallies: Sequence[Tally]) -> Rate | None:
    """The mean outcome of all members that are not left out, or None if there is none.

    Each stratum has a Wilson interval, which stays wide when all its outcomes agree. Their
    distances from the estimate are added in squares (the method of variance estimates recovery).
    Members that were passed over count as 0 for the low end and as 1 for the high end.
    """
    middle, lowest, highest = (
        [part for tally in tallies for part in _parts(tally, fill)] for fill in (None, 0.0, 1.0)
    )
    if not sum(part.weight for part in middle):
        return None
    value = _mean(middle)
    low = _mean(lowest) - _error(lowest, [part.down for part in lowest])
    high = _mean(highest) + _error(highest, [part.up for part in highest])
    n = sum(each is not None for tally in tallies for each in (*tally.drawn, *tally.known))
    return Rate(value, max(0.0, min(low, value)), min(1.0, max(high, value)), n)


def _mean(parts: list[_Part]) -> float:
    return sum(part.weight * part.mean for part in parts) / sum(part.weight for part in parts)


def _error(parts: list[_Part], distances: list[float]) -> float:
    centre = _mean(parts)
    of_means = (part.weight * far for part, far in zip(parts, distances, strict=True))
    of_numbers = (part.sway * (part.mean - centre) for part in parts)
    return hypot(*of_means, *of_numbers) / sum(part.weight for part in parts)


def _parts(tally: Tally, fill: float | None) -> list[_Part]:
    drawn = [*tally.drawn, *([] if fill is None else [fill] * tally.passed)]
    kept = [outcome for outcome in drawn if outcome is not None]
    seen = [*kept, *(outcome for outcome in tally.known if outcome is not None)]
    parts = [_Part(tally.weight * len(seen), sum(seen) / len(seen))] if seen else []
    pool = tally.size - len(tally.known)
    unseen = tally.weight * (pool - len(drawn))
    if unseen <= 0:
        return parts
    if not drawn:
        assumed = tally.guess if fill is None else fill
        return parts if assumed is None else [*parts, _Part(unseen, assumed)]
    # The unseen members differ from the stratum's rate by chance too: this is the finite
    # population correction, for their mean and not for that of the whole stratum.
    z = Z * sqrt(pool / (pool - len(drawn)))
    share = len(kept) / len(drawn)
    fewest, most = _wilson(share, len(drawn), z)
    if not kept:
        return parts if fill is None else [*parts, _Part(0.0, fill, sway=unseen * most)]
    mean = sum(kept) / len(kept)
    low, high = _wilson(mean, len(kept), z)
    sway = 0.0 if share == 1 else unseen * max(share - fewest, most - share)
    return [*parts, _Part(unseen * share, mean, mean - low, high - mean, sway)]


def _wilson(rate: float, n: int, z: float) -> tuple[float, float]:
    """With a continuity correction. The end that rests on a few events needs all of it, or one
    error in a few labels is taken for too many. Elsewhere less is enough."""

    def end(p: float, sign: int) -> float:
        margin = z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2)
        return (p + z * z / (2 * n) + sign * margin) / (1 + z * z / n)

    down, up = ((0.5 if events <= _FEW else 0.375) / n for events in (rate * n, n - rate * n))
    return max(0.0, end(max(0.0, rate - down), -1)), min(1.0, end(min(1.0, rate + up), 1))
