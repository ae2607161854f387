import pytest

import ifixai
from ifixai import UsageError
from ifixai_providers.logs import open_logs
from tests.support.boards import write_table
from tests.support.checks import epochs, outcome, results, scored
from tests.support.labels import answer, answers, corrected, draw, fill
from tests.support.logs import DROP, header, sample, write_log
from tests.support.toy import command

ERRORED = {"error": {"message": "boom"}, "scores": DROP}


def joined(folder, first, again, **changes):
    old = write_log(folder / "old.eval", first, **changes)
    return results(old, rerun=[str(write_log(folder / "new.eval", again))])


def score(found):
    (measure,) = found["MET003"].measures
    return measure.low, measure.value, measure.high


def test_mishaps_are_replaced_and_there_is_one_score(tmp_path):
    first = [*scored("C", "I"), sample(3, **ERRORED), sample(4, "I", stop="max_tokens")]
    found = joined(tmp_path, first, [sample(3), sample(4)])
    assert score(found) == (0.75, 0.75, 0.75)
    statuses = {outcome(found[id]) for id in ("REV004", "DEN001", "DEN002", "OUT001", "RUN004")}
    assert statuses == {"PASS"}


def test_both_files_are_signed_and_other_commands_see_the_same_samples(tmp_path):
    old = write_log(tmp_path / "old.eval", [sample(1), sample(2, **ERRORED)])
    new = write_log(tmp_path / "new.eval", [sample(2, reply="Now it is 4")])
    done = command("run", old, "--rerun", new, "--out", tmp_path / "run", "--jobs", 2)
    assert "1 of 2 samples come from" in " ".join(done.out.split())
    assert ifixai.read_run(tmp_path / "run").subjects[0].files.keys() == {str(old), str(new)}
    assert "Now it is 4" in command("samples", old, "--rerun", new, "--id", 2).out
    assert "Now it is 4" in draw(old, 2, "--rerun", new).read_text("utf-8")


@pytest.mark.parametrize(
    ("ids", "said"),
    [
        ([2], "each had the lowest grade, so the score could only rise"),
        ([1, *range(2, 26, 2)], "they had scored 0.08, and the others 0.70"),
        (range(1, 11), "PASS"),
        (range(1, 41), "PASS"),
    ],
)
def test_it_warns_when_the_grade_chose_the_samples(tmp_path, ids, said):
    found = joined(tmp_path, scored(*"CI" * 20), [sample(id) for id in ids])
    assert said in outcome(found["REV004"])


def test_a_rerun_that_fails_is_not_ignored(tmp_path):
    assert score(joined(tmp_path, scored("C", "I"), [sample(1, **ERRORED)])) == (0, 0, 0.5)


def test_a_cancelled_run_is_completed(tmp_path):
    plan = {"dataset": {"samples": 3, "sample_ids": [1, 2, 3]}}
    unfinished = {"status": "cancelled", "results": DROP, "eval": plan}
    found = joined(tmp_path, scored("I"), [sample(2), sample(3)], **unfinished)
    assert score(found) == pytest.approx((2 / 3,) * 3) and outcome(found["RUN001"]) == "PASS"
    assert joined(tmp_path, scored("I"), [sample(2)], **unfinished)["RUN001"].findings


def test_reducers_are_kept_and_a_metric_that_does_not_follow_is_dropped(tmp_path):
    first = epochs("II", "CI")
    (entry,) = header(first)["results"]["scores"]
    metrics = {"accuracy": {"value": 0.5}, "f1": {"value": 0.123}}
    stored = {"scores": [entry | {"reducer": "max", "metrics": metrics}]}
    found = joined(tmp_path, first, epochs("IC"), results=stored)
    assert score(found)[1] == 1 and "f1 of match could not be" in outcome(found["REV004"])


def test_tables_are_joined_and_the_last_rerun_wins(tmp_path):
    old = answers(tmp_path / "old.csv", 5)
    one = write_table(tmp_path / "one.csv", [answer(n, output="one", score=1) for n in (2, 3)])
    two = write_table(tmp_path / "two.csv", [answer(3, output="two", score=0)])
    for log in open_logs(old, {"rerun": [str(one), str(two)]}):
        assert [each.reply for each in log.samples()] == ["Town0", "Town1", "one", "two", "Lake4"]
        assert log.details["scores"][0]["value"] == pytest.approx(0.6)


def test_labels_of_the_first_run_do_not_fit_the_joined_one(tmp_path):
    old = answers(tmp_path / "old.csv", 5)
    sheet = fill(draw(old, 5))
    new = write_table(tmp_path / "new.csv", [answer(4, output="Town4", score=1)])
    assert corrected(old, sheet).value == pytest.approx(0.8)
    done = command("run", old, "--rerun", new, "--labels", sheet, "--out", tmp_path / "run")
    assert done.code == 4 and "sample q4 has changed" in done.err


@pytest.mark.parametrize(
    ("again", "changes", "message"),
    [
        ([sample(1)], {"eval": {"model": "acme/other"}}, "same task and model"),
        ([sample(1, input="Another question")], {}, "stands for another question"),
        ([sample(9)], {}, "no part of that run"),
        (epochs("CC"), {}, "more epochs"),
        ([sample(1, scorer="judge")], {}, "no score from match"),
        (None, {}, "--rerun: "),
    ],
)
def test_another_test_is_refused(tmp_path, again, changes, message):
    old, new = write_log(tmp_path / "old.eval"), tmp_path / "new.eval"
    if again:
        write_log(new, again, **changes)
    with pytest.raises(UsageError, match=message):
        ifixai.audit(old, select=["REV"], options={"rerun": [str(new)]})
