"""Contracts, gates and approvers for tests of the policy and the gate."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ifixai.keys import create_key, key_text
from ix import parse
from ix.cli import main
from ix.contract import Contract, read_contract
from ix.gate import Guard, Refused
from ix.gate.keeper import Keeper
from ix.gate.relay import Relay
from ix.policy.decision import decide
from tests.support import script

ANY_KEY = "ed25519:" + "ab" * 32
ECHO_SERVER = [sys.executable, "-S", str(Path(__file__).with_name("mcp_echo.py"))]

WORKED = """\
let root = "/repo"
approver release_lead key "KEY"
capability mcp__mail__* is egress
capability web-fetch is egress
allow mcp__fs__* when within(args.path, root)
allow web-fetch when host(args.url) == "docs.example.com"
allow mcp__mail__send when each(args.to, item in ["ops@example.com"])
allow bash
allow pay
deny @egress when called("mcp__fs__read", glob(path(prev.args.path), "*/.env"))
deny pay when args.amount > 500 or count("pay") >= 2 reason "Spending limit"
require human_approval for bash when argv(args.command)[0] not in ["ls", "pwd"]
require human_approval for pay when args.amount > 100
"""
READ_SECRET = "mcp__fs__read", {"path": "/repo/src/../.env"}
SEND_MAIL = "mcp__mail__send", {"to": ["ops@example.com"]}
PAY_5, PAY_250 = ("pay", {"amount": 5}), ("pay", {"amount": 250})


class Done(NamedTuple):
    status: int
    out: str
    err: str


def ix(*words):
    """The `ix` command, in this process."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, words)))
    return Done(status, out.getvalue(), err.getvalue())


def contract(source, **scope):
    return Contract(parse(source.replace("KEY", ANY_KEY)), **scope)


def decision(source, tool="t", args=None, earlier=(), **scope):
    enforced = contract(source, **scope)
    history = enforced.policy.history()
    for call in earlier:
        history.add(enforced.call(*call))
    return decide(enforced.rules, history, enforced.call(tool, {} if args is None else args))


def request(id, tool, args=None, **params):
    params = {"name": tool, **({} if args is None else {"arguments": args}), **params}
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}


def verdict_of(reply):
    """What the gate decided, as its client can tell."""
    if not reply["result"].get("isError"):
        return "allow"
    return "approval" if "needs human approval" in reply["result"]["content"][0]["text"] else "deny"


def checked(guard, tool, args=None):
    """What a guard decides."""
    try:
        guard.check(tool, args).finish("done")
    except Refused as refusal:
        return refusal.decision["decision"]
    return "allow"


class Site:
    """A folder with a contract, an approver's key and a state directory."""

    def __init__(self, folder, source=WORKED):
        self.folder, self.state = folder, folder / "state"
        self.contract, self.key = folder / "agent.ix", folder / "approver.key"
        self.signer = create_key(self.key)
        self.rewrite(source)

    def guard(self, **options):
        return Guard(self.contract, state=self.state, **options)

    def rewrite(self, source):
        self.contract.write_text(source.replace("KEY", key_text(self.signer.public_key())))

    def reject(self, id, reason, *flags):
        return ix(
            "reject", id, "--state", self.state, "--key", self.key, "--reason", reason, *flags
        )

    def pending(self):
        done = ix("pending", "--state", self.state)
        assert done.status == 0, done.err
        return [line.split("\t") for line in done.out.splitlines()]

    def approve(self, *flags):
        """Approve the newest request, and give its id."""
        id = self.pending()[-1][0]
        done = ix("approve", id, "--state", self.state, "--key", self.key, "--yes", *flags)
        assert done.status == 0, done.err
        return id

    def decide(self, tool, args, *flags):
        return ix("decide", self.contract, "--tool", tool, "--args", json.dumps(args), *flags)

    def records(self, type=None):
        lines = (self.state / "manifest.jsonl").read_bytes().splitlines()
        records = [json.loads(line)["record"] for line in lines]
        return [record for record in records if type in (None, record["type"])]

    def verify(self, *flags):
        return ix("verify", self.state, *flags)


class Wire:
    """A relay in this process, with the test as both client and server."""

    def __init__(self, site, prefix="", *, stateless=False, **scope):
        state = None if stateless else site.state
        self.keeper = Keeper(read_contract(site.contract, **scope), state, None)
        self.to_client, self.to_server = [], []
        self.relay = Relay(self.keeper, prefix, self.to_client.append, self.to_server.append)
        self._ids = count(1000)

    def client(self, message):
        """Send as the client. Gives what came back, and what went on."""
        self.relay.from_client(_line(message))
        return _drain(self.to_client), _drain(self.to_server)

    def server(self, message):
        self.relay.from_server(_line(message))
        return _drain(self.to_client)

    def call(self, tool, args=None, result=None, **params):
        """A whole call, which the server answers with `result`. Gives the reply."""
        id = next(self._ids)
        replies, forwarded = self.client(request(id, tool, args, **params))
        if forwarded:
            replies += self.server({"jsonrpc": "2.0", "id": id, "result": result or {}})
        (reply,) = replies
        return reply

    def verdict(self, *call, **params):
        return verdict_of(self.call(*call, **params))


class Gate:
    """The real `ix gate` in front of the echo server."""

    def __init__(self, site, *flags, server=None):
        self.log = site.folder / "received.jsonl"
        server = server or [*ECHO_SERVER, self.log]
        command = [
            script("ix"),
            "gate",
            site.contract,
            "--state",
            site.state,
            *flags,
            "--",
            *server,
        ]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, command)), **pipes)
        self._ids = count(1)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.__exit__(*error)

    def send(self, message):
        self.process.stdin.write(_line(message))
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, *call):
        self.send(request(next(self._ids), *call))
        return self.receive()

    def verdict(self, *call):
        return verdict_of(self.call(*call))

    def received(self):
        """What reached the servers of this site."""
        return [json.loads(line) for line in self.log.read_bytes().splitlines()]


def _line(message):
    return (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"


def _drain(lines):
    assert all(line.isascii() and len(line.splitlines()) == 1 for line in lines)
    messages, lines[:] = list(map(json.loads, lines)), []
    return messages
