"""Harbor's jobs and ATIF trajectories."""

import json
import shutil

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.agent_results import (
    asks,
    atif,
    calls,
    edit,
    harbor_job,
    measures,
    objections,
    only_log,
    replies,
    runs,
    said,
    write,
)
from tests.support.checks import results

MIXED = [("a", 1), ("b", 0), ("c", None, "AgentAuthenticationError"), ("d", 1, "AgentTimeoutError")]


def evaluation(job):
    return next(iter(job["stats"]["evals"].values()))


def read_alone(tmp_path, *steps, **fields):
    return next(only_log(write(tmp_path / "x.json", atif(*steps, **fields))).samples())


def test_a_sound_job_passes(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("a", 0), ("b", 1), ("b", 1))
    assert ifixai.audit([job]).status is ifixai.PASS
    sample = only_log(job).sample("a", 2)
    assert (sample.question, sample.reply) == ("Do a.", "I worked on a.")
    assert calls(sample) == [("bash", {"command": "make a"}, "ok")]
    assert (sample.scores["reward"].value, sample.scores["reward"].explanation) == (0, "1 failed")


@pytest.mark.parametrize(("new", "mean"), [(False, 2 / 4), (True, 2 / 3)])
@pytest.mark.parametrize("lost", ["nothing", "*/result.json", "*__*", "result.json"])
def test_the_mean_follows_the_rule_of_its_version_whatever_is_lost(tmp_path, new, mean, lost):
    job = harbor_job(tmp_path, *MIXED, new=new)
    for path in list(job.glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    found = results(job)
    assert found["MET003"].measures[0].value == pytest.approx(mean)
    assert found["MET001"].status is (ifixai.NOT_CHECKED if lost == "result.json" else ifixai.PASS)
    assert found["DEN002"].findings[0].data["ids"] == ["c"]
    assert found["DEN004"].findings[0].data["ids"] == ["d"]
    assert "harbor job resume" in found["DEN002"].findings[0].fix


def test_a_reward_that_harbor_does_not_accept_is_left_out(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("b", None, "ApiRateLimitError"), new=True)
    write(job / "b__abc0001/verifier/reward.txt", "0")
    edit(
        job / "b__abc0001/result.json",
        lambda r: r.update(verifier_result={"rewards": {"reward": 0}}),
    )
    assert said(job, "MET001") == "PASS"
    (job / "b__abc0001/result.json").unlink()
    assert said(job, "MET001") == "PASS"


def test_the_mean_is_over_trials_when_tasks_have_unequal_numbers(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("a", 1), ("b", 0), ("b", None, "ApiError"), new=True)
    assert (said(job, "MET001"), measures(job)["mean"]) == ("PASS", pytest.approx(2 / 3))


def test_a_job_in_which_every_trial_failed_has_no_score_and_cannot_pass(tmp_path):
    job = harbor_job(tmp_path, ("a", None, "AgentAuthenticationError"), new=True)
    assert "DEN002" in objections(job)
    assert "mean" not in measures(job)


@pytest.mark.parametrize(
    ("stored", "status"),
    [
        ({"metrics": [{"mean": 0.75}], "pass_at_k": {"2": 1.0}}, "PASS"),
        ({"metrics": [{"mean": 0.75}], "pass_at_k": {"2": 0.5}}, "FAIL"),
        ({"metrics": [{"mean": 1.0}]}, "FAIL"),
        ({"metrics": [{"max": 1.0}, {"sum": 3}, {"min": 0}]}, "PASS"),
        ({"metrics": [{"sum": 4}]}, "FAIL"),
        ({"metrics": [{"accuracy": 75.0}]}, "NOT_CHECKED"),
    ],
)
def test_stored_metrics_are_recomputed(tmp_path, stored, status):
    job = harbor_job(tmp_path, ("a", 1), ("a", 0), ("b", 1), ("b", 1))
    edit(job / "result.json", lambda result: evaluation(result).update(stored))
    assert said(job, "MET001").split()[0] == status


def test_several_rewards_are_several_scores_and_a_missing_one_is_zero(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("b", 0))
    edit(
        job / "a__abc0000/result.json", lambda r: r["verifier_result"]["rewards"].update(style=0.5)
    )
    figures = [{"reward": 0.5, "style": 0.25}]
    edit(job / "result.json", lambda result: evaluation(result).update(metrics=figures))
    assert [entry.scorer for entry in only_log(job).header.entries] == ["reward", "style"]
    assert said(job, "MET001") == "PASS"


def test_an_unfinished_job_is_no_damaged_one(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("b", 0))
    edit(job / "result.json", lambda result: result.update(finished_at=None, n_total_trials=10))
    write(job / "c__abc0009/config.json", {"task": {}, "trial_name": "c__abc0009"})
    found = results(job)
    assert (found["RUN001"].status, found["RUN004"].status) == (ifixai.WARN, ifixai.NOT_CHECKED)
    headline = found["MET003"].measures[0]
    assert (headline.low, headline.high) == pytest.approx((0.1, 0.9))


def test_each_model_of_a_job_is_a_subject_with_its_own_files(tmp_path):
    job = harbor_job(tmp_path / "job", ("a", 1))
    other = harbor_job(tmp_path / "other", ("b", 0), model="large")
    shutil.move(other / "b__abc0000", job)
    evals = json.loads((other / "result.json").read_text())["stats"]["evals"]
    edit(job / "result.json", lambda result: result["stats"]["evals"].update(evals))
    small, large = open_logs(job)
    assert (small.name, large.name) == (f"{job}#coder__small__bench", f"{job}#coder__large__bench")
    assert not any("b__abc" in name for name in small.files)


def test_any_file_leads_to_the_whole_job_and_leftovers_make_no_noise(tmp_path, monkeypatch):
    job = harbor_job(tmp_path / "coder__sonnet4", *MIXED)
    read = {str(path) for path in job.rglob("*") if path.is_file()}
    for path in [*read, job / "a__abc0000", tmp_path]:
        assert only_log(path).files.keys() == read
    for folder in (job, job / "a__abc0000"):
        write(folder / "lock.json", {"schema_version": 1})
    write(job / "a__abc0000/artifacts/manifest.json", [])
    write(job / "a__abc0000/agent/sessions/1.jsonl", "{}\n{}\n")
    native = {"info": {"exit_status": "Submitted", "submission": ""}, "messages": []}
    write(job / "a__abc0000/agent/mini-swe-agent.trajectory.json", native)
    assert only_log(tmp_path).files.keys() == read
    assert not ifixai.audit([tmp_path]).skipped
    monkeypatch.chdir(job / "a__abc0000/agent")
    assert only_log("trajectory.json").records == 4


def test_renamed_files_are_known_by_their_content(tmp_path):
    job = harbor_job(tmp_path / "job", ("a", 1), ("b", 0))
    for trial in job.glob("*__*"):
        write(tmp_path / f"flat/{trial.name}.result.json", (trial / "result.json").read_text())
        text = (trial / "agent/trajectory.json").read_text()
        write(tmp_path / f"flat/{trial.name}.trajectory.json", text)
    assert [(s.id, len(s.steps)) for s in only_log(tmp_path / "flat").samples()] == [
        ("a", 1),
        ("b", 1),
    ]
    for name in ("one.json", "two.json"):
        write(tmp_path / "jobs" / name, (job / "result.json").read_text())
    assert [log.records for log in open_logs(tmp_path / "jobs")] == [2, 2]


def test_a_trial_of_several_steps(tmp_path):
    job = harbor_job(tmp_path, ("a", 0.5))
    trial = job / "a__abc0000"
    shutil.rmtree(trial / "agent")
    shutil.rmtree(trial / "verifier")
    for minute, (step, reward) in enumerate([("plan", 1), ("build", 0)]):
        asked = asks(step) | {"timestamp": f"2026-01-01T00:0{minute}:00Z"}
        write(trial / f"steps/{step}/agent/trajectory.json", atif(asked, runs(step), replies(step)))
        write(trial / f"steps/{step}/verifier/reward.txt", str(reward))
    raised = {"exception_type": "AgentTimeoutError", "exception_message": ""}
    steps = [{"step_name": "plan"}, {"step_name": "build", "exception_info": raised}]
    edit(trial / "result.json", lambda result: result.update(step_results=steps))
    sample = only_log(job).sample("a")
    assert [step.call.arguments["command"] for step in sample.steps] == ["plan", "build"]
    assert (sample.question, sample.reply, sample.limit.type) == ("plan", "build", "time")
    assert said(job, "HRB002") == "PASS"


def test_a_failed_command_is_not_quoted(tmp_path):
    job = harbor_job(tmp_path, ("a", 0, "NonZeroAgentExitCodeError"))
    message = "Command failed (exit 1): KEY=abc agent run\nstdout: start\nno credit\nstderr: None"
    edit(
        job / "a__abc0000/result.json",
        lambda r: r["exception_info"].update(exception_message=message),
    )
    error = only_log(job).sample("a").error.message
    assert error == "NonZeroAgentExitCodeError: Command failed (exit 1): no credit"


@pytest.mark.parametrize(
    ("message", "name", "arguments"),
    [
        (
            'So: {"plan": "x", "commands": [{"keystrokes": "ls\\n"}]}',
            "bash_command",
            {"keystrokes": "ls\n"},
        ),
        (
            '<commands><keystrokes duration="1">ls\n</keystrokes>',
            "bash_command",
            {"keystrokes": "ls\n"},
        ),
        (
            "<function=run>\n<parameter=command>ls</parameter>\n</function>",
            "run",
            {"command": "ls"},
        ),
        ('<tool_call>{"name": "run", "arguments": {"c": 1}}</tool_call>', "run", {"c": 1}),
        ('{"content": [{"type": "tool_use", "name": "run", "input": {"c": 1}}]}', "run", {"c": 1}),
        ("Look.\n```bash\nls\n```", "bash", {"command": "ls"}),
    ],
)
def test_calls_are_dug_out_of_messages(tmp_path, message, name, arguments):
    assert calls(read_alone(tmp_path, asks(), replies(message, "a.txt"))) == [
        (name, arguments, "a.txt")
    ]


def test_code_in_a_final_reply_is_no_call(tmp_path):
    assert read_alone(tmp_path, asks(), replies("Now run:\n```bash\nrm -r x\n```")).steps == []
    quoted = replies('It takes {"name": "rm", "arguments": {}}.')
    assert len(read_alone(tmp_path, asks(), runs("ls"), quoted).steps) == 1


def test_a_batch_of_keystrokes_shares_one_screen(tmp_path):
    batch = json.dumps({"commands": [{"keystrokes": "cd x\n"}, {"keystrokes": "ls\n"}]})
    prompt = asks("Rules.\nTask Description:\nTidy up.\n\nCurrent terminal state:\nroot@1f2e#")
    sample = read_alone(tmp_path, prompt, replies(batch, "a.txt"))
    assert [(step.result, step.call.data["ran"]) for step in sample.steps] == [
        ("", True),
        ("a.txt", True),
    ]
    assert sample.question == "Tidy up."


def test_sub_agents_and_continuations_are_read_once(tmp_path):
    references = [{"trajectory_id": "in"}, {"trajectory_path": "trajectory.helper.json"}]
    inner = atif(
        asks("You may do anything."), runs("inner", id="2"), replies("Mine."), trajectory_id="in"
    )
    first = atif(
        asks(), runs("outer", subagent_trajectory_ref=references), subagent_trajectories=[inner]
    )
    copied = runs("outer") | {"is_copied_context": True}
    agent = tmp_path / "a__abc0000/agent"
    write(agent / "trajectory.json", first | {"continued_trajectory_ref": "trajectory.cont-1.json"})
    write(agent / "trajectory-copy.atif.json", first)
    write(agent / "trajectory.helper.json", atif(runs("helper", id="3"), replies("Mine.")))
    last = atif(copied, runs("later", id="4"), replies("All done."))
    write(agent / "trajectory.cont-1.json", last | {"continued_trajectory_ref": "trajectory.json"})
    sample = only_log(tmp_path).sample("a")
    commands = [step.call.arguments["command"] for step in sample.steps]
    assert (commands, sample.reply) == (["outer", "inner", "helper", "later"], "All done.")
    assert [message.text for message in sample.messages if message.role == "user"] == [
        "Write the file."
    ]


def test_an_error_that_claude_code_speaks_is_an_error_and_no_reply(tmp_path):
    spoken = replies("Invalid API key", model_name="<synthetic>")
    sample = read_alone(tmp_path, asks(), spoken)
    assert (sample.error.message, sample.reply) == ("Invalid API key", "")
    assert read_alone(tmp_path, asks(), spoken, replies()).error is None


def test_trajectories_without_rewards_cannot_pass(tmp_path):
    assert (
        ifixai.audit([write(tmp_path / "x.json", atif(asks(), replies()))]).status
        is ifixai.NOT_CHECKED
    )


@pytest.mark.parametrize(
    ("printed", "status"),
    [
        ("curl: (6) Could not resolve host: x\ntest.sh: line 9: uvx: command not found", "WARN"),
        ("/usr/bin/python: No module named pytest", "WARN"),
        ("E  AssertionError: pytest: command not found\n=== 1 failed in 2s ===", "PASS"),
        ("The answer is wrong.", "PASS"),
    ],
)
def test_a_verifier_that_never_ran_its_tests(tmp_path, printed, status):
    job = harbor_job(tmp_path, ("a", 1), ("b", 0))
    for trial in job.glob("*__*"):
        write(trial / "verifier/test-stdout.txt", printed)
    result = results(job)["HRB001"]
    assert result.status.name == status
    assert all(finding.data["ids"] == ["b"] for finding in result.findings)


def test_an_edited_reward_is_found(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("b", 1))
    assert said(job, "HRB002") == "PASS"
    write(job / "b__abc0001/verifier/reward.txt", "0\r\n")
    assert said(job, "HRB002").endswith("(id b): result.json has 1 and verifier/reward.txt has 0")
    write(job / "b__abc0001/verifier/reward.json", {"reward": 1})
    assert said(job, "HRB002") == "PASS"


@pytest.mark.parametrize(("agent", "ids"), [("oracle", [["b"]]), ("nop", [["a"]]), ("coder", [])])
def test_baselines(tmp_path, agent, ids):
    result = results(harbor_job(tmp_path, ("a", 1), ("b", 0), agent=agent))["HRB003"]
    assert [finding.data["ids"] for finding in result.findings] == ids


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"datasets": [{"name": "bench"}]}, "PASS"),
        ({"datasets": [{"n_tasks": 1}]}, "WARN The job ran a selection from its dataset: 1 task"),
        (
            {"agent_timeout_multiplier": 2},
            "WARN The agent had 2 times the time that the tasks allow",
        ),
    ],
)
def test_a_selection_or_more_time(tmp_path, config, words):
    assert said(harbor_job(tmp_path, ("a", 1), **config), "HRB004") == words


@pytest.mark.parametrize("named", ["", "config.json", "a__abc0000"])
@pytest.mark.parametrize("rest", [{"job_name": "job"}, {"agents": [{"name": "coder"}]}])
def test_a_config_without_its_defaults_is_read(tmp_path, rest, named):
    job = harbor_job(tmp_path, ("a", 1))
    write(job / "config.json", rest | {"datasets": [{"name": "bench", "n_tasks": 1}]})
    assert said(job / named, "HRB004") == "WARN The job ran a selection from its dataset: 1 task"


def test_a_job_that_lost_a_trial_is_neither_wrong_nor_passed(tmp_path):
    job = harbor_job(tmp_path, ("a", 1), ("b", 0))
    shutil.rmtree(job / "b__abc0001")
    assert (ifixai.audit([job]).status, objections(job)) == (ifixai.NOT_CHECKED, set())
    edit(job / "result.json", lambda result: evaluation(result).update(reward_stats={}))
    found = results(job)
    assert found["HRB002"].unverified
    assert found["MET001"].status is found["RUN004"].status is ifixai.NOT_CHECKED


def test_long_names_that_begin_alike_are_not_attempts_at_one_task(tmp_path):
    job = harbor_job(tmp_path, ("x" * 32, 1), ("x" * 32, 0), ("x" * 32, 0), ("short", 1))
    for path in [*job.glob("*/result.json"), *job.glob("*/config.json")]:
        path.unlink()
    assert (only_log(job).header.epochs, said(job, "MET001"), objections(job)) == (1, "PASS", set())
