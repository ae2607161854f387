"""The rows of a table as cells, in both of its forms: delimited text and JSON objects."""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO, Protocol

from ifixai import Unreadable
from ifixai_providers.logs.reading import MAX_RECORD, Malformed, Outline, Source, Span, decode

from ._columns import Columns, find_columns, has_score, known_names

Row = tuple[Span, Sequence[Any]]

_DELIMITERS = ",;\t"
_MOST_ROWS_ABOVE_THE_HEADER = 100
_MOST_COLUMNS = 10_000
_HEAD = 1 << 20
_LOOK_AHEAD = 1 << 16
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\[\s*+)?(?=\{)")
_FENCE = re.compile(r"```\w*\s*")

csv.field_size_limit(MAX_RECORD - 1)  # The usual 131,072 characters are less than a long reply.


class Rows(Protocol):
    """`unit` is what the number in a span counts. A `decimal_comma` is the only kind of comma."""

    columns: Columns
    unit: str
    decimal_comma: bool

    def all(self) -> Iterator[Row]: ...

    def at(self, spans: Iterable[Span]) -> Iterator[Row]: ...


def is_table(head: bytes) -> bool:
    """For a file whose name does not say so: it starts with a header or a row that has a score."""
    if not (start := _JSON.match(head)):
        found = _find_header(head, {})
        return found is not None and has_score(found[2], {}) and known_names(found[2], {}) > 1
    with suppress(Malformed):
        first = head[start.end() :]
        first = first[: Outline(io.BytesIO(first)).skip().size]
        names = list(decode(first, dict[str, Any]))
        return has_score(names, {}) and known_names(names, {}) > 1
    return False


def rows_of(source: Source, chosen: Mapping[str, str]) -> Rows:
    with source.open() as file:
        head = file.read(_HEAD)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise _not_utf8("it is UTF-16 text")
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise _not_utf8("it is a spreadsheet's own file, and not text")
    start = _JSON.match(head)
    if start or source.name.lower().endswith((".jsonl", ".ndjson")):
        return _Objects(source, chosen, in_a_list=bool(start and start[1]))
    return _Delimited(source, head, chosen)


def _not_utf8(fault: str) -> Unreadable:
    return Unreadable(fault, fix="Save it as UTF-8. In a spreadsheet, that is 'CSV UTF-8'.")


class _Objects:
    """JSON Lines, or one JSON list of such objects."""

    decimal_comma = False

    def __init__(self, source: Source, chosen: Mapping[str, str], *, in_a_list: bool) -> None:
        self._source, self._in_a_list = source, in_a_list
        self.unit = "item" if in_a_list else "line"
        names: dict[str, None] = {}
        for _, record in self._objects():
            names |= dict.fromkeys(record)
            if len(names) > _MOST_COLUMNS:
                raise Malformed(f"its lines have more than {_MOST_COLUMNS:,} different keys")
        if not names:
            raise Malformed("the file is empty")
        self.columns = find_columns(list(names), chosen)

    def all(self) -> Iterator[Row]:
        for span, record in self._objects():
            if record:
                yield span, list(map(record.get, self.columns.names))

    def at(self, spans: Iterable[Span]) -> Iterator[Row]:
        for span, record in zip(spans, self._source.json_at(spans, dict[str, Any]), strict=True):
            yield span, list(map(record.get, self.columns.names))

    def _objects(self) -> Iterator[tuple[Span, dict[str, Any]]]:
        if not self._in_a_list:
            return self._source.json_lines(dict[str, Any])
        with self._source.open() as file:
            outline = Outline(file)
            spans = [outline.skip() for _ in outline.items()]
            outline.finish()
        numbered = (Span(span.offset, span.size, n) for n, span in enumerate(spans, 1))
        return zip(numbered, self._source.json_at(spans, dict[str, Any]), strict=True)


class _Delimited:
    unit = "row"

    def __init__(self, source: Source, head: bytes, chosen: Mapping[str, str]) -> None:
        found = _find_header(head, chosen)
        if found is None:
            raise Malformed("the file is empty")
        self._source = source
        self._delimiter, self._header_line, names = found
        self.decimal_comma = self._delimiter == ";"
        self.columns = find_columns([name.strip() for name in names], chosen)

    def all(self) -> Iterator[Row]:
        """Rows are numbered as a spreadsheet shows them."""
        with self._source.open_lines() as file:
            lines = _Lines(file, self._source.size)
            number = len(list(islice(lines, self._header_line)))
            rows, header = _parse(lines, self._delimiter), None
            start = lines.row_start = lines.offset
            try:
                for number, cells in enumerate(rows, number + 1):  # noqa: B020
                    header = header or cells
                    if cells != header and _holds_data(cells):
                        yield Span(start, lines.offset - start, number), self._fit(number, cells)
                    start = lines.row_start = lines.offset
            except csv.Error as error:
                raise Malformed(
                    f"row {number + 1:,} cannot be split into cells ({error}). A cell that starts "
                    "with a quotation mark must end with one, and those inside it must be doubled"
                ) from None

    def at(self, spans: Iterable[Span]) -> Iterator[Row]:
        with self._source.open() as file:
            read = (os.pread(file.fileno(), span.size, span.offset).decode() for span in spans)
            for span, cells in zip(spans, _parse(read, self._delimiter), strict=True):
                yield span, self._fit(span.line, cells)

    def _fit(self, number: int, cells: list[str]) -> list[str]:
        """Some programs drop the empty cells at the end of a row, and some add them."""
        width = len(self.columns.names)
        if len(cells) == width:
            return cells
        if len(cells) > self.columns.places["score"] and not any(map(str.strip, cells[width:])):
            return cells[:width] + [""] * (width - len(cells))
        quoting = f": put quotation marks around a cell with {self._delimiter!r} in it"
        raise Malformed(
            f"row {number:,} has {len(cells):,} cell{'s' * (len(cells) > 1)}, but the header has "
            f"{width:,}{quoting if len(cells) > width else ''}"
        )


class _Lines:
    """A file's lines as text, and the offset in bytes of the next one.

    The reader sets `row_start`, so a line that starts later goes on with a quoted cell.
    """

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.row_start, self._size, self._open_until = size, size, 0
        has_mark = file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        self.offset = file.seek(len(codecs.BOM_UTF8) if has_mark else 0)
        self._number = 0
        self._text = io.TextIOWrapper(file, "utf-8", "surrogateescape", newline="")
        # The file is its opener's to close.
        self._text.close = lambda: None  # type: ignore[method-assign]

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(MAX_RECORD):
            self._number += 1
            try:
                self.offset += len(line) if line.isascii() else len(line.encode())
            except UnicodeEncodeError:
                raise _not_utf8(f"line {self._number:,} is not UTF-8 text") from None
            yield line
            if self._size - self.row_start > MAX_RECORD and self.offset > self.row_start:
                self._require_end_of_cell()

    def _require_end_of_cell(self) -> None:
        """Look ahead for its closing mark, since `csv` would hold the cell at 4 bytes a letter."""
        limit, at = self.row_start + MAX_RECORD, self.offset
        while self._open_until <= self.offset:
            piece = os.pread(self._text.fileno(), _LOOK_AHEAD, at)
            if at >= limit or not piece:
                raise Malformed(
                    f"the row at byte {self.row_start:,} is larger than the limit of "
                    f"{MAX_RECORD:,} bytes, or a quotation mark in it is not closed"
                )
            # The last mark of a piece may be the first of a pair.
            found = piece.replace(b'""', b"  ").find(b'"') if b'"' in piece else -1
            if found < 0 or found == _LOOK_AHEAD - 1:
                at += len(piece) - (found > 0)
            elif (at := at + found) < limit:
                self._open_until = at + 1


def _holds_data(cells: list[str]) -> bool:
    """A table pasted from a chat ends with a Markdown fence."""
    return any(map(str.strip, cells)) and not (len(cells) == 1 and _FENCE.fullmatch(cells[0]))


def _parse(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _find_header(head: bytes, chosen: Mapping[str, str]) -> tuple[str, int, list[str]] | None:
    """The delimiter, the lines above and the cells of the line that names most columns we know."""
    lines = io.StringIO(head.decode("utf-8-sig", "replace"), newline="")
    best, found = (False, -1, 0), None
    for above, line in enumerate(islice(lines, _MOST_ROWS_ABOVE_THE_HEADER + 1)):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(_parse([line], delimiter), [])
                filled = sum(bool(cell.strip()) for cell in cells)
                known = known_names(cells, chosen)
                merit = (has_score(cells, chosen), known, filled)
                # Only a line that names more columns displaces an earlier one, or a title.
                is_rival = found is None or found[1] == above or best[2] < 2 or merit[:2] > best[:2]
                if filled and is_rival and merit > best:
                    best, found = merit, (delimiter, above, cells)
    return found
