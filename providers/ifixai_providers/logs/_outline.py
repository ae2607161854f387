"""Where the values of a large JSON file lie, found through a small moving window."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from ._decode import Malformed
from ._limits import MAX_RECORD

_WINDOW = 1 << 20
_LONGEST_TOKEN = 16
_SPACE = re.compile(rb"[ \t\r\n]*")
_FAULT = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")
_skip_value = msgspec.json.Decoder(msgspec.Raw).decode
# Inspect reads these and msgspec does not. Stand-ins of equal length keep every offset true.
_STAND_INS = {b"NaN": b"111", b"Infinity": b"11111111", b"\\ud": b"\\u0", b"\\uD": b"\\u0"}


class Span(msgspec.Struct, frozen=True, gc=False):
    offset: int
    size: int


class Outline:
    """A cursor over JSON text. It checks the syntax of what it passes and builds nothing."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self._file = file
        self._window = file.read(_WINDOW)
        self._start = 0
        self._at = len(codecs.BOM_UTF8) if self._window.startswith(codecs.BOM_UTF8) else 0

    def peek(self) -> bytes:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            self._at = _SPACE.match(self._window, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._window) or not self._slide():
                return self._window[self._at : self._at + 1]

    def items(self) -> Iterator[str | None]:
        """Enter an object or an array, and stop before each value. Gives its key, if it has one."""
        closer = b"}" if self.peek() == b"{" else b"]"
        self._at += 1
        more = self.peek() != closer
        while more:
            yield self._key() if closer == b"}" else None
            more = self.peek() != closer
            if more:
                self._expect(b",")
        self._at += 1

    def skip(self, depth: int = 0) -> Span:
        """Pass one value. One too large for the window is entered, down to `depth` levels."""
        opener = self.peek()
        offset = self._start + self._at
        while (size := self._measure()) is None:
            if depth and opener in (b"{", b"["):
                for _ in self.items():
                    self.skip(depth - 1)
                return Span(offset, self._start + self._at - offset)
            if not self._slide():
                size = self._measure(last=True)
                break
        self._at += size or 0
        return Span(offset, size or 0)

    def finish(self) -> None:
        if self.peek():
            raise self._fault("more text follows the first value")

    def _key(self) -> str:
        if self.peek() != b'"':
            raise self._fault("expected a key in double quotes")
        size = self.skip().size
        key: str = json.loads(self._window[self._at - size : self._at].decode(errors="replace"))
        self._expect(b":")
        return key

    def _expect(self, character: bytes) -> None:
        if self.peek() != character:
            raise self._fault(f"expected '{character.decode()}'")
        self._at += 1

    def _measure(self, last: bool = False) -> int | None:
        """The size of the value at the cursor, or None if it may go on past the window.

        msgspec has no call that parses a prefix, but its complaint says where the value ended.
        """
        rest = memoryview(self._window)[self._at :]
        try:
            _skip_value(rest)
        except RecursionError:
            raise Malformed("its JSON is nested too deeply") from None
        except msgspec.DecodeError as error:
            fault = _FAULT.fullmatch(str(error))
        else:
            return len(rest) if last else None
        if fault and fault[1] == "trailing characters":
            size = int(fault[2]) - 1
            return size if last or size < len(rest) - _LONGEST_TOKEN else None
        if not fault and not last:
            return None
        if self._replace_literals():
            return self._measure(last)
        if not fault:
            raise Malformed("it is truncated: its JSON stops in the middle of a value")
        if last or int(fault[2]) < len(rest) - _LONGEST_TOKEN:
            raise self._fault(fault[1], int(fault[2]))
        return None

    def _replace_literals(self) -> bool:
        before = self._window
        for literal, stand_in in _STAND_INS.items():
            self._window = self._window.replace(literal, stand_in)
        return self._window != before

    def _slide(self) -> bool:
        """Drop what lies behind the cursor and read on. False at the end of the file."""
        kept = len(self._window) - self._at
        if kept > MAX_RECORD:
            raise Malformed(f"one of its values is larger than the limit of {MAX_RECORD:,} bytes")
        self._start += self._at
        self._file.seek(self._start)
        self._window, self._at = b"", 0
        self._window = self._file.read(min(kept + max(kept, _WINDOW), MAX_RECORD + _WINDOW))
        return len(self._window) > kept

    def _fault(self, reason: str, ahead: int = 0) -> Malformed:
        if self._at >= len(self._window):
            return Malformed("it is truncated: its JSON stops in the middle of a value")
        line, left = 1, self._start + self._at + ahead
        self._file.seek(0)
        while left > 0 and (block := self._file.read(min(left, _WINDOW))):
            line += block.count(b"\n")
            left -= len(block)
        return Malformed(f"it is not valid JSON: {reason} on line {line}")
