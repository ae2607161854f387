"""Numbers and lists as people read them."""

import re
from collections.abc import Sequence

from ifixai import printable

_MOST_DECIMALS = 9
_CODE = re.compile(r"(?<!\S)`([^`]+)`(?=[.,;:]?(?:\s|$))")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def some(names: Sequence[str], most: int) -> str:
    """The first few names, and how many others there are."""
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."


def multiline(text: str) -> str:
    """Like `printable`, for a format that can show line breaks."""
    return "\n".join(map(printable, text.replace("\r\n", "\n").expandtabs(4).split("\n")))


def code_spans(text: str) -> list[tuple[str, bool]]:
    """Catalogue prose in pieces, each with whether it stood between backticks."""
    return [(piece, bool(at % 2)) for at, piece in enumerate(_CODE.split(text)) if piece]


def decimals(*values: float, fewest: int = 2) -> list[str]:
    """Two or three decimals, or as many as keep the values apart from each other, 0 and 1."""
    distinct = {round(value, _MOST_DECIMALS) for value in (*values, 0, 1)}
    places = max(fewest, 2 if all(round(value, 2) == value for value in distinct) else 3)
    while len({round(value, places) for value in distinct}) < len(distinct):
        places += 1
    return [f"{value:.{places}f}" if abs(value) < 1e9 else f"{value:.3g}" for value in values]


def percent(rate: float) -> str:
    """A percentage that is 0 or 100 only when the rate is."""
    scaled = round(rate * 100, _MOST_DECIMALS)
    if 0 < scaled < 1 or 99 < scaled < 100:
        return f"{min(max(scaled, 0.1), 99.9):.1f}%"
    return f"{int(scaled + 0.5)}%"
