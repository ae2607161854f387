"""Flags that several commands share."""

import argparse
import sys
from pathlib import Path

from ix.contract import Contract, read_contract


def add_contract(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("contract", metavar="CONTRACT")
    parser.add_argument("--agent", metavar="NAME", help="use this agent's rules")
    parser.add_argument("--cwd", metavar="DIR", help="the folder that relative paths are joined to")


def given_contract(args: argparse.Namespace) -> Contract:
    contract = read_contract(args.contract, args.agent, args.cwd)
    if doubts := contract.doubts():
        print(doubts, file=sys.stderr)
    return contract


def add_state(parser: argparse.ArgumentParser, help: str, *, required: bool = False) -> None:
    parser.add_argument("--state", metavar="DIR", type=Path, required=required, help=help)


def add_receipt_key(parser: argparse.ArgumentParser) -> None:
    help = "the private key that signs the receipts (default: your own)"
    parser.add_argument("--key", metavar="KEYFILE", type=Path, help=help)
