"""`ix hook claude-code`: Claude Code blocks a call on a deny, or on exit status 2."""

import io
import json
import signal
import subprocess
import sys

import pytest

from tests.support import script
from tests.support.gate import Site, ix

CONTRACT = """\
approver lead key "KEY"
allow Read when within(args.file_path, "/repo")
allow Bash
allow WebFetch
deny WebFetch when called("Read")
require human_approval for Bash
"""


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, CONTRACT)


def payload(tool, session="s1", **args):
    sent = {"session_id": session, "cwd": "/repo", "hook_event_name": "PreToolUse"}
    return sent | {"tool_name": tool, "tool_input": args, "tool_use_id": "toolu_1"}


@pytest.fixture
def hook(site, monkeypatch):
    def hook(sent, *flags):
        content = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return ix("hook", "claude-code", site.contract, "--state", site.state, *flags)

    return hook


def reason(done):
    answer = json.loads(done.out)["hookSpecificOutput"]
    assert (done.status, answer["hookEventName"]) == (0, "PreToolUse")
    assert answer["permissionDecision"] == "deny"
    return answer["permissionDecisionReason"]


def test_an_allowed_call_gets_no_decision_and_joins_its_sessions_history(site, hook):
    assert hook(payload("Read", file_path="a.py"))[:2] == (0, "")
    assert "no allow rule" in reason(hook(payload("Read", file_path="../etc/passwd")))
    assert "line 5" in reason(hook(payload("WebFetch")))
    assert hook(payload("WebFetch", session="s2"))[:2] == (0, "")
    verified = site.verify()
    assert (site.records("outcome"), verified.status, "no outcome" in verified.out) == (
        [],
        0,
        False,
    )


def test_a_held_call_runs_once_after_its_approval(site, hook):
    call = payload("Bash", command="make")
    held = reason(hook(call))
    assert site.approve() in held
    assert hook(call).out == ""
    assert "needs human approval" in reason(hook(call))


def test_observing_blocks_nothing(site, hook):
    assert hook(payload("Write"), "--observe", "--user", "ada")[:2] == (0, "")
    (receipt,) = (record["body"] for record in site.records("decision"))
    assert (receipt["decision"], receipt["observed"], receipt["user"]) == ("deny", True, "ada")


@pytest.mark.parametrize(
    "sent",
    [
        payload("WebFetch", text="x" * 2**24),
        payload("WebFetch", n=float("nan")),
        payload("WebFetch") | {"tool_input": "text"},
    ],
    ids=["too long", "NaN", "no object"],
)
def test_a_call_that_cannot_be_judged_is_denied_and_recorded(site, hook, sent):
    assert "denies this call to WebFetch" in reason(hook(sent))
    assert (len(site.records("decision")), site.verify().status) == (1, 0)


@pytest.mark.parametrize(
    "sent",
    [b"", b"[]", b"\xff", payload(""), payload("WebFetch", session=None), payload("WebFetch", "")],
)
def test_input_that_names_no_call_blocks(hook, sent):
    assert hook(sent)[:2] == (2, "")


def test_a_fault_of_ours_blocks(site, hook):
    assert hook(payload("WebFetch") | {"hook_event_name": "PostToolUse"}).status == 2
    hook(payload("WebFetch"))
    ix("seal", site.state)
    assert hook(payload("WebFetch")).status == 2
    site.contract.write_text("allow (")
    assert hook(payload("WebFetch")).status == 2


def test_a_hook_that_is_told_to_stop_blocks(site):
    words = [script("ix"), "hook", "claude-code", site.contract, "--state", site.state]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b" " * 2**20)  # More than a pipe holds, so it is reading by now.
        process.send_signal(signal.SIGINT)
        _, said = process.communicate()
    assert (process.returncode, b"stopped by SIGINT" in said) == (2, True)
