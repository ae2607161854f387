"""What approving and rejecting share: find the request, show it, and name who signs."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from ifixai.keys import PrivateKey, key_text, load_private_key
from ix.errors import IXError, visible
from ix.gate.approvals import NotApproved, Request, read_rejection
from ix.gate.ledger import Ledger, read_ledger
from ix_commands._flags import add_state

_LONGEST_TTL = 366 * 24 * 3600


class Answer(NamedTuple):
    ledger: Ledger
    request: Request
    approver: str
    key: PrivateKey


def add_answer_flags(parser: argparse.ArgumentParser, lasts: str) -> None:
    parser.add_argument("request", metavar="REQUEST_ID", type=str.lower)
    add_state(parser, "the gate's state directory", required=True)
    help = "the private key of an approver that the contract names"
    parser.add_argument("--key", metavar="KEYFILE", type=Path, required=True, help=help)
    help = f"{lasts} (default: 600)"
    parser.add_argument("--ttl", metavar="SECONDS", type=float, default=600, help=help)


def begin_answer(args: argparse.Namespace) -> Answer:
    """Check all that could stop the answer, and print the request."""
    if not 0 <= args.ttl <= _LONGEST_TTL:
        raise IXError(f"--ttl must be between 0 and {_LONGEST_TTL} seconds")
    ledger, found = read_ledger(args.state)
    if found.status == "valid":
        raise IXError(f"{args.state} is sealed, so no call in it can go ahead")
    request = ledger.pending(args.request)
    if rejecter := rejecter_of(ledger, request):
        raise IXError(f"{rejecter} has rejected request {request.id}")
    key = load_private_key(args.key)
    approver = _name_of(ledger, key, args.key)
    print(_describe(request), flush=True)
    return Answer(ledger, request, approver, key)


def rejecter_of(ledger: Ledger, request: Request) -> str | None:
    line = read_rejection(ledger.folder, request.id)
    try:
        return ledger.rejection(request.call, line).approver if line else None
    except NotApproved:
        return None


def _name_of(ledger: Ledger, key: PrivateKey, path: Path) -> str:
    public = key_text(key.public_key())
    for name, declared in ledger.policy.approvers.items():
        if declared.lower() == public:
            return name
    names = ", ".join(ledger.policy.approvers)
    raise IXError(f"{path} ({public}) is not the key of an approver; the contract names: {names}")


def _describe(request: Request) -> str:
    """All in ASCII, so that no argument can hide text or pass for another letter."""
    call = request.call
    facts = {"Tool:": call.tool, "User:": call.user, "Session:": call.session, "Folder:": call.cwd}
    lines = [f"Request:   {request.id}"]
    lines += [f"{label:<11}{json.dumps(value)}" for label, value in facts.items() if value]
    lines += [f"Held by:   {request.reason}"]
    lines += f"Arguments: {json.dumps(call.args, indent=2)}".split("\n")
    return "\n".join(map(visible, lines))
