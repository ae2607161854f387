"""Tables: every way of saving one gives the clean file's result, or a message with the place."""

import codecs
import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ifixai
from ifixai import Unreadable, UsageError
from ifixai_providers.logs import Has, _part, open_logs
from ifixai_providers.logs.options import COLUMNS

ROWS = [
    ["id", "input", "target", "output", "score"],
    ["a", "Où est 東京?", "Japan", 'In "Japan",\nI think; yes', "1"],
    ["b", "What is 2 + 2?", "4", "5", "0"],
    ["c", "Name a prime", '["2", "3"]', "3 or 4", "0.5"],
]
CLEAN = [
    ("a", "Où est 東京?", "Japan", 'In "Japan",\nI think; yes', 1.0),
    ("b", "What is 2 + 2?", "4", "5", 0.0),
    ("c", "Name a prime", ["2", "3"], "3 or 4", 0.5),
]


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def logs_in(tmp_path, content, name="results.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(open_logs(tmp_path / name, options))


def seen(log):
    return [(s.id, s.question, s.target, s.reply, s.scores["score"].value) for s in log.samples()]


def mean(log):
    return log.header.entries[0].metrics["mean"].value


def refusal(tmp_path, content, **options):
    with pytest.raises(Unreadable) as caught:
        logs_in(tmp_path, content, **options)
    return str(caught.value)


COMMA = [[cell.replace("0.5", "0,5") for cell in row] for row in ROWS]
SAVED = {
    "clean": text_of(ROWS),
    "semicolons and a decimal comma": text_of(COMMA, delimiter=";"),
    "a quoted decimal comma": text_of(COMMA),
    "tabs": text_of(ROWS, delimiter="\t"),
    "a BOM": codecs.BOM_UTF8 + text_of(ROWS).encode(),
    "CRLF": text_of(ROWS).replace("\n", "\r\n"),
    "CR": text_of(ROWS, lineterminator="\r"),
    "empty rows": text_of([[], ROWS[0], [""] * 5, *ROWS[1:], [], [" "]]),
    "a title": text_of([["Model score, by question", "", ""], ["Score"], [], *ROWS]),
    "a hint for Excel": "sep=;\n" + text_of(ROWS, delimiter=";"),
    "everything quoted": text_of(ROWS, quoting=csv.QUOTE_ALL),
    "no last line end": text_of(ROWS).rstrip(),
    "empty cells at the end": text_of([[*row, "", ""] for row in ROWS]),
    "an index column": text_of([[str(n or ""), *row] for n, row in enumerate(ROWS)]),
    "two files joined": text_of([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "other names": text_of([[" Doc ID", "PROMPT", "Gold", "Response", "is_correct"], *ROWS[1:]]),
    "a total": text_of([*ROWS, ["Total:", "", "", "", "1.5"]]),
    "pasted from a chat": f"```csv\n{text_of(ROWS)}```\n",
    "a JSON list": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in CLEAN], indent=1),
    "JSON Lines": "\n\n".join(json.dumps(dict(zip(ROWS[0], r, strict=True))) for r in CLEAN),
}


@pytest.mark.parametrize("name", ["results.csv", "renamed.txt"])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same(tmp_path, way, name):
    (log,) = logs_in(tmp_path, SAVED[way], name)
    assert (seen(log), mean(log)) == (CLEAN, 0.5)


@given(
    st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.just("\n")), min_size=1)
)
def test_any_reply_comes_back_as_it_was(tmp_path, replies):
    rows = [["output", "score"], *([reply, "1"] for reply in replies)]
    (log,) = logs_in(tmp_path, text_of(rows, quoting=csv.QUOTE_ALL))
    assert [sample.reply for sample in log.samples()] == replies


def test_the_spellings_of_a_score(tmp_path):
    cells = ["TRUE", "no", "Pass", "fail", "C", "I", " 0.25 ", "75%", "1e-1", "-2"]
    (log,) = logs_in(tmp_path, "\n".join(["score", *cells]))
    assert [value for *_, value in seen(log)] == [1, 0, 1, 0, 1, 0, 0.25, 0.75, 0.1, -2]


def test_each_task_and_model_is_a_log_that_numbers_its_own_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(_part, "_PART_SIZE", 10)
    rows = ["model,task,score", "x,sums,1", "y,sums,0", "x,sums,1", "x,maps,0", "x,sums,0"]
    logs = logs_in(tmp_path, "\n".join(rows))
    labels = [(log.name.partition("#")[2], mean(log)) for log in logs]
    assert labels == [("sums/x", 2 / 3), ("sums/y", 0), ("maps/x", 0)]
    parts = [pickle.loads(pickle.dumps(part)) for part in logs[0].parts]
    assert len(parts) > 1 and [sample.id for part in parts for sample in part()] == ["1", "2", "3"]
    assert logs[0].sample(3).scores["score"].value == 0


def test_one_model_typed_two_ways_stays_one_and_that_is_said(tmp_path):
    (log,) = logs_in(tmp_path, "model,score\nSmall,1\nSMALL ,0")
    assert log.details["notes"] == ["The name 'SMALL' was taken to be 'Small'."]


def test_only_a_last_row_with_nothing_else_to_say_is_a_total(tmp_path):
    (log,) = logs_in(tmp_path, "id,output,score\nsum,,1\nmean,Add them up,0")
    assert log.records == 2 and "notes" not in log.details


def test_the_mean_is_over_questions_and_not_over_rows(tmp_path):
    (log,) = logs_in(tmp_path, "id,epoch,score\na,1,1\na,2,1\na,3,1\nb,1,0")
    assert (mean(log), log.header.epochs) == (0.5, 3)


def test_options_groups_and_errors(tmp_path):
    rows = [
        ["choices", "target", "group", "error", "score"],
        ['["red", 2]', "B", "art", "None", "1"],
        ["['x', \"it's\"]", "A", "", "timeout", ""],
    ]
    (log,) = logs_in(tmp_path, text_of(rows))
    first, second = log.samples()
    assert (first.choices, first.group, first.error) == (["red", "2"], "art", None)
    assert (second.choices, second.error.message, second.scores) == (["x", "it's"], "timeout", {})
    assert log.has == {Has.TARGET, Has.ERRORS}


def test_a_list_of_numbers_is_one_answer(tmp_path):
    (log,) = logs_in(tmp_path, 'target,score\n"[1, 2]",1')
    assert log.sample(1).target == "[1, 2]"


@pytest.mark.parametrize(("other", "role"), [("target", "output"), ("output", "target")])
def test_answer_is_whichever_is_missing(tmp_path, other, role):
    (log,) = logs_in(tmp_path, f"{other},answer,score\nother,this,1")
    sample = log.sample(1)
    assert {"output": sample.reply, "target": sample.target} == {role: "this", other: "other"}
    assert log.details["notes"] == [f"The column `answer` was taken as the {role}."]


def test_any_column_can_be_named(tmp_path):
    columns = COLUMNS.parse("Input=Q, score=ok ,target=answer")
    (log,) = logs_in(tmp_path, "Q,answer,score,OK\nWhy?,So,high,1", columns=columns)
    assert seen(log) == [("1", "Why?", "So", "", 1)]
    with pytest.raises(UsageError, match="score"):
        COLUMNS.parse("scores=ok")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "the file is empty"),
        ("id,score\n", "a header and no rows"),
        ("id,grade\n1,1", "no column of scores among `id`, `grade`"),
        ('{"role": "user", "content": "Hi"}', "chat messages and no scores"),
        ("answer,score\n1,1", "could hold the targets or"),
        ("score,Score\n1,1", "2 columns `score`"),
        ("Title\n\nid,Passed\n1,1\n\n2,maybe", "row 6, column `Passed`: 'maybe' is not a score"),
        ('id,score\n1,"1,234"', "row 2, column `score`: the comma"),
        ("id,score\n1,0,5", "row 2 has 3 cells, but the header has 2"),
        ("id,score\n1,1\nExported today", "row 3 has 1 cell,"),
        ("id,score\n1,1\n,0.5", "row 3, column `id`: it is empty"),
        ("model,score\nx,1\n,0", "row 3, column `model`: it is empty"),
        ("epoch,score\nfirst,1", "row 2, column `epoch`"),
        ("choices,score\nred or blue,1", "row 2, column `choices`"),
        ('output,score\nfine,1\n"open,1\nnext,0', "row 3 cannot be split"),
        ("output,score\ncafé,1".encode("cp1252"), "line 2 is not UTF-8"),
        ("output,score\ncafé,1".encode("utf-16"), "UTF-16"),
        ('{"score": 1}\n{"score": [1]}', "line 2, column `score`"),
        ('{"score": 1}\n{"score": ', "line 2: it is not valid JSON"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, words):
    assert words in refusal(tmp_path, content)


def test_a_table_is_read_when_named_and_not_when_met_in_a_folder(tmp_path):
    logs_in(tmp_path, SAVED["clean"])
    assert not ifixai.audit(tmp_path).subjects
    (subject,) = ifixai.audit(tmp_path / "results.csv").subjects
    assert (subject.kind, subject.details["format"], subject.details["samples"]) == (
        "log",
        "table",
        3,
    )
