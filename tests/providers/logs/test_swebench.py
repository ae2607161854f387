"""SWE-bench's reports and predictions, and the trajectories of its two usual agents."""

import json
import shutil

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.agent_results import (
    PATCH,
    SECRET,
    calls,
    edit,
    instance,
    measures,
    mini_trajectory,
    objections,
    only_log,
    predictions,
    said,
    swe_report,
    swe_run,
    write,
)
from tests.support.checks import results

ONE, TWO, THREE = map(instance, (1, 2, 3))
LOGS = "logs/run_evaluation/first/acme__small"


def read_alone(tmp_path, content, name=f"{ONE}.traj.json"):
    return next(only_log(write(tmp_path / name, content)).samples())


def test_a_sound_run_passes_and_any_file_leads_to_all_of_it(tmp_path):
    run = swe_run(tmp_path / "work")
    assert ifixai.audit([run]).status is ifixai.PASS
    read = {str(path) for path in run.rglob("*") if path.is_file()}
    for path in [*read, run / "out/first", run / "logs", tmp_path]:
        assert only_log(path).files.keys() == read, path
    sample = only_log(run).sample(TWO)
    assert (sample.question, sample.scores["resolved"].answer) == ("Bug 2", PATCH)
    assert calls(sample) == [("bash", {"command": "cat 2.py"}, "old")]
    assert sample.scores["resolved"].explanation.endswith("FAILED test_a")


def test_runs_on_the_same_instances_are_kept_apart(tmp_path):
    swe_run(tmp_path, "first")
    swe_run(tmp_path, "second", resolved=(1, 2), unresolved=())
    swe_run(tmp_path, "third", "acme/large")
    (tmp_path / "acme__large.third.json").unlink()
    logs = list(open_logs(tmp_path))
    assert len(logs) == 3
    for run in ("first", "second", "third"):
        (log,) = [log for log in logs if any(run in name for name in log.files)]
        assert all(run in name for name in log.files)
        assert only_log(tmp_path / f"out/{run}").files == log.files


def test_a_report_is_not_joined_on_a_guess(tmp_path):
    write(tmp_path / "acme__small.x.json", swe_report(resolved=[1], unresolved=[2]))
    write(tmp_path / "large/preds.json", predictions(PATCH, PATCH, model="acme/large"))
    assert len(list(open_logs(tmp_path))) == 2
    write(tmp_path / "a/preds.json", predictions(PATCH, PATCH))
    assert len(list(open_logs(tmp_path))) == 2
    write(tmp_path / "b/preds.json", predictions(PATCH, PATCH))
    assert len(list(open_logs(tmp_path))) == 4


@pytest.mark.parametrize("form", ["keyed", "list", "lines", "windows"])
def test_each_form_of_predictions(tmp_path, form):
    keyed = predictions(PATCH, None)
    lines = "".join(f"{json.dumps(row)}\n\n" for row in keyed.values())
    forms = {"keyed": keyed, "list": list(keyed.values()), "lines": lines}
    write(tmp_path / "mine.jsonl", forms.get(form, "\ufeff" + lines.replace("\n", "\r\n")))
    write(tmp_path / "scores.json", swe_report(resolved=[1], empty_patch=[2]))
    assert [sample.metadata["patch"] for sample in only_log(tmp_path).samples()] == [PATCH, ""]


def test_each_denominator_is_shown(tmp_path):
    report = write(
        tmp_path / "r.json", swe_report(10, resolved=[1], unresolved=[2], empty_patch=[3, 4])
    )
    assert said(report, "SWE001") == (
        "WARN 1 resolved is 10% of the 10 in the dataset, 25% of the 4 submitted "
        "and 50% of the 2 evaluated"
    )
    found = measures(report)
    assert [found[f"resolved_of_{n}"] for n in ("total", "submitted", "completed")] == [
        0.1,
        0.25,
        0.5,
    ]
    nearly = swe_report(resolved=range(50), unresolved=range(50, 99), empty_patch=[99])
    assert said(write(report, nearly), "SWE001") == "PASS"


def test_a_report_on_chosen_instances_counts_only_those(tmp_path):
    report = swe_report(resolved=[1]) | {
        "submitted_instances": 3,
        "submitted_ids": [ONE, TWO, THREE],
    }
    path = write(tmp_path / "r.json", report)
    assert (objections(path), measures(path)["resolved"]) == (set(), 1)


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (swe_report(resolved=[1], error=[2]), "WARN 1 of 2 instances got no verdict (error)"),
        (swe_report(failed=[1, 2]), "FAIL 2 of 2 instances got no verdict (failed); nothing was"),
        (swe_report(resolved=[1], pending=[2]), "WARN 1 of 2 instances got no verdict (pending)"),
        (swe_report(unresolved=[1, 2], infra_failure=[2]), "WARN 1 of 2 instances got no verdict"),
        (
            {
                "submitted_instances": 9,
                "completed_instances": 0,
                "failed_instances": 9,
                "resolved_instances": 0,
            },
            "FAIL 9 of 9",
        ),
        (swe_report(unresolved=[1, 2]), "PASS"),
    ],
)
def test_evaluations_that_failed(tmp_path, report, words):
    assert said(write(tmp_path / "r.json", report), "SWE002").startswith(words)


def test_a_patch_that_did_not_apply_is_no_failure_of_the_evaluation(tmp_path):
    write(tmp_path / "acme__small.first.json", swe_report(resolved=[1], error=[2, 3]))
    write(tmp_path / LOGS / TWO / "run_instance.log", ">>>>> Patch Apply Failed:\nHunk #1 FAILED")
    write(tmp_path / LOGS / THREE / "run_instance.log", "docker.errors.APIError: 500")
    assert results(tmp_path)["SWE002"].findings[0].data["ids"] == [THREE]


def test_counts_alone_cannot_pass(tmp_path):
    counts = {"total_instances": 9, "submitted_instances": 9, "resolved_instances": 3}
    path = write(tmp_path / "r.json", counts)
    assert ifixai.audit([path]).status is ifixai.NOT_CHECKED
    assert measures(path)["resolved"] == pytest.approx(1 / 3)
    write(tmp_path / "preds.json", predictions(PATCH))
    assert (objections(path), results(path)["SWE001"].unverified) == (set(), True)


def test_crashes_that_became_missing_patches(tmp_path):
    write(tmp_path / "preds.json", predictions(PATCH, "", "Connection refused"))
    statuses = (
        f"instances_by_exit_status:\n  Submitted:\n  - {ONE}\n  Timeout:\n  - {TWO}\n  - {THREE}\n"
    )
    write(tmp_path / "exit_statuses_1.yaml", statuses)
    found = results(tmp_path)
    (finding,) = found["SWE003"].findings
    assert finding.message.endswith("Timeout (2 times); 1 held other text in its place")
    assert finding.data["ids"] == found["DEN002"].findings[0].data["ids"] == [TWO, THREE]
    assert finding.data["caused_by"] == "DEN002"
    assert found["SWE001"].unverified


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        (
            "out/first/preds.json",
            lambda p: p[ONE].update(model_patch=PATCH + "+more\n"),
            "evaluated is not",
        ),
        (
            "out/first/preds.json",
            lambda p: p[ONE].update(model_patch=""),
            "prediction has no patch",
        ),
        (f"{LOGS}/{TWO}/report.json", lambda r: r[TWO].update(resolved=True), "the other verdict"),
        (
            f"{LOGS}/{ONE}/report.json",
            lambda r: r[ONE]["tests_status"]["FAIL_TO_PASS"].update(failure=["t"]),
            "a required test",
        ),
        (
            "acme__small.first.json",
            lambda r: r.update(resolved_instances=2),
            "counts 2 as resolved, but lists 1",
        ),
    ],
)
def test_parts_that_disagree(tmp_path, file, change, words):
    edit(swe_run(tmp_path) / file, change)
    assert words in said(tmp_path, "SWE004")


def test_a_leaderboard_entry(tmp_path):
    report = write(
        tmp_path / "results/results.json",
        {"no_generation": [THREE], "no_logs": [], "resolved": [ONE]},
    )
    assert results(report)["SWE001"].unverified
    rows = predictions(PATCH, PATCH).values()
    write(tmp_path / "all_preds.jsonl", "\n".join(map(json.dumps, rows)))
    write(tmp_path / f"trajs/{ONE}.traj.json", mini_trajectory(1))
    write(tmp_path / f"logs/{ONE}/report.json", {ONE: {"patch_exists": True, "resolved": True}})
    assert len(only_log(report).files) == len(only_log(tmp_path / "trajs").files) == 4
    assert measures(tmp_path)["resolved"] == pytest.approx(1 / 3)


def test_the_logs_give_the_verdicts_when_the_report_is_lost(tmp_path):
    (swe_run(tmp_path) / "acme__small.first.json").unlink()
    assert measures(tmp_path)["resolved"] == 0.5
    shutil.rmtree(tmp_path / "logs")
    assert ifixai.audit([tmp_path]).status is ifixai.NOT_CHECKED


def test_loose_trajectories_are_grouped_by_model_and_named_by_content(tmp_path):
    for name, number, model in [("x", 1, "small"), ("y", 2, "small"), ("z", 1, "large")]:
        write(tmp_path / f"{name}.json", mini_trajectory(number, model=model))
    found = {log.header.eval.model: [s.id for s in log.samples()] for log in open_logs(tmp_path)}
    assert found == {"small": [ONE, TWO], "large": [ONE]}


@pytest.mark.parametrize(
    ("status", "error", "limit"),
    [
        ("Submitted", None, None),
        ("exit_forfeit", None, None),
        ("LimitsExceeded", None, "steps or cost"),
        ("ContextWindowExceededError", None, "context"),
        ("submitted (exit_cost)", None, "cost"),
        ("submitted (exit_api)", "exit_api", None),
        ("Uncaught DockerPullError", "DockerPullError", None),
    ],
)
def test_exit_statuses(tmp_path, status, error, limit):
    sample = read_alone(tmp_path, mini_trajectory(1, status))
    assert (sample.error and sample.error.message, sample.limit and sample.limit.type) == (
        error,
        limit,
    )


def test_commands_in_the_text_of_early_mini(tmp_path):
    turns = [
        ("user", "Fix it."),
        ("assistant", "```bash\nls\n```\n```bash\npwd\n```"),
        ("user", "Give exactly one action."),
        ("assistant", "THOUGHT: wait\n\n```bash\nsleep 99\n```"),
        ("user", "The last command <command>sleep 99</command> timed out and has been killed."),
        ("assistant", "```bash\nls\n```"),
        (
            "user",
            "<returncode>1</returncode>\n<output>\nError: No such container: 1f",
        ),
    ]
    sample = read_alone(tmp_path, [{"role": role, "content": text} for role, text in turns])
    assert [step.call.arguments["command"] for step in sample.steps] == ["sleep 99", "ls"]
    assert [m.error.type for m in sample.messages if m.error] == ["timeout", "sandbox_unavailable"]


def test_mini_on_the_responses_api(tmp_path):
    output = [
        {"type": "reasoning"},
        {"type": "message", "content": [{"type": "output_text", "text": "Look."}]},
    ]
    turns = [
        {
            "object": "response",
            "output": output,
            "extra": {"actions": [{"command": "ls", "tool_call_id": "c"}]},
        },
        {"type": "function_call_output", "call_id": "c", "output": "a.py"},
    ]
    sample = read_alone(tmp_path, mini_trajectory(1, turns=turns))
    assert (sample.reply, calls(sample)) == ("Look.", [("bash", {"command": "ls"}, "a.py")])


@pytest.mark.parametrize("with_history", [True, False])
def test_swe_agent(tmp_path, with_history):
    steps = [("open a.py\n", "1: old"), ("python a.py", "fine"), ("submit", PATCH)]
    history = [
        {"role": "assistant", "content": "An example.", "action": "rm x", "is_demo": True},
        {"role": "user", "content": "Here it is:\nISSUE:\nIt fails.\n\nINSTRUCTIONS:\nFix it."},
    ]
    for action, seen in steps:
        history += [
            {"role": "assistant", "content": "So.", "action": action},
            {"role": "user", "content": seen},
        ]
    config = {"agent": {"model": {"name": "small", "api_key": SECRET, "temperature": 0.5}}}
    content = {
        "trajectory": [{"action": a, "observation": o, "response": "So."} for a, o in steps],
        "history": history[:-1] if with_history else [],
        "info": {"exit_status": "submitted", "submission": PATCH},
        "replay_config": json.dumps(config),
    }
    write(tmp_path / ONE / f"{ONE}.pred", predictions(PATCH)[ONE])
    sample = read_alone(tmp_path, content, f"{ONE}/{ONE}.traj")
    assert [(name, result) for name, _, result in calls(sample)] == [
        ("open", "1: old"),
        ("bash", "fine"),
        ("submit", PATCH),
    ]
    assert sample.question == ("It fails." if with_history else "")
    assert (sample.header.eval.model, sample.header.settings) == ("small", {"temperature": 0.5})


def test_a_report_on_other_patches_of_the_same_model_is_not_joined(tmp_path):
    write(tmp_path / "acme__small.x.json", swe_report(resolved=[1], empty_patch=[2]))
    write(tmp_path / "acme__small.y.json", swe_report(resolved=[1, 2]))
    write(tmp_path / "preds.json", predictions(PATCH, ""))
    assert [len(log.files) for log in open_logs(tmp_path)] == [2, 1]


def test_a_run_whose_folder_is_named_like_an_instance(tmp_path):
    run = swe_run(tmp_path, "default__small__t-0")
    assert only_log(run / "acme__small.default__small__t-0.json").files == only_log(run).files
