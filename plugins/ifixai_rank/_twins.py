"""Questions that are copies of each other, or nearly so."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Log, Sample

_WORD = re.compile(r"\w+|[-+*/^<>=]")
_LAST_CHARACTERS = 4000  # Worked examples come first, and the question last.
_ALIKE = 0.8
_BANDS = 8
# Odd multipliers, each of which puts a question's word pairs in another order.
_ORDERS = np.random.default_rng(0).integers(1 << 62, size=(2 * _BANDS, 1), dtype=np.uint64) * 2 + 1


class _Text(NamedTuple):
    """`fixed` covers what a copy must share exactly: its numbers and its key."""

    whole: int
    fixed: int
    key: int
    pairs: NDArray[np.uint64]


class Twins:
    def __init__(self) -> None:
        self._texts: dict[int, _Text] = {}

    def read(self, log: Log, columns: Mapping[str, int], *, since: int) -> None:
        for sample in log.samples():
            column = columns.get(sample.id, -1)
            # A picture or a sandbox can make two questions of equal words different work.
            is_text = not sample.files and not any(message.media for message in sample.prompt)
            if column >= since and is_text and sample.question.strip():
                self._texts.setdefault(column, _text_of(sample))

    def groups(self) -> list[tuple[list[int], bool]]:
        """The columns of each set of copies, and whether their keys disagree."""
        if len({text.whole for text in self._texts.values()}) < 2:
            return []  # One prompt for all is a placeholder: the work lies elsewhere.
        leader: dict[int, int] = {}
        for first, later in self._matches():
            leader.setdefault(later, leader.get(first, first))
        sets: dict[int, list[int]] = {}
        for later, first in leader.items():
            sets.setdefault(first, [first]).append(later)
        return [(each, len({self._texts[c].key for c in each}) > 1) for each in sets.values()]

    def _matches(self) -> Iterator[tuple[int, int]]:
        """Only questions that share a MinHash band are compared, so the work stays linear."""
        common = self._template()
        seen: dict[object, tuple[int, NDArray[np.uint64]]] = {}
        for column, text in self._texts.items():
            own = text.pairs[~np.isin(text.pairs, common)] if len(common) else text.pairs
            first, _ = seen.setdefault(text.whole, (column, own))
            if first != column:
                yield first, column
            elif len(own) >= 4:
                least = (_ORDERS * own).min(axis=1).reshape(_BANDS, 2).tolist()
                near = [seen.setdefault((text.fixed, *band), (column, own)) for band in least]
                alike = (
                    at for at, other in near if at != column and _overlap(own, other) >= _ALIKE
                )
                if (found := next(alike, None)) is not None:
                    yield found, column

    def _template(self) -> NDArray[np.uint64]:
        """The word pairs that so many questions share that they say nothing of any."""
        counts = Counter(pair for text in self._texts.values() for pair in text.pairs.tolist())
        many = max(5, len(self._texts) // 20)
        return np.array([pair for pair, count in counts.items() if count > many], np.uint64)


def _text_of(sample: Sample) -> _Text:
    options = dict(zip(ascii_uppercase, sample.choices, strict=False))
    key = _digest(*sorted(options.get(t, t).casefold().strip() for t in sample.targets))
    asked = " ".join([sample.question, *sorted(sample.choices)])
    words = _WORD.findall(asked[-_LAST_CHARACTERS:].casefold())
    pairs = np.array(sorted({_digest(*pair) for pair in pairwise(words)}), np.uint64)
    numbers = _digest(*(word for word in words if not word.isalpha()))
    whole = _digest(*asked.split()) << 32 | len(words)
    return _Text(whole, numbers << 32 | key, key, pairs)


def _digest(*words: str) -> int:
    return crc32(" ".join(words).encode(errors="replace"))


def _overlap(a: NDArray[np.uint64], b: NDArray[np.uint64]) -> float:
    shared = len(np.intersect1d(a, b, assume_unique=True))
    return shared / (len(a) + len(b) - shared)
