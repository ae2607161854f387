"""One file of a result."""

import codecs
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, FileIO
from pathlib import Path
from stat import S_ISREG
from typing import Self

from msgspec import Struct

from ifixai import Unreachable, Unreadable

from ._decode import Malformed, T, Upgrade, decode
from ._limits import MAX_RECORD
from ._spans import Span

_TOO_LARGE = f"is larger than the limit of {MAX_RECORD:,} bytes"
_PIECE = 1 << 20
_END = 1 << 16


class Source(Struct, frozen=True):
    """A file as it was when first seen. A running eval rewrites its log, which is no damage.

    Attributes:
        name: The path or URL that the user knows. Go by this for the file's name and folder.
        path: Where the bytes lie on this machine, which for a URL is a copy.
        is_alone: Whether it is its result's only file, so that messages need not name it.
    """

    name: str
    _path: str  # A Path costs more to build than a small file does to read.
    size: int
    modified: int
    is_alone: bool = True

    @classmethod
    def at(cls, path: Path | str, name: str = "", *, is_alone: bool = True) -> Self:
        path = os.fspath(path)
        try:
            status = os.stat(path)
        except OSError as error:
            fault = Unreachable if isinstance(error, PermissionError) else Unreadable
            is_absent = isinstance(error, FileNotFoundError)
            reason = "does not exist" if is_absent else f"cannot be read: {error.strerror}"
            unseen = cls(name or path, path, 0, 0, is_alone)
            raise fault(unseen._about(f"the file {reason}")) from None
        source = cls(name or path, path, status.st_size, status.st_mtime_ns, is_alone)
        if not S_ISREG(status.st_mode):
            raise Unreadable(source._about("it is not a regular file"))
        return source

    @property
    def path(self) -> Path:
        return Path(self._path)

    def head(self) -> bytes:
        """Its first 64 KiB, by which it was claimed."""
        return self._read(0, min(self.size, _END))

    def tail(self) -> bytes:
        """Its last 64 KiB."""
        return self._read(max(0, self.size - _END), min(self.size, _END))

    @contextmanager
    def open(self) -> Iterator["BufferedReader[FileIO]"]:
        try:
            with BufferedReader(FileIO(self._path), 1 << 16) as file:
                try:
                    yield file
                finally:
                    self._require_unchanged(file.fileno())
        except Malformed as error:
            raise Unreadable(self._about(str(error))) from None
        except OSError as error:
            raise self._unreachable(error) from None

    @contextmanager
    def whole(self) -> Iterator[bytes]:
        """All its bytes, for a file that is one record. As in `open`, faults get its name."""
        try:
            if self.size > MAX_RECORD:
                raise Malformed(f"it {_TOO_LARGE}")
            yield self._read(0, self.size)
        except Malformed as error:
            raise Unreadable(self._about(str(error))) from None

    @contextmanager
    def open_lines(self) -> Iterator["BufferedReader[FileIO]"]:
        """`open` for a file of lines. One that is past the limit is refused, and never held."""
        with self.open() as file:
            start = 0
            while self.size - start > MAX_RECORD:
                start = _after_the_last_line(file, start)
            yield file

    def json(self, shape: type[T], upgrade: Upgrade | None = None) -> T:
        """The whole file as `shape`: a msgspec Struct of the fields that you need, or a type."""
        with self.whole() as content:
            return decode(content, shape, upgrade)

    def json_lines(
        self, shape: type[T], glance: Callable[[bytes], T | None] | None = None
    ) -> Iterator[tuple[Span, T]]:
        """Each line that is not blank, as `shape`, with its place for `json_at`.

        A line is not parsed if `glance` can tell its record from its bytes.
        """
        with self.open_lines() as file:
            offset = 0
            for number, line in enumerate(iter(partial(file.readline, MAX_RECORD + 1), b""), 1):
                span = Span(offset, size := len(line), number)
                offset += size
                if size > MAX_RECORD:
                    raise Malformed(f"line {number:,} {_TOO_LARGE}")
                if glance and (record := glance(line)) is not None:
                    yield span, record
                elif not (line.isspace() or line.rstrip() == codecs.BOM_UTF8):
                    yield span, _decode_at(span, line, shape)

    def json_at(self, spans: Iterable[Span], shape: type[T]) -> Iterator[T]:
        """The values at these places, which `json_lines` or an `Outline` found."""
        with self.open() as file:
            for span in spans:
                yield _decode_at(span, os.pread(file.fileno(), span.size, span.offset), shape)

    def sha256(self) -> str:
        if self.size <= _PIECE:
            return hashlib.sha256(self._read(0, self.size)).hexdigest()
        with self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _read(self, offset: int, size: int) -> bytes:
        """Without a file object, since a result can have many thousands of small files."""
        try:
            descriptor = os.open(self._path, os.O_RDONLY)
            try:
                content = b""
                while size and (piece := os.pread(descriptor, size, offset + len(content))):
                    content += piece
                    size -= len(piece)
                self._require_unchanged(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise self._unreachable(error) from None
        return content

    def _unreachable(self, error: OSError) -> Unreachable:
        return Unreachable(self._about(f"the file cannot be read: {error.strerror}"))

    def _about(self, fault: str) -> str:
        return fault if self.is_alone else f"{self.name}: {fault}"

    def _require_unchanged(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified):
            changed = "the log changed while it was being read; audit it again"
            raise Unreachable(self._about(changed))


def _after_the_last_line(file: "BufferedReader[FileIO]", start: int) -> int:
    """Searches back from the limit, so a file of short lines costs one read."""
    for end in range(start + MAX_RECORD, start, -_PIECE):
        begin = max(start, end - _PIECE)
        piece = os.pread(file.fileno(), end - begin, begin)
        if (at := max(piece.rfind(b"\n"), piece.rfind(b"\r"))) >= 0:
            return begin + at + 1
    raise Malformed(f"the line at byte {start:,} {_TOO_LARGE}")


def _decode_at(span: Span, source: bytes, shape: type[T]) -> T:
    try:
        return decode(source, shape)
    except Malformed as error:
        where = f"line {span.line:,}" if span.line else f"the value at byte {span.offset:,}"
        raise Malformed(f"{where}: {error}") from None
