"""List the calls that wait for approval, one a line: request id, tool, arguments and reason."""

import argparse
import json

from ix.errors import IXError, visible
from ix.gate.approvals import is_pending, read_request
from ix.gate.commands._flags import add_state
from ix.gate.keeper import warn
from ix.gate.ledger import read_ledger

_LONGEST_ARGUMENTS = 400


def configure(parser: argparse.ArgumentParser) -> None:
    add_state(parser, "the gate's state directory", required=True)


def main(args: argparse.Namespace) -> int:
    ledger, _ = read_ledger(args.state)
    status = 0
    for request in ledger.requests.values():
        if not is_pending(args.state, request):
            continue
        try:
            _, call, reason = read_request(args.state, request)
        except IXError as error:
            warn(str(error))
            status = 2
            continue
        arguments = json.dumps(call.args, ensure_ascii=False)
        if len(arguments) > _LONGEST_ARGUMENTS:
            arguments = f"{arguments[:_LONGEST_ARGUMENTS]}... (`ix approve` shows all)"
        print("\t".join(map(visible, (request, call.tool, arguments, reason))))
    return status
