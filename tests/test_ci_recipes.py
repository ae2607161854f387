"""The recipes of docs/ci.md, run as they are printed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from tests.support import ROOT, cli, missing
from tests.support.pages import blocks

WORKFLOW, PRE_COMMIT = blocks("ci.md", "yaml")
DEMO = ROOT / "providers/ifixai_providers/logs/demo"


def shell(script, folder, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path} | env
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True)


def audit_step(folder, logs):
    keygen, *_ = blocks("ci.md", "sh")
    assert shell(keygen, folder).returncode == 0
    for name in ("logs", "tmp"):
        (folder / name).mkdir()
    for log in logs:
        shutil.copy(DEMO / log, folder / "logs")
    steps = yaml.safe_load(WORKFLOW)["jobs"]["audit"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("name") == "Audit")
    (folder / "summary").touch()
    secret = (folder / "ci.key").read_text().strip()
    settings = {"GITHUB_STEP_SUMMARY": str(folder / "summary"), "TMPDIR": str(folder / "tmp")}
    return shell(script, folder, IFIXAI_KEY=secret, **settings)


@pytest.mark.parametrize(("logs", "code"), [(["healthy.eval"], 0), ([], 3)])
def test_the_job_passes_only_with_evidence(logs, code, tmp_path):
    assert audit_step(tmp_path, logs).returncode == code


def test_a_failed_job_leaves_its_reports_and_no_key(tmp_path):
    assert audit_step(tmp_path, ["graded-nothing.eval"]).returncode == 2
    assert "SCO004" in (tmp_path / "summary").read_text("utf-8")
    sarif = json.loads((tmp_path / "audit/ifixai.sarif").read_bytes())
    assert "SCO004" in {result["ruleId"] for result in sarif["runs"][0]["results"]}
    assert JUnitXml.fromfile(str(tmp_path / "audit/junit.xml")).failures == 2
    assert not any((tmp_path / "tmp").iterdir())
    verified = shell(blocks("ci.md", "sh")[1], tmp_path)
    assert verified.returncode == 0
    assert b"signed by ci.key.pub" in verified.stdout


@pytest.mark.service
def test_pre_commit_installs_and_runs_the_hooks(tmp_path):
    if not shutil.which("git"):
        missing("git")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    for name in ("kernel", "plugins", "inspections", "providers", "judges", "reporters"):
        shutil.copytree(ROOT / name, ours / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, ours)
    identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    commit = f"git init -q && git add . && git {identity} commit -qm first && git rev-parse HEAD"
    revision = shell(commit, ours).stdout.decode().strip()

    theirs.mkdir()
    config = PRE_COMMIT.replace("<address of your clone>", str(ours))
    (theirs / ".pre-commit-config.yaml").write_text(config.replace("<commit>", f"'{revision}'"))
    (theirs / "notes.txt").write_text("not a contract")
    (theirs / "a good one.ix").write_text("let total = 1\n")
    (theirs / "untidy.ix").write_text("let   total=1\n")
    (theirs / "BROKEN.IX").write_text("let total = 1\nlet = 2\n")
    assert shell(commit, theirs).returncode == 0
    env = {"PRE_COMMIT_HOME": tmp_path / "cache", "PIP_CONSTRAINT": ROOT / "requirements.lock"}

    first = cli("pre-commit", "run", "--all-files", cwd=theirs, env=env)
    assert first.returncode == 1
    assert "BROKEN.IX:2" in first.stdout, first.stdout
    assert (theirs / "untidy.ix").read_text() == "let total = 1\n"
    (theirs / "BROKEN.IX").write_text("let total = 2\n")
    second = cli("pre-commit", "run", "--all-files", cwd=theirs, env=env)
    assert second.returncode == 0, second.stdout
    assert second.stdout.count("Passed") == 2
