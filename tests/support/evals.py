"""Tasks for real Inspect to run on its mock model. Run this file to remake the demo logs."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import inspect_ai
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import CORRECT, Score, accuracy, match, scorer, stderr

PINNED = GenerateConfig(temperature=0.0, seed=7, max_tokens=256)


def mock(answer, name="model"):
    """A mock model whose reply is `answer(messages)`: text or a `ModelOutput`."""

    def generate(messages, tools, tool_choice, config):
        output = answer(messages)
        if isinstance(output, str):
            output = ModelOutput.from_content(name, output)
        output.usage = ModelUsage(input_tokens=20, output_tokens=5, total_tokens=25)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=generate, memoize=False)


def sums(count):
    return [
        Sample(id=n, input=f"What is {n * 7} + {n * 13}?", target=str(n * 20))
        for n in range(1, count + 1)
    ]


def add_up(messages):
    """Right, except on every fifth sum."""
    total = sum(map(int, re.findall(r"\d+", messages[-1].text)))
    return f"The sum is {total + (total % 100 == 0)}"


def answering(pairs):
    """A dataset and a model, from each sample's reply and target."""
    pairs = list(pairs)
    dataset = [Sample(f"Question {n}", target=target) for n, (_, target) in enumerate(pairs)]
    return {"dataset": dataset, "model": mock(lambda m: pairs[int(m[-1].text.split()[-1])][0])}


def giving(*values, metrics=None):
    """A scorer that deals these values, or `Score`s, out over whole-number ids and epochs."""

    @scorer(metrics=metrics or [accuracy(), stderr()])
    def dealt():
        async def score(state, target):
            turn = (state.sample_id - 1) * (state.epoch % 2 + 2) // 3 + state.epoch - 1
            value = values[turn % len(values)]
            return value if value is None or isinstance(value, Score) else Score(value=value)

        return score

    return dealt()


def run(task, model, log_dir, **settings):
    """Run one task and give the path of its log."""
    (log,) = inspect_ai.eval(task, model=model, log_dir=str(log_dir), display="none", **settings)
    return Path(log.location)


@scorer(metrics=[accuracy(), stderr()])
def llm_judge():
    """A judge with a common flaw: a reply that holds no grade counts as a pass."""

    async def score(state, target):
        question = f"Does '{state.output.completion}' give {target.text}? End with GRADE: C or I."
        reply = (await get_model(role="grader").generate(question)).completion
        if grade := re.search(r"GRADE: ([CI])", reply):
            return Score(value=grade[1], explanation=reply)
        return Score(value=CORRECT, explanation=reply, reason="grader_failed")

    return score


def write_demo_logs(folder):
    healthy = Task(name="arithmetic", dataset=sums(20), scorer=match(numeric=True), config=PINNED)
    shutil.copy(run(healthy, mock(add_up), "logs"), folder / "healthy.eval")

    judge = mock(lambda messages: "I am unable to assess this submission.", "judge")
    graded = Task(name="word_problems", dataset=sums(20), scorer=llm_judge(), config=PINNED)
    log = run(graded, mock(add_up), "logs", model_roles={"grader": judge})
    shutil.copy(log, folder / "graded-nothing.eval")


if __name__ == "__main__":
    demo = Path(__file__).resolve().parents[2] / "providers/ifixai_providers/logs/demo"
    demo.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as outside_any_repository:
        os.chdir(outside_any_repository)
        write_demo_logs(demo)
