"""Parse and validate contracts without running them. Warnings keep exit status 0."""

import sys
from argparse import ArgumentParser, Namespace

from ix.errors import ContractError, describe, visible
from ix.lint import check
from ix.syntax import Program
from ix_commands import for_each_contract


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a contract")


def main(args: Namespace) -> int:
    return for_each_contract(args.files, _check)


def _check(program: Program) -> None:
    found = check(program)
    if any(problem.severity == "error" for problem in found):
        raise ContractError(program.filename, program.source, found)
    if found:
        print(describe(program.filename, program.source, found), file=sys.stderr)
    print(f"OK: {visible(program.filename)}")
