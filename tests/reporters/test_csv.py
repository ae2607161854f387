import csv
import io
from collections import Counter

import pytest

from ifixai import WARN, Measure
from tests.support.reports import CUT, HEAD, log, mixed, render, result, run_of


def rows(run):
    return list(csv.DictReader(io.StringIO(render("csv", run), newline=""), strict=True))


def test_there_is_a_row_for_each_result_finding_and_measure():
    table = rows(mixed())
    kinds = Counter(row["row"] for row in table)
    assert kinds == {"run": 1, "result": 12, "finding": 7, "measure": 7}
    assert (table[0]["status"], table[0]["where"]) == ("ERROR", HEAD)
    score = next(row for row in table if row["measure"] == "match")
    columns = ("subject", "value", "n", "low", "high")
    assert [score[name] for name in columns] == ["a.eval", "0.89", "100", "0.8", "0.9"]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t=", "\r=", "\n=", "＝"])
def test_no_cell_is_a_formula(start):
    text = f'{start}SUM(1,2)",=2'
    table = rows(run_of([log(text)], [result(CUT, text, WARN, text, text, waiver=text)]))
    cells = [cell for row in table for cell in row.values() if "SUM" in cell]
    assert len(cells) == 6
    assert all(cell[0] in "'\\" and cell.endswith('SUM(1,2)",=2') for cell in cells)


def test_a_negative_number_stays_a_number():
    table = rows(run_of([log("a")], [result(CUT, "a", measures=(Measure("bias", -0.5, 9),))]))
    assert table[-1]["value"] == "-0.5"
