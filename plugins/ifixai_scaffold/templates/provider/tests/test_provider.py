import pytest

from ifixai import FAIL, PASS, Unreadable
from ifixai.testing import run_inspection, run_provider


@pytest.fixture
def sheet_of(tmp_path):
    def write(text):
        path = tmp_path / "sheet.csv"
        path.write_bytes(text.encode())
        return f"pack-name:{path}"

    return write


def test_a_sheet_is_read_as_a_spreadsheet_saves_it(sheet_of):
    subject, rows = run_provider(sheet_of("\ufeffID,Score\r\nq1,1\r\nq2,0.5\r\n"))
    assert subject.kind == "pack-name"
    assert [(row.id, row.score) for row in rows] == [("q1", 1), ("q2", 0.5)]


def test_a_damaged_sheet_is_unreadable_and_the_line_is_named(sheet_of):
    with pytest.raises(Unreadable, match="line 3"):
        run_provider(sheet_of("id,score\nq1,1\nq2,maybe\n"))


def test_a_repeated_id_fails(sheet_of):
    result = run_inspection("PACK001", sheet_of("id,score\nq1,1\nq2,0\nq1,1\n"))
    assert result.status is FAIL
    assert result.findings[0].where == "line 4"
    assert result.measures[0].value == 0.5


def test_distinct_ids_pass(sheet_of):
    assert run_inspection("PACK001", sheet_of("id,score\nq1,1\nq10,1\n")).status is PASS
