"""Quick tests that spare a rule the logs and the samples in which it could find nothing.

Unlike a rule's `when`, they have no bearing on whether the check counts as made.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from ifixai_providers.logs import Header, Sample

F = TypeVar("F", bound=Callable[[Sample], object])

LOG_SIGNS: dict[object, Callable[[Header], object]] = {}
SAMPLE_SIGNS: dict[object, Callable[[Sample], object]] = {}


def only_in_logs(sign: Callable[[Header], object]) -> Callable[[F], F]:
    """Run the scan only on a log whose header has this sign."""

    def mark(scan: F) -> F:
        LOG_SIGNS[scan] = sign
        return scan

    return mark


def only_in_samples(sign: Callable[[Sample], object]) -> Callable[[F], F]:
    """Run the scan only on samples with this sign. One that scans share is looked for once."""

    def mark(scan: F) -> F:
        SAMPLE_SIGNS[scan] = sign
        return scan

    return mark


def had_a_mishap(sample: Sample) -> object:
    return sample.error or sample.limit or sample.invalidation or sample.error_retries


def has_an_odd_score(sample: Sample) -> bool:
    """Whether any score is more than a plain grade that the scorer gave and nobody touched."""
    for score in sample.scores.values():
        value = score.value
        if score.history or score.reason or not (type(value) is str or value in (0, 1)):
            return True
    return False


@cache
def any_of(pattern: str) -> Callable[[bytes], object]:
    """A search for many alternatives in one pass, where `re` would try each at each place."""
    import re2  # Logs with short prompts and no tools never need it.

    search: Callable[[bytes], object] = re2.compile(pattern.encode()).search
    return search


@cache
def any_word(words: tuple[str, ...]) -> Callable[[bytes], object]:
    return any_of("|".join(map(re.escape, words)))
