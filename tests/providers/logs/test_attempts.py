"""Which logs of a folder count."""

from pathlib import Path

import ifixai
from tests.support.logs import DROP, write_log


def attempt(path, created, status="success", **run):
    write_log(path, status=status, eval={"created": created, **run})


def replaced(folder):
    subjects = ifixai.audit([folder], select=["RUN001"]).subjects
    return {Path(s.name).name: Path(s.superseded_by).name for s in subjects if s.superseded_by}


def test_the_latest_attempt_goes_by_the_moment_and_not_by_name_or_clock_face(tmp_path):
    attempt(tmp_path / "a.eval", "2026-01-05T08:00:00-05:00")
    attempt(tmp_path / "b.eval", "2026-01-05T12:00:00+00:00", "error")
    attempt(tmp_path / "c.json", "2026-01-05T11:00:00", "error")
    assert replaced(tmp_path) == {"b.eval": "a.eval", "c.json": "a.eval"}


def test_nothing_is_replaced_without_proof(tmp_path):
    early, late = "2026-01-05T09:00:00Z", "2026-01-05T10:00:00Z"
    attempt(tmp_path / "failed.eval", early, "error")
    attempt(tmp_path / "same-moment.eval", early)
    attempt(tmp_path / "no-date.eval", "yesterday")
    attempt(tmp_path / "other-id.eval", late, task_id="task-2")
    attempt(tmp_path / "other-model.eval", late, model="acme/large")
    attempt(tmp_path / "no-id-1.eval", early, task_id=DROP)
    attempt(tmp_path / "no-id-2.eval", late, task_id=DROP)
    assert replaced(tmp_path) == {}


def test_a_merged_log_replaces_the_shards_that_it_lists(tmp_path):
    shards = tmp_path / "run.shards"
    attempt(shards / "0/first-try.eval", "2026-01-05T09:00:00Z", "error")
    attempt(shards / "0/retry.eval", "2026-01-05T09:10:00Z")
    attempt(shards / "1/added-later.eval", "2026-01-05T09:30:00Z")
    ledger = {"ledger": [{"shard": "0", "log": "retry.eval"}]}
    attempt(tmp_path / "run.eval", "2026-01-05T09:20:00Z", shards=ledger)
    assert replaced(tmp_path) == {"first-try.eval": "run.eval", "retry.eval": "run.eval"}

    attempt(tmp_path / "run.eval", "2026-01-05T09:20:00Z", "started", shards=ledger)
    assert replaced(tmp_path) == {"first-try.eval": "retry.eval"}


def test_a_recovered_log_replaces_the_one_that_crashed(tmp_path):
    attempt(tmp_path / "run.eval", "2026-01-05T09:00:00Z", "started")
    attempt(tmp_path / "run-recovered.eval", "2026-01-05T09:00:00Z", "error")
    assert replaced(tmp_path) == {"run.eval": "run-recovered.eval"}
