"""A record past the limit is refused without being read into memory."""

import pytest

from ifixai_providers.logs.formats.table import _rows
from ifixai_providers.logs.reading import _source
from tests.support.agent_results import PATCH, predictions, said, write
from tests.support.text_results import generated, lines


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr(_source, "MAX_RECORD", 1000)
    monkeypatch.setattr(_source, "_PIECE", 64)
    monkeypatch.setattr(_rows, "MAX_RECORD", 1000)
    monkeypatch.setattr(_rows, "_LOOK_AHEAD", 8)


def rows(reply):
    return lines([*map(generated, range(9)), generated(9, reply, "11")])


def table(reply):
    return "id,reply,score\n" + "".join(f"{n},yes,1\n" for n in range(200)) + f"last,{reply},0\n"


@pytest.mark.parametrize(("name", "content"), [("rows.jsonl", rows), ("table.csv", table)])
def test_the_limit_is_on_a_line_and_not_on_its_file(tmp_path, name, content):
    assert said(write(tmp_path / name, content("no")), "RUN000") == "PASS"
    refusal = said(write(tmp_path / name, content("no" * 500)), "RUN000")
    assert "the line at byte" in refusal
    assert "larger than the limit" in refusal


@pytest.mark.parametrize("line", ["no\n", 'say ""no""\n', '""""""\n'])
def test_the_limit_is_on_all_the_lines_of_a_row(tmp_path, line):
    def cells(times):
        return "id,reply,score\n" + "".join(f'{n},"{line * times}",1\n' for n in range(9))

    assert said(write(tmp_path / "table.csv", cells(80)), "RUN000") == "PASS"
    refusal = said(write(tmp_path / "table.csv", cells(400)), "RUN000")
    assert "the row at byte 15 is larger than the limit" in refusal


def test_predictions_are_one_record(tmp_path):
    path = write(tmp_path / "preds.json", predictions(PATCH * 50))
    assert "larger than the limit" in said(path, "RUN000")
