"""Put a state directory under a changed contract, keeping its history and its receipts.

The change is a signed record. Gates that still run the old contract then deny every call.
"""

import argparse
from contextlib import closing

from ifixai.keys import signing_key
from ix.errors import IXError, visible
from ix.gate.digests import contract_digest
from ix.gate.receipts import is_state
from ix.gate.state import State
from ix_commands._flags import add_receipt_key, add_state, checked_contract


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("contract", metavar="CONTRACT", help="the new contract")
    add_state(parser, "the gate's state directory", required=True)
    add_receipt_key(parser)


def main(args: argparse.Namespace) -> int:
    policy = checked_contract(args.contract).policy
    if not is_state(args.state):
        raise IXError(f"{args.state} is not a gate's state directory")
    with closing(State(args.state, policy, signing_key(args.key), any_contract=True)) as state:
        ended = state.take_over()
    folder, name = visible(str(args.state)), visible(policy.program.filename)
    if ended is None:
        print(f"UNCHANGED: {folder} is already kept under {name}")
        return 0
    print(f"TAKEN OVER: {folder} by {name} (sha256 {contract_digest(policy)})")
    if ended:
        print(f"{ended} pending request(s) ended; the agent gets a new one if it repeats the call")
    print("Restart its gates with this contract: until then they deny every call.")
    return 0
