"""A report as a list of blocks, and those blocks as text, Markdown or a page."""

import base64
import hashlib
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ifixai import printable

_WIDTH = 100
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#@]|(?<=\w):(?=//)|(?<=www)\.")


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Prose:
    """Sentences, and then a list. A `warning` is set off from the rest."""

    text: str
    items: Sequence[str] = ()
    warning: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """With `spans`, a page draws each row's low, value and high on one scale."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    spans: Sequence[tuple[float, float, float]] = ()


@dataclass(frozen=True, slots=True)
class Plot:
    """Only a page shows it. `kind` names a macro in its template."""

    kind: str
    caption: str
    data: Any


Block = Heading | Prose | Table | Plot


def as_text(title: str, blocks: Sequence[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += [printable(text)]
            case Prose(text, items):
                lines += [
                    *_wrap(text, "", ""),
                    *(x for i in items for x in _wrap(i, "  - ", "    ")),
                    "",
                ]
            case Table(columns, rows):
                lines += [*_aligned([columns, *rows]), ""]
    return "\n".join(lines).rstrip() + "\n"


def _wrap(text: str, first: str, later: str) -> list[str]:
    indents: dict[str, Any] = {"initial_indent": first, "subsequent_indent": later}
    return textwrap.wrap(
        printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False, **indents
    )


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    parts = [f"## {title}"]
    for block in blocks:
        match block:
            case Heading(text):
                parts.append(f"### {_plain(text)}")
            case Prose(text, items, warning):
                parts.append(f"**{_plain(text)}**" if warning else _plain(text))
                parts.append("\n".join(f"- {_plain(item)}" for item in items))
            case Table(columns, rows):
                lines = [
                    map(_plain, columns),
                    ["---"] * len(columns),
                    *(map(_plain, r) for r in rows),
                ]
                parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(filter(None, parts)) + "\n"


def _plain(text: str) -> str:
    """Names and answers must stay text: no markup, no link, and no mention of anyone."""

    def escape(found: re.Match[str]) -> str:
        return f"{found[0]}\u2060" if found[0] in "@#" else f"\\{found[0]}"

    return _SPECIAL.sub(escape, printable(text))


def as_html(title: str, blocks: Sequence[Block]) -> str:
    """One page with no script, whose content policy allows no request."""
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    style = files(__package__).joinpath("page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    environment = Environment(
        loader=PackageLoader(str(__package__), "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    named = [(type(block).__name__, block) for block in blocks]
    page = environment.get_template("page.html")
    return page.render(title=title, blocks=named, style=Markup(style), digest=digest)
