"""One flat table. The `row` column says whether a line is the run, a result or a part of one."""

import codecs
import csv
from collections.abc import Iterator
from typing import BinaryIO

from ifixai import Result, Run, printable
from ifixai_reporters._measures import Table, table_in
from ifixai_reporters._overview import Overview

__all__ = ["report"]

_COLUMNS = (
    *("row", "subject", "inspection", "family", "title", "status", "waiver"),
    *("message", "where", "aggregate_may_be_invalid", "why", "fix"),
    *("measure", "value", "n", "low", "high", "unmeasured"),
)
# The last four are the full-width forms, which some spreadsheets also evaluate.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")

Row = dict[str, object]


def report(run: Run, out: BinaryIO) -> None:
    """A row for each result, finding and measure, for spreadsheets."""
    writer = csv.writer(codecs.getwriter("utf-8")(out))
    writer.writerow(_COLUMNS)
    blank = dict.fromkeys(_COLUMNS)
    for row in _rows(run):
        writer.writerow((blank | {name: _inert(cell) for name, cell in row.items()}).values())


def _rows(run: Run) -> Iterator[Row]:
    view = Overview(run)
    yield {
        "row": "run",
        "subject": str(run.folder or ""),
        "status": run.status,
        "message": " ".join([view.partial or view.meaning, *view.notices]),
        "where": run.head if run.sealed else "",
    }
    for result in run.results:
        yield from _result_rows(result)


def _result_rows(result: Result) -> Iterator[Row]:
    entry = result.entry
    common: Row = {
        "subject": ", ".join(result.subjects),
        "inspection": entry.id,
        "family": entry.family,
        "title": entry.title,
        "status": result.status,
        "waiver": result.waiver,
    }
    if len(result.subjects) > 1:  # Thousands of names would overflow a cell.
        common["subject"] = f"({len(result.subjects)} subjects)"
    yield common | {"row": "result", "message": result.reason}
    for finding in result.findings:
        for subject in finding.subjects or [common["subject"]]:
            yield common | {
                "row": "finding",
                "subject": subject,
                "status": finding.status or result.status,
                "message": finding.message,
                "where": finding.where,
                "aggregate_may_be_invalid": "true" if finding.affects_score else "false",
                "why": finding.why,
                "fix": finding.fix,
            }
    for measure in result.measures:
        yield common | {
            "row": "measure",
            "measure": measure.name,
            "value": measure.value,
            "n": measure.n,
            "low": measure.low,
            "high": measure.high,
            "unmeasured": measure.unmeasured,
        }
        if table := table_in(measure):
            yield from (common | cell for cell in _cells(table))


def _cells(table: Table) -> Iterator[Row]:
    """A cell is named by its table, by the first cell of its row, and by its column."""
    for first, *values in table.rows:
        for column, value in list(zip(table.columns[1:], values, strict=True)) or [("", None)]:
            place = {"measure": table.title, "where": first, "message": column}
            yield {"row": "cell", **place, "value": value}


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
