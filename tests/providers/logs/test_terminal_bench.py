"""The runs of Terminal-Bench 1."""

import shutil

import ifixai
from tests.support.agent_results import calls, edit, measures, only_log, said, terminal_bench_run
from tests.support.checks import results


def test_a_sound_run_passes_and_any_file_leads_to_it(tmp_path):
    run = terminal_bench_run(tmp_path / "run", ("a", True), ("b", False))
    audit = ifixai.audit([tmp_path])
    assert (audit.status, list(audit.skipped)) == (ifixai.PASS, [])
    read = {str(path) for path in run.rglob("*.*") if path.is_file() and path.name != "debug.json"}
    for path in read:
        assert only_log(path).files.keys() == read
    sample = only_log(run).sample("b")
    assert calls(sample) == [("bash_command", {"keystrokes": "ls b\n"}, "a.txt")]
    assert (sample.question, sample.scores["resolved"].explanation) == ("Do b.", "1 failed")


def test_failure_modes_are_errors_or_limits_and_count_as_unresolved(tmp_path):
    trials = ("a", True), ("b", None, "agent_installation_failed"), ("c", False, "agent_timeout")
    found = results(terminal_bench_run(tmp_path, *trials))
    assert found["DEN002"].findings[0].data["ids"] == ["b"]
    assert found["DEN004"].findings[0].data["ids"] == ["c"]
    assert found["MET001"].status is ifixai.PASS


def test_the_accuracy_is_recomputed_from_the_trials(tmp_path):
    run = terminal_bench_run(tmp_path, ("a", True), ("b", True))
    edit(run / "b/b.1-of-1.run/results.json", lambda trial: trial.update(is_resolved=False))
    assert said(run, "MET001") == "FAIL resolved: accuracy is stored as 1 but the samples give 0.5"


def test_either_the_results_or_the_trials_are_enough(tmp_path):
    run = terminal_bench_run(tmp_path / "run", ("a", True), ("b", False))
    (tmp_path / "alone").mkdir()
    shutil.move(run / "results.json", tmp_path / "alone/renamed.json")
    assert measures(run)["accuracy"] == measures(tmp_path / "alone")["accuracy"] == 0.5


def test_a_run_that_stopped_early(tmp_path):
    run = terminal_bench_run(tmp_path, ("a", True))
    edit(run / "run_metadata.json", lambda about: about.update(end_time=None, task_ids=["a", "b"]))
    found = results(run)
    assert (found["RUN001"].status, found["MET003"].measures[0].low) == (ifixai.WARN, 0.5)
