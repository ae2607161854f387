"""Where the values of a large JSON file lie, found through a small moving window."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from ._decode import Malformed
from ._far_end import runs_past
from ._limits import MAX_RECORD
from ._spans import Span

_WINDOW = 1 << 20
_LONGEST_TOKEN = 16
_HELD_ON_TRUST = 16 << 20
_SPACE = re.compile(rb"[ \t\r\n]*")
_WHOLE_STRING = re.compile(r'(?s)"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_INDENTED = re.compile(rb"[{\[](\r?\n[ \t]+)")
_check_syntax = msgspec.json.Decoder(msgspec.Raw).decode
# With these hooks the standard parser keeps nothing of what it passes.
_parse_prefix = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len).raw_decode


class Outline:
    """A cursor over JSON text. It checks the syntax of what it passes and builds nothing."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self._file = file
        self._window = file.read(_WINDOW)
        self._text: str | None = None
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
        """The size of the value at the cursor, or None if it may go on past the window."""
        try:
            return self._measure_by_indent() or self._measure_by_parsing(last)
        except RecursionError:
            raise Malformed("its JSON is nested too deeply") from None

    def _measure_by_indent(self) -> int | None:
        """An indented value ends on the next line that is indented like the one it began on.

        Checking that guess is five times as quick as parsing, and msgspec cannot parse a prefix.
        """
        window, at = self._window, self._at
        if not _INDENTED.match(window, at):
            return None
        line = window[window.rfind(b"\n", 0, at) + 1 : at]
        indent = line[: len(line) - len(line.lstrip())]
        ending = b"\n" + indent + (b"}" if window.startswith(b"{", at) else b"]")
        if (found := window.find(ending, at)) < 0:
            return None
        try:
            return len(_check_syntax(memoryview(window)[at : found + len(ending)]))
        except msgspec.DecodeError:
            return None

    def _measure_by_parsing(self, last: bool) -> int | None:
        if self._text is None:
            self._text = self._window.decode("latin-1")  # so that a character is a byte
        settled = len(self._text) - _LONGEST_TOKEN
        try:
            _, end = _parse_prefix(self._text, self._at)
        except json.JSONDecodeError as error:
            in_string = self._text.startswith('"', error.pos)
            is_cut = not _WHOLE_STRING.match(self._text, error.pos) if in_string else False
            if not is_cut and error.pos < settled:
                raise self._fault(error.msg.lower(), error.pos - self._at) from None
            if not last:
                return None
            is_cut = is_cut or not self._text[error.pos :].rstrip().endswith(("}", "]"))
            ahead = (len(self._text) if is_cut else error.pos) - self._at
            raise self._fault(error.msg.lower(), ahead) from None
        return end - self._at if last or end < settled else None

    def _slide(self) -> bool:
        """Drop what lies behind the cursor and read on. False at the end of the file."""
        kept = len(self._window) - self._at
        # The window doubles, so each value that outgrows this is looked at once.
        is_large = _HELD_ON_TRUST <= kept < 2 * _HELD_ON_TRUST
        start = self._start + self._at
        if kept > MAX_RECORD or (is_large and runs_past(self._file, start, MAX_RECORD)):
            raise Malformed(f"one of its values is larger than the limit of {MAX_RECORD:,} bytes")
        self._start = start
        self._file.seek(self._start)
        self._window, self._text, self._at = b"", None, 0
        self._window = self._file.read(min(kept + max(kept, _WINDOW), MAX_RECORD + _WINDOW))
        return len(self._window) > kept

    def _fault(self, reason: str, ahead: int = 0) -> Malformed:
        if self._at + ahead >= len(self._window):
            return Malformed("it is truncated: its JSON stops in the middle of a value")
        line, left = 1, self._start + self._at + ahead
        self._file.seek(0)
        while left > 0 and (block := self._file.read(min(left, _WINDOW))):
            line += block.count(b"\n")
            left -= len(block)
        return Malformed(f"it is not valid JSON: {reason} on line {line}")
