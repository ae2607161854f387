"""Flags that several commands share."""

import argparse
import sys
from pathlib import Path

from ix.contract import Contract, read_contract
from ix.gate.keeper import Caller, caller_of


def add_contract(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("contract", metavar="CONTRACT")
    parser.add_argument("--agent", metavar="NAME", help="use this agent's rules")
    parser.add_argument("--cwd", metavar="DIR", help="the folder that relative paths are joined to")


def given_contract(args: argparse.Namespace) -> Contract:
    return checked_contract(args.contract, args.agent, args.cwd)


def checked_contract(path: str, agent: str | None = None, cwd: str | None = None) -> Contract:
    """The contract, once its warnings are printed."""
    contract = read_contract(path, agent, cwd)
    if doubts := contract.doubts():
        print(doubts, file=sys.stderr)
    return contract


def add_caller(parser: argparse.ArgumentParser) -> None:
    help = "the conversation that the history and approvals belong to"
    parser.add_argument("--session", metavar="ID", help=help)
    parser.add_argument("--user", metavar="NAME", help="who the agent acts for")


def given_caller(args: argparse.Namespace) -> Caller:
    return caller_of(args.session, args.user)


def add_observe(parser: argparse.ArgumentParser) -> None:
    help = "record each decision, and block nothing"
    parser.add_argument("--observe", action="store_true", help=help)


def add_state(parser: argparse.ArgumentParser, help: str, *, required: bool = False) -> None:
    parser.add_argument("--state", metavar="DIR", type=Path, required=required, help=help)


def add_receipt_key(parser: argparse.ArgumentParser) -> None:
    help = "the private key that signs the receipts (default: your own)"
    parser.add_argument("--key", metavar="KEYFILE", type=Path, help=help)
