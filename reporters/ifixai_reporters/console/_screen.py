"""Lines of text for a terminal or a file: wrapped, coloured where that is wanted, and inert."""

import os
import textwrap
from typing import BinaryIO

from ifixai import printable
from ifixai_reporters._words import clip

INDENT = " " * 7

_STYLES = {
    "PASS": "1;32",
    "WARN": "1;33",
    "FAIL": "1;31",
    "ERROR": "1;35",
    "NOT_CHECKED": "1;36",
    "WAIVED": "1;36",
    "bold": "1",
    "dim": "2",
}
_NARROWEST, _WIDEST = 40, 100

Span = str | tuple[str, str]
"""Text, or text and its style."""


class Screen:
    """All text passes through `line`, which turns control characters into escapes."""

    def __init__(self, out: BinaryIO, encoding: str) -> None:
        self._out, self._encoding = out, encoding
        terminal = out.isatty()
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = terminal and not plain
        columns = os.get_terminal_size(out.fileno()).columns if terminal else 0
        self.width = max(_NARROWEST, min(columns or _WIDEST, _WIDEST))

    def line(self, *spans: Span) -> None:
        """One line, never broken: for table rows, paths and commands."""
        text = "".join(map(self._paint, spans)).rstrip()
        self._out.write(f"{text}\n".encode(self._encoding, "backslashreplace"))

    def wrap(self, *spans: Span) -> None:
        """A paragraph: the last span is wrapped, and hangs beside those before it."""
        *lead, last = spans
        text, style = self._escaped(last)
        indent, width = self._room(lead)
        rows = [text]
        if len(text) > width:
            rows = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        for row in rows:
            self.line(*lead, (row, style))
            lead = [" " * indent]

    def fit(self, *spans: Span) -> None:
        """One line, with the last span cut to the width."""
        *lead, last = spans
        text, style = self._escaped(last)
        self.line(*lead, (clip(text, self._room(lead)[1]), style))

    def heading(self, text: str) -> None:
        self.line()
        self.wrap((text, "bold"))

    def _escaped(self, span: Span) -> tuple[str, str]:
        """Escapes are wider than what they stand for, so they are made before measuring."""
        text, style = _split(span)
        encoded = printable(text).encode(self._encoding, "backslashreplace")
        return encoded.decode(self._encoding), style

    def _room(self, lead: list[Span]) -> tuple[int, int]:
        """The columns that the lead takes, and those that are left."""
        indent = sum(len(printable(_split(span)[0])) for span in lead)
        return indent, max(self.width - indent, _NARROWEST // 2)

    def _paint(self, span: Span) -> str:
        text, style = _split(span)
        text = printable(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour and style and text else text


def _split(span: Span) -> tuple[str, str]:
    return (span, "") if isinstance(span, str) else span
