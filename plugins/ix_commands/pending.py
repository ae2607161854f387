"""List the calls that wait for approval, one a line: request id, tool, arguments and reason.

A call with a session or a user has those two after them.
"""

import argparse
import json
import time

from ix.errors import IXError, visible
from ix.gate.approvals import NotApproved, is_pending, read_approval, read_request
from ix.gate.ledger import Ledger, read_ledger
from ix.gate.notices import warn
from ix.policy.frame import Call
from ix_commands._answering import rejecter_of
from ix_commands._flags import add_state

_LONGEST_ARGUMENTS = 400


def configure(parser: argparse.ArgumentParser) -> None:
    add_state(parser, "the gate's state directory", required=True)


def main(args: argparse.Namespace) -> int:
    ledger, found = read_ledger(args.state)
    if found.status == "valid":
        warn(f"{args.state} is sealed, so no call in it can go ahead")
    status, listed = 0, False
    for request in ledger.requests.values():
        if not is_pending(args.state, request):
            continue
        try:
            _, call, reason = held = read_request(args.state, request)
        except IXError as error:
            warn(str(error))
            status = 2
            continue
        if rejecter_of(ledger, held):
            continue
        if _is_approved(ledger, call, request):
            reason += "; approved, and waiting for the agent to repeat it"
        arguments = json.dumps(call.args, ensure_ascii=False)
        if len(arguments) > _LONGEST_ARGUMENTS:
            arguments = f"{arguments[:_LONGEST_ARGUMENTS]}... (`ix approve` shows all)"
        caller = (call.session or "", call.user or "") if call.session or call.user else ()
        print("\t".join(map(visible, (request, call.tool, arguments, reason, *caller))))
        listed = True
    if not (listed or status):
        warn("no call is waiting for approval")
    return status


def _is_approved(ledger: Ledger, call: Call, request: str) -> bool:
    try:
        ledger.approver(call, read_approval(ledger.folder, request) or b"", time.time())
    except NotApproved:
        return False
    return True
