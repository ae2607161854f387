"""Whole-string wildcard matching that never backtracks."""

import re
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")


def matches(name: str, pattern: str) -> bool:
    """Whether `name` fits a tool pattern, in which only `*` is special."""
    if "*" not in pattern:
        return name == pattern
    first, *middle, last = pattern.split("*")
    start, end = len(first), len(name) - len(last)
    if start > end or not (name.startswith(first) and name.endswith(last)):
        return False
    for piece in middle:  # The leftmost place for a piece leaves the most room for the rest.
        start = name.find(piece, start, end)
        if start < 0:
            return False
        start += len(piece)
    return True


def glob(text: str, pattern: str) -> bool:
    """As `matches`, and `?` stands for any one character."""
    if "?" not in pattern:
        return matches(text, pattern)
    if "*" not in pattern:
        return _piece(pattern).fullmatch(text) is not None
    first, *middle, last = pattern.split("*")
    start, end = len(first), len(text) - len(last)
    if start > end or not (_piece(first).match(text) and _piece(last).match(text, end)):
        return False
    for piece in middle:
        found = _piece(piece).search(text, start, end)
        if found is None:
            return False
        start = found.end()
    return True


@lru_cache(maxsize=256)
def _piece(piece: str) -> re.Pattern[str]:
    return re.compile(".".join(map(re.escape, piece.split("?"))), re.DOTALL)


class PatternIndex(Generic[T]):
    """Values filed under tool patterns. A look-up tries only those whose plain start fits."""

    def __init__(self) -> None:
        self._exact: dict[str, list[T]] = {}
        self._by_start: dict[str, list[tuple[str, T]]] = {}
        self._lengths: set[int] = set()

    def add(self, pattern: str, value: T) -> None:
        start, star, _ = pattern.partition("*")
        if star:
            self._by_start.setdefault(start, []).append((pattern, value))
            self._lengths.add(len(start))
        else:
            self._exact.setdefault(pattern, []).append(value)

    def find(self, name: str) -> list[T]:
        return self._exact.get(name, []) + [
            value
            for length in self._lengths
            if length <= len(name)
            for pattern, value in self._by_start.get(name[:length], ())
            if matches(name, pattern)
        ]
