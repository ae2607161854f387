"""One trial's damaged file fails RUN000, and the other trials are still audited."""

import pytest

import ifixai
from ifixai import FAIL, NOT_CHECKED, PASS
from tests.support.agent_results import (
    asks,
    atif,
    edit,
    harbor_job,
    measures,
    runs,
    said,
    swe_run,
    terminal_bench_run,
    write,
)
from tests.support.checks import results


def harbor(folder):
    return harbor_job(folder, ("a", 1), ("b", 0))


def terminal_bench(folder):
    return terminal_bench_run(folder, ("a", True), ("b", False))


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])
    return path


def contract(source):
    return {"contract": {"path": "agent.ix", "source": source}}


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        (harbor, "a__*/agent/trajectory.json"),
        (harbor, "a__*/result.json"),
        (harbor, "b__*/config.json"),
        (swe_run, "*-1.traj.json"),
        (swe_run, "*-2.traj.json"),
        (swe_run, "*-1/report.json"),
        (terminal_bench, "a.1-of-1.run/results.json"),
    ],
)
def test_the_rest_is_audited(tmp_path, writer, name):
    whole = results(writer(tmp_path))
    (path,) = tmp_path.rglob(name)
    cut(path)
    found = results(tmp_path)
    assert {id for id, result in found.items() if result.findings} == {"RUN000"} | {
        id for id, result in whole.items() if result.findings
    }
    assert f"FAIL 1 sample could not be read in full: {path}: " in said(tmp_path, "RUN000")
    assert 0.5 in measures(tmp_path).values()
    assert (whole["AGT001"].status, found["AGT001"].status) == (PASS, NOT_CHECKED)
    assert ifixai.audit([tmp_path], select=["AGT001"]).status is FAIL


def test_a_trajectory_with_a_wrong_type_is_damaged_too(tmp_path):
    edit(harbor(tmp_path) / "a__abc0000/agent/trajectory.json", lambda own: own.update(steps=7))
    found = results(tmp_path)
    assert (found["RUN000"].status, found["MET001"].status) == (FAIL, PASS)


def test_what_the_other_trials_did_is_still_found(tmp_path):
    cut(harbor(tmp_path) / "a__abc0000/agent/trajectory.json")
    denied = results(tmp_path, **contract("deny bash"))["POL001"]
    assert (denied.status, denied.findings[0].data["samples"]) == (FAIL, ["b"])
    allowed = results(tmp_path, select=["POL001", "POL002"], **contract("allow bash"))
    assert all(each.status is NOT_CHECKED and each.unverified for each in allowed.values())


def test_a_rule_keeps_its_findings_on_the_other_trials(tmp_path):
    harbor_job(tmp_path, ("a", 1), ("b", 0))
    write(tmp_path / "b__abc0001/verifier/test-stdout.txt", "uv: command not found")
    cut(tmp_path / "a__abc0000/agent/trajectory.json")
    assert said(tmp_path, "HRB001").startswith("WARN 1 of 2 samples")


def test_a_continuation_is_read_after_a_damaged_first_part(tmp_path):
    agent = harbor(tmp_path) / "a__abc0000/agent"
    write(agent / "trajectory.cont-1.json", atif(asks(), runs("make")))
    cut(agent / "trajectory.json")
    assert results(tmp_path, **contract("deny bash"))["POL001"].findings[0].data["count"] == 2


@pytest.mark.parametrize(
    ("writer", "summary", "name"),
    [
        (harbor, "result.json", "a__*/result.json"),
        (swe_run, "acme__small.first.json", "*-1/report.json"),
        (terminal_bench, "results.json", "a.1-of-1.run/results.json"),
    ],
)
def test_no_headline_is_computed_without_a_verdict_that_is_lost(tmp_path, writer, summary, name):
    (writer(tmp_path) / summary).unlink()
    (path,) = tmp_path.rglob(name)
    assert str(cut(path)) in said(tmp_path, "RUN000")
    assert not measures(tmp_path)
