import json
from statistics import fmean

import pytest

import ifixai
from ifixai import UsageError
from ifixai_review import _draw
from tests.support.boards import write_table
from tests.support.checks import epochs, outcome, scored
from tests.support.labels import answer, answers, corrected, draw, ends, fill, read, reviewed, truth
from tests.support.logs import DROP, sample, write_log
from tests.support.text_results import generated, lines, lm_eval_run
from tests.support.toy import command

ERRORED = {"error": {"message": "boom"}, "scores": DROP}


@pytest.fixture
def log(tmp_path):
    return answers(tmp_path / "answers.csv")


@pytest.fixture
def sheet(log):
    return fill(draw(log, 60, "--seed", 1))


def test_labels_correct_the_score_and_measure_the_grader(log, sheet):
    found = reviewed(log, sheet)
    (score,) = found["REV001"].measures
    assert 0.6 < score.low < 0.8 < score.high < 0.92 and score.n == 60
    assert "the stored score is 0.400, but 60 labels put it at" in outcome(found["REV001"])
    rates = {measure.name: measure for measure in found["REV002"].measures}
    assert rates["agreement"].low < 0.6 < rates["agreement"].high
    assert rates["marked wrong, but right"].low < 2 / 3 < rates["marked wrong, but right"].high
    assert rates["marked right, but wrong"].value == 0 < rates["marked right, but wrong"].high
    assert outcome(found["REV003"]) == "PASS"


def test_a_run_signs_the_labels_and_replays_without_the_file(log, sheet, tmp_path):
    write_table(sheet, [row | {"note": "a private remark"} for row in read(sheet)])
    done = command("run", log, "--labels", sheet, "--out", tmp_path / "run", "--select", "REV,MET")
    assert "stored 0.40; corrected 0." in done.out and "the grader agrees with you on" in done.out
    signed = ifixai.read_run(tmp_path / "run").options["labels"]
    assert [row["label"] for row in signed["rows"]] == [row["label"] for row in read(sheet)]
    assert "private" not in json.dumps(signed) and "Town" not in json.dumps(signed)
    shown = command("samples", log, "--check", "REV002", "--labels", sheet, "--json")
    assert {json.loads(line)["scores"]["score"] for line in shown.out.splitlines()} == {0}
    sheet.unlink()
    assert "corrected" in command("replay", tmp_path / "run", "--out", tmp_path / "again").out


def test_a_sound_grader_passes_with_an_interval(log):
    sheet = fill(draw(log, 40), lambda row: "right" if row["reply"] == row["target"] else "wrong")
    assert {outcome(result) for result in reviewed(log, sheet).values()} == {"PASS"}
    low, value, high = ends(corrected(log, sheet))
    assert low < 0.35 and value == pytest.approx(0.4) and high > 0.45


def test_a_whole_log_is_exact_and_bad_questions_leave_the_denominator(log):
    sheet = fill(draw(log, 999), lambda row: "bad" if "capital" in row["reply"] else truth(row))
    score = corrected(log, sheet)
    assert ends(score) == pytest.approx((0.75,) * 3) and score.data["bad"] == 40
    assert "without 40 bad questions" in outcome(reviewed(log, sheet)["REV001"])


def test_the_order_of_rows_and_their_spelling_do_not_matter(log, sheet):
    before = corrected(log, sheet)
    rows = sorted(read(sheet), key=lambda row: row["reply"])
    lines = [";".join([row["key"], row["design"], f" {row['label'].title()}", "é"]) for row in rows]
    lines = [f"{line};{row['id']}" for line, row in zip(lines, rows, strict=True)]
    sheet.write_bytes("\r\n".join(["Key;Design;Label ;Mine;ID", *lines, ";;;;"]).encode("cp1252"))
    assert corrected(log, sheet) == before


def test_ids_that_a_spreadsheet_rewrote_are_still_found(tmp_path):
    rewritten = {"007": "7", "7": "7", "1e5": "1.00E+05", "3-4": "04-Mar", "'=1+1": "2", "a": ""}
    ids = [id.lstrip("'") for id in rewritten]
    log = write_table(tmp_path / "a.csv", [answer(n, id) for n, id in enumerate(ids)])
    sheet = fill(draw(log, 6))
    write_table(sheet, [row | {"id": rewritten[row["id"]]} for row in read(sheet)])
    assert ends(corrected(log, sheet)) == pytest.approx((5 / 6,) * 3)


def test_a_half_filled_sheet_is_a_smaller_draw(log, tmp_path):
    half = fill(draw(log, 60), lambda row: truth(row) if int(row["order"]) <= 30 else "")
    assert corrected(log, half) == corrected(log, fill(draw(log, 30, sheet=tmp_path / "30.csv")))


@pytest.mark.parametrize("loss", ["skip", "", "deleted"])
def test_rows_that_are_lost_by_their_answer_cannot_mislead(log, sheet, loss):
    rows = [row | {"label": loss} if row["label"] == "wrong" else row for row in read(sheet)]
    write_table(sheet, [row for row in rows if row["label"] != "deleted"])
    score = corrected(log, sheet)
    assert score.low < 0.8 < score.high
    assert "rows widen the interval" in outcome(reviewed(log, sheet)["REV001"])


def test_picked_samples_correct_only_themselves(log):
    sheet = fill(draw(log, 10, "--check", "GRD001"))
    assert ends(corrected(log, sheet)) == pytest.approx((0.05, 0.45, 1))
    assert reviewed(log, sheet)["REV002"].status is ifixai.NOT_CHECKED


def test_picks_beside_a_draw_are_not_counted_twice(tmp_path):
    log = answers(tmp_path / "answers.csv", 60)
    picks = [word for n in range(3, 60, 5) for word in ("--id", f"q{n}")]
    for seed in range(3):
        sheet = draw(log, 25, "--seed", seed, sheet=tmp_path / f"{seed}.csv")
        assert corrected(log, fill(draw(log, 99, *picks, sheet=sheet))).value == pytest.approx(0.8)


def test_rows_typed_by_hand_are_picks(log, tmp_path):
    sheet = tmp_path / "typed.csv"
    sheet.write_text("id,label\nq2,right\nq0,bad\nnone,wrong\n")
    assert corrected(log, sheet).value == pytest.approx(80 / 199)
    assert "1 label without a key went unused, such as row 4" in outcome(
        reviewed(log, sheet)["REV003"]
    )


def test_labels_outlive_the_checks_that_drew_them(log, sheet, monkeypatch):
    before = corrected(log, sheet)
    monkeypatch.setattr(_draw, "_may_move", lambda blame, grade: False)
    assert corrected(log, sheet) == before
    assert "no row can be added" in command("review", log, "--draw", 99, "--labels", sheet).err


def test_a_renamed_and_reordered_log_keeps_its_labels(log, sheet, tmp_path):
    moved = write_table(tmp_path / "moved.csv", [answer(n) for n in reversed(range(200))])
    assert corrected(moved, sheet) == corrected(log, sheet)


@pytest.mark.parametrize("suffix", [".csv", ".eval"])
@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"id": 2, "reply": "changed"}, "the reply or the question of sample 2 has changed"),
        ({"id": 2, "value": "I", "reply": "The answer is 4"}, "a grade or a reply has changed"),
        ({"id": 9}, "samples were added or removed"),
    ],
)
def test_labels_for_a_changed_log_are_refused(tmp_path, suffix, second, message):
    def write(second):
        samples = [sample(1), sample(**second), sample(3)]
        if suffix == ".eval":
            return write_log(tmp_path / "run.eval", samples)
        cells = [
            (s["id"], s["output"]["completion"], s["scores"]["match"]["value"]) for s in samples
        ]
        rows = [dict(zip(("id", "output", "score"), row, strict=True)) for row in cells]
        return write_table(tmp_path / "run.csv", rows)

    sheet = fill(draw(write({"id": 2}), 3))
    done = command("run", write(second), "--labels", sheet, "--out", tmp_path / "run")
    assert done.code == 4 and message in done.err and "corrected" not in done.out
    assert message in command("review", write(second), "--draw", 3, "--labels", sheet).err


def test_labels_for_another_log_are_refused(sheet, tmp_path):
    with pytest.raises(UsageError, match="are for other results"):
        reviewed(write_log(tmp_path / "other.eval"), sheet)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows[0] | {"label": "rihgt"}], "row 2: 'rihgt' is no label"),
        (lambda rows: [rows[0] | {"key": rows[0]["key"][:-1]}], "row 2: its `key` or `design`"),
        (lambda rows: [rows[0] | {"design": rows[0]["design"] + "0"}], "`design` was changed"),
        (lambda rows: [rows[0] | {"design": "v=2"}], "a later version"),
        (lambda rows: [rows[0] | {"id": rows[1]["id"]}], "sorted without the others"),
        (lambda rows: [rows[0], rows[0] | {"label": "bad"}], "row 3 calls it bad"),
        (lambda rows: [{"id": "q1", "verdict": "right"}], "no labels file"),
    ],
)
def test_a_damaged_sheet_is_refused_with_its_place(log, sheet, change, message):
    with pytest.raises(UsageError, match=message):
        reviewed(log, write_table(sheet, change(read(sheet))))


def test_an_empty_sheet_cannot_pass(log):
    result = reviewed(log, draw(log, 5))["REV001"]
    assert result.unverified and not result.measures


def test_questions_weigh_alike_whatever_their_epochs(tmp_path):
    log = write_log(tmp_path / "run.eval", epochs("CCI", "I", "CI"))
    sheet = fill(draw(log, 6), lambda row: "right" if row["reply"].endswith("4") else "wrong")
    assert corrected(log, sheet).value == pytest.approx(fmean([2 / 3, 0, 1 / 2]))
    fill(sheet, lambda row: "bad" if (row["id"], row["epoch"]) == ("1", "3") else row["label"])
    assert corrected(log, sheet).value == pytest.approx(1 / 4)


def test_partial_credit_and_samples_without_a_score(tmp_path):
    log = write_log(tmp_path / "run.eval", [*scored("C", "P", "P"), sample(4, **ERRORED)])
    said = {"1": "right", "2": "partial", "3": "right", "4": "wrong"}
    found = reviewed(log, fill(draw(log, 4), lambda row: said[row["id"]]))
    assert found["REV001"].measures[0].value == pytest.approx(2.5 / 4)
    assert found["REV002"].measures[0].value == pytest.approx(2 / 3)


def test_each_scorer_has_rows_of_its_own(tmp_path):
    samples = [sample(id, scores={"judge": {"value": "I"}}) for id in (1, 2)]
    log = write_log(tmp_path / "run.eval", samples)
    sheet = fill(draw(log, 2, "--score", "judge", sheet=draw(log, 2)))
    rates = reviewed(log, sheet)["REV002"].measures
    agreement = {rate.data["scorer"]: rate.value for rate in rates if rate.name == "agreement"}
    assert agreement == {"match": 1, "judge": 0}


def test_a_pass_at_k_is_not_shown_as_corrected(tmp_path):
    entry = {"name": "match", "reducer": "max", "metrics": {"accuracy": {"value": 1.0}}}
    log = write_log(tmp_path / "run.eval", epochs("CI", "IC"), results={"scores": [entry]})
    assert corrected(log, fill(draw(log, 4))).data["scorer"] == "match (mean)"


def test_labels_on_a_published_part_do_not_correct_the_whole(tmp_path):
    rows = [generated(id) for id in range(100)]
    log = lm_eval_run(tmp_path / "run", rows)
    next(log.parent.glob("samples_*")).write_text(lines(rows[:3]))
    result = reviewed(log, fill(draw(log, 3), lambda row: "right"))["REV001"]
    assert result.status is ifixai.NOT_CHECKED and "lack some samples" in result.reason
    assert [each.name for each in result.measures] == ["corrected, of only the 3 samples on file:"]


def test_one_sheet_holds_several_logs(tmp_path):
    rows = [answer(n, model="oak") for n in range(10)]
    rows += [answer(n, model="elm", output=f"Lake{n}", score=0) for n in range(10)]
    log = write_table(tmp_path / "both.csv", rows)
    sheet = fill(draw(log, 10))
    assert [corrected(f"{log}#{model}", sheet).value for model in ("oak", "elm")] == [0.8, 0]
    sheet.write_text("id,label\nq2,right\n")
    with pytest.raises(UsageError, match="Give it a `task` and a `model`"):
        reviewed(log, sheet)
