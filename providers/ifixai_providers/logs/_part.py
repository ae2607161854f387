"""A run of a log's samples, which one worker reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from msgspec import Struct

from ifixai import Unreadable

from ._contents import Contents
from ._header import Header
from ._sample import Sample
from .reading import Malformed

_PART_SIZE = 8 << 20
# Each part carries the header to its worker, and a header grows with the number of samples.
_MOST_PARTS = 64
# A rule runs a fifth faster on several samples in a row, while they fit in the processor's cache.
_LARGEST_BATCH, _BATCH_SIZE = 32, 256 << 10


class Part(Struct):
    """`usual_size` is the bytes taken for a record that has no `size` of its own."""

    load: Callable[[Any], Iterable[Sample]]
    header: Header
    records: Sequence[Any]
    usual_size: int

    @classmethod
    def of(cls, contents: Contents, start: int, length: int) -> "Part":
        records = contents.records
        usual_size = contents.size // len(records)
        return cls(contents.load, contents.header, records[start : start + length], usual_size)

    def __call__(self) -> Iterator[Sample]:
        header = self.header
        try:
            for sample in self.load(self.records):
                sample.id, sample.header = str(sample._id), header
                yield sample
        except Malformed as error:
            raise Unreadable(str(error)) from None

    def batches(self) -> Iterator[list[Sample]]:
        batch, held = [], 0
        for sample, record in zip(self(), chain(self.records, repeat(None)), strict=False):
            batch.append(sample)
            size = getattr(record, "size", None)
            held += size if type(size) is int else self.usual_size
            if held >= _BATCH_SIZE or len(batch) == _LARGEST_BATCH:
                yield batch
                batch, held = [], 0
        if batch:
            yield batch


def parts_of(contents: Contents) -> list[Part]:
    """Runs of equal length. They depend on the log alone, never on `--jobs`."""
    count = len(contents.records)
    length = -(-count // min(contents.size // _PART_SIZE + 1, _MOST_PARTS)) or 1
    return [Part.of(contents, start, length) for start in range(0, count, length)]
