"""Places in a file."""

from array import array
from collections.abc import Iterator, Sequence
from typing import overload

from msgspec import Struct


class Span(Struct, frozen=True, gc=False):
    """`line` counts from 1, and is 0 where it is not known."""

    offset: int
    size: int
    line: int = 0


class Spans(Sequence[Span]):
    """A list of spans at 24 bytes each, for files with millions of rows."""

    def __init__(self) -> None:
        self._offsets, self._sizes, self._lines = array("q"), array("q"), array("q")

    def append(self, span: Span) -> None:
        self._offsets.append(span.offset)
        self._sizes.append(span.size)
        self._lines.append(span.line)

    @property
    def size(self) -> int:
        """The bytes in all of them."""
        return sum(self._sizes)

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[Span]:
        return map(Span, self._offsets, self._sizes, self._lines)

    @overload
    def __getitem__(self, at: int) -> Span: ...

    @overload
    def __getitem__(self, at: slice) -> "Spans": ...

    def __getitem__(self, at: int | slice) -> "Span | Spans":
        if isinstance(at, int):
            return Span(self._offsets[at], self._sizes[at], self._lines[at])
        some = Spans()
        some._offsets, some._sizes = self._offsets[at], self._sizes[at]
        some._lines = self._lines[at]
        return some
