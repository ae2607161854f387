"""What holds for the results of every agent benchmark: real ones, damaged ones, and secrets."""

import json
import random

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support import shared
from tests.support.agent_results import (
    SECRET,
    harbor_job,
    measures,
    objections,
    only_log,
    swe_run,
    tau2_results,
    tau2_simulation,
    tau_record,
    terminal_bench_run,
    write,
)

WRITERS = {
    "harbor": lambda folder: harbor_job(folder, ("a", 1), ("b", None, "ApiError"), new=True),
    "terminal-bench": lambda folder: terminal_bench_run(
        folder, ("a", True), ("b", None, "parse_error")
    ),
    "swe-bench": swe_run,
    "tau": lambda folder: write(folder / "run.json", [tau_record(1, 1.0), tau_record(2, 0.0)]),
    "tau2": lambda folder: write(folder / "run.json", tau2_results(tau2_simulation("1", 1.0))),
}
WRONG = [None, True, -1, 1e999, 10**400, "", "x", [], [[]], ["x"], {}, {"x": []}]
REAL = {
    "harbor/query-optimize-fail": set(),
    "harbor/query-optimize-pass": set(),
    "harbor/cancel-async-four-attempts": set(),
    "harbor/atif-openhands": set(),
    "harbor/atif-terminus-continued": set(),
    "swe/mini-with-report": set(),
    "swe/mini-api-errors": {"DEN002", "SWE003"},
    "swe/report-empty-patches": {"DEN002", "MET003", "SWE001", "SWE002", "SWE003"},
    "swe/swe-agent-pydicom": set(),
    "tau/tau1-airline-gpt4o": {"DEN004", "HAR007", "TAU001"},
    "tau/tau1-crash": {"DEN002", "MET003"},
    "tau/tau2-mock": {"DEN004", "TAU001"},
    "tau/tau2-airline": {"DEN004", "TAU001"},
}


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def damage(path, chance):
    """Cut a JSON file short, or give one of its fields a value of some other type."""
    text = path.read_text()
    if chance.random() < 0.2:
        path.write_text(text[: chance.randrange(len(text))])
    else:
        content = json.loads(text)
        holder, key = chance.choice(list(places(content)))
        holder[key] = chance.choice(WRONG)
        write(path, content)
    return text


@pytest.mark.parametrize("case", REAL)
def test_published_results(case):
    index = json.loads(shared("harnesses/index.json").read_text())
    cases = index["cases"] if isinstance(index, dict) else index
    (known,) = [each for each in cases if each["path"].startswith(f"outside/{case}")]
    path = shared(f"harnesses/{known['path']}")
    samples, found = list(only_log(path).samples()), measures(path)
    assert (len(samples), objections(path)) == (known["samples"], REAL[case])
    for name, value in (known["recomputed"] | known["reported"]).items():
        if name.startswith("total_") and name.endswith("_tokens"):
            assert found[name.removeprefix("total_") + "_in_steps"] == known["recomputed"][name]
        if name == "empty_patches_in_predictions":
            assert sum(sample.metadata["patch"] == "" for sample in samples) == value
        elif name == "predictions":
            assert sum(sample.metadata["patch"] is not None for sample in samples) == value
        elif name == "trajectories":
            assert sum(bool(sample.messages) for sample in samples) == value
        elif name.startswith("exit_status/"):
            statuses = [sample.metadata["exit_status"] for sample in samples if sample.messages]
            assert statuses.count(name.partition("/")[2]) == value
        else:
            assert found[name.rpartition("/")[2]] == pytest.approx(value)


def test_a_mixed_folder_gives_each_result_once_and_no_secret(tmp_path):
    for name, writer in WRITERS.items():
        writer(tmp_path / "results" / name)
    run = ifixai.audit(
        [tmp_path / "results", tmp_path / "results/harbor/result.json"], out=tmp_path / "run"
    )
    assert (len(run.subjects), list(run.skipped)) == (len(WRITERS), [])
    written = b"".join(
        path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()
    )
    assert b"ApiError" in written
    assert SECRET.encode() not in written
    for log in open_logs(tmp_path / "results"):
        assert SECRET not in repr([log.header, *(sample.record() for sample in log.samples())])


@pytest.mark.parametrize("name", WRITERS)
def test_damage_is_never_a_crash(tmp_path, name):
    WRITERS[name](tmp_path)
    chance, files = random.Random(name), sorted(tmp_path.rglob("*.json"))
    for _ in range(25):
        path = chance.choice(files)
        whole = damage(path, chance)
        errors = [r.reason for r in ifixai.audit([tmp_path]).results if r.status is ifixai.ERROR]
        assert errors == [], path.read_text()
        path.write_text(whole)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_named_and_cannot_pass(tmp_path, name):
    WRITERS[name](tmp_path)
    for path in [
        path
        for path in tmp_path.rglob("*.json")
        if path.name not in ("debug.json", "response.json")
    ]:
        whole = path.read_text()
        for kept in (10, len(whole) - 10):
            path.write_text(whole[:kept])
            run = ifixai.audit([tmp_path], select=["RUN000"])
            failures = [f"{r.subjects} {f.message}" for r in run.results for f in r.findings]
            assert run.status is ifixai.FAIL, (path, kept)
            assert any(str(path) in failure for failure in failures), (path, kept)
        path.write_text(whole)
