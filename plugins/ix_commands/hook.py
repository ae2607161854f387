"""Decide one tool call of a coding agent, as its hook. Any fault blocks the call."""

import argparse
import json
import signal
import sys
from contextlib import closing
from typing import Any, NoReturn

from ix import strict_json
from ix.errors import IXError
from ix.gate.keeper import IMPOSTOR, RESERVED_PREFIX, Keeper, caller_of, is_tool_name
from ix.gate.oversize import END, outline
from ix_commands._flags import add_contract, add_observe, add_receipt_key, add_state, given_contract

_EVENT = "PreToolUse"
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def configure(parser: argparse.ArgumentParser) -> None:
    help = f"claude-code: its {_EVENT} hook, which sends the call on standard input"
    parser.add_argument("host", metavar="HOST", choices=["claude-code"], help=help)
    add_contract(parser)
    add_state(parser, "keep receipts, history and approvals here")
    add_receipt_key(parser)
    parser.add_argument("--user", metavar="NAME", help="who the agent works for")
    add_observe(parser)


def main(args: argparse.Namespace) -> int:
    """Claude Code goes on with the call after any failing status but 2, so a signal is an error."""
    handlers = {number: signal.signal(number, _stop) for number in _STOPS}
    try:
        refusal = _refusal(args)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if refusal:  # An "allow" would also skip the user's own permission prompt.
        denial = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        print(json.dumps({"hookSpecificOutput": {"hookEventName": _EVENT, **denial}}))
    return 0


def _refusal(args: argparse.Namespace) -> str | None:
    payload, unreadable = _payload()
    tool, arguments, session = map(payload.get, ("tool_name", "tool_input", "session_id"))
    if payload.get("hook_event_name", _EVENT) != _EVENT:
        raise IXError(f"this command is a {_EVENT} hook, and was run for another event")
    if not (isinstance(tool, str) and is_tool_name(tool) and isinstance(session, str)):
        raise IXError(f"the hook's input is unusable: {unreadable or 'no tool_name or session_id'}")
    if unreadable or not isinstance(arguments, dict):
        arguments, unreadable = None, unreadable or "its tool_input is not an object"
    if args.cwd is None and isinstance(cwd := payload.get("cwd"), str) and cwd.startswith("/"):
        args.cwd = cwd
    caller, contract = caller_of(session, args.user), given_contract(args)
    refusal = unreadable or (IMPOSTOR if tool.startswith(RESERVED_PREFIX) else None)
    with closing(Keeper(contract, args.state, args.key, observe=args.observe)) as keeper:
        admission = keeper.admit(
            tool, arguments, caller=caller, refusal=refusal, waivable=True, outcome=False
        )
    return None if admission.goes_ahead else admission.explain(contract)


def _payload() -> tuple[dict[str, Any], str | None]:
    """The input, or else what can be told of it and why it cannot be judged."""
    content = sys.stdin.buffer.read(strict_json.LONGEST_MESSAGE + 1)
    if len(content) > strict_json.LONGEST_MESSAGE:
        while more := sys.stdin.buffer.read(2**20):
            content = content[:END] + (content[-END:] + more)[-END:]
        return outline(content), f"the call is longer than {strict_json.LONGEST_MESSAGE >> 20} MiB"
    try:
        payload = strict_json.parse(content)
    except ValueError as error:
        return outline(content), f"the call is not sound JSON: {error}"
    return (payload, None) if isinstance(payload, dict) else ({}, "it is not a JSON object")


def _stop(number: int, frame: object) -> NoReturn:
    print(f"ix: error: the hook was stopped by {signal.Signals(number).name}", file=sys.stderr)
    raise SystemExit(2)
