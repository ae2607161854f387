"""Start an MCP server that speaks over stdio, and pass on only the calls that a contract allows."""

import argparse
from contextlib import closing

from ix.errors import IXError
from ix.gate.keeper import Keeper, is_tool_name, warn
from ix.gate.stdio import serve
from ix_commands._flags import add_contract, add_receipt_key, add_state, given_contract


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "ix gate CONTRACT [options] -- COMMAND [ARG...]"
    add_contract(parser)
    help = "what the contract puts before this server's tool names, such as mcp__fs__"
    parser.add_argument("--prefix", metavar="P", default="", help=help)
    add_state(parser, "keep receipts, history and approvals here")
    add_receipt_key(parser)
    # With "+", argparse would drop a `--` from the server's own words, as in `npm exec -- ...`.
    help = "the server, after --"
    parser.add_argument("server", metavar="COMMAND", nargs=argparse.PARSER, help=help)


def main(args: argparse.Namespace) -> int:
    if args.prefix and not is_tool_name(args.prefix):
        raise IXError("--prefix must be the plain start of a tool's name")
    contract = given_contract(args)
    with closing(Keeper(contract, args.state, args.key)) as keeper:
        if args.state is None:
            warn("no --state was given, so no receipts are kept")
        return serve(keeper, args.prefix, args.server[args.server[0] == "--" :])
