"""Runs, a key and a configuration as an earlier release stored them. Never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest

from ifixai import _plugins, keys, read_run
from ifixai_commands._config import load_config
from tests.support.toy import command

FORMATS = sorted(runs.parent for runs in Path(__file__).with_name("stored").glob("format-*/runs"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name, autouse=True)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param / "runs", tmp_path / "runs"))
    Path("not-secret.key").chmod(0o600)  # Git does not keep the mode.


def holds(now, then):
    """Whether all that a report said then is still said. It may say more."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_sealed_run_verifies_and_reads_whole():
    then = json.loads(Path("sealed.json").read_text(encoding="utf-8"))
    verified = command("verify", "sealed", "--key", "not-secret.key.pub", "--head", then["head"])
    assert verified.code == 0
    assert holds(command("report", "sealed", "--report", "json").json, then)
    run = read_run("sealed")
    (live,) = (result for result in run.results if result.inspection == "DEC001")
    assert len(run.attachment(live, "cases")) == 15


def test_every_reporter_draws_it():
    for name in _plugins.names("reporters"):
        words = ("--report", f"{name}=out.{name}", "--signing-key", "not-secret.key")
        assert command("report", "sealed", *words).code == 0, name
        assert Path(f"out.{name}").stat().st_size


def test_a_stopped_run_keeps_its_calls_and_its_reason():
    run = read_run("stopped", "not-secret.key.pub")
    assert (run.sealed, run.pending, run.subjects[0].calls) == (False, 1, 2)
    assert "budget" in run.stopped


def test_the_key_and_the_configuration_load():
    public = keys.load_private_key(Path("not-secret.key")).public_key()
    assert public == keys.load_public_key(Path("not-secret.key.pub"))
    config, _ = load_config(Path("ifixai.yaml"))
    assert [waiver.check for waiver in config.waivers] == ["MET003", "SCO004"]


def test_a_killed_run_compares_the_logs_on_record_with_the_others():
    """Release 1.0 had finished a/one.json. The others are its twin, and one with another key."""
    command("resume", "killed", "--key", "not-secret.key")
    run = read_run("killed", "not-secret.key.pub")
    (finding,) = next(each for each in run.results if each.inspection == "XRN004").findings
    assert run.sealed and finding.data["ids"] == ["2"] and len(finding.subjects) == 3


def test_a_stopped_run_is_finished_with_the_calls_that_it_paid_for():
    command("resume", "stopped", "--key", "not-secret.key")
    run = read_run("stopped", "not-secret.key.pub")
    assert run.sealed and run.subjects[0].calls > 2
    assert '"upgrade"' in Path("stopped/manifest.jsonl").read_text(encoding="utf-8")
