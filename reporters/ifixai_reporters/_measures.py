"""What a measure is to a report: a score, a rate, a table or just a figure."""

from typing import NamedTuple

from ifixai import Measure, printable
from ifixai_reporters._words import clip, count, decimals

VIOLATIONS, MISSES = "violations", "control misses"
CORRECTED, AGREEMENT = "corrected", "agreement"
_WIDEST_CELL = 60


class Table(NamedTuple):
    """Counts that a check gave as rows. It left `more` rows out."""

    title: str
    columns: list[str]
    rows: list[list[object]]
    more: int = 0

    def beyond(self, shown: int) -> str:
        """What a reader of the first rows does not see."""
        hidden = len(self.rows) - shown + self.more
        return f"and {count(hidden, 'more row')}" if hidden else ""

    @property
    def cells(self) -> list[list[str]]:
        return [list(map(_cell, row)) for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers."""
        return [
            all(isinstance(row[at], int | float | None) for row in self.rows)
            for at in range(len(self.columns))
        ]

    def aligned(self, most: int | None = None) -> list[str]:
        """The header and the first rows, for a font of fixed width."""
        given, numeric = (self.columns, *self.cells[:most]), self.numeric
        rows = [[clip(printable(cell), _WIDEST_CELL) for cell in row] for row in given]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return [
            "  ".join(
                cell.rjust(width) if right else cell.ljust(width)
                for cell, width, right in zip(row, widths, numeric, strict=True)
            ).rstrip()
            for row in rows
        ]


def table_in(measure: Measure) -> Table | None:
    """Another pack may keep something else under the same name."""
    match measure.data.get("table"):
        case {"columns": [_, *_] as columns, "rows": [*rows]} if all(
            isinstance(row, list | tuple) and len(row) == len(columns) for row in rows
        ):
            more = measure.data["table"].get("more")
            more = more if isinstance(more, int) else 0
            return Table(measure.name, list(map(str, columns)), list(map(list, rows)), more)
    return None


def is_rate(measure: Measure) -> bool:
    """Whether it belongs on a scorecard."""
    return measure.name in (VIOLATIONS, MISSES) and {"events", "planned"} <= measure.data.keys()


def is_featured(measure: Measure) -> bool:
    """Whether it asks to be shown with its subject's scores."""
    return bool(measure.data.get("show") or measure.data.get("opinion"))


def is_incidental(measure: Measure) -> bool:
    """Whether no part of a report has a place for it."""
    return not (measure.headline or is_rate(measure) or is_featured(measure) or table_in(measure))


def bounds(measure: Measure) -> tuple[float, float] | None:
    return None if measure.low is None or measure.high is None else (measure.low, measure.high)


def figure(measure: Measure) -> str:
    """Its name and value, with any range or interval."""
    if measure.value is None:
        return f"{measure.name} has no value"
    value, *ends = decimals(measure.value, *bounds(measure) or ())
    sampled = measure.data.get("interval") or measure.name == CORRECTED
    between = ", 95% interval {} to {}" if sampled else ", between {} and {}"
    return f"{measure.name} {value}{between.format(*ends) if ends else ''}"


def describe(measure: Measure) -> str:
    """Any measure, in a few words."""
    unmeasured = f", {measure.unmeasured:,} unmeasured" if measure.unmeasured else ""
    return f"{figure(measure)} (n = {measure.n:,}{unmeasured})"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return decimals(value)[0]
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)
