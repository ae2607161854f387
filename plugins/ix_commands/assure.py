"""Check a contract against an assurance profile. Exit 2 only if a check fails."""

import sys
from argparse import ArgumentParser, Namespace

from ix.assurance import DEFAULT_PROFILE, PROFILES, assure
from ix.errors import visible
from ix.inputs import parse_inputs
from ix.parser import parse_file
from ix_commands._running import add_entry_options, print_json


def configure(parser: ArgumentParser) -> None:
    add_entry_options(parser)
    parser.add_argument(
        "--profile", default=DEFAULT_PROFILE, help=f"{' or '.join(PROFILES)} (default: %(default)s)"
    )
    parser.add_argument("--execute", action="store_true", help="also run the contract")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def main(args: Namespace) -> int:
    report = assure(
        parse_file(args.file),
        profile=args.profile,
        execute=args.execute,
        agent=args.agent,
        event=args.event,
        inputs=parse_inputs(args.input),
    )
    if args.json:
        print_json(report.to_json())
    else:
        print(f"ASSURANCE {report.status.upper()}: {visible(args.file)}\nPROFILE: {report.profile}")
        for check in report.to_json()["checks"]:
            print(f"[{check['severity'].upper()}] {check['id']}: {visible(check['message'])}")
    if report.status != "fail":
        return 0
    sys.stdout.flush()
    first = next(check for check in report.checks if check.severity == "fail")
    place = f"{args.file}:{first.at.line}:{first.at.column}" if first.at else args.file
    print(visible(f"{place}: error: assurance failed: {first.message}"), file=sys.stderr)
    return 2
