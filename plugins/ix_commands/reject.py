"""Sign a rejection of a held call. When the agent repeats the call, it is denied and told why."""

import argparse
import time

from ix.errors import IXError
from ix.gate import approvals
from ix_commands._answering import add_answer_flags, begin_answer

_LONGEST_REASON = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    add_answer_flags(parser, "how long before the agent can ask for the same call again")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="what the agent is told")
    parser.add_argument("--yes", action="store_true", help="as for approve; reject never asks")


def main(args: argparse.Namespace) -> int:
    reason = " ".join(args.reason.split())
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise IXError(f"--reason must have 1 to {_LONGEST_REASON:,} characters")
    ledger, request, approver, key = begin_answer(args)
    expires = time.time() + args.ttl
    approvals.reject(args.state, request, ledger.contract, approver, key, expires, reason)
    print(f"REJECTED: {request.id} by {approver}. The agent is told when it repeats the call.")
    return 0
