"""Parse and validate a contract without running it. Warnings keep exit status 0."""

import sys
from argparse import ArgumentParser, Namespace

from ix.errors import describe, visible
from ix.lint import check
from ix.parser import parse_file


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the contract")


def main(args: Namespace) -> int:
    program = parse_file(args.file)
    found = check(program)
    if found:
        print(describe(program.filename, program.source, found), file=sys.stderr)
    if any(problem.severity == "error" for problem in found):
        return 2
    print(f"OK: {visible(program.filename)}")
    return 0
