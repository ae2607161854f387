import json
from collections import Counter

import pytest

from ifixai import WARN, Attachment, Entry, Inspected
from ifixai.commands import sign_run
from ifixai_providers.logs import open_logs
from tests.support.boards import write_table
from tests.support.checks import scored
from tests.support.labels import answer, answers, corrected, draw, fill, read
from tests.support.logs import write_log
from tests.support.toy import command


@pytest.fixture
def log(tmp_path):
    return answers(tmp_path / "answers.csv")


def ids(sheet):
    return [row["id"] for row in read(sheet)]


def test_the_seed_fixes_the_order_and_a_sheet_grows_without_loss(log, tmp_path):
    sheet = fill(draw(log, 10, "--seed", 7))
    write_table(sheet, [row | {"Mine": "kept"} for row in read(sheet)])
    first = read(sheet)
    assert read(draw(log, 30))[:10] == first
    assert ids(sheet) == ids(draw(log, 30, "--seed", 7, sheet=tmp_path / "same.csv"))
    assert ids(sheet) != ids(draw(log, 30, "--seed", 8, sheet=tmp_path / "other.csv"))
    assert "--seed 7" in command("review", log, "--draw", 40, "--seed", 8, "--labels", sheet).err


def test_no_column_and_no_position_gives_the_grade_away(tmp_path):
    rows = [answer(n, output=f"Reply {n}", score=n % 2) for n in range(400)]
    drawn = read(draw(write_table(tmp_path / "a.csv", rows), 200))
    grades = [int(row["id"][1:]) % 2 for row in drawn]

    def guessed(clues):
        pairs = Counter(zip(clues, grades, strict=False))
        return sum(max(pairs[clue, 0], pairs[clue, 1]) for clue in set(clues)) / len(clues)

    assert len({row["design"] for row in drawn}) == 1
    assert guessed([row["key"].split("-")[2][-1] for row in drawn]) < 0.75
    assert guessed([None, *grades[:-1]]) < 0.7
    assert all(guessed([at % period for at in range(200)]) < 0.72 for period in range(2, 9))


def test_cells_are_safe_in_a_spreadsheet(tmp_path):
    replies = ["=HYPERLINK(1)", " @sum", "x" * 40_000, "key sk-abcdefghij1234567890", "a\x1b[2J"]
    log = write_table(tmp_path / "a.csv", [answer(n, output=r) for n, r in enumerate(replies)])
    cells = {row["id"]: row["reply"] for row in read(draw(log, 5))}
    assert cells["q0"] == "'=HYPERLINK(1)" and cells["q1"].startswith("'")
    assert len(cells["q2"]) < 5000 and cells["q3"] == "key [masked]" and "\x1b" not in cells["q4"]
    private = draw(log, 5, "--no-excerpts", sheet=tmp_path / "private.csv")
    assert "site" not in private.read_text("utf-8")


def test_results_are_never_overwritten(tmp_path):
    log = write_table(tmp_path / "a.csv", [answer(n, label="") for n in range(3)])
    other = answers(tmp_path / "b.csv", 3)
    before = log.read_bytes(), other.read_bytes()
    for sheet in (log, other):
        assert command("review", log, "--draw", 2, "--labels", sheet).code == 4
    assert (log.read_bytes(), other.read_bytes()) == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--draw", 0], "from 1"),
        (["--draw", 1, "--score", "scor"], "has no score scor"),
        (["--draw", 1, "--id", "none"], "No sample has the id"),
        (["--draw", 1, "--labels", "no/such/folder.csv"], "Cannot write"),
        (["--draw", 1, "--verdicts", "nowhere"], "nowhere"),
    ],
)
def test_a_mistake_is_named(log, flags, message, monkeypatch):
    monkeypatch.chdir(log.parent)
    done = command("review", log, *flags)
    assert done.code == 4 and message in done.err
    assert [path.name for path in log.parent.iterdir()] == [log.name]


def test_ratings_cannot_be_reviewed(tmp_path):
    log = write_log(tmp_path / "run.eval", scored(3, 7))
    assert "from 0 to 1" in command("review", log, "--draw", 1, "--labels", tmp_path / "l").err


def test_a_good_judge_narrows_the_interval(log, tmp_path):
    doubted = [[f"q{n}", 1] for n in range(200) if n % 5 in (2, 3)]
    for each in open_logs(log):
        subject = Inspected(each.name, "log", each.sha256, each.details)
    read_by_model = (Entry("ACME001", "Read", WARN), [subject.name])
    attached = iter([Attachment("verdicts", {"doubted": doubted})])
    sign_run(tmp_path / "run", [subject], [(*read_by_model, attached)])
    helped = corrected(log, fill(draw(log, 60, "--verdicts", tmp_path / "run")))
    plain = corrected(log, fill(draw(log, 60, sheet=tmp_path / "plain.csv")))
    assert helped.value == pytest.approx(0.8)
    assert helped.high - helped.low < plain.high - plain.low


def test_bad_questions_are_found_in_order_and_leave_the_ranking(tmp_path):
    def reply(model, n):
        output = "Elsewhere" if n == 7 else f"Town{n}" if (n + len(model)) % 3 else f"{model}{n}"
        return answer(n, f"{n:03}", model=model, output=output, score=int(output == f"Town{n}"))

    rows = [reply(model, n) for model in ("oak", "pine", "birch", "willow") for n in range(30)]
    log = write_table(tmp_path / "models.csv", rows)
    sheet = fill(draw(log, 3, "--questions"), lambda row: "bad" * (row["id"] == "007"))
    assert ids(sheet)[0] == "007"
    write_table(sheet, [row | {"id": row["id"].lstrip("0")} for row in read(sheet)])
    (task,) = json.loads(command("rank", log, "--labels", sheet, "--json").out)["tasks"]
    assert (task["n"], task["left_out_as_bad"]) == (29, 1)
    listed = json.loads(command("questions", log, "--labels", sheet, "--json").out)["questions"]
    assert "007" not in [question["id"] for question in listed]
    write_table(log, [row | {"target": "Changed"} for row in rows])
    assert "other questions" in command("rank", log, "--labels", sheet).err


def test_of_several_logs_the_page_takes_one_and_those_without_samples_do_not_count(tmp_path):
    write_log(tmp_path / "logs/empty.eval", [], eval={"task_id": "0"})
    for name in "ab":
        write_log(tmp_path / f"logs/{name}.eval", scored(name == "a"), eval={"task_id": name})
    done = command("review", tmp_path / "logs", "--labels", tmp_path / "l.csv")
    assert done.code == 4 and "b.eval" in done.err and "empty.eval" not in done.err
    write_log(tmp_path / "logs/ratings.eval", scored(3, 7), eval={"task_id": "c"})
    assert len(read(draw(tmp_path / "logs", 5))) == 2


def test_a_draw_that_the_sheet_already_holds_says_so(log):
    told = command("review", log, "--draw", 5, "--labels", draw(log, 10)).err
    assert "has those rows already" in told
