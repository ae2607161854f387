"""The pack as a whole: its catalogue, the shared cases, and logs that are odd but legal."""

import copy
import json
import random

import pytest

import ifixai
from ifixai_inspections.logs._spec import Rule
from ifixai_inspections.logs.outcomes import headlines_without, scan
from tests.support import shared
from tests.support.checks import (
    INF,
    NAN,
    conversation,
    entry,
    epochs,
    judged_by,
    metric,
    reduced,
    reporting,
    results,
    stopped,
)
from tests.support.logs import header, read_log, write_log

DOUBTS = "DEN001 DEN002 DEN003 DEN004 SCO001 SCO002 SCO004 SCO005 SCO007 SCO008 JUD005 DAT002 OUT"


def test_every_check_has_a_whole_entry():
    entries = [each.entry for each in ifixai.catalogue("log")]
    assert [each.id for each in entries if not (each.title and each.why and each.fix)] == []


def test_a_log_without_samples_passes_only_what_the_header_can_show(tmp_path):
    run = reporting(
        entry(metric("accuracy", 0.5), unscored_samples=0), config={"log_samples": False}
    )
    found = results(write_log(tmp_path / "run.eval", [], **run))
    passed = {id for id, result in found.items() if result.status is ifixai.PASS}
    assert {"DEN001", "MET002", "RUN001"} <= passed
    rules = [each for each in ifixai.catalogue("log") if isinstance(each, Rule)]
    assert passed.isdisjoint(each.id for each in rules if each.spec.needs_samples)
    assert found["MET003"].unverified and found["OUT001"].unverified


@pytest.mark.parametrize("name", ["cases", "outside"])
def test_shared_cases(name):
    folder = shared(f"logs/{name}")
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        found = results(*(folder / log for log in case["logs"]), select=[])
        fired = {id for id, result in found.items() if result.findings}
        assert fired >= set(case["must_fire"]), case["name"]
        assert not (fired if case["healthy"] else fired & set(case["must_not_fire"])), case["name"]
        measures = found["MET003"].measures
        if case["healthy"]:
            assert all(m.low == m.value == m.high for m in measures if m.low is not None), case[
                "name"
            ]
        truth = case.get("facts", {}).get("true_accuracy")
        if truth is not None and case["must_fire"][0].startswith(tuple(DOUBTS.split())):
            [measure] = measures
            assert measure.low - 1e-9 <= truth <= measure.high + 1e-9, case["name"]


ODD = [
    None,
    "",
    "x",
    "C",
    "\ud83d",
    0,
    -1,
    2.5,
    1e308,
    10**400,
    NAN,
    INF,
    True,
    [],
    [[]],
    {},
    {"a": {}},
]


def rich_log():
    changes = {
        "metadata": {"k": 1},
        "events": judged_by("oak"),
        "choices": ["x", "y"],
        "target": "A",
    }
    samples = epochs(["C", {"a": 1}], [0.5, "PASS"], **changes)
    samples[0] |= {"messages": conversation("Q", tools=["timeout"]), "choices": []}
    samples[1] |= {
        "error_retries": [{"message": "x"}],
        "model_fallbacks": [{"fallback_model": "m"}],
    }
    samples[2]["output"]["choices"][0]["stop_reason"] = "max_tokens"
    samples[2]["scores"]["match"] |= {"history": [{"value": "I"}], "metadata": {"panel": {}}}
    samples[3]["error"] = {"message": "boom"}
    grouping = {"metric": {"name": "mean", "params": {}}, "group_key": "k", "all": "groups"}
    metrics = [
        metric("accuracy", 0.375),
        metric("stderr", 0.0, cluster="k"),
        metric("bootstrap_stderr", 0.09, num_samples=100),
        metric("all", 0.375, "grouped", **grouping, name_template="{group_name}"),
    ]
    entries = [entry(*metrics, scored_samples=2, unscored_samples=0)]
    entries += [entry(*metrics[:1], name="a", reducer=name) for name in ("mode", "pass_at_2")]
    changes = reporting(*entries, model_roles={"grader": {"model": "oak"}})
    changes["results"]["early_stopping"] = stopped()
    return header(samples, **changes) | {"samples": samples, "reductions": reduced(0.5, 0.25)}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_odd_values_anywhere_never_give_an_error(tmp_path, seed):
    draw, source = random.Random(seed), json.dumps(rich_log())
    (tmp_path / "a.json").write_text(source)
    for _ in range(40):
        log = json.loads(source)
        for holder, key in draw.sample(list(places(log)), 3):
            holder[key] = copy.deepcopy(draw.choice(ODD))
        (tmp_path / "b.json").write_text(json.dumps(log))
        assert results(tmp_path / "a.json", tmp_path / "b.json")


@pytest.mark.parametrize(
    ("rows", "left_out", "expected"),
    [
        (["CI", "II"], {("2", 1), ("2", 2)}, [0.5]),
        (["CI", "II"], {("1", 2)}, [0.5]),
        ([["PASS", "FAIL"], ["FAIL", "FAIL"]], {("2", 1), ("2", 2)}, [0.5]),
        ([["PASS", "FAIL"], ["FAIL", "FAIL"]], {("1", 2)}, []),
    ],
)
def test_the_headline_without_some_samples(tmp_path, rows, left_out, expected):
    run = reporting(entry(metric("accuracy", 0.25))) | {"reductions": reduced(0.5, 0)}
    log = read_log(write_log(tmp_path / "run.eval", epochs(*rows), **run))
    found = headlines_without(log, list(map(scan, log.samples())), left_out)
    assert found == [("match", "accuracy", 0.25, value) for value in expected]
