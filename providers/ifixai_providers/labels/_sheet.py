"""The labels file as rows of cells, however a spreadsheet saved it."""

import csv
import hashlib
import io
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ifixai import UsageError, printable

_LARGEST = 256 << 20
# The last four are the full-width forms, which some spreadsheets also evaluate.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_cell(text: str) -> str:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    text = "\n".join(map(printable, text.replace("\r\n", "\n").expandtabs(4).split("\n")))
    text = text.encode(errors="replace").decode()
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


@dataclass
class Sheet:
    """Columns that the user added, and bytes that are not UTF-8, are written back as they came."""

    path: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    delimiter: str = ","
    sha256: str = ""

    def __post_init__(self) -> None:
        self._places = _places(self.header)

    @classmethod
    def read(cls, path: str) -> "Sheet":
        try:
            with open(path, "rb") as file:
                data = file.read(_LARGEST + 1)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        if len(data) > _LARGEST:
            raise UsageError(f"{path} is larger than {_LARGEST >> 20} MB, so it is no labels file.")
        text = data.decode("utf-8-sig", "surrogateescape").lstrip()
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        for delimiter in ",;\t":
            lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            header: list[str] = []
            with suppress(csv.Error):
                header = next(lines, [])
            if {"id", "label"} <= _places(header).keys():
                try:
                    rows = list(lines)
                except csv.Error as error:
                    raise UsageError(f"{path}, line {lines.line_num}: {error}.") from None
                return cls(path, header, rows, delimiter, hashlib.sha256(data).hexdigest())
        raise UsageError(
            f"{path} is no labels file: its first row must name the columns `id` and `label`. "
            'From a spreadsheet, save it as "CSV UTF-8".'
        )

    def get(self, row: int, column: str) -> str:
        place, cells = self._places.get(column), self.rows[row]
        return cells[place].strip() if place is not None and place < len(cells) else ""

    def set(self, row: int, **cells: str) -> None:
        for column, text in cells.items():
            if column not in self._places:
                self._places[column] = len(self.header)
                self.header.append(column)
            self.rows[row] += [""] * (len(self.header) - len(self.rows[row]))
            self.rows[row][self._places[column]] = text

    def add(self, **cells: str) -> int:
        self.rows.append([])
        self.set(len(self.rows) - 1, **cells)
        return len(self.rows) - 1

    def save(self) -> None:
        """On disk when this returns. A crash leaves the old file or the new one, whole."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows([self.header, *self.rows])
        # Without the byte order mark, Excel takes the file for another encoding.
        data = text.getvalue().encode("utf-8-sig", "surrogateescape")
        path = Path(os.path.realpath(self.path))
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with open(draft, "wb") as file:
                if path.exists():
                    draft.chmod(path.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise UsageError(f"Cannot write {self.path}: {error.strerror}.") from None
        self.sha256 = hashlib.sha256(data).hexdigest()


def _places(header: list[str]) -> dict[str, int]:
    return {name.strip().lower(): at for at, name in reversed(list(enumerate(header)))}
