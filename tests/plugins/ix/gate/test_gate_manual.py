"""The examples in the gate's manual, run as they are printed."""

import io
import re
import runpy
import shlex
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from ifixai.keys import create_key, key_text
from ix.cli import main
from tests.support import ROOT

PLACEHOLDERS = {
    "ed25519:SIGNER": "ed25519:[0-9a-f]{64}",
    "head HEAD": "head [0-9a-f]{64}",
    "DIGEST": "[0-9a-f]{64}",
}
PROGRAMS = {
    "ix": main,
    "cp": lambda words: shutil.copy(*words),
    "python": lambda words: runpy.run_path(words[0]),
}


@pytest.mark.parametrize(
    ("tasks", "commands"), [("rules python", 3), ("sessions", 1), ("rollout audit", 11)]
)
def test_the_walk_through(tmp_path, monkeypatch, tasks, commands):
    monkeypatch.chdir(tmp_path)
    page = "".join((ROOT / f"docs/gate-{task}.md").read_text("utf-8") for task in tasks.split())
    key = key_text(create_key(tmp_path / "approver.key").public_key())
    for name, text in re.findall(r"^```\w+ (\S+)\n(.*?)^```", page, re.M | re.S):
        (tmp_path / name).write_text(text.replace("ed25519:PUBLIC_KEY", key))
    session = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S))
    steps = [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.M)[1:]]
    assert len(steps) == commands
    request = ""
    for line, expected in steps:
        name, *words = shlex.split(line.replace("REQUEST_ID", request))
        monkeypatch.setattr(sys, "argv", words)
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
            PROGRAMS[name](words)
        shown = out.getvalue()
        for placeholder, pattern in PLACEHOLDERS.items():
            shown = re.sub(pattern, placeholder, shown)
        if found := re.search("[0-9a-f]{32}", shown):
            request = found[0]
            shown = shown.replace(request, "REQUEST_ID")
        assert shown == expected
