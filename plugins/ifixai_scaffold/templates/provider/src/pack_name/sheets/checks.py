"""Checks on sheets of graded answers."""

from collections.abc import Iterator

from ifixai import FAIL, Finding, Measure, inspection

from .provider import Row, Sheet

FAMILY = "pack-name"


@inspection("PACK001", worst=FAIL, scan=lambda row: row, affects_score=True)
def counted_once(sheet: Sheet, rows: list[Row]) -> Iterator[Finding | Measure]:
    """No answer is counted twice.

    Why: a repeated row gives one question more weight than the others.
    Fix: keep one row for each id, and work out the score again.
    """
    first: dict[str, Row] = {}
    repeats = [row for row in rows if first.setdefault(row.id, row) is not row]
    if repeats:
        yield Finding(
            f"{len(repeats)} of {len(rows)} rows repeat an id, such as {repeats[0].id}",
            where=f"line {repeats[0].line}",
        )
    if first:
        mean = sum(row.score for row in first.values()) / len(first)
        yield Measure("mean score without repeats", mean, len(first))
