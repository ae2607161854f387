"""Just enough of the zip format to read an `.eval` log.

`zipfile` cannot expand zstd members before Python 3.14, and is three times slower to list them.
"""

import os
import struct
from collections.abc import Callable
from operator import attrgetter
from typing import BinaryIO, cast

import zstandard
from msgspec import Struct
from msgspec.structs import astuple
from zlib_ng import zlib_ng as zlib  # checksums four times as fast, and inflates twice as fast

from ifixai_providers.logs.reading import MAX_RECORD, Malformed

# A model that repeats itself for 50 MB packs thousands of times over, and Inspect stores its reply
# about ten times in one sample. Only past these sizes does such a ratio mark a bomb.
_MAX_EXPANSION = 1_000
_FREE_IN_ONE_MEMBER = 768 << 20
_FREE_IN_ALL = 4 << 30

_END = struct.Struct("<12xII2x")
_END_64 = struct.Struct("<40xQQ20x")  # with the locator that follows it
_ENTRY = struct.Struct("<4s4xHH4xIIIHHH8xI")
_LOCAL = struct.Struct("<4s22xHH")
_MAX_COMMENT = 0xFFFF
_IN_EXTRA = 0xFFFFFFFF
# zlib-ng's stubs declare its error class as an instance.
_CORRUPT = (zstandard.ZstdError, struct.error, cast("type[Exception]", zlib.error))
_STORED, _DEFLATE, _ZSTD = 0, 8, 93


class Member(Struct, frozen=True, gc=False):
    offset: int
    name: str
    method: int
    crc: int
    packed: int
    size: int


def list_members(file: BinaryIO) -> list[Member]:
    """Every member in the order of the directory, repeated names included."""
    length = file.seek(0, os.SEEK_END)
    try:
        start, size = _find_directory(file, length)
        file.seek(start)
        members = _parse_directory(file.read(size))
    except struct.error:
        raise Malformed("its zip directory is corrupt") from None
    _refuse_bomb(members, start, length)
    return members


def _find_directory(file: BinaryIO, length: int) -> tuple[int, int]:
    file.seek(max(0, length - _MAX_COMMENT - _END.size - _END_64.size))
    tail = file.read()
    at = tail.rfind(b"PK\x05\x06", 0, len(tail) - _END.size + 4)
    if at < 0:
        raise Malformed("it is truncated: the zip directory at its end is missing")
    size, start = _END.unpack_from(tail, at)
    if at >= _END_64.size and tail.startswith(b"PK\x06\x06", at - _END_64.size):
        size, start = _END_64.unpack_from(tail, at - _END_64.size)
    if start + size > length:
        raise Malformed("it is truncated or corrupt: its zip directory lies past its end")
    return start, size


def _parse_directory(directory: bytes) -> list[Member]:
    members = []
    at, end = 0, len(directory)
    unpack = _ENTRY.unpack_from
    while at < end:
        mark, flags, method, crc, packed, size, name, extra, comment, offset = unpack(directory, at)
        if mark != b"PK\x01\x02":
            raise Malformed("its zip directory is corrupt")
        if flags & 1:
            raise Malformed("it is encrypted")
        at += _ENTRY.size + name
        if extra:
            size, packed, offset = _widen(directory[at : at + extra], size, packed, offset)
        label = directory[at - name : at].decode(errors="replace")
        members.append(Member(offset, label, method, crc, packed, size))
        at += extra + comment
    return members


def _widen(extra: bytes, *numbers: int) -> tuple[int, ...]:
    """Replace each number that was too large for its field with the one in the zip64 field."""
    at = 0
    while _IN_EXTRA in numbers:
        kind, length = struct.unpack_from("<HH", extra, at)
        if kind == 1:
            wide = list(struct.unpack_from(f"<{numbers.count(_IN_EXTRA)}Q", extra, at + 4))
            return tuple(wide.pop(0) if number == _IN_EXTRA else number for number in numbers)
        at += 4 + length
    return numbers


def _refuse_bomb(members: list[Member], directory_start: int, length: int) -> None:
    expanded, taken = 0, directory_start
    for member in sorted(members, key=attrgetter("offset"), reverse=True):
        if member.offset + _LOCAL.size + member.packed > taken:
            raise Malformed("its zip directory is corrupt: members overlap")
        expanded, taken = expanded + member.size, member.offset
    largest = max(map(attrgetter("size"), members), default=0)
    is_large = expanded > _FREE_IN_ALL or largest > _FREE_IN_ONE_MEMBER
    if is_large and expanded > _MAX_EXPANSION * length:
        raise Malformed(
            f"it would expand {expanded // length:,} times, to {expanded:,} bytes; "
            f"the limit is {_MAX_EXPANSION:,} times"
        )


def member_reader(file: BinaryIO) -> Callable[[Member], bytes]:
    """A function that expands and verifies one member. It is not safe to share between threads."""
    stream = zstandard.ZstdDecompressor().stream_reader

    def read(member: Member) -> bytes:
        offset, _, method, crc, packed, size = astuple(member)
        if size > MAX_RECORD:
            raise Malformed(f"it expands to {size:,} bytes; the limit is {MAX_RECORD:,}")
        file.seek(offset)
        try:
            mark, name, extra = _LOCAL.unpack(file.read(_LOCAL.size))
            if mark != b"PK\x03\x04":
                raise Malformed("it is corrupt: it is not where the zip directory says")
            file.seek(name + extra, os.SEEK_CUR)
            data = file.read(packed)
            # One byte more than declared is enough to catch a member that lies about its size.
            if method == _ZSTD:
                data = stream(data, read_size=packed or 1, read_across_frames=True).read(size + 1)
            elif method == _DEFLATE:
                data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, size + 1)
            elif method != _STORED:
                raise Malformed(f"it uses zip method {method}, which Inspect never writes")
        except _CORRUPT as error:
            raise Malformed(f"it is corrupt and does not decompress ({error})") from None
        if len(data) != size or zlib.crc32(data) != crc:
            raise Malformed("it is corrupt: its size or checksum is wrong")
        return data

    return read
