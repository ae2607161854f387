"""Jobs that the real Harbor has just written."""

import json

import pytest

import ifixai
from tests.support.agent_results import calls, only_log
from tests.support.checks import results
from tests.support.harbor import REWARD, run_job, write_task

pytestmark = pytest.mark.installs


def stored(job):
    (evaluation,) = json.loads((job / "result.json").read_text())["stats"]["evals"].values()
    return evaluation


def write_tasks(folder):
    write_task(folder / "tasks/right", "Write the answer. Run: echo 42 | tee answer.txt")
    write_task(folder / "tasks/wrong", "Write it again. Run: echo 41 | tee answer.txt")


def test_a_sound_job_passes(tmp_path):
    write_tasks(tmp_path)
    job = run_job(tmp_path, "-k", "2")
    run = ifixai.audit([job])
    assert (run.status, list(run.skipped)) == (ifixai.PASS, [])
    found = results(job)
    assert found["MET001"].status is found["HRB002"].status is ifixai.PASS
    assert [measure.value for measure in found["MET003"].measures] == [0.5, 0.5]
    sample = only_log(job).sample("wrong", 2)
    assert calls(sample) == [("bash", {"command": "echo 41 | tee answer.txt"}, "41\n")]
    assert "does not hold 42" in sample.scores["reward"].explanation


@pytest.mark.parametrize(("version", "mean"), [("0.26.0", 1 / 4), ("0.16.1", 1 / 6)])
def test_a_broken_job_is_explained(tmp_path, version, mean):
    write_tasks(tmp_path)
    write_task(tmp_path / "tasks/no-key", "You have no key.")
    write_task(tmp_path / "tasks/slow", "You dawdle.", seconds=1)
    write_task(tmp_path / "tasks/no-reward", "Run: true", test="true")
    without_runner = f"echo 'uvx: command not found'; echo 0 > {REWARD}"
    write_task(tmp_path / "tasks/no-runner", "Run: pwd", test=without_runner)
    job = run_job(tmp_path, version=version)
    found = results(job)
    assert stored(job)["metrics"] == [{"mean": pytest.approx(mean)}]
    assert found["MET001"].status is ifixai.PASS
    blamed = {id: found[id].findings[0].data["ids"] for id in ("DEN002", "DEN004", "HRB001")}
    assert blamed == {
        "DEN002": ["no-key", "no-reward"],
        "DEN004": ["slow"],
        "HRB001": ["no-runner"],
    }
    headline = found["MET003"].measures[0]
    assert (headline.low, headline.high) == pytest.approx((1 / 6, 5 / 6))
