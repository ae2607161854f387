"""What can go wrong with a contract, and how it is shown."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ix.syntax import Position

__all__ = ["ContractError", "Diagnostic", "IXError", "quoted", "visible"]

LINE_END = re.compile(r"\r\n|\r|\n")
_WIDEST_EXCERPT = 160


class Diagnostic(NamedTuple):
    """One problem at one place in a contract."""

    at: Position
    message: str
    hint: str = ""
    severity: str = "error"  # or "warning"


class IXError(Exception):
    """Any expected failure. `ix` prints the message and exits with status 2."""


class ContractError(IXError):
    """A contract with a syntax error or with validation errors."""

    def __init__(self, filename: str, source: str, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(filename, source, diagnostics)
        self.filename = filename
        self.source = source
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return describe(self.filename, self.source, self.diagnostics)


class StatementError(Exception):
    """Raised where the position is not known. The parser and the runtime add it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def describe(filename: str, source: str, diagnostics: Iterable[Diagnostic]) -> str:
    """Each diagnostic as `FILE:LINE:COL: error: ...`, then its source line and its hint."""
    lines = LINE_END.split(source.removeprefix("\ufeff"))
    shown = []
    for at, message, hint, severity in diagnostics:
        shown.append(visible(f"{filename}:{at.line}:{at.column}: {severity}: {message}"))
        shown += _excerpt(lines[at.line - 1], at.column) if at.line <= len(lines) else []
        if hint:
            shown.append(visible(f"    hint: {hint}"))
    return "\n".join(shown)


def _excerpt(line: str, column: int) -> list[str]:
    start = max(0, column - 1 - _WIDEST_EXCERPT // 2)
    piece = line[start : start + _WIDEST_EXCERPT].replace("\t", " ")
    margin = len(visible(piece[: column - 1 - start]))
    return [f"    {visible(piece)}", f"    {' ' * margin}^"] if piece.strip(" ") else []


def visible(text: str) -> str:
    """Text with its control and invisible characters escaped, so a terminal only shows it."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    """A piece of the user's text, cut to a length that suits a message."""
    return f"'{text}'" if len(text) <= 120 else f"'{text[:117]}...'"


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A hint that names the closest known word, or "" when none is close."""
    from difflib import get_close_matches
    from itertools import islice

    by_lower = {name.lower(): name for name in islice(known, 200) if len(name) <= 80}
    close = get_close_matches(word[:80].lower(), by_lower, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower[close[0]]}'?" if close else ""
