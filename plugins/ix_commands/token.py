"""Make a token with which one user connects to `ix gate --listen`. It is printed only now."""

import argparse
from pathlib import Path

from ix.gate.http.tokens import add_token


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("user", metavar="USER")
    help = "the file that gets the token's digest; give the same one to the gate"
    parser.add_argument("--tokens", metavar="FILE", type=Path, required=True, help=help)
    help = "the session that the token's calls belong to (default: the user's name)"
    parser.add_argument("--session", metavar="ID", help=help)


def main(args: argparse.Namespace) -> int:
    print(add_token(args.tokens, args.user, args.session))
    return 0
