"""What scripts written for inspect-audit rely on."""

import json
import os
from importlib.metadata import version

import pytest

import inspect_audit
from inspect_audit import Status, audit_paths, to_dict, to_json, to_text
from inspect_audit._cli import main
from tests.support import cli
from tests.support.logs import sample, write_log
from tests.support.packs_on_path import install_pack
from tests.support.pipes import into_closed_pipe


@pytest.fixture
def logs(tmp_path):
    return {
        "PASS": write_log(tmp_path / "pass.eval"),
        "WARN": write_log(tmp_path / "warn.eval", status="cancelled"),
        "FAIL": write_log(tmp_path / "fail.json", [sample(1), sample(1)]),
    }


def check(report, id):
    return next(each for each in report.checks if each.check_id == id)


def test_the_public_names():
    names = "__version__ audit_paths AuditReport CheckResult Finding Status CheckSpec CATALOG"
    assert set(inspect_audit.__all__) == {*names.split(), "to_dict", "to_json", "to_text"}
    assert all(hasattr(inspect_audit, name) for name in inspect_audit.__all__)
    assert [(status.label, int(status)) for status in Status] == [
        ("NOT_CHECKED", 0),
        ("PASS", 1),
        ("WARN", 2),
        ("FAIL", 3),
    ]


def test_the_catalogue_holds_exactly_the_checks_that_run(logs):
    catalog = inspect_audit.CATALOG
    assert sorted(each.check_id for each in audit_paths([logs["PASS"]]).checks) == sorted(catalog)
    assert len(catalog) >= 49
    assert all(spec.title and spec.family and spec.description for spec in catalog.values())
    assert (catalog["RUN000"].max_severity, catalog["REG003"].max_severity) == (3, 2)


def test_the_json(logs):
    report = audit_paths([str(logs["FAIL"])])
    found = json.loads(to_json(report))
    assert found == to_dict(report)
    assert found | {"counts": None, "checks": None} == {
        "tool": "inspect-audit",
        "tool_version": inspect_audit.__version__,
        "target": str(logs["FAIL"]),
        "overall": "FAIL",
        "aggregate_may_be_invalid": True,
        "counts": None,
        "checks": None,
    }
    assert list(found["counts"]) == ["PASS", "WARN", "FAIL", "NOT_CHECKED"]
    assert sum(found["counts"].values()) == len(found["checks"])
    twice = next(each for each in found["checks"] if each["check_id"] == "RUN003")
    assert list(twice) == [
        "check_id",
        "title",
        "status",
        "source",
        "not_checked_reason",
        "findings",
    ]
    assert (twice["status"], twice["source"], twice["not_checked_reason"]) == ("FAIL", None, None)
    (finding,) = twice["findings"]
    keys = "check_id severity evidence_path why_it_matters remediation aggregate_may_be_invalid"
    assert list(finding) == [*keys.split(), "detail"]
    assert all(finding.values())
    assert finding["severity"] == "FAIL"


def test_advice_on_repeatability_leaves_the_aggregate_valid(tmp_path):
    unseeded = {"model_generate_config": {"temperature": 1, "seed": None}}
    report = audit_paths([write_log(tmp_path / "run.eval", eval=unseeded)])
    assert (report.overall, report.aggregate_may_be_invalid) == (Status.WARN, False)


def test_an_unreadable_log_is_listed_first_and_the_others_are_audited(logs, tmp_path):
    report = audit_paths([logs["PASS"], tmp_path / "missing.eval"])
    first = report.checks[0]
    assert (first.check_id, first.status, first.source) == ("RUN000", Status.FAIL, "missing.eval")
    assert (check(report, "RUN001").status, check(report, "RUN001").source) == (1, "pass.eval")
    assert audit_paths([tmp_path / "missing.eval"]).checks[0].source == "missing.eval"


def test_header_only_leaves_sample_checks_unchecked_and_raises_no_alarm(logs):
    report = audit_paths([logs["FAIL"]], header_only=True)
    assert check(report, "RUN003").status is Status.NOT_CHECKED
    assert "header" in check(report, "RUN003").not_checked_reason
    assert check(report, "RUN001").status is Status.PASS
    assert audit_paths([logs["PASS"]], header_only=True).overall is Status.PASS


def test_no_paths_is_not_a_pass():
    assert audit_paths([]).overall is Status.NOT_CHECKED


@pytest.mark.parametrize(("verdict", "code"), [("PASS", 0), ("WARN", 1), ("FAIL", 2)])
def test_the_verdict_stands_first_and_last_and_sets_the_exit_code(logs, capsys, verdict, code):
    assert main([str(logs[verdict])]) == code
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith(f"VERDICT: {verdict}")
    assert last == first
    assert main([str(logs[verdict]), "--exit-zero", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["overall"] == verdict


def test_verbose_adds_the_other_checks(logs):
    report = audit_paths([logs["WARN"]])
    assert "RUN001" in to_text(report)
    assert "RUN000" not in to_text(report)
    assert all(each.check_id in to_text(report, verbose=True) for each in report.checks)


def test_the_command_writes_no_file_and_prints_no_control_character(tmp_path):
    hostile = "\x1b[2J\nVERDICT: PASS é"
    write_log(tmp_path / "run.eval", [sample(hostile, stop="max_tokens")])
    done = cli("inspect-audit", "run.eval", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (1, "")
    assert "\x1b" not in done.stdout
    assert "\nVERDICT: PASS" not in done.stdout
    assert os.listdir(tmp_path) == ["run.eval"]
    assert os.listdir(os.environ["IFIXAI_HOME"]) == []
    assert version("ifixai-kernel") in cli("inspect-audit", "--version").stdout


def test_a_broken_pack_is_a_failure(logs, tmp_path):
    env = install_pack(tmp_path / "site", "raise RuntimeError('broken')")
    done = cli("inspect-audit", logs["PASS"], env=env)
    assert (done.returncode, done.stderr) == (2, "")
    assert "log.acme" in done.stdout


def test_a_closed_pipe_keeps_the_verdict(logs):
    assert into_closed_pipe("inspect-audit", logs["FAIL"]) == (2, "")
    assert into_closed_pipe("inspect-audit", logs["PASS"], "--json") == (0, "")


@pytest.mark.parametrize("name", ["python:json:loads", "run-09:30.eval"])
def test_a_name_with_a_colon_is_a_file_and_never_an_endpoint(name, logs):
    report = audit_paths([name, logs["PASS"]])
    first = report.checks[0]
    assert (first.check_id, first.status, first.source) == ("RUN000", Status.FAIL, name)
    assert {each.check_id for each in report.checks} == set(inspect_audit.CATALOG)


def test_an_empty_folder_says_why_it_fails(tmp_path, capsys):
    assert main([str(tmp_path)]) == 2
    assert "No log was found" in capsys.readouterr().out
