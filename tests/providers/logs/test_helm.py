"""HELM's run folders, whole and in part."""

import pytest

import ifixai
from ifixai_inspections.logs import ScoreTable
from ifixai_inspections.review import Census
from ifixai_providers.logs import open_logs
from ifixai_review._draw import Draw
from tests.support.agent_results import edit, measures, objections, only_log, said, write
from tests.support.checks import results
from tests.support.text_results import helm_run, request_state, stat


def test_a_sound_run_passes_whichever_of_its_files_is_named(tmp_path):
    helm_run(tmp_path)
    for named in (tmp_path, *tmp_path.iterdir()):
        run = ifixai.audit([named])
        assert (run.status, len(run.subjects), list(run.skipped)) == (ifixai.PASS, 1, [])
    log = only_log(tmp_path)
    assert (log.header.eval.task, log.header.eval.model) == ("quiz:subject=sums", "acme/small")
    sample = log.sample("id2")
    assert (sample.question, sample.target, sample.reply) == ("Which is 2?", "B", " C")
    assert (sample.scores["exact_match/test"].answer, sample.stop) == ("C", "stop")


def test_splits_are_scored_apart_and_perturbed_instances_left_out(tmp_path):
    typo = request_state(1, "A", "B")
    typo["instance"]["perturbation"] = {"name": "typos"}
    helm_run(tmp_path, [request_state(2, "B", "C", "valid"), request_state(1), typo])
    found = [(m.name, m.value, m.n, m.low, m.high) for m in results(tmp_path)["MET003"].measures]
    assert found == [("exact_match/test", 1, 1, 1, 1), ("exact_match/valid", 0, 1, 0, 0)]
    assert (only_log(tmp_path).records, ifixai.audit([tmp_path]).status) == (2, ifixai.PASS)


def test_a_score_is_compared_and_reviewed_within_its_split(tmp_path):
    states = [request_state(id, split="test" if id < 4 else "valid") for id in range(6)]
    log = only_log(helm_run(tmp_path, states))
    table = ScoreTable(log)
    assert [len(scores.bounds) for scores in table.scores.values()] == [4, 2]
    assert not any(row.doubtful or row.blames for row in table.rows)
    strata = Draw(Census(log), "exact_match/valid", 0).design.strata
    assert [(each.grade, each.size) for each in strata] == [("right", 2)]


def test_trials_are_epochs(tmp_path):
    again = [request_state(1, "A", "B", train_trial_index=1), request_state(2, train_trial_index=1)]
    helm_run(tmp_path, [request_state(1), request_state(2), *again])
    assert (only_log(tmp_path).header.epochs, said(tmp_path, "MET001")) == (2, "PASS")


def test_an_edited_statistic_fails(tmp_path):
    edit(helm_run(tmp_path) / "stats.json", lambda stats: stats[1].update(mean=0.9))
    assert "stored as 0.9 but the samples give 0.6666667" in said(tmp_path, "MET001")


@pytest.mark.parametrize("lost", ["stats", "per_instance_stats", "scenario_state"])
def test_a_run_that_lacks_a_file_is_not_wrong(tmp_path, lost):
    (helm_run(tmp_path) / f"{lost}.json").unlink()
    status = ifixai.PASS if lost == "per_instance_stats" else ifixai.NOT_CHECKED
    assert (ifixai.audit([tmp_path]).status, measures(tmp_path)["mean"]) == (status, 2 / 3)


def test_the_files_behind_the_web_pages_give_the_scores(tmp_path):
    (helm_run(tmp_path) / "per_instance_stats.json").unlink()
    (tmp_path / "scenario_state.json").unlink()
    write(tmp_path / "instances.json", [{"id": f"id{n}", "split": "test"} for n in (1, 2, 3)])
    shown = [{"instance_id": f"id{n}", "stats": {"exact_match": n % 2}} for n in (1, 2, 3)]
    write(tmp_path / "display_predictions.json", shown)
    assert (only_log(tmp_path).records, said(tmp_path, "MET001")) == (3, "PASS")
    assert results(tmp_path)["RUN009"].unverified


def test_a_run_that_lacks_instances_is_unverifiable(tmp_path):
    edit(helm_run(tmp_path) / "per_instance_stats.json", list.pop)
    assert results(tmp_path)["MET001"].unverified
    assert objections(tmp_path) == set()


def test_renamed_states_in_one_folder_are_a_run_each(tmp_path):
    for name in ("law", "math"):
        (helm_run(tmp_path / name) / "scenario_state.json").rename(tmp_path / f"{name}.json")
    logs = open_logs([tmp_path / "law.json", tmp_path / "math.json"])
    assert [(log.header.eval.task, log.records) for log in logs] == [("law", 3), ("math", 3)]


@pytest.mark.parametrize(
    ("state", "id"),
    [
        (request_state(9, reply="The"), "OUT001"),
        (request_state(9, reply="The", ending="unknown"), "OUT001"),
        (request_state(9, reply="I cannot say", ending="stop"), "SCO007"),
        (request_state(9, prompt_truncated=True), "HLM001"),
        (request_state(9, result={"success": False, "completions": [{"text": ""}]}), "DEN002"),
    ],
)
def test_a_fault_has_one_finding(tmp_path, state, id):
    helm_run(tmp_path, [request_state(1), state])
    assert objections(tmp_path) - {"MET003"} == {id}


def test_a_pattern_finds_the_letter(tmp_path):
    state = request_state(1, "B", "It is B.", ending="stop", score=1.0)
    helm_run(tmp_path, [state], output_mapping_pattern="(A|B|C|D)")
    assert only_log(tmp_path).sample("id1").scores["exact_match/test"].answer == "B"


def test_the_same_letter_in_a_small_split(tmp_path):
    helm_run(tmp_path, [request_state(id, "ABC"[id % 3], "D") for id in range(8)])
    assert 'is "D" in 8 of 8' in said(tmp_path, "KEY004")


def test_options_that_are_scored_separately_are_one_sample_with_no_reply(tmp_path):
    states = [request_state(1, output_mapping=None, score=1.0)]
    helm_run(tmp_path, states, method="multiple_choice_separate_original")
    edit(tmp_path / "scenario_state.json", lambda s: s.update(request_states=states * 4))
    picked = stat("predicted_index", "test", 0)
    edit(tmp_path / "per_instance_stats.json", lambda each: each[0]["stats"].append(picked))
    (sample,) = only_log(tmp_path).samples()
    assert (sample.stop, sample.target, sample.scores["exact_match/test"].answer) == (
        None,
        "A",
        "A",
    )
    assert objections(tmp_path) == set()


@pytest.mark.parametrize(("cap", "status"), [(3, "WARN"), (4, "NOT_CHECKED")])
def test_a_cap_that_was_reached(tmp_path, cap, status):
    assert said(helm_run(tmp_path, max_eval_instances=cap), "DEN007").startswith(status)


def test_a_statistic_of_the_whole_run_is_a_measure(tmp_path):
    whole = [stat("macro_f1", "test", 0.5), stat("ece", "test", float("nan"))]
    edit(helm_run(tmp_path) / "stats.json", lambda stats: stats.extend(whole))
    assert measures(tmp_path)["macro_f1/test"] == 0.5
    assert said(tmp_path, "HLM002") == "WARN ece/test is not a finite number"


def test_options_follow_their_labels_and_not_the_order_of_the_keys(tmp_path):
    state = request_state(1, key="B")
    state["output_mapping"] = dict(reversed(state["output_mapping"].items()))
    helm_run(tmp_path, [state])
    (sample,) = next(open_logs(tmp_path)).samples()
    assert (sample.target, sample.choices[0]) == ("B", "option a1")
