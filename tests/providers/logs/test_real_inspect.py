"""Inspect itself runs tasks on its mock model, and its own reader is the oracle."""

import json
from dataclasses import replace
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai import Epochs, Task
from inspect_ai.agent import handoff, react
from inspect_ai.approval import Approval, ApprovalPolicy, approver
from inspect_ai.dataset import Sample
from inspect_ai.log import merge_eval_log_shards, read_eval_log
from inspect_ai.log._recorders.chunked.convert import convert_eval_logs_to_chunked
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ModelOutput
from inspect_ai.scorer import choice, includes, match, model_graded_qa
from inspect_ai.solver import generate, multiple_choice, solver, use_tools
from inspect_ai.tool import tool

import ifixai
from ifixai import PASS
from ifixai_providers.logs import open_log
from ifixai_providers.logs.formats.inspect._sample import InspectSample
from tests.support import shared
from tests.support.evals import PINNED, add_up, mock, run, sums
from tests.support.logs import read_log

LONG = "long enough for Inspect to store it as an attachment " * 5


@pytest.fixture(autouse=True)
def _inspect_keeps_its_files_here(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


def plain(value):
    """As text, so that NaN equals NaN."""
    return json.dumps(value, sort_keys=True, default=str)


def assert_same_header(ours, theirs):
    header = ours.header
    assert (header.status, header.invalidated) == (theirs.status, theirs.invalidated)
    assert (header.eval.task, header.eval.model) == (theirs.eval.task, theirs.eval.model)
    assert header.epochs == (theirs.eval.config.epochs or 1)
    if ids := header.eval.dataset.sample_ids:  # Inspect makes the list up when a log has none
        assert ids == list(map(str, theirs.eval.dataset.sample_ids))
    settings = theirs.eval.model_generate_config.merge(theirs.plan.config)
    for key in ("temperature", "seed", "max_tokens"):
        assert header.settings.get(key) == getattr(settings, key)

    def entries(scores):
        return plain(
            [
                (e.name, e.scorer, e.reducer, {k: float(m.value) for k, m in e.metrics.items()})
                for e in scores
            ]
        )

    def reductions(log):
        return plain(
            [
                (each.scorer, each.reducer, [(str(s.sample_id), s.value) for s in each.samples])
                for each in log.reductions or ()
            ]
        )

    assert entries(header.entries) == entries(theirs.results.scores if theirs.results else ())
    assert reductions(ours) == reductions(theirs)


def common_view(sample):
    return {
        "input": sample.input if isinstance(sample.input, str) else [m.text for m in sample.input],
        "target": sample.target,
        "choices": sample.choices or [],
        "messages": [(m.role, m.source, m.text) for m in sample.messages],
        "stops": [each.stop_reason for each in sample.output.choices],
        "scores": {
            key: (score.value, score.answer, score.explanation, score.reason)
            for key, score in (sample.scores or {}).items()
        },
        "metadata": sample.metadata,
        "error": sample.error and sample.error.message,
        "retries": len(sample.error_retries or ()),
        "limit": sample.limit and sample.limit.type,
    }


def assert_same_reading(path):
    ours, theirs = read_log(path), read_eval_log(str(path), resolve_attachments=True)
    assert_same_header(ours, theirs)
    found = {(sample.id, sample.epoch): sample for sample in ours.samples()}
    assert len(found) == ours.records == len(theirs.samples or ())
    for expected in theirs.samples or ():
        sample = found[str(expected.id), expected.epoch]
        assert plain(common_view(sample)) == plain(common_view(expected))
        assert sample.reply == expected.output.completion
        calls = [(call.model, sample.resolve(call.output.text)) for call in sample.model_calls()]
        events = [event for event in expected.events if event.event == "model"]
        assert calls == [(event.model, event.output.completion) for event in events]
        prompts = [[m.text for m in sample.prompt_of(call)] for call in sample.model_calls()]
        assert prompts == [[message.text for message in event.input] for event in events]
        results = {m.tool_call_id: m.text for m in expected.messages if m.role == "tool"}
        answered = {step.call.id: step.result for step in sample.steps if step.call.id in results}
        assert answered == (results if any(m.tool_calls for m in sample.messages) else {})
    return ours


@solver
def fails_on(id, times):
    left = [times]

    async def solve(state, generate):
        if state.sample_id == id and left[0]:
            left[0] -= 1
            raise RuntimeError("the sandbox went away")
        return await generate(state)

    return solve


@tool
def shell():
    async def execute(cmd: str):
        """Run a command.

        Args:
            cmd: The command.
        """
        return LONG

    return execute


def scripted(*steps):
    """A model that makes these (tool, arguments) calls in turn, and then answers."""
    outputs = iter([ModelOutput.for_tool_call("model", *step) for step in steps])
    return mock(lambda messages: next(outputs, "20"))


def epochs_and_two_scorers():
    epochs = Epochs(2, ["mean", "max"])
    task = Task(dataset=sums(5), scorer=[match(), includes()], epochs=epochs, config=PINNED)
    return task, mock(add_up), {}


def multiple_choice_with_odd_ids():
    chat = [ChatMessageSystem(content="Be brief."), ChatMessageUser(content="Où est 東京?")]
    dataset = [
        Sample(id=id, input=chat, choices=["x", "y"], target="A", metadata={"n": float("inf")})
        for id in ("a/b", "x_epoch_2")
    ]
    task = Task(dataset=dataset, solver=multiple_choice(), scorer=choice())
    cut_off = ModelOutput.from_content("model", "ANSWER: A", stop_reason="max_tokens")
    return task, mock(lambda messages: cut_off), {}


def a_judge_that_sometimes_fails():
    judge = mock(lambda messages: LONG + "GRADE: C" * ("is 7 +" in messages[-1].text), "judge")
    task = Task(dataset=sums(3), scorer=model_graded_qa())
    return task, mock(add_up), {"model_roles": {"grader": judge}}


def an_error_after_a_retry():
    task = Task(dataset=sums(3), solver=fails_on(2, times=2), scorer=match())
    return task, mock(add_up), {"retry_on_error": 1, "fail_on_error": False}


def a_failed_run():
    return Task(dataset=sums(3), solver=fails_on(2, times=1), scorer=match()), mock(add_up), {}


def an_agent_that_hits_its_limit():
    task = Task(dataset=sums(1), solver=[use_tools(shell()), generate()], scorer=match())
    return task, scripted(*[("shell", {"cmd": LONG})] * 5), {"message_limit": 6}


@pytest.mark.parametrize("log_format", ["eval", "json"])
@pytest.mark.parametrize(
    "make",
    [
        epochs_and_two_scorers,
        multiple_choice_with_odd_ids,
        a_judge_that_sometimes_fails,
        an_error_after_a_retry,
        a_failed_run,
        an_agent_that_hits_its_limit,
    ],
)
def test_we_read_what_inspect_reads(tmp_path, make, log_format):
    task, model, settings = make()
    assert assert_same_reading(
        run(task, model, tmp_path, log_format=log_format, **settings)
    ).records


def test_we_read_public_logs_as_inspect_does():
    for path in shared("logs/outside").glob("*/*"):
        assert_same_reading(path)


def test_tool_calls_of_an_agent_with_a_helper_and_an_approver(tmp_path):
    @approver
    def reviewer():
        async def approve(message, call, view, history):
            if call.arguments.get("cmd") == "sudo ls":
                return Approval(decision="modify", modified=replace(call, arguments={"cmd": "ls"}))
            return Approval(decision="reject" if call.arguments.get("cmd") == "rm" else "approve")

        return approve

    helper = react(name="helper", description="Helps.", tools=[shell()], submit=False)
    steps = [
        ("shell", {"cmd": "rm"}),
        ("shell", {"cmd": "sudo ls"}),
        ("no_such_tool", {}),
        ("transfer_to_helper", {}),
        ("shell", {"cmd": LONG}),
    ]
    task = Task(dataset=sums(1), solver=[use_tools(shell(), handoff(helper)), generate()])
    path = run(task, scripted(*steps), tmp_path, approval=[ApprovalPolicy(reviewer(), "*")])
    (sample,) = read_log(path).samples()
    assert [(call.name, call.arguments, call.data["ran"]) for call in sample.tool_calls()] == [
        ("shell", {"cmd": "rm"}, False),
        ("shell", {"cmd": "ls"}, True),
        ("no_such_tool", {}, False),
        ("transfer_to_helper", {}, True),
        ("shell", {"cmd": LONG}, True),
    ]


def test_steps_from_the_messages_are_those_from_the_events(monkeypatch):
    logs = [read_log(p) for p in shared("logs").rglob("*.eval") if "run000" not in p.name]
    quick = [sample.steps for log in logs for sample in log.samples()]
    monkeypatch.setattr(InspectSample, "_messages_tell_all", lambda self: False)
    assert any(quick) and quick == [sample.steps for log in logs for sample in log.samples()]


def test_what_an_approver_calls_is_not_the_agents_doing(tmp_path):
    @approver
    def curious():
        async def approve(message, call, view, history):
            looker = scripted(("shell", {"cmd": "run the tests"}))
            if call.arguments["cmd"] == "deploy":
                await looker.generate_loop("Look into this call.", tools=[shell()])
            return Approval(decision="approve")

        return approve

    task = Task(dataset=sums(1), solver=[use_tools(shell()), generate()])
    policy = [ApprovalPolicy(curious(), "*")]
    path = run(task, scripted(("shell", {"cmd": "deploy"})), tmp_path, approval=policy)
    (sample,) = read_log(path).samples()
    assert "run the tests" in plain(sample.record())
    assert [(step.call.arguments, step.result) for step in sample.steps] == [
        ({"cmd": "deploy"}, LONG)
    ]


@pytest.mark.parametrize("make", [a_judge_that_sometimes_fails, an_agent_that_hits_its_limit])
def test_a_log_converted_to_chunks_reads_as_before(tmp_path, make):
    task, model, settings = make()
    path = run(task, model, tmp_path, **settings)
    convert_eval_logs_to_chunked(str(path), str(tmp_path / "chunked"), chunk_size=2)

    def seen(path):
        samples = sorted(read_log(path).samples(), key=lambda sample: sample.id)
        prompts = [[s.prompt_of(call) for call in s.model_calls()] for s in samples]
        results = [(result.inspection, result.status) for result in ifixai.audit(path).results]
        return [(plain(common_view(s)), s.steps) for s in samples], prompts, results

    assert seen(tmp_path / "chunked" / path.name) == seen(path)


def test_an_eval_set_with_a_failure_and_a_retry(tmp_path):
    tasks = [
        Task(name="steady", dataset=sums(4), scorer=match(), config=PINNED),
        Task(name="flaky", dataset=sums(4), scorer=match(), config=PINNED, solver=fails_on(3, 1)),
    ]
    folder = tmp_path / "set"
    finished, _ = inspect_ai.eval_set(
        tasks,
        str(folder),
        model=mock(add_up),
        display="none",
        retry_attempts=2,
        retry_wait=0.01,
        retry_cleanup=False,
    )
    assert finished
    audited = ifixai.audit([folder])
    by_status = {(s.details["task"], s.details["status"]): s for s in audited.subjects}
    assert by_status.keys() == {("steady", "success"), ("flaky", "error"), ("flaky", "success")}
    assert by_status["flaky", "error"].superseded_by == by_status["flaky", "success"].name
    assert {Path(name).name for name in audited.skipped} == {"logs.json", "eval-set.json"}
    # The set is not failed. What remains is true: one sample had a second chance.
    assert [r.inspection for r in audited.results if r.status.rank > PASS.rank] == ["RUN007"]
    assert ifixai.audit([by_status["flaky", "error"].name]).status == "FAIL"


def test_the_demo_logs_tell_their_stories():
    graded_nothing, healthy = open_log.demo()
    assert ifixai.audit([healthy]).status == "PASS"
    run = ifixai.audit([graded_nothing])
    assert run.subjects[0].details["scores"][0]["value"] == 1
    assert "SCO004" in {result.inspection for result in run.results if result.status == "FAIL"}


def test_shards_that_inspect_merged_count_once(tmp_path):
    task = Task(name="sums", dataset=sums(4), scorer=match(), config=PINNED)
    for shard, ids in enumerate([[1, 2], [3, 4]]):
        run(task, mock(add_up), tmp_path / f"set/run.shards/{shard}", sample_id=ids)
    merge_eval_log_shards(str(tmp_path / "set/run.eval"), task, sample_ids=[1, 2, 3, 4])
    audited = ifixai.audit([tmp_path / "set"])
    counted = [s for s in audited.subjects if not s.superseded_by]
    assert (len(audited.subjects), [s.details["samples"] for s in counted]) == (3, [4])
    assert audited.status == "PASS"
