"""Fuzz the gate's messages: python tests/fuzz/fuzz_gate.py -max_total_time=600 [CORPUS]

Each input is a conversation: lines that start with `<` come from the server. Nothing may raise,
and what reaches the server must be one line that an independent reading of the contract allows.
"""

import json
import posixpath
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ix"]):
    from ix import parse
    from ix.contract import Contract
    from ix.gate import relay
    from ix.gate.keeper import Keeper

CONTRACT = Contract(
    parse("""
allow read when within(args.path, "/repo")
allow pay
deny pay when args.amount > 500
allow fetch when host(args.url) == "a.example" or argv(args.url)[0] in ["ls", null]
allow mail when each(args.to, glob(lower(item.name), "*@a.?xample"))
allow mcp:prompts.get
""")
)
SEEDS = [
    {"name": "read", "arguments": {"path": "/repo/a/../b"}},
    {"name": "pay", "arguments": {"amount": 499.5}, "requestState": "s", "_meta": {}},
    {"name": "fetch", "arguments": {"url": "https://a.example:1/"}},
    {"name": "mail", "arguments": {"to": [{"name": "b@a.example"}]}},
]
ANSWER = b'\n<[{"id":1,"result":{"tools":[{"name":"pay"}],"resultType":"input_required"}}]'
relay.warn = lambda message: None


def check_forwarded(line):
    check_line(line)
    message = json.loads(line)
    assert all(key == "method" for key in message if key.casefold() == "method")
    assert message.get("method") != "resources/read"
    if message.get("method") == "tools/call":
        name, arguments = message["params"]["name"], message["params"]["arguments"]
        assert message["id"] is not None
        assert name in ("read", "pay", "fetch", "mail")
        if name == "pay":
            assert type(arguments["amount"]) in (int, float)
            assert arguments["amount"] <= 500
        if name == "read":
            assert posixpath.normpath(arguments["path"]).lstrip("/").split("/")[0] == "repo"


def check_line(line):
    assert line.isascii()
    assert len(line.splitlines()) == 1
    assert isinstance(json.loads(line), dict)
    assert b"internal fault" not in line


def converse(data):
    gate = relay.Relay(Keeper(CONTRACT, None, None), "", check_line, check_forwarded)
    for line in data.split(b"\n"):
        if line.startswith(b"<"):
            gate.from_server(line[1:] + b"\n")
        else:
            gate.from_client(line + b"\n")
    gate.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as seeds:
        for method in ("tools/call", "tools/list", "resources/read", "prompts/get"):
            for params in SEEDS:
                message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                name = f"{method.replace('/', '-')}-{params['name']}"
                Path(seeds, name).write_bytes(json.dumps(message).encode() + ANSWER)
        atheris.Setup([*sys.argv, seeds], converse)
        atheris.Fuzz()
