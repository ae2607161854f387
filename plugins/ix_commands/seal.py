"""End the manifest of a state directory for good, and print its head."""

import argparse
import threading
from contextlib import ExitStack
from pathlib import Path

from ifixai.keys import signing_key
from ifixai.manifest import BrokenRule, Writer
from ix.errors import IXError, visible
from ix.gate.locking import take_locks
from ix.gate.records import invalid, read_records
from ix_commands._flags import add_receipt_key


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("folder", metavar="DIR", type=Path, nargs="?", help="the state directory")
    given.add_argument("--state", metavar="DIR", type=Path, help="another way to name it")
    add_receipt_key(parser)


def main(args: argparse.Namespace) -> int:
    args.state = args.state or args.folder
    if not read_records(args.state)[0]:
        raise IXError(f"{args.state} has nothing to seal: its manifest has no first record")
    try:
        with Writer(args.state, signing_key(args.key)) as writer, ExitStack() as held:
            take_locks(held, threading.Lock(), writer)
            if writer.sealed:
                raise IXError(f"{args.state} is sealed already; its head is {writer.head}")
            head = writer.seal("NOT_CHECKED")  # Receipts are a record, not a verdict.
    except BrokenRule as broken:
        raise invalid(args.state, broken) from None
    print(f"SEALED: {visible(str(args.state))}\nhead {head}")
    return 0
