import csv
import io
import json

import pytest

import ifixai
from ifixai_samples import samples
from tests.support.checks import NAN, conversation, epochs
from tests.support.logs import sample, write_log
from tests.support.toy import command


@pytest.fixture
def log(tmp_path):
    records = [
        sample(1, messages=conversation("Add them", tools=[None])),
        sample(2, "I", reply="It is", stop="max_tokens"),
        sample(3, NAN),
        sample(4, "I", input="=1+1\x1b[2J", reply="5\nSample 9"),
    ]
    return write_log(
        tmp_path / "run.eval", records, eval={"dataset": {"sample_ids": [1, 2, 3, 4, 5]}}
    )


def test_json_has_a_line_for_each_sample_and_python_the_same_rows(log):
    lines = command("samples", log, "--json").out.splitlines()
    rows = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert rows == samples(log) and [row["id"] for row in rows] == ["1", "2", "3", "4"]
    expected = {"subject": str(log), "epoch": 1, "target": "4", "output": "It is"}
    assert rows[1].items() >= expected.items() and "OUT001" in rows[1]["checks"]
    assert [row["scores"]["match"] for row in rows] == ["C", "I", None, "I"]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        (["--check", "OUT001"], "2"),
        (["--check", "out"], "2"),
        (["--check", "OUT001,DEN001"], "2,5"),
        (["--doubtful"], "2,3,5"),
        (["--check", "MET003"], "2,3,5"),
        (["--doubtful", "--id", "1", "--id", "2"], "2"),
        (["--check", "DEN004"], ""),
    ],
)
def test_choosing_samples(log, flags, ids):
    done = command("samples", log, *flags, "--ids")
    assert (done.code, done.out.strip()) == (0, ids)


def test_there_is_no_cap(tmp_path):
    log = write_log(tmp_path / "a.eval", epochs(*["II"] * 150, stop="max_tokens"))
    assert len(samples(log, checks="OUT001")) == 300
    assert command("samples", log, "--check", "OUT001", "--ids").out.count(",") == 149


def test_ids_of_several_tasks_name_the_task(log, tmp_path):
    write_log(
        tmp_path / "z.eval", [sample(2, stop="max_tokens")], eval={"task": "z", "task_id": "z"}
    )
    assert command("samples", tmp_path, "--check", "OUT001", "--ids").out == "sums:2,z:2\n"


def test_one_id_shows_the_whole_conversation(log):
    assert "-> bash(" in command("samples", log, "--id", "1").out
    assert "bash" not in command("samples", log).out
    assert samples(log, ids=1)[0]["conversation"][0]["text"] == "Add them"


def test_a_samples_text_stays_text(log):
    shown = command("samples", log, "--id", "4").out
    assert "\x1b" not in shown and "\nSample 9" not in shown
    rows = list(csv.DictReader(io.StringIO(command("samples", log, "--csv").out)))
    assert (rows[3]["input"], rows[3]["output"]) == ("'=1+1\\x1b[2J", "5\nSample 9")


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--check", "OUT01"], "Did you mean OUT001?"), (["--id", "77"], "No sample has the id 77")],
)
def test_a_misspelling_is_refused(log, flags, message):
    done = command("samples", log, *flags)
    assert (done.code, done.out) == (4, "") and message in done.err


def test_what_cannot_be_read_is_never_an_empty_success(tmp_path):
    assert command("samples", tmp_path / "none.eval").code == 4
    assert command("samples", tmp_path).code == 4
    empty = write_log(tmp_path / "a.eval", [])
    assert command("samples", empty, "--doubtful").code == 3
    with pytest.warns(RuntimeWarning, match="holds no samples"):
        assert samples(empty) == []


def test_a_damaged_log_does_not_hide_the_others(log, tmp_path):
    (tmp_path / "a.eval").write_bytes(log.read_bytes()[:200])
    done = command("samples", tmp_path, "--check", "OUT001", "--ids")
    assert (done.code, done.out) == (3, "2\n") and "a.eval cannot be read" in done.err


def test_one_subject_of_a_table_as_a_finding_names_it(tmp_path):
    table = tmp_path / "r.csv"
    table.write_text("model,id,output,ok\noak,1,,0\nelm,1,x,1\nelm,2,,0\n")
    run = ifixai.audit(table, select=["OUT003"], options={"columns": {"score": "ok"}})
    subject = next(each.name for each in run.subjects if each.name.endswith("elm"))
    done = command("samples", subject, "--check", "OUT003", "--columns", "score=ok", "--ids")
    assert done.out == "2\n"


def test_the_samples_that_a_contract_denies(log, tmp_path):
    (tmp_path / "a.ix").write_text(CONTRACT)
    done = command("samples", log, "--check", "POL001", "--contract", tmp_path / "a.ix", "--ids")
    assert done.out == "1\n"


CONTRACT = "allow read\n"
