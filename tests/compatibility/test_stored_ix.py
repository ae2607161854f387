"""Bundles and gate state written in format 1. Every later version must read them.

Never regenerate them. `ix verify` replays a bundle and compares the trace byte for byte, so a test
that fails here means that bundles in users' hands have stopped verifying.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.gate import ANY_KEY, ix
from tests.support.ix_language import failure

STORED = Path(__file__).with_name("stored") / "format-1"
BUNDLES, GATE = STORED / "ix-bundles", STORED / "ix-gate"
STATUS = {"completed": "completed", "denied": "failed", "held": "failed"}

MEGA = 'let s = "x" * 1048576\n'
FAN_OUT = "".join(
    f"agent A{n} {{ on e {{\n{f'send A{n + 1}.e{chr(10)}' * 10}}} }}\n" for n in range(6)
)
REFUSED = "The contract denies this call to t: "

# The message of a failed run is in its trace, so each of these is part of the format.
FAILURES = {
    "reply x": "unknown name 'x'",
    "recall x": "nothing is remembered as 'x'",
    "assert 1 > 2": "assertion failed: '1 > 2'",
    "reply 1 / 0": "division by zero",
    'reply 1 < "a"': "cannot apply '<' to a number and text",
    "reply true - null": "cannot apply '-' to a boolean and null",
    'reply -"a"': "cannot apply '-' to text",
    "reply 1e308 * 10": "a number is too large to be finite",
    f"reply {'9' * 4000} + 1": "an integer may have at most 4,000 digits",
    f"{MEGA}reply s + 1": "a string may have at most 1,048,576 characters",
    MEGA + "print s\n" * 64: "a run may store and record at most 64 Mi characters of text",
    MEGA + "assert s == s\n" * 5000: "a run may take at most 10,000,000 evaluation steps",
    "send A.e": "unknown agent 'A' for the event 'e'",
    "agent A { }\nsend A.e": "agent 'A' has no event 'e'",
    "agent A { on e { send A.e } }\nsend A.e": "the handoff to 'A.e' is nested more than 8 deep",
    FAN_OUT + "agent A6 { on e { } }\nsend A0.e": "a run may have at most 200,000 trace events",
    "allow t\ncall t": "unknown tool 't'",
    "allow *\ncall tool.echo": "'tool.echo' needs one of the arguments message, value, text",
    "call t": f"{REFUSED}no allow rule applies.",
    "deny t\n" * 6 + "call t": f"{REFUSED}line 1; line 2; line 3; line 4; line 5; and 1 more.",
    f'approver lead key "{ANY_KEY}"\nallow t\nrequire human_approval for t\ncall t': (
        "This call to t needs human approval and has not run: line 3."
    ),
}
CONDITION_ERRORS = {
    "args.x": "args has no field 'x'",
    "[1][1]": "a value has only 1 item(s)",
    "tool.x": "tool is text, which text cannot index",
    "1": "the condition must be true or false, not a number",
    "not 1": "the operand of 'not' must be true or false, not a number",
    "1 or true": "an operand of 'or' must be true or false, not a number",
    "-tool": "the operand of '-' must be a number, not text",
    "null + 1": "an operand of '+' must be a number or text, not null",
    "args == []": "cannot compare an object with a list",
    "true < true": "what is ordered must be a number or text, not a boolean",
    "1 in 1": "what follows 'in' must be a list or text, not a number",
    "1 in tool": "what is looked for in text must be text, not a number",
    "len(1)": "the argument of len() must be text, a list or an object, not a number",
    "lower(len(tool))": "the result of len() in lower() must be text, not a number",
    "each(1, true)": "the first argument of each() must be a list, not a number",
    "each([1], item)": "the condition of each() must be true or false, not a number",
    'path("a")': "the path is relative, and no --cwd was given",
    'path("~")': "the path holds NUL or a backslash, or starts with ~",
    'host(" ")': "the URL holds a backslash, a space or a control character",
    'host("a")': "the URL does not start with http:// or https://",
    'host("http://@")': "the URL's host is not a plain ASCII name (no @, % or empty label)",
    'argv(";")': "the command holds ';', so it is not one simple command",
    'argv("\'")': "the command has an unclosed quote",
    'called("tool.echo", prev.args.x)': "in an earlier call, prev.args has no field 'x'",
}


@pytest.mark.parametrize(("name", "status"), STATUS.items())
def test_a_bundle_verifies_and_replays(name, status):
    done = ix("verify", BUNDLES / name, "--key", BUNDLES / "signer.key.pub")
    assert (done.status, done.out) == (0, f"VERIFIED: {BUNDLES / name}\n"), done.err
    assert done.err.startswith(f"run {status};")


def test_the_bundles_hold_every_kind_of_event():
    traces = (json.loads((BUNDLES / name / "trace.json").read_bytes()) for name in STATUS)
    assert {event["kind"] for trace in traces for event in trace} == {
        *("run.start", "run.complete", "run.failed", "contract.metadata", "policy.recorded"),
        *("let", "memory.remember", "memory.recall", "trace", "print", "reply", "assert"),
        *("branch.evaluate", "tool.call", "tool.denied", "handoff.start", "handoff.complete"),
        *("approval.required", "approval.pending"),
    }


def test_an_edit_to_a_bundle_is_still_noticed(tmp_path):
    copy = shutil.copytree(BUNDLES / "denied", tmp_path / "bundle")
    (copy / "replies.txt").write_text("GO\n")
    done = ix("verify", copy)
    assert (done.status, "replies.txt was changed" in done.err) == (2, True)


@pytest.mark.parametrize(("source", "message"), FAILURES.items(), ids=FAILURES.values())
def test_a_run_fails_in_the_same_words(source, message):
    assert failure(source)[1] == message


@pytest.mark.parametrize(("condition", "error"), CONDITION_ERRORS.items())
def test_a_condition_errors_in_the_same_words(condition, error):
    source = f"deny t when {condition}\nallow *\ncall tool.echo with text = 1\ncall t"
    assert failure(source)[1] == f"{REFUSED}line 1 could not be evaluated: {error}."


def test_receipts_are_decided_the_same_way():
    done = ix("verify", GATE / "state")
    assert "6 receipt(s) decided again: 3 allow, 1 deny, 2 approval" in done.out


def test_a_request_its_approval_and_the_history_still_count():
    state = "--state", GATE / "state"
    assert '\tbash\t{"command": "make"}\t' in ix("pending", *state).out
    calls = {"bash": '{"command": "make"}', "mcp__mail__send": '{"to": []}'}
    verdicts = [
        ix("decide", GATE / "agent.ix", *state, "--tool", tool, "--args", args).out
        for tool, args in calls.items()
    ]
    assert verdicts == ["allow\n", "deny\n"]
