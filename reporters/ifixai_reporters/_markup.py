"""Outside text in GitHub's Markdown, such that it stays text."""

import re
from collections.abc import Iterable, Sequence

from ifixai import printable
from ifixai_reporters._words import clip, code_spans

_LONGEST_TEXT = 600

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
# GitHub turns addresses, mentions, issue numbers and emoji names into links, notifications and
# pictures even when they are escaped. Only a code span stops it.
_WORD = re.compile(r"([^\s`|\\]+)")
_LIVE = re.compile(r"://|www\.|@|#\d|GH-\d|:[\w+-]+:", re.IGNORECASE)


def prose(text: str) -> str:
    pieces = code_spans(printable(clip(text, _LONGEST_TEXT)))
    return "".join(f"`{piece}`" if is_code else _escape(piece) for piece, is_code in pieces)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def code(lines: Iterable[str]) -> str:
    body = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def text(given: str) -> str:
    """Outside text, such that it renders as itself, even at the start of a line."""
    return _BLOCK_START.sub(r"\1\\\2", _escape(printable(clip(given, _LONGEST_TEXT)).strip()))


def _escape(text: str) -> str:
    return "".join(
        f"`{piece}`" if _LIVE.search(piece) else _MARKUP.sub(r"\\\g<0>", piece)
        for piece in _WORD.split(text)
    )
