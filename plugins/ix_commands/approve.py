"""Show a held call in full, and sign an approval that lets it through once."""

import argparse
import json
import sys
import time
from pathlib import Path

from ifixai.keys import PrivateKey, key_text, load_private_key
from ix.errors import IXError, visible
from ix.gate import approvals
from ix.gate.digests import call_digest
from ix.gate.ledger import Ledger, read_ledger
from ix_commands._flags import add_state

_LONGEST_TTL = 366 * 24 * 3600


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("request", metavar="REQUEST_ID", type=str.lower)
    add_state(parser, "the gate's state directory", required=True)
    help = "the private key of an approver that the contract names"
    parser.add_argument("--key", metavar="KEYFILE", type=Path, required=True, help=help)
    help = "how long the approval lasts (default: 600)"
    parser.add_argument("--ttl", metavar="SECONDS", type=float, default=600, help=help)
    parser.add_argument("--yes", action="store_true", help="sign without asking")


def main(args: argparse.Namespace) -> int:
    if not 0 <= args.ttl <= _LONGEST_TTL:
        raise IXError(f"--ttl must be between 0 and {_LONGEST_TTL} seconds")
    ledger, found = read_ledger(args.state)
    if found.status == "valid":
        raise IXError(f"{args.state} is sealed, so no call in it can go ahead")
    request = _pending(ledger, args.request)
    key = load_private_key(args.key)
    approver = _name_of(ledger, key, args.key)
    print(_describe(request), flush=True)
    if not (args.yes or _confirmed(f"Approve this call once, as {approver}? [y/N] ")):
        raise IXError("not approved")
    expires = time.time() + args.ttl
    approvals.approve(args.state, request, ledger.contract, approver, key, expires)
    print(
        f"APPROVED: {request.id} by {approver}, for {args.ttl:g} s. The agent can repeat the call."
    )
    return 0


def _pending(ledger: Ledger, request_id: str) -> approvals.Request:
    if not (
        approvals.is_pending(ledger.folder, request_id) and request_id in ledger.requests.values()
    ):
        raise IXError(f"no request {request_id} is pending in {ledger.folder}; see `ix pending`")
    request = approvals.read_request(ledger.folder, request_id)
    if ledger.requests.get(call_digest(request.call)) != request_id:
        raise IXError(f"the file of request {request_id} was changed after the call was held")
    return request


def _name_of(ledger: Ledger, key: PrivateKey, path: Path) -> str:
    public = key_text(key.public_key())
    for name, declared in ledger.policy.approvers.items():
        if declared.lower() == public:
            return name
    names = ", ".join(ledger.policy.approvers)
    raise IXError(f"{path} ({public}) is not the key of an approver; the contract names: {names}")


def _describe(request: approvals.Request) -> str:
    """All in ASCII, so that no argument can hide text or pass for another letter."""
    tool, arguments, cwd = request.call
    lines = [f"Request:   {request.id}", f"Tool:      {json.dumps(tool)}"]
    lines += [f"Folder:    {json.dumps(cwd)}"] if cwd else []
    lines += [f"Held by:   {request.reason}"]
    lines += f"Arguments: {json.dumps(arguments, indent=2)}".split("\n")
    return "\n".join(map(visible, lines))


def _confirmed(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
