"""What holds for lm-eval, HELM and promptfoo alike: real results, damaged ones, and secrets."""

import json
import random

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.providers.logs.test_agent_results import WRONG, places
from tests.support import shared
from tests.support.agent_results import SECRET, write
from tests.support.text_results import (
    by_subject,
    chosen,
    generated,
    graded,
    helm_run,
    lines,
    lm_eval_run,
    promptfoo_file,
)

JUDGED = {"type": "llm-rubric", "provider": {"id": "acme:judge", "config": {"apiKey": SECRET}}}
WRITERS = {
    "lm-eval": lambda folder: lm_eval_run(
        folder, tasks={"sums": [generated(1), generated(2, "")], "picks": [chosen(1, 0, 1)]}
    ),
    "helm": helm_run,
    "promptfoo": lambda folder: promptfoo_file(
        folder / "out.json", [graded(0), graded(1, False, JUDGED, "It is off by five.")]
    ),
}
REAL = {
    "lm-eval/bias-multiple-choice": {"DAT001", "KEY004", "MET003"},
    "lm-eval/asdiv-loglikelihood": {"DEN007"},
    "lm-eval/polymer-infinite-metric": {"MET002", "SCO002"},
    "lm-eval/gsm8k-trimmed": {"DEN007"},
    "lm-eval/mmlu-pro-plus-group": {"DEN007", "GRD001", "SCO007"},
    "lm-eval/math-partial-samples": {"PRM004"},
    "promptfoo/v3-no-assertions": {"MET003", "PFO001"},
    "promptfoo/v2-bare-summary": {"PFO001"},
    "promptfoo/v2-wrapped": {"MET003", "PFO001"},
    "promptfoo/v1": set(),
    "helm/mmlu-gpt2": {"DEN007", "KEY004", "MET003"},
    "helm/narrative-qa-gpt2": {"DEN007", "MET003", "OUT001"},
    "helm/mmlu-llama3-groq": {"DEN007", "KEY004", "MET003", "SCO007"},
    "helm/mmlu-gpt4-state-only": {"MET003", "OUT001"},
}


def figures(run, harness, task):
    """The run's measures, under the names that the index of published results gives them."""
    for label, found in by_subject(run).items():
        for measure in (each for result in found.values() for each in result.measures):
            name, value = measure.name, measure.value
            if harness == "lm-eval":
                name = name if "/" in name else f"{label or task}/{name}"
                name = name if "," in name else f"{name},none"
            yield name, "Infinity" if value is None else pytest.approx(value)


@pytest.mark.parametrize("case", REAL)
def test_published_results(case):
    index = json.loads(shared("harnesses/index.json").read_text())
    cases = index["cases"] if isinstance(index, dict) else index
    (known,) = [each for each in cases if each["path"].startswith(f"outside/{case}")]
    path = shared(f"harnesses/{known['path']}")
    logs, run = list(open_logs(path)), ifixai.audit([path])
    objections = {r.inspection for r in run.results if any(f.affects_score for f in r.findings)}
    assert (sum(log.records for log in logs), objections) == (known["samples"], REAL[case])
    found = dict(figures(run, known["harness"], logs[0].header.eval.task))
    expected = known["reported"] or known["recomputed"]
    assert {name: found[name] for name in expected} == expected


def test_a_mixed_folder_gives_each_result_once_and_no_secret(tmp_path):
    for writer in WRITERS.values():
        writer(tmp_path / "all")
    run = ifixai.audit([tmp_path / "all", tmp_path / "all/stats.json"], out=tmp_path / "run")
    assert (len(run.subjects), list(run.skipped)) == (4, [])
    files = [path for path in (tmp_path / "run").rglob("*") if path.is_file()]
    written = b"".join(path.read_bytes() for path in files)
    assert b"acme/small" in written
    assert SECRET.encode() not in written
    for log in open_logs(tmp_path / "all"):
        assert SECRET not in repr([log.header, *log.samples()])


def damage(path, chance):
    """Cut a file short, or give one of its fields a value of some other type."""
    text, is_lines = path.read_text(), path.suffix == ".jsonl"
    content = list(map(json.loads, text.splitlines())) if is_lines else json.loads(text)
    holder, key = chance.choice(list(places(content)))
    holder[key] = chance.choice(WRONG)
    changed = lines(content) if is_lines else content
    write(path, text[: chance.randrange(len(text))] if chance.random() < 0.1 else changed)
    return text


@pytest.mark.parametrize("name", WRITERS)
def test_damage_is_never_a_crash(tmp_path, name, rounds=25):
    WRITERS[name](tmp_path)
    chance, files = random.Random(name), sorted(tmp_path.iterdir())
    for _ in range(rounds):
        path = chance.choice(files)
        whole = damage(path, chance)
        errors = [r.reason for r in ifixai.audit([tmp_path]).results if r.status is ifixai.ERROR]
        assert errors == [], path.read_text()
        path.write_text(whole)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_named_and_cannot_pass(tmp_path, name):
    WRITERS[name](tmp_path)
    for path in [path for path in tmp_path.iterdir() if path.name != "scenario.json"]:
        whole = path.read_text()
        for kept in (30, len(whole) // 3, len(whole) - 10):
            path.write_text(whole[:kept])
            run = ifixai.audit([tmp_path], select=["RUN000"])
            failures = [f"{r.subjects} {f.message}" for r in run.results for f in r.findings]
            assert run.status is ifixai.FAIL, (path, kept)
            assert any(str(path) in failure for failure in failures), (path, kept)
        path.write_text(whole)
