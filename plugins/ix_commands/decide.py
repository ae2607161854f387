"""Say what a contract decides for one tool call, without calling or writing anything.

Prints allow, deny or approval, and exits with 0, 3 or 4. The deciding lines go to stderr.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ix import strict_json
from ix.contract import Contract
from ix.errors import IXError, visible
from ix.gate.keeper import Admission, is_tool_name, warn
from ix.json_text import json_chunks
from ix.policy.decision import ALLOW, APPROVAL, DENY, decide
from ix.policy.frame import Call
from ix_commands._flags import add_caller, add_contract, add_state, given_caller, given_contract

_EXIT_STATUS = {ALLOW: 0, DENY: 3, APPROVAL: 4}


def configure(parser: argparse.ArgumentParser) -> None:
    add_contract(parser)
    parser.add_argument("--tool", metavar="NAME", required=True, help="with any prefix")
    parser.add_argument("--args", metavar="JSON", default="{}", help="the arguments, as an object")
    help = 'earlier calls that were let through: one {"tool": ..., "args": ...} a line'
    parser.add_argument("--history", metavar="FILE", type=Path, help=help)
    add_caller(parser)
    add_state(parser, "read history and approvals from a gate's state directory")
    parser.add_argument("--json", action="store_true", help="print the decision and its rules")


def main(args: argparse.Namespace) -> int:
    contract = given_contract(args)
    if not is_tool_name(args.tool):
        raise IXError("--tool must be a tool's name")
    call = contract.call(args.tool, _object(args.args, "--args"), *given_caller(args))
    earlier = _read_history(args.history, call) if args.history else iter(())
    admission = _dry_run(contract, call, earlier, args.state)
    if args.json:
        sys.stdout.writelines(json_chunks(admission.decision.to_json()))
    else:
        print(admission.decision.verdict, flush=True)
        print(admission.explain(contract), file=sys.stderr)
        if hint := contract.near_name(call.tool):
            print(visible(f"No rule matches this name; {hint}"), file=sys.stderr)
    return _EXIT_STATUS[admission.decision.verdict]


def _dry_run(
    contract: Contract, call: Call, earlier: Iterator[Call], state: Path | None
) -> Admission:
    if state is None or not (state / "manifest.jsonl").exists():
        if state:
            warn(f"{state} holds no receipts yet, so it adds no history")
        history = contract.policy.history()
        for each in earlier:
            history.add(each)
        return Admission(decide(contract.rules, history, call))
    from ix.gate.ledger import read_ledger  # Here, since cryptography is slow to import.

    ledger, _ = read_ledger(state, contract.policy)
    now = time.time()
    for each in earlier:
        ledger.history.add(ledger.situated(each, now))
    ruling = ledger.rule(contract.rules, ledger.situated(call, now), now)
    return Admission(ruling.decision, note=ruling.note)


def _read_history(path: Path, present: Call) -> Iterator[Call]:
    longest = strict_json.LONGEST_MESSAGE
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
                place = f"{path}:{number}"
                if len(line.removesuffix("\n")) > longest:
                    raise IXError(f"{place}: the line is longer than {longest >> 20} MiB")
                if line.strip():
                    yield _earlier_call(_object(line.strip(), place, " a line"), place, present)
    except UnicodeDecodeError:
        raise IXError(f"{path} is not UTF-8 text") from None


def _earlier_call(entry: dict[str, Any], place: str, present: Call) -> Call:
    """Another member is refused: a misspelt `args` would read as a call without arguments."""
    match {"args": {}, "session": present.session, "user": present.user} | entry:
        case {
            "tool": str(tool),
            "args": dict(args),
            "session": str() | None as session,
            "user": str() | None as user,
        } if entry.keys() <= {"tool", "args", "session", "user"}:
            return Call(tool, args, present.cwd, session, user)
    shape = '{"tool": NAME, "args": OBJECT} and no other member but "session" and "user"'
    raise IXError(f"{place}: expected {shape}")


def _object(text: str, place: str, each: str = "") -> dict[str, Any]:
    try:
        value = strict_json.parse(text)
    except ValueError as error:
        raise IXError(f"{place}: expected one JSON object{each}: {error}") from None
    if not isinstance(value, dict):
        raise IXError(f"{place}: expected one JSON object{each}")
    return value
