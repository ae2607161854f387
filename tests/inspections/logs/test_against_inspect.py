"""Random scores, epochs and reducers go to Inspect's own functions and to ours."""

import json
import math
import random

import pytest
from inspect_ai._eval.task.results import ScorerInfo, eval_results
from inspect_ai.scorer import (
    SampleScore,
    Score,
    accuracy,
    bootstrap_stderr,
    grouped,
    mean,
    std,
    stderr,
    value_to_float,
    var,
)
from inspect_ai.scorer._reducer import create_reducers

from ifixai_inspections.logs._arithmetic import convert, counted, reduce
from tests.support.checks import NAN, check
from tests.support.logs import sample

REDUCERS = ["mean", "median", "mode", "majority", "max", "min"]
REDUCERS += [f"{rule}_{k}" for rule in ("at_least", "pass_at", "pass_k") for k in (1, 2, 3)]
POOLS = [
    ["C", "I"],
    ["C", "I", "P", "N", NAN],
    [0, 1, True, False, "yes", "No", "TRUE", "false"],
    [0.25, -3, 7.5, "1e2", " 0.5", 1, NAN],
    ["C", "I", "Correct", "c", "nan", "inf", "", NAN],
]


@pytest.mark.parametrize("value", [*(v for pool in POOLS for v in pool), [1], {"a": 1}, "1_0"])
def test_conversion_agrees(value):
    assert counted(value) == pytest.approx(value_to_float()(value), nan_ok=True)


def test_values_that_inspect_cannot_read_have_no_number():
    assert [convert(v) for v in ("c", "PASS", "nan", "-inf", [1], {}, None)] == [None] * 7
    assert (convert(10**400), convert(-(10**400))) == (math.inf, -math.inf)


@pytest.mark.parametrize("name", REDUCERS)
def test_reducers_agree(name):
    draw, [reducer] = random.Random(name), create_reducers(name)
    for _ in range(200):
        values = draw.choices(draw.choice(POOLS), k=draw.randint(1, 6))
        theirs = value_to_float()(reducer([Score(value=value) for value in values]).value)
        assert reduce(name, values) == pytest.approx(theirs, nan_ok=True), values


def metrics(draw):
    return [
        accuracy(),
        mean(),
        var(),
        std(),
        stderr(),
        stderr(cluster="topic"),
        bootstrap_stderr(num_samples=60, seed=1),
        grouped(accuracy(), "topic", all=draw.choice(["samples", "groups", False])),
        grouped(stderr(), "level", all_label="overall", name_template="level {group_name}"),
    ]


def random_run(draw):
    """Samples, and the header and reductions that Inspect derives from them."""
    pool, epochs, keyed = draw.choice(POOLS), draw.randint(1, 4), draw.random() < 0.25
    samples, scores = [], []
    for id in range(draw.randint(1, 12)):
        metadata = {"topic": draw.choice("xyz"), "level": draw.randint(1, 2)}
        for epoch in range(1, epochs + 1):
            value = draw.choice(pool)
            if keyed:
                value = {"a": value, "b": draw.choice([0, 1, None])}
            reason = "excluded" if draw.random() < 0.1 else None
            score = Score(value=NAN if reason else value, reason=reason)
            changes = {
                "epoch": epoch,
                "metadata": metadata,
                "scores": {"match": {"reason": reason}},
            }
            samples.append(sample(id, score.value, **changes))
            row = SampleScore(score=score, sample_id=id, sample_metadata=metadata, scorer="match")
            scores.append({"match": row})
    names = draw.choice([None, [], draw.sample(REDUCERS, 2)])
    declared = {"a": metrics(draw), "b": [mean()]} if keyed else metrics(draw)
    info = ScorerInfo(name="match", metrics=declared)
    results, reductions = eval_results(len(samples), scores, create_reducers(names), [info], None)
    header = {
        "results": json.loads(json.dumps(results.model_dump(), default=str)),
        "reductions": [reduction.model_dump() for reduction in reductions],
        "eval": {"scorers": None, "config": {"epochs_reducer": names}},
    }
    return samples, header


@pytest.mark.parametrize("seed", range(120))
def test_whole_runs_agree_and_any_changed_metric_is_caught(seed):
    draw = random.Random(seed)
    samples, header = random_run(draw)
    result = check("MET001", samples, **header)
    assert (result.status.name, result.findings, result.measures) == ("PASS", (), ())

    stored = draw.choice([m for e in header["results"]["scores"] for m in e["metrics"].values()])
    step = (
        1 + stored["value"] if "bootstrap" in stored["name"] else 0.01 + abs(stored["value"]) / 100
    )
    stored["value"] = 0.5 if math.isnan(stored["value"]) else stored["value"] + 3 * step
    assert check("MET001", samples, **header).status.name == "FAIL"
