"""Slips and accidents that would otherwise guard nothing, hang, or lose data."""

import fcntl
import functools
import os
import signal
import sys

import pytest

from ix import IXError
from ix.cli import main
from ix.gate import Denied, Guard, locking
from ix.gate.receipts import read_receipts
from tests.support.gate import PAY_5, Site, checked, ix


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def mcp_decorator():
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("test")
    return server, server.tool()


def pydantic_ai_decorator():
    from pydantic_ai import Agent

    agent = Agent("test")
    return agent, agent.tool_plain


@pytest.mark.parametrize("framework", [mcp_decorator, pydantic_ai_decorator])
def test_a_guard_above_a_frameworks_decorator(tmp_path, framework, capsys):
    guard = Guard(Site(tmp_path, "allow read").contract)
    _owner, register = framework()
    with pytest.raises(IXError, match="will call 'pay' unguarded; put"):

        @guard.tool
        @register
        def pay(amount: int) -> int:
            return amount

    @register
    @guard.tool(name="pay")
    def guarded(amount: int) -> int:
        return amount

    with pytest.raises(Denied):
        guarded(1)
    assert capsys.readouterr().err == ""

    @register
    def late(amount: int) -> int:
        return amount

    guard.tool(late)
    assert "will call 'late' unguarded" in capsys.readouterr().err


def test_a_guard_above_a_registry_warns_and_above_a_wrapper_does_not(tmp_path, capsys):
    guard, tools = Guard(Site(tmp_path, "allow *").contract), []

    @guard.tool
    @functools.cache
    def wrapped(): ...

    assert capsys.readouterr().err == ""

    @guard.tool(name="t")
    @(lambda function: tools.append(function) or function)
    def registered(): ...

    assert "another decorator has kept 't'" in capsys.readouterr().err


def test_a_held_lock_ends_in_a_message_and_a_deny(site, monkeypatch, capsys):
    monkeypatch.setattr(locking, "WARNS_AFTER", 0.01)
    monkeypatch.setattr(locking, "GIVES_UP_AFTER", 0.2)
    with site.guard() as guard:
        with (site.state / "manifest.jsonl").open() as suspended:
            fcntl.flock(suspended, fcntl.LOCK_EX)
            assert checked(guard, *PAY_5) == "deny"
            assert "waiting for another process" in (told := capsys.readouterr().err)
            assert "resume or end it" in told
            assert "resume or end it" in ix("seal", site.state).err
        assert checked(guard, *PAY_5) == "allow"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_gate_loses_no_receipt(site):
    site.guard().close()
    started = 0
    for calls in (1, 40, 90):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                guard = site.guard()
                while True:
                    permit = guard.check("bash", {"command": "ls"})
                    permit.finish(os.write(writing, b"."))
            finally:
                os._exit(1)
        os.close(writing)
        with open(reading, "rb", buffering=0) as ran:
            started += sum(len(ran.read(1)) for _ in range(calls))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            started += len(ran.read())
        assert len(read_receipts(site.state).receipts) >= started >= calls
    with site.guard() as guard:
        assert checked(guard, *PAY_5) == "allow"
    assert site.verify().status == 0


def test_verify_can_require_a_seal_or_a_head(site):
    with site.guard() as guard:
        early = read_receipts(site.state).head
        checked(guard, *PAY_5)
    manifest = site.state / "manifest.jsonl"
    uncut, head = manifest.read_bytes(), read_receipts(site.state).head
    flags = [["--sealed"], ["--head", early], ["--extends", early], ["--head", head.upper()]]
    assert [site.verify(*each).status for each in flags] == [2, 2, 0, 0]
    assert site.verify("--head", "").status == 2
    manifest.write_bytes(b"".join(uncut.splitlines(keepends=True)[:-1]))
    assert [site.verify(flag, head)[:2] for flag in ("--head", "--extends")] == [(2, "")] * 2
    assert site.verify("--sealed", "--head", ix("seal", site.state).out.split()[-1]).status == 0


@pytest.mark.parametrize("name", ["summary.json", "manifest.json", "manifest.jsonl"])
def test_evidence_overwrites_only_a_bundle(tmp_path, name):
    site, out = Site(tmp_path, "reply 1"), tmp_path / "out"
    out.mkdir()
    (out / name).write_text("{}")
    done = ix("evidence", site.contract, "--out", out)
    assert (done.status, f"its {name} would be overwritten" in done.err) == (2, True)
    assert [(each.name, each.read_text()) for each in out.iterdir()] == [(name, "{}")]
    (out / name).rename(out / "notes.txt")
    assert [ix("evidence", site.contract, "--out", out).status for _ in range(2)] == [0, 0]
    assert ix("verify", out, "--head", "0" * 64).status == 2


@pytest.mark.parametrize(("source", "status"), [("allow t", 0), ("allow", 2)])
def test_closed_streams_leave_the_exit_status(tmp_path, monkeypatch, source, status):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["check", str(Site(tmp_path, source).contract)]) == status
