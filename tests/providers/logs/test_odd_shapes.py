"""Other versions, forks and users' own code write some fields in other ways than the usual."""

import pytest

import ifixai
from tests.support import agent_results as agents
from tests.support import text_results as texts
from tests.support.agent_results import edit, measures, only_log, write

WRITERS = {
    "lm-eval": texts.lm_eval_run,
    "promptfoo": lambda folder: texts.promptfoo_file(folder / "out.json"),
    "helm": texts.helm_run,
    "harbor": lambda folder: agents.harbor_job(folder, ("a", 1), ("b", 0)),
    "mini": lambda folder: write(folder / "acme__app-1.traj.json", agents.mini_trajectory(1)),
    "tau": lambda folder: write(folder / "out.json", [agents.tau_record(1, 1.0)]),
    "tau2": lambda folder: write(
        folder / "out.json", agents.tau2_results(agents.tau2_simulation("1", 1.0))
    ),
}
ROW, STEP = "results.results.0", "steps.1"
ODD = [
    ("lm-eval", "results_*", "configs.sums.metric_list", "exact_match"),
    ("lm-eval", "results_*", "config.random_seed", [0, 1234]),
    ("lm-eval", "results_*", "results.sums.by_class,none", {"even": 0.5}),
    ("lm-eval", "results_*", "results.sums.note", "the second try"),
    ("promptfoo", "out.json", f"{ROW}.provider", "acme:small"),
    ("promptfoo", "out.json", f"{ROW}.prompt.raw", [{"role": "user", "content": "0 plus 2?"}]),
    ("promptfoo", "out.json", f"{ROW}.gradingResult.metadata", ["note"]),
    ("promptfoo", "out.json", f"{ROW}.gradingResult.componentResults.0.assertion", "has the sum"),
    ("helm", "scenario_state.json", "request_states.0.result.completions.0.tokens", [" A"]),
    ("helm", "run_spec.json", "adapter_spec.stop_sequences", "\n"),
    ("harbor", "a__*/agent/*", f"{STEP}.observation.results.0.content", {"stdout": "ok"}),
    ("harbor", "a__*/agent/*", f"{STEP}.observation.results.0.content", ["ok"]),
    ("harbor", "a__*/agent/*", f"{STEP}.metrics", "none"),
    ("harbor", "a__*/agent/*", "agent.name", ["coder"]),
    ("harbor", "a__*/result.json", "verifier_result", {"reward": 1}),
    ("harbor", "config.json", "metrics", ["mean"]),
    ("mini", "*.json", "messages.2.content", {"output": "old"}),
    ("mini", "*.json", "messages.1.reasoning_content", [{"text": "First read it."}]),
    ("mini", "*.json", "info.config.agent.model", "small"),
    ("tau", "out.json", "0.info.task.outputs", {"total": 1}),
    ("tau2", "out.json", "simulations.0.messages.0.raw_data", {"model": {"name": "small"}}),
]


@pytest.mark.parametrize(("harness", "pattern", "place", "value"), ODD)
def test_an_odd_field_changes_nothing(tmp_path, harness, pattern, place, value):
    def change(content):
        *outer, last = (int(key) if key.isdigit() else key for key in place.split("."))
        for key in outer:
            content = content[key]
        content[last] = value

    def outcome():
        return ifixai.audit([tmp_path]).status, measures(tmp_path)

    WRITERS[harness](tmp_path)
    usual = outcome()
    edit(next(tmp_path.glob(pattern)), change)
    assert outcome() == usual


def test_a_lone_request_needs_no_list_around_it(tmp_path):
    texts.lm_eval_run(tmp_path, [texts.generated(1) | {"arguments": ["Add 1 and 2.", {}]}])
    assert only_log(tmp_path).sample("1").question == "Add 1 and 2."


def test_lone_rows_with_numbers_as_text_have_a_mean(tmp_path):
    rows = [texts.generated(n, exact_match=text) for n, text in enumerate(("1.0", "0.0"))]
    assert measures(write(tmp_path / "rows.jsonl", texts.lines(rows)))["mean"] == 0.5


def test_an_endpoint_that_gets_an_empty_prompt_is_asked_the_variables(tmp_path):
    empty = {"raw": "", "label": "{{prompt}}"}
    rows = [texts.graded(n, provider="https://example.com/plan", prompt=empty) for n in range(3)]
    path = texts.promptfoo_file(tmp_path / "out.json", rows)
    assert only_log(path).sample("1").question == "one: 1\nsum: 3"
    assert ifixai.audit([path]).status is ifixai.PASS


def test_conversations_with_no_reward_cannot_pass(tmp_path):
    ungraded = agents.tau2_simulation("1", 1.0) | {"reward_info": None}
    path = write(tmp_path / "out.json", agents.tau2_results(ungraded))
    assert ifixai.audit([path]).status is ifixai.NOT_CHECKED
