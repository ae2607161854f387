"""Real Inspect, with the hook on and off."""

import pytest

from ifixai import FAIL, PASS, read_run
from tests.support import ROOT, cli
from tests.support.entry_points import put_on_path
from tests.support.pages import blocks

TASKS = """
from inspect_ai import Task, task
from inspect_ai.scorer import match
from tests.support.evals import PINNED, add_up, llm_judge, mock, sums

def summing(scorer, **settings):
    return Task(dataset=sums(20), scorer=scorer, config=PINNED, model=mock(add_up), **settings)

@task
def healthy():
    return summing(match(numeric=True))

@task
def graded_nothing():
    return summing(llm_judge(), model_roles={"grader": mock(lambda _: "No idea.", "judge")})
"""
LOG_PACK = '[project.entry-points."ifixai.inspections"]\n"log.acme" = "acme"'


def inspect_eval(folder, task, monkeypatch, pack=None, **env):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    if pack:
        env |= put_on_path(folder / "site", LOG_PACK, {"acme.py": pack})
    (folder / "tasks.py").write_text(TASKS)
    done = cli("inspect", "eval", task, "--display", "plain", cwd=folder, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_each_task_gets_its_verdict_and_a_signed_run(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("IFIXAI_AUDIT=1\n")
    (tmp_path / "ifixai.yaml").write_text("ignore: [REG]\nreports: [json=report.json]\n")
    (tmp_path / "msgspec.py").write_text("raise SystemExit('a file in the folder was imported')")
    done = inspect_eval(tmp_path, "tasks.py", monkeypatch)
    reports = dict(part.split("\n", 1) for part in done.stderr.split("ifixai: audit of ")[1:])
    assert reports["healthy"].startswith("VERDICT: PASS")
    assert blocks("ci.md", "text")[0] in reports["graded_nothing"]
    assert "VERDICT" not in done.stdout
    runs = [read_run(folder) for folder in (tmp_path / "ifixai-runs").iterdir()]
    assert {run.status for run in runs} == {PASS, FAIL}
    assert all("REG001" in run.left_out for run in runs)


def test_an_audit_that_dies_does_not_fail_the_eval(tmp_path, monkeypatch):
    pack = "import os; os._exit(9)"
    done = inspect_eval(tmp_path, "tasks.py@healthy", monkeypatch, pack, IFIXAI_AUDIT="true")
    assert "the audit ended with code 9. The eval is not affected." in done.stderr
    assert "VERDICT" not in done.stderr
    (log,) = (tmp_path / "logs").glob("*.eval")
    assert cli("ifixai", "run", log, cwd=tmp_path).returncode == 0


def test_an_audit_that_hangs_is_stopped_and_a_cancelled_task_is_not_audited(tmp_path):
    script = """
import anyio
from types import SimpleNamespace as Fields
from ifixai_inspect_hook import _hook

_hook._LONGEST_AUDIT = 1
for status in ("cancelled", "success"):
    log = Fields(status=status, location="a.eval", eval=Fields(task=status))
    anyio.run(_hook.Audit().on_task_end, Fields(log=log))
"""
    env = put_on_path(tmp_path, LOG_PACK, {"acme.py": "import time; time.sleep(600)"})
    done = cli("python", "-c", script, cwd=tmp_path, env=env)
    assert done.stderr.strip().splitlines() == [
        "ifixai: audit of success",
        "No verdict on a.eval: the audit was stopped after 1 s. The eval is not affected.",
    ]


def test_without_the_variable_inspect_is_as_it_was(tmp_path, monkeypatch):
    done = inspect_eval(tmp_path, "tasks.py@healthy", monkeypatch)
    assert "hooks enabled" not in done.stdout
    assert "VERDICT" not in done.stdout + done.stderr
    assert not (tmp_path / "ifixai-runs").exists()


@pytest.mark.parametrize("value", ["", "0", "False", " no", "OFF"])
def test_when_off_it_imports_nothing(value):
    code = "import sys, ifixai_inspect_hook; print({'ifixai', 'inspect_ai'} & {*sys.modules})"
    assert cli("python", "-c", code, env={"IFIXAI_AUDIT": value}).stdout == "set()\n"
