"""Inspect's conversion, reducers and built-in metrics, worked out again without Inspect."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import comb, inf, isfinite, isnan, nan, sqrt
from typing import Any

from ._means import mean, stderr, variance

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_COUNTING = re.compile(r"(at_least|pass_at|pass_k)_([0-9]{1,9})")

AVERAGING = frozenset({"mean", "median"})
PICKING = frozenset({"max", "min", "mode", "majority"})
"""The reducers that hand one of the original values to the metric."""


class Unknown(Exception):
    """The log does not hold enough to work a number out. The argument says what is lacking."""


def convert(value: Any) -> float | None:
    """The number that a score stands for, or None when Inspect cannot tell."""
    if isinstance(value, str):
        return _LETTERS[value] if value in _LETTERS else _read(value.lower())
    try:
        return float(value)
    except TypeError:
        return None
    except OverflowError:
        return inf if value > 0 else -inf


def _read(text: str) -> float | None:
    try:
        number = _WORDS[text] if text in _WORDS else float(text)
    except ValueError:
        return None
    return number if isfinite(number) else None


def counted(value: Any) -> float:
    """What a score adds to a metric: one that cannot be converted counts as 0."""
    return convert(value) or 0.0


def is_unscored(value: Any) -> bool:
    return isinstance(value, float) and isnan(value)


def agree(stored: float, recomputed: float, slack: float = 0.0) -> bool:
    if isnan(stored) or isnan(recomputed):
        return isnan(stored) and isnan(recomputed)
    return abs(stored - recomputed) <= 1e-9 + 1e-6 * abs(recomputed) + slack


def is_counting(reducer: str) -> bool:
    """Whether the reducer counts the epochs that reach a pass mark."""
    return _COUNTING.fullmatch(reducer) is not None


def is_known(reducer: str) -> bool:
    return reducer in AVERAGING or reducer in PICKING or is_counting(reducer)


def is_determined(reducer: str, values: Sequence[Any]) -> bool:
    """Whether a known reducer's result is free of what a log omits.

    That is the reducer's own converter and pass mark, and the order that breaks a tie.
    """
    numbers = set(map(convert, values))
    if None in numbers:
        return False
    if reducer in AVERAGING:
        return True
    scored = [value for value in values if not is_unscored(value)]
    if reducer == "mode":
        counts = sorted(Counter(scored).values())
        return len(counts) < 2 or counts[-1] > counts[-2]
    return reducer in PICKING or set(map(convert, scored)) <= {0, 1}


def reduce(reducer: str, values: Sequence[Any]) -> float:
    """One sample's epochs as one number, under a known reducer. NaN means unscored."""
    if len(values) == 1 and reducer in _OF_NUMBERS:
        return counted(values[0])
    numbers = [number for number in map(counted, values) if not isnan(number)]
    if not numbers:
        return nan
    if reducer in _OF_NUMBERS:
        return _OF_NUMBERS[reducer](numbers)
    if counting := _COUNTING.fullmatch(reducer):
        passes = sum(number >= 1 for number in numbers)
        return _count(counting[1], int(counting[2]), len(numbers), passes)
    # A list or a dictionary counts as 0, so one stand-in serves for them all.
    votes = Counter(v if isinstance(v, Hashable) else "" for v in values if not is_unscored(v))
    [(winner, count)] = votes.most_common(1)
    return counted(winner) if reducer == "mode" or 2 * count > len(values) else nan


def _count(rule: str, k: int, epochs: int, passes: int) -> float:
    if rule == "at_least":
        return float(passes >= k)
    if epochs < k:
        return nan
    if rule == "pass_at":
        return 1 - comb(epochs - passes, k) / comb(epochs, k)
    return comb(passes, k) / comb(epochs, k)


def _median(numbers: Sequence[float]) -> float:
    ordered = sorted(numbers)
    return mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])


def bootstrap_slack(expected: float, resamples: int) -> float:
    """Five standard deviations of a bootstrap's estimate around the value that it aims at."""
    return 5 * expected / sqrt(2 * resamples)


_OF_NUMBERS: dict[str, Callable[[Sequence[float]], float]] = {
    "mean": mean,
    "median": _median,
    "max": max,
    "min": min,
}

METRICS: dict[str, Callable[[Sequence[float]], float]] = {
    "accuracy": mean,
    "mean": mean,
    "var": variance,
    "std": lambda numbers: sqrt(variance(numbers)),
    "stderr": stderr,
    "bootstrap_stderr": lambda numbers: sqrt(variance(numbers) * (len(numbers) - 1)) / len(numbers),
}
"""Each takes one number or more. The bootstrap's is the value that it aims at."""
