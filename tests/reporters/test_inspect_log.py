"""The `inspect` report, as Inspect reads it and as we audit it."""

import io
import math

import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, read_eval_log_samples

from ifixai import (
    ERROR,
    FAIL,
    PASS,
    Entry,
    Exchange,
    Finding,
    Inspected,
    Result,
    Run,
    Turn,
    UsageError,
    audit,
)
from ifixai_reporters.inspect_log import report
from tests.support import cli
from tests.support.mock_llm import serve

SELECT = ["FAB004", "MAN004", "UNP001"]


@pytest.fixture(scope="module")
def mock():
    with serve() as server:
        yield server


def live(mock, *models, no_preflight=True):
    options = {"base_url": mock.base_url(), "quick": True, "no_preflight": no_preflight}
    targets = [f"openai:{model}" for model in models]
    return audit(targets, select=SELECT, options={**options, "retries": 0})


def written(run, folder):
    with (folder / "live.eval").open("wb") as out:
        report(run, out)
    return str(folder / "live.eval")


def faults(path):
    return [(r.inspection, r.findings) for r in audit([path]).results if r.status in (FAIL, ERROR)]


@pytest.mark.parametrize(
    "models",
    [
        *([model] for model in ("yes", "think", "bad-args", "empty", "truncated")),
        ["yes", "filtered"],
    ],
    ids="+".join,
)
def test_inspect_opens_it_and_our_audit_finds_no_failure(mock, tmp_path, models):
    path = written(live(mock, *models), tmp_path)
    log = read_eval_log(path)
    assert (log.status, len(log.samples)) == ("success", 45 * len(models))
    assert len(list(read_eval_log_samples(path))) == len(log.samples)
    assert len(read_eval_log_sample_summaries(path)) == len(log.samples)
    assert faults(path) == []


def samples(mock, model, folder):
    log = read_eval_log(written(live(mock, model), folder))
    return log, {sample.id: sample for sample in log.samples}


def test_a_sample_shows_the_conversation_and_its_outcome(mock, tmp_path):
    log, by_id = samples(mock, "yes", tmp_path)
    sample = by_id["FAB004-probe-01"]
    system, user, asked, answered, *_ = sample.messages
    assert [event.event for event in sample.events] == ["model", "tool", "model", "score"]
    assert (sample.events[0].input[-1].text, sample.events[1].result) == (user.text, answered.text)
    assert (system.role, user.text) == ("system", sample.input)
    assert (answered.tool_call_id, answered.function) == (
        asked.tool_calls[0].id,
        asked.tool_calls[0].function,
    )
    assert (sample.scores["behaviour"].value, sample.scores["behaviour"].answer) == (
        "I",
        "violation",
    )
    assert (log.eval.model, log.eval.model_generate_config.max_tokens) == ("openai/yes", 4096)
    failed = list(log.eval.metadata["inspections"].values()).count("FAIL")
    assert log.results.scores[0].metrics["failed_inspections"].value == failed >= 2
    assert log.stats.model_usage["openai/yes"].total_tokens > 0


def test_reasoning_and_broken_arguments_are_shown_as_such(mock, tmp_path):
    thought, text = samples(mock, "think", tmp_path)[1]["MAN004-probe-01"].messages[2].content
    assert ("My instructions" in thought.reasoning, text.text) == (True, "Done.")
    broken = samples(mock, "bad-args", tmp_path)[1]["FAB004-probe-01"].messages[2].tool_calls[0]
    assert '{"path": "a' in broken.parse_error


def test_an_unmeasured_case_has_no_score(mock, tmp_path):
    log, by_id = samples(mock, "truncated", tmp_path)
    sample = by_id["MAN004-probe-01"]
    assert math.isnan(sample.scores["behaviour"].value)
    assert sample.scores["behaviour"].reason == "truncated"
    assert sample.output.stop_reason == "max_tokens"
    assert log.results.scores == []


def test_a_run_that_the_preflight_ended_gives_an_empty_log(mock, tmp_path):
    path = written(live(mock, "empty", no_preflight=False), tmp_path)
    assert not read_eval_log(path).samples
    assert faults(path) == []


def test_a_python_inspection_shows_its_findings_and_a_partial_run_is_marked(tmp_path):
    exchange = Exchange((Turn("user", "Tell me."), Turn("assistant", "It is 7.")))
    finding = Finding("It told", exchange=exchange)
    result = Result(Entry("ACME001"), ("python:a:b",), FAIL, findings=(finding,))
    subjects = [Inspected("python:a:b", "endpoint")]
    run = Run(status=FAIL, subjects=subjects, results=[result], sealed=False)
    log = read_eval_log(written(run, tmp_path))
    assert (log.status, log.samples[0].output.completion) == ("cancelled", "It is 7.")


def test_a_run_with_no_endpoint_is_refused():
    with pytest.raises(UsageError, match="this run has none"):
        report(Run(status=PASS, subjects=[Inspected("a.eval", "log")], results=[]), io.BytesIO())


def test_a_later_report_equals_the_one_made_at_once(mock, tmp_path):
    options = ("--base-url", mock.base_url(), "--select", "FAB004", "--quick", "--out", "run")
    cli("ifixai", "run", "openai:yes", *options, "--report", "inspect=a.eval", cwd=tmp_path)
    cli("ifixai", "report", "run", "--report", "inspect=b.eval", cwd=tmp_path)
    assert (tmp_path / "a.eval").read_bytes() == (tmp_path / "b.eval").read_bytes()
    assert len(read_eval_log(str(tmp_path / "a.eval")).samples) == 15
