"""A log's sample ids and the digests of their questions, as two short strings.

Every log of a run stores them, so ids that count upwards are given as ranges, and a digest takes
little more than its four bytes. Equal rosters are equal strings.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator, Mapping, Sequence
from string import digits
from struct import pack, unpack
from typing import Any, NamedTuple

UNKNOWN = 0
"""The digest of a sample that lost its text."""

_LONGEST_NUMBER = 18


class Roster(NamedTuple):
    """`ids` is a JSON list, in which a range is its first id and its length. `contents` is base64,
    and empty if only the ids are known."""

    ids: str
    contents: str

    @classmethod
    def of(cls, ids: Sequence[str], digests: Sequence[int]) -> "Roster":
        packed = b2a_base64(pack(f">{len(digests)}I", *digests), newline=False)
        return cls(json.dumps(_ranges(ids), separators=(",", ":")), packed.decode())

    @classmethod
    def within(cls, summary: Mapping[str, Any]) -> "Roster":
        if "contents" in summary:
            return cls(summary["ids"], summary["contents"])
        # Earlier releases stored every id, and digests in hex, or dashes if unknown.
        packed = bytes.fromhex(summary["digests"].replace("-", "0"))
        return cls.of(json.loads(summary["ids"]), _numbers(packed))

    def digests(self) -> Iterator[tuple[str, int]]:
        return zip(spelled_out(self.ids), _numbers(a2b_base64(self.contents)), strict=True)


def spelled_out(ids: str) -> Iterator[str]:
    for each in json.loads(ids):
        if isinstance(each, str):
            yield each
        else:
            stem, number = _split(each[0])
            yield from (stem + str(int(number) + n).zfill(len(number)) for n in range(each[1]))


def _ranges(ids: Sequence[str]) -> list[str | tuple[str, int]]:
    ranges: list[str | tuple[str, int]] = []
    start = 0
    while start < len(ids):
        (stem, number), end = _split(ids[start]), start + 1
        if 0 < (width := len(number)) <= _LONGEST_NUMBER:
            offset = int(number) - start
            while end < len(ids) and ids[end] == stem + str(offset + end).zfill(width):
                end += 1
        ranges.append((ids[start], end - start) if end - start > 1 else ids[start])
        start = end
    return ranges


def _split(id: str) -> tuple[str, str]:
    stem = id.rstrip(digits)
    return stem, id[len(stem) :]


def _numbers(packed: bytes) -> tuple[int, ...]:
    return unpack(f">{len(packed) // 4}I", packed)
