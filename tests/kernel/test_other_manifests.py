"""Manifests that `ifixai run` did not write: a command's own, IX bundles and gate state."""

import shutil
from pathlib import Path

import pytest

from ifixai import (
    WARN,
    Attachment,
    Entry,
    Finding,
    Inspected,
    Measure,
    NotChecked,
    UsageError,
    audit,
    read_run,
)
from ifixai.commands import sign_run
from tests.support import ROOT
from tests.support.pages import blocks
from tests.support.toy import command, toy

STORED = ROOT / "tests/compatibility/stored/format-1"


def test_a_command_signs_its_own_results(site):
    def too_few():
        raise NotChecked("It takes three.")
        yield

    subjects = [Inspected(name, "log", name * 64, {"model": name}) for name in "ab"]
    results = [
        (Entry("RNK001", "A score"), ["a"], [Measure("score", 0.5, 10), Attachment("rows", [1])]),
        (Entry("RNK002", "No tie", WARN), ["a", "b"], [Finding("They tie.")]),
        (Entry("RNK003", "No cycle"), ["a", "b"], too_few()),
    ]
    run = sign_run(Path("out"), subjects, results, options={"seed": 1})
    assert [result.status for result in run.results] == ["PASS", "WARN", "NOT_CHECKED"]
    assert (run.status, run.subjects, run.options) == ("WARN", subjects, {"seed": 1})
    assert run.attachment(run.results[0], "rows") == [1]
    assert "verdict WARN" in command("verify", "out").out
    assert "They tie." in command("report", "out").out
    with pytest.raises(UsageError, match="holds a run already"):
        sign_run(Path("out"), subjects, [])


@pytest.mark.parametrize(
    ("harm", "said"),
    [(Path.unlink, "is missing"), (lambda file: file.write_text("{}"), "was changed")],
)
def test_a_bundle_is_invalid_once_a_file_of_it_is_touched(site, harm, said):
    shutil.copytree(STORED / "ix-bundles/completed", "bundle")
    sound = command("verify", "bundle")
    assert sound.code == 0 and "NOT" not in sound.out
    harm(Path("bundle/summary.json"))
    ended = command("verify", "bundle")
    assert ended.code == 1 and ended.out.startswith(f"INVALID: bundle\n  summary.json {said}")
    assert command("verify", "bundle", "--json").json["status"] == "invalid"
    assert command("report", "bundle").code == 1


def test_a_gates_owner_is_told_to_audit_its_state_and_not_to_resume_it(site):
    shutil.copytree(STORED / "ix-gate/state", "state")
    manifest = Path("state/manifest.jsonl")
    manifest.write_bytes(b"".join(manifest.read_bytes().splitlines(keepends=True)[:2]))
    ended = command("report", "state")
    assert ended.code == 3 and "ifixai run state" in ended.err
    assert "resume" not in ended.out + ended.err
    assert "still in use" in command("verify", "state").out


def test_the_manuals_provider_and_command_work_as_printed(site):
    provider, counter = blocks("extending.md", "python")
    site.install("toy_menu", provider, providers={"menu": "open_menu"})
    site.install("toy_count", counter, commands={"count": ""})
    toy("lunch/today.txt", "# menu", "soup", "pie")
    assert [each.name for each in audit("lunch").subjects][1] == "lunch/today.txt#pie"
    log = ROOT / "providers/ifixai_providers/logs/demo/healthy.eval"
    assert command("count", log, "--out", "counted").code == 0
    assert read_run("counted").results[0].measures[0].value == 20
    assert command("verify", "counted", "--file", log).code == 0
