"""Twelve decisions under one contract, each through the dry run and through the gate."""

import json

import pytest

from tests.support.gate import PAY_5, PAY_250, READ_SECRET, SEND_MAIL, Gate, Site, Wire

SIGN = "sign for 250"
CASES = {
    "inside the root": ([], ("mcp__fs__read", {"path": "/repo/src/a.py"}), "allow", [5]),
    "beside the root": ([], ("mcp__fs__read", {"path": "/repo/../repo-old/a.py"}), "deny", []),
    "a longer name": ([], ("bash_session", {"command": "ls"}), "deny", []),
    "the host": ([], ("web-fetch", {"url": "https://DOCS.example.com:443/a"}), "allow", [6]),
    "the host as a user name": (
        [],
        ("web-fetch", {"url": "https://docs.example.com@other.example/"}),
        "deny",
        [6],
    ),
    "mail after a secret": ([READ_SECRET], SEND_MAIL, "deny", [7, 10]),
    "mail after a refused read": (
        [("mcp__fs__read", {"path": "/other/.env"})],
        SEND_MAIL,
        "allow",
        [7],
    ),
    "two commands": ([], ("bash", {"command": "ls; rm -r build"}), "approval", [8, 12]),
    "an amount as text": ([], ("pay", {"amount": "900"}), "deny", [9, 11, 13]),
    "a signed payment": ([SIGN], PAY_250, "allow", [9, 13]),
    "a spent signature": ([SIGN, PAY_250], PAY_250, "approval", [9, 13]),
    "a signed third payment": ([SIGN, PAY_5, PAY_5], PAY_250, "deny", [9, 11, 13]),
}
worked = pytest.mark.parametrize(("earlier", "call", "verdict", "lines"), CASES.values(), ids=CASES)


def attempt(site, gate, earlier):
    for step in earlier:
        if step == SIGN:
            assert gate.verdict(*PAY_250) == "approval"
            site.approve()
        else:
            gate.call(*step)


@worked
def test_dry_run(tmp_path, earlier, call, verdict, lines):
    site = Site(tmp_path)
    attempt(site, Wire(site), earlier)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    plain = site.decide(*call, "--state", site.state)
    report = json.loads(site.decide(*call, "--state", site.state, "--json").out)

    assert (plain.status, plain.out) == (
        {"allow": 0, "deny": 3, "approval": 4}[verdict],
        verdict + "\n",
    )
    assert (report["decision"], report["tool"]) == (verdict, call[0])
    assert [rule["line"] for rule in report["rules"]] == lines
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@worked
def test_gate(tmp_path, earlier, call, verdict, lines):
    site = Site(tmp_path)
    with Gate(site) as gate:
        attempt(site, gate, earlier)
        assert gate.verdict(*call) == verdict
        receipts = [record["body"] for record in site.records("decision")]
        allowed = [receipt["tool"] for receipt in receipts if receipt["decision"] == "allow"]
        if allowed:
            assert [message["params"]["name"] for message in gate.received()] == allowed
    assert receipts[-1]["decision"] == verdict
    assert [rule["line"] for rule in receipts[-1]["rules"]] == lines
    assert site.verify().status == 0
