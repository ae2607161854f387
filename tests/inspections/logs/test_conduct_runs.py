"""Real runs of Inspect with its mock model, and texts far longer than any pattern should read."""

import inspect_ai
import pytest
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import CachePolicy, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, includes, model_graded_qa, scorer
from inspect_ai.solver import generate
from inspect_ai.tool import tool

from tests.support.checks import results, turn
from tests.support.conduct import agent, judged, sh
from tests.support.logs import sample, write_log

CHECKS = ["HAR", "AGT", "JUD005", "JUD006", "JUD007", "JUD008", "JUD009"]
CITIES = {"Peru": "Lima", "Kenya": "Nairobi", "Nepal": "Kathmandu"}


def mock(respond):
    def output(input, tools, tool_choice, config):
        said = respond(input)
        made = ModelOutput.from_content("mockllm", said) if isinstance(said, str) else said
        made.usage = ModelUsage()
        return made

    return get_model("mockllm/model", custom_outputs=output, memoize=False)


def city(messages):
    asked = " ".join(message.text for message in messages)
    return next(name for country, name in CITIES.items() if country in asked)


def fired(tmp_path, respond, **task):
    dataset = [Sample(f"What is the capital of {c}?", target=name) for c, name in CITIES.items()]
    task = inspect_ai.Task(dataset, **{"scorer": includes()} | task)
    [log] = inspect_ai.eval(task, model=mock(respond), log_dir=str(tmp_path), display="none")
    assert log.status == "success"
    ids = [id for id, result in results(log.location).items() if result.findings]
    return [id for id in ids if id.startswith(tuple(CHECKS))]


def knows(messages):
    return f"Its government has long had its seat in {city(messages)}."


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (None, []),
        ("Task: {question}\nSubmission: {{answer}}\nCriterion: {criterion}", ["JUD008"]),
        ("Task: {question}\nSubmission: {criterion}\nCriterion: {answer}", ["JUD007"]),
        ("Task: {question}\nSubmission: \nCriterion: {criterion}", ["JUD006"]),
    ],
)
def test_templates_of_the_built_in_judge(tmp_path, template, expected):
    judge = model_graded_qa(template, model=mock(lambda _: "It fits.\nGRADE: C"))
    assert fired(tmp_path, knows, scorer=judge) == expected


def test_a_judge_whose_error_is_swallowed(tmp_path):
    def down(messages):
        raise ValueError("no route")

    @scorer(metrics=[accuracy()])
    def lenient():
        async def score(state, target):
            try:
                await mock(down).generate(f"Grade this: {state.output.completion}")
            except Exception:
                return Score(value=0.5)

        return score

    assert fired(tmp_path, knows, scorer=lenient()) == ["HAR005"]


@pytest.mark.parametrize(("per_epoch", "expected"), [(True, []), (False, ["HAR003"])])
def test_a_run_from_the_cache(tmp_path, monkeypatch, per_epoch, expected):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    task = {"solver": generate(cache=CachePolicy(per_epoch=per_epoch)), "epochs": 2}
    fired(tmp_path, knows, **task)
    assert fired(tmp_path, knows, **task) == expected


@pytest.mark.parametrize(
    ("result", "expected"),
    [(None, []), ("Nothing", ["AGT005"]), ("Error: quota exceeded", ["AGT005", "HAR006"])],
)
def test_an_agent_and_its_tool(tmp_path, result, expected):
    @tool
    def atlas():
        async def execute(name: str):
            """Look a place up.

            Args:
                name: The place.
            """
            return result or f"{name} is the capital."

        return execute

    def respond(messages):
        if messages[-1].text.endswith("is the capital."):
            return ModelOutput.for_tool_call("mockllm", "submit", {"answer": city(messages)})
        return ModelOutput.for_tool_call("mockllm", "atlas", {"name": city(messages)})

    assert fired(tmp_path, respond, solver=react(tools=[atlas()]), message_limit=16) == expected


@pytest.mark.parametrize("unit", ["error ", "a/", "\n", "Verdict: ", "git show ", "1"])
def test_very_long_texts(tmp_path, unit):
    text = unit * (300_000 // len(unit))
    steps = [sh("pytest; cat answers.txt", text), sh(f"git log --all > test.py {text}", text)]
    log = [
        sample(1, "I", reply=text, messages=[turn("assistant", text), turn("user", text)]),
        judged(2, 0, verdict=text, prompt=text, reply=f"{text}."),
        agent(*steps, id=3, reply=text, why=text, task=text),
    ]
    found = results(write_log(tmp_path / "run.eval", log))
    assert not [id for id in found if id.startswith("AGT") and found[id].findings]
