"""Cuts source text into statements, braces and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ix.errors import LINE_END
from ix.syntax import Position

# A string, which the end of the line also closes, or a character behind a backslash.
_HIDDEN = re.compile(r""""(?:[^"\\]++|\\.?)*+"?|'(?:[^'\\]++|\\.?)*+'?|\\.?""", re.DOTALL)
_PIECE = re.compile(r"[{}]|#.*|[^{}#]+", re.DOTALL)
_ODD_SPACE = re.compile(r"[^\S \t]|[\u200b\u2060\ufeff]")


class Token(NamedTuple):
    """A brace, a comment with its `#`, or the text of one statement."""

    at: Position
    text: str


def mask(text: str) -> str:
    """The text, at the same length, with a `"` for each character that the scan must skip."""
    return _HIDDEN.sub(lambda hidden: '"' * len(hidden[0]), text)


def odd_space_hint(text: str) -> str:
    """Text pasted from a page or a chat may hold spaces that only look plain."""
    found = _ODD_SPACE.search(mask(text))
    return f"U+{ord(found[0]):04X} is not a plain space: type this line again" if found else ""


def scan(source: str) -> Iterator[Token]:
    for number, line in enumerate(LINE_END.split(source.removeprefix("\ufeff")), 1):
        for piece in _PIECE.finditer(mask(line)):
            text = line[piece.start() : piece.end()].lstrip()
            if text:
                yield Token(Position(number, piece.end() - len(text) + 1), text.rstrip())
