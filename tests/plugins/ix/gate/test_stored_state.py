"""A state directory written in format 1. Every later version must read it: never regenerate it."""

from pathlib import Path

from tests.support.gate import ix

KEPT = Path(__file__).with_name("format-1")


def test_its_receipts_are_decided_the_same_way():
    assert (
        "6 receipt(s) decided again: 3 allow, 1 deny, 2 approval"
        in ix("verify", KEPT / "state").out
    )


def test_its_request_approval_and_history_still_count():
    state = "--state", KEPT / "state"
    assert '\tbash\t{"command": "make"}\t' in ix("pending", *state).out
    calls = {"bash": '{"command": "make"}', "mcp__mail__send": '{"to": []}'}
    verdicts = [
        ix("decide", KEPT / "agent.ix", *state, "--tool", tool, "--args", args).out
        for tool, args in calls.items()
    ]
    assert verdicts == ["allow\n", "deny\n"]
