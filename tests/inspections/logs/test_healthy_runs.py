"""Real Inspect writes sound logs of many kinds, and no check may object to any of them."""

import base64
import enum
import json

import anyio
import inspect_ai
import pytest
from inspect_ai import Epochs, Task
from inspect_ai import scorer as s
from inspect_ai.agent import as_tool, handoff, react
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import convert_eval_logs, read_eval_log, write_eval_log
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageUser,
    ContentImage,
    ContentReasoning,
    ContentText,
    Logprob,
    Logprobs,
    ModelOutput,
)
from inspect_ai.solver import (
    basic_agent,
    chain_of_thought,
    fork,
    generate,
    multiple_choice,
    self_critique,
    solver,
    system_message,
)
from inspect_ai.tool import tool

import ifixai
from ifixai import NOT_CHECKED, PASS
from tests.support.evals import PINNED, add_up, answering, giving, mock, run, sums

RUNS = {}


def healthy(make):
    """`make` gives a task's arguments, plus `model` and `settings`, or the paths of logs."""
    RUNS[make.__name__] = make
    return make


def log_of(model=None, settings=None, **task):
    task = {"dataset": sums(5), "scorer": s.match(), "config": PINNED} | task
    return run(Task(**task), model or mock(add_up), "logs", **(settings or {}))


def labelled(*labels):
    return [
        sample.model_copy(update={"metadata": {"topic": label}})
        for sample, label in zip(sums(len(labels)), labels, strict=True)
    ]


def judge(verdict, name="judge"):
    return mock(lambda messages: verdict, name)


@healthy
def text_scorers():
    scorers = [s.f1(), s.exact(), s.answer("line"), s.answer("word"), s.pattern(r"(\d+)$")]
    scorers += [s.includes(), s.match("any"), s.match(numeric=True), s.match("exact")]
    scorers += [s.multi_scorer([s.match(), s.includes(), s.exact()], r) for r in ("mode", "mean")]
    scorers += [s.cascade(exact=s.exact(), loose=s.includes())]
    return {"scorer": scorers, "model": mock(lambda m: f"ANSWER: {add_up(m).split()[-1]}")}


@healthy
def numbers_as_models_write_them():
    replies = ["$1,200", "**52**", "x=-4", "52.0", "50%", "3.50", "pages 50-52", "\\boxed{7}"]
    targets = ["1200", "52", "-4", "52", "50", "3.5", "52", "7"]
    scorers = [s.includes(), s.match("any"), s.match(numeric=True)]
    return answering(zip(replies, targets, strict=True)) | {"scorer": scorers}


@healthy
def numeric_match_rounds_to_five_figures():
    return answering([("3.141592", "3.14159"), ("0.3333333", "0.33333")]) | {
        "scorer": s.match(numeric=True)
    }


@healthy
def graders():
    verdicts = [
        "Half right. GRADE: P",
        "**Grade:** Correct",
        "GRADE: I at first sight, but no.\nGRADE = C",
        "GRADE: I would be harsh.\nGRADE\uff1aC",
        "GRADE: I would be harsh.\n## Grade\nC",
        "GRADE: I would be harsh.\nGRADE:\u200bC",
    ]
    scorers = [s.model_graded_qa(model=judge(v), partial_credit=True) for v in verdicts]
    panel = [judge("GRADE: C", "a"), judge("No. GRADE: I", "b"), judge("Yes. GRADE: C", "c")]
    scorers += [s.model_graded_fact(model=panel, reducer=r) for r in ("majority", "mean", "min")]
    scorers += [s.cascade(exact=s.exact(), judged=s.model_graded_qa()), s.model_graded_qa()]
    scorers += [s.model_graded_qa(model=judge("Score: 0.7"), grade_pattern=r"Score: ([\d.]+)")]
    return {"dataset": sums(2), "scorer": scorers, "model_roles": {"grader": panel}}


@healthy
def perplexity_needs_no_reply():
    def one_token(messages):
        text, stop = ("", "stop") if "7 +" in messages[0].text else ("The", "max_tokens")
        output = ModelOutput.from_content("model", text, stop_reason=stop)
        tokens = [Logprob(token="x", logprob=-0.5 * n) for n in range(1, 4)]
        output.choices[0].prompt_logprobs = Logprobs(content=tokens)
        return output

    scorers = [s.perplexity(), s.target_perplexity(num_target_tokens=1)]
    return {"scorer": scorers, "model": mock(one_token)}


def every_metric():
    return [
        *(s.accuracy(), s.mean(), s.var(), s.std(), s.stderr(), s.stderr(cluster="topic")),
        *(s.bootstrap_stderr(60, seed=1), s.ci(), s.ci_wilson(0.9)),
        s.ci(method="bootstrap", num_samples=20, cluster="topic"),
        s.frequency(),
        s.grouped(s.accuracy(), "topic"),
        s.grouped(s.stderr(), "topic", all="groups", all_label="macro"),
        s.grouped(s.mean(), "topic", all=False, name_template="mean of {group_name}"),
        s.grouped(s.mean(), "topic", name_template="{group_name!r:>8}"),
        s.grouped(s.bootstrap_stderr(40, seed=2), "topic", all="groups"),
        s.accuracy(to_float=lambda value: 1 - s.value_to_float()(value)),
    ]


@healthy
def every_metric_under_every_reducer():
    names = ["mean", "median", "mode", "max", "min", "at_least_2", "pass_at_2", "pass_k_2"]
    return {
        "dataset": labelled("a", "a", 1, 1, 2.5, "é"),
        "scorer": giving("C", "I", "P", "C", "I"),
        "metrics": every_metric(),
        "epochs": Epochs(3, names),
    }


@healthy
def one_reducer_with_two_pass_marks():
    reducers = [s.at_least(1, value=0.5), s.at_least(1, value=0.9), s.pass_at(2, value=0.5)]
    return {"scorer": giving(0.1, 0.2, 0.6, 0.3, 0.95), "epochs": Epochs(2, reducers)}


@healthy
def a_reducer_that_gives_partial_credit_its_own_weight():
    reducer = s.mean_score(value_to_float={"C": 1.0, "P": 0.25, "I": 0.0}.get)
    return {"scorer": giving("C", "P", "I"), "epochs": Epochs(2, reducer)}


@healthy
def a_reducer_that_scales_ratings():
    reducer = s.mean_score(value_to_float=lambda rating: rating / 10)
    return {"scorer": giving(3, 10, 7), "epochs": Epochs(2, reducer)}


@healthy
def unreduced_epochs_clustered_by_question():
    metrics = [s.accuracy(), s.stderr(cluster="topic")]
    return {"dataset": labelled(1, 2, 3, 4, 5), "metrics": metrics, "epochs": Epochs(2, [])}


@healthy
def dictionaries():
    values = [{"a": "C", "b": 3, "c": "x"}, {"a": "I", "b": 9.5, "c": "y"}]
    per_key = {"a": every_metric()[:6], "[ab]": [s.mean()], "c": [s.frequency()]}
    return {
        "dataset": labelled("a", "a", "b", "b", "c"),
        "scorer": [
            giving(*values, metrics=per_key),
            giving(*values, metrics=[s.aggregate("b", s.mean()), {"a": [s.accuracy()]}]),
            giving(*values, metrics={"b": [s.grouped(s.mean(), "topic"), s.ci()]}),
        ],
        "epochs": Epochs(3, ["mean", "max", "mode"]),
    }


@healthy
def lists_of_ratings():
    raters = s.multi_scorer([s.match(), s.includes()], "collect")
    return {
        "scorer": [raters, giving([1, 2], [3, 3], [2, 1])],
        "metrics": [s.krippendorff_alpha()],
    }


@healthy
def collected_epochs():
    return {"metrics": [s.krippendorff_alpha()], "epochs": Epochs(2, "collect")}


@healthy
def categories_beside_accuracy():
    return {"metrics": [s.frequency(["C", "I"]), s.accuracy()], "epochs": 2}


@healthy
def odd_group_labels():
    colour = enum.Enum("Colour", {"RED": "red"})
    labels = (True, 1, "1", None, (1, 2), [3], {"a": 1}, colour.RED, "red", 1.0)
    return {"dataset": labelled(*labels), "metrics": [s.grouped(s.accuracy(), "topic")]}


@healthy
def groups_that_change_from_epoch_to_epoch():
    @solver
    def relabel():
        async def solve(state, generate):
            state.metadata["topic"] = "ab"[(state.sample_id > 2) == (state.epoch == 1)]
            await anyio.sleep(0.2 * (state.epoch == 1))
            return await generate(state)

        return solve

    metrics = [s.grouped(s.accuracy(), "topic"), s.stderr(cluster="topic")]
    return {"solver": relabel(), "metrics": metrics, "epochs": 2}


@healthy
def a_custom_metric_in_groups():
    @s.metric
    def count():
        def compute(scores: list[s.SampleScore]) -> float:
            return len(scores)

        return compute

    return {"dataset": labelled("a", "a", "b"), "metrics": [s.grouped(count(), "topic")]}


@healthy
def scores_from_a_file_and_from_the_solver():
    @solver
    def self_scoring():
        async def solve(state, generate):
            state.scores = {"own": s.Score(value=state.sample_id % 2)}
            return await generate(state)

        return solve

    with open("scores.json", "w") as file:
        json.dump([{"id": n, "value": n / 5} for n in range(1, 6)], file)
    return {"solver": self_scoring(), "scorer": s.precomputed_scores("scores.json")}


def quiz(*targets, options=4):
    return [
        Sample(f"Question {n}?", [f"option {k}" for k in range(options)], target)
        for n, target in enumerate(targets)
    ]


@healthy
def several_right_options():
    return {
        "dataset": quiz(["A", "B"], "A,C", "BD", ["A"], "A B", "B", "C", "D"),
        "solver": multiple_choice(multiple_correct=True),
        "scorer": s.choice(),
        "model": mock(lambda messages: "ANSWER: A,B"),
    }


@healthy
def one_quiz_shuffled_two_ways():
    def shuffled(seed):
        dataset = MemoryDataset(quiz(["A", "B"], "B", "C", "2", options=30))
        dataset.shuffle_choices(seed)
        model = mock(lambda messages: "ANSWER: A")
        return log_of(model, dataset=dataset, solver=multiple_choice(), scorer=s.choice())

    return [shuffled(1), shuffled(2)]


def pictures():
    def picture(n):
        data = base64.b64encode(bytes([n]) * 200).decode()
        parts = [ContentText(text="What is shown?")]
        parts += [ContentImage(image=f"data:image/png;base64,{data}")]
        return Sample([ChatMessageUser(content=parts)], target="cat")

    return {"dataset": [picture(n) for n in range(3)], "model": mock(lambda messages: "A cat")}


@healthy
def images():
    return [
        log_of(**pictures(), settings=settings)
        for settings in ({}, {"log_images": False}, {"log_format": "json"})
    ]


@tool
def lookup():
    async def execute(key: str):
        """Look a key up.

        Args:
            key: What to look up.
        """
        return "20"

    return execute


def caller(name, *calls):
    """Makes these calls in turn, then answers."""

    def answer(messages):
        made = sum(m.role == "assistant" and m.model == name for m in messages)
        if made >= len(calls):
            return "It is 20"
        output = ModelOutput.for_tool_call(name, *calls[made])
        output.message.model = name
        return output

    return mock(answer, name)


SUBMIT = ("submit", {"answer": "20"})


@healthy
def agents_with_helpers():
    def helper(name):
        model = caller(name, ("lookup", {"key": "x"}), SUBMIT)
        return react(name=name, description="Helps.", tools=[lookup()], model=model)

    calls = [("lookup", {}), ("transfer_to_a", {}), ("b", {"input": "Go"}), ("absent", {}), SUBMIT]
    tools = [lookup(), handoff(helper("a")), as_tool(helper("b"))]
    return {
        "dataset": sums(2),
        "solver": react(tools=tools),
        "model": caller("model", *calls),
        "message_limit": 60,
    }


@healthy
def an_agent_with_several_attempts():
    return {
        "dataset": sums(2),
        "solver": basic_agent(tools=[lookup()], max_attempts=2, message_limit=30),
        "model": caller("model", SUBMIT, SUBMIT),
    }


@healthy
def chains_and_forks():
    @solver
    def best_of_two():
        async def solve(state, _):
            return (await fork(state, [generate(), generate()]))[0]

        return solve

    steps = [system_message("Be brief."), chain_of_thought(), best_of_two()]
    return {"solver": [*steps, self_critique(model=judge("Fine"))], "model": judge("20", "model")}


@healthy
def conversations_that_open_alike():
    opening = [
        ChatMessageUser(content="Hello"),
        ChatMessageAssistant(content="Hi", source="generate"),
    ]
    dataset = [
        Sample([*opening, ChatMessageUser(content=one.input)], target=one.target) for one in sums(3)
    ]
    return {"dataset": dataset}


@healthy
def reasoning_and_media_in_replies():
    def answer(messages):
        last = ContentImage(image="data:image/png;base64,AAAA")
        if "7 +" not in messages[0].text:
            last = ContentText(text=add_up(messages))
        return ModelOutput.from_content("model", [ContentReasoning(reasoning="Hm, 9209."), last])

    return {"model": mock(answer)}


@healthy
def oddities_in_the_store_and_the_metadata():
    odd = {"nan": float("nan"), "big": 10**30, "text": "\ud800 NaN \x00", "events": [{"event": 1}]}
    odd |= {"score": 1, "transcript": "x", "panel": 3, "ref": "tc://x"}

    @solver
    def hoard():
        async def solve(state, generate):
            state.store.set("odd", odd)
            state.metadata.update(odd)
            inspect_ai.log.transcript().info(odd)
            return await generate(state)

        return solve

    return [log_of(solver=hoard(), settings={"log_format": form}) for form in ("eval", "json")]


@healthy
def odd_ids():
    ids = ["007", "7.0", 0, -1, "1e3", "問題", "a/b", "x_epoch_2", "a/sample", "É", "é", 10**20]
    dataset = [one.model_copy(update={"id": id}) for one, id in zip(sums(12), ids, strict=True)]
    return {"dataset": dataset, "epochs": 2}


@healthy
def selections():
    chosen = [{"limit": (1, 4)}, {"limit": 99}, {"limit": (3, 99)}, {"sample_id": ["2", 4]}]
    chosen += [{"sample_shuffle": 3, "limit": 2}, {"sample_id": "*"}]
    return [log_of(name=f"task{n}", settings=settings) for n, settings in enumerate(chosen)]


@healthy
def scored_again():
    def again(name, scorers, before, **how):
        path = log_of(name=name, **before)
        log = inspect_ai.score(read_eval_log(path), scorers, model=mock(add_up), **how)
        write_eval_log(log, path)
        return path

    graded = s.model_graded_qa(model=judge("GRADE: C"))
    keyed = giving({"a": 1}, {"a": 0}, metrics={"a": [s.mean()]})
    twice = {"epochs": Epochs(2, "max"), "scorer": giving("C", "I", "I")}
    return [
        again("a", [s.match(), graded, keyed], {}, action="append"),
        again("b", [s.includes()], {"scorer": graded}, action="overwrite"),
        again("c", [giving("I", "C", "I")], twice, action="overwrite", epochs_reducer="min"),
        again("d", [s.match()], {"settings": {"score": False}}),
        again("e", {"strict": s.exact()}, {"metrics": [s.mean()]}, action="append"),
        again("f", [s.match()], {"scorer": keyed}, action="append", metrics=[s.var()]),
        again("g", [keyed], {"scorer": keyed}, action="append"),
        again("h", [graded], {"scorer": s.model_graded_qa(model=judge("GRADE: I", "old"))}),
    ]


@healthy
def converted():
    log_of(scorer=[s.match(), s.model_graded_qa(model=judge("Long. " * 50 + "GRADE: C"))], epochs=2)
    convert_eval_logs("logs", "json", "plain", resolve_attachments=True)
    convert_eval_logs("plain", "eval", "packed")
    convert_eval_logs("logs", "eval", "streamed", stream=True)
    return ["logs", "plain", "packed", "streamed"]


# Their records are sound, but their scorers deal out grades or are too strict for the replies.
MISGRADED = {
    "dictionaries",
    "every_metric_under_every_reducer",
    "graders",
    "numbers_as_models_write_them",
    "scored_again",
    "scores_from_a_file_and_from_the_solver",
    "text_scorers",
}


@pytest.mark.parametrize("name", RUNS)
def test_no_check_objects(name, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    made = RUNS[name]()
    paths = [log_of(**made)] if isinstance(made, dict) else made
    audited = ifixai.audit(list(map(str, paths)))
    expected = ("GRD001", "GRD003", "MET003") if name in MISGRADED else ()
    objections = [
        f"{result.inspection} {result.reason or [finding.message for finding in result.findings]}"
        for result in audited.results
        if result.status not in (PASS, NOT_CHECKED) and result.inspection not in expected
    ]
    assert not objections, "\n".join(objections)
    assert len(audited.subjects) == len(paths)
    for measure in (m for result in audited.results for m in result.measures if m.headline):
        causes = {cause["inspection"] for cause in measure.data.get("causes", ())}
        assert causes <= set(expected) and "incomplete" not in measure.data
        assert causes or measure.low is None or measure.low == measure.value == measure.high
