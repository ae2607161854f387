"""The results of tau-bench and tau2."""

import json

import pytest

import ifixai
from tests.support.agent_results import (
    calls,
    measures,
    objections,
    only_log,
    said,
    tau2_results,
    tau2_simulation,
    tau_record,
    write,
)
from tests.support.checks import results

TRIES = [(1, 1.0, 0), (1, 1.0, 1), (2, 1.0, 0), (2, 0.0, 1), (3, 0.0, 0), (3, 0.0, 1)]


def first(rows):
    return [tau_record(*row) for row in rows]


def lines(rows):
    return "\n".join(map(json.dumps, first(rows)))


def second(rows):
    simulations = [tau2_simulation(str(task), *rest) for task, *rest in rows]
    return tau2_results(*simulations, trials=2, tasks=["1", "2", "3"])


@pytest.mark.parametrize("form", [first, lines, second])
def test_all_tries_passing_is_not_one_passing(tmp_path, form):
    path = write(tmp_path / "run.json", form(TRIES))
    found = measures(path)
    assert [found[name] for name in ("avg_reward", "pass^1", "pass^2", "pass@2")] == pytest.approx(
        [0.5, 0.5, 1 / 3, 2 / 3]
    )
    assert ifixai.audit([path]).status is ifixai.PASS
    sample = only_log(path).sample(2, 2)
    assert (sample.question, sample.reply) == ("Cancel order 2.", "Order 2 is cancelled.")
    assert calls(sample) == [("cancel", {"order": 7}, "cancelled")]
    assert "Please cancel 2." in [turn.text for turn in sample.conversation().turns]


@pytest.mark.parametrize(("form", "pass_1"), [(first, 2 / 3 * 0.75), (second, 2 / 3)])
def test_a_missing_trial_counts_as_each_harness_counts_it(tmp_path, form, pass_1):
    path = write(tmp_path / "run.json", form(TRIES[:3] + TRIES[4:]))
    assert (
        said(path, "TAU002") == "WARN Of 3 tasks x 2 trials, the file lacks 1 conversation (id 2)"
    )
    assert measures(path)["pass^1"] == pytest.approx(pass_1)


def test_ungraded_zeros_and_crashes(tmp_path):
    crashed = tau_record(3, 0.0) | {"info": {"error": "rate limit"}, "traj": []}
    rows = [tau_record(1, 0.0), tau_record(2, 0.0, reward_info=None), crashed]
    found = results(write(tmp_path / "run.json", rows))
    assert found["TAU001"].findings[0].data["ids"] == ["2"]
    assert found["DEN004"].findings[0].data["caused_by"] == "TAU001"
    assert found["DEN002"].findings[0].data["ids"] == ["3"]


def test_tau2_leaves_infrastructure_errors_out_and_counts_limits(tmp_path):
    rows = [("1", 1.0), ("2", 0.0, 0, "max_steps"), ("3", 0.0, 0, "infrastructure_error")]
    path = write(tmp_path / "run.json", tau2_results(*(tau2_simulation(*row) for row in rows)))
    assert measures(path)["avg_reward"] == 0.5
    assert objections(path) - {"MET003"} == {"TAU001", "DEN002", "DEN004"}


def test_a_react_agent_writes_its_calls_as_text(tmp_path):
    turns = [
        ("user", "Cancel it."),
        ("assistant", 'Thought:\nOK.\nAction:\n{"name": "cancel", "arguments": {"order": 7}}'),
        ("user", "API output: Error: no such order"),
        ("assistant", 'Action:\n{"name": "respond", "arguments": {"content": "Sorry."}}'),
        ("user", "###STOP###"),
    ]
    record = tau_record(1, 0.0) | {
        "traj": [{"role": role, "content": text} for role, text in turns]
    }
    log = only_log(write(tmp_path / "react-gpt-4.1-0.0_range_0--1_user-x-llm_0101.json", [record]))
    assert [(step.call.name, step.error) for step in log.sample(1).steps] == [
        ("cancel", "Error: no such order")
    ]
    assert log.header.eval.model == "gpt-4.1"


def test_tau2_with_a_file_for_each_simulation(tmp_path):
    content = second(TRIES)
    for number, simulation in enumerate(content.pop("simulations")):
        write(tmp_path / f"simulations/{number}.json", simulation)
    write(tmp_path / "results.json", content)
    for path in (tmp_path, tmp_path / "results.json", tmp_path / "simulations/3.json"):
        assert (len(only_log(path).files), measures(path)["avg_reward"]) == (7, 0.5)


def test_records_without_a_trial_are_numbered_as_they_come(tmp_path):
    rows = [{key: value for key, value in row.items() if key != "trial"} for row in first(TRIES)]
    assert measures(write(tmp_path / "run.json", rows))["pass^2"] == pytest.approx(1 / 3)
