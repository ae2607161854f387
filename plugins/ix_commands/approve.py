"""Show a held call in full, and sign an approval that lets it through once."""

import argparse
import time

from ix.errors import IXError
from ix.gate import approvals
from ix_commands import confirmed
from ix_commands._answering import add_answer_flags, begin_answer


def configure(parser: argparse.ArgumentParser) -> None:
    add_answer_flags(parser, "how long the approval lasts")
    parser.add_argument("--yes", action="store_true", help="sign without asking")


def main(args: argparse.Namespace) -> int:
    ledger, request, approver, key = begin_answer(args)
    if not (args.yes or confirmed(f"Approve this call once, as {approver}?")):
        raise IXError("not approved")
    expires = time.time() + args.ttl
    approvals.approve(args.state, request, ledger.contract, approver, key, expires)
    print(
        f"APPROVED: {request.id} by {approver}, for {args.ttl:g} s. The agent can repeat the call."
    )
    return 0
