"""Where a task's rows lie. There is one for each document and filter."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from ifixai_providers.logs.formats._text import elements
from ifixai_providers.logs.reading import Outline, Source, Span

_OPENING = re.compile(rb'\{"doc_id": (\d{1,18}), "doc": ').match
_FILTER = re.compile(rb'\], "filter": "([\w .@-]*)", "metrics": \[').match
_NOT_METRICS = frozenset(
    ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics")
)


class _Key(Struct, gc=False):
    doc_id: int | str
    filter: str | None = None


class Document(Struct, gc=False):
    """`rows` has a place for each of the task's filters, or None where that row is absent."""

    id: int | str
    rows: list[Span | None]


Keyed = tuple[Span, _Key]


def rows_in(source: Source, spans: Sequence[Span] | None = None) -> Iterator[Keyed]:
    """Each row's place, document and filter. Before mid-2024 a file was one list."""
    if spans is None:
        with source.open() as file:
            outline = Outline(file)
            if outline.peek() == b"[":
                spans = elements(outline, "it")
                outline.finish()
    if spans is None:
        return source.json_lines(_Key, _key_at_a_glance)
    return zip(spans, source.json_at(spans, _Key), strict=True)


def _key_at_a_glance(line: bytes) -> _Key | None:
    """A row as lm-eval writes it shows its key without being parsed; that is done once, later."""
    opening = _OPENING(line)
    named = opening and _FILTER(line, line.rfind(b'], "filter": "'))
    if opening and named and line[-2:] == b"}\n":
        return _Key(int(opening[1]), named[1].decode())
    return None


def documents(rows: Iterable[Keyed], filters: list[str], *, is_open: bool) -> list[Document]:
    """Join the rows of each document. A row that comes twice starts a second record.

    Old rows do not name their filter, and come in the order of the filters. Any other filter is
    added to `filters`; one without a name only if the list `is_open`.
    """
    found: list[Document] = []
    latest: dict[int | str, Document] = {}
    positions = {name: at for at, name in enumerate(filters)}
    for span, key in rows:
        id, filter = key.doc_id, key.filter
        document = latest.get(id)
        if filter is None:
            at = len(document.rows) if document else 0
            if at >= len(filters) and (is_open or not filters):
                filters.append(f"filter-{at + 1}" if at else "none")
            at %= len(filters)
        elif (at := positions.setdefault(filter, len(filters))) == len(filters):
            filters.append(filter)
        if document is None or (at < len(document.rows) and document.rows[at]):
            latest[id] = document = Document(id, [])
            found.append(document)
        if at == len(document.rows):
            document.rows.append(span)
        else:
            document.rows += [None] * (at + 1 - len(document.rows))
            document.rows[at] = span
    return found


def metrics_of(row: dict[str, Any]) -> list[str]:
    """Rows from before 2025 do not list their metrics."""
    listed = row.get("metrics")
    if not isinstance(listed, list):
        listed = [key for key in row if key not in _NOT_METRICS and not key.endswith("_hash")]
    return [name for name in listed if isinstance(name, str) and name in row and name != "bypass"]
