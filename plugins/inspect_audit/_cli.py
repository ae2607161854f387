"""Audit Inspect eval logs for faults that make a score wrong. Exits 0 (PASS), 1 (WARN) or 2."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from ifixai import Stop, UsageError, printable
from inspect_audit import Status, __version__, audit_paths, to_json, to_text

_EXIT_CODES = {Status.PASS: 0, Status.WARN: 1, Status.FAIL: 2, Status.NOT_CHECKED: 2}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="inspect-audit", description=__doc__)
    add = parser.add_argument
    add("logs", nargs="+", metavar="LOG", help="a .eval or .json log, or a folder of them")
    add("--json", action="store_true", help="print JSON")
    add("-v", "--verbose", action="store_true", help="also list PASS and NOT_CHECKED checks")
    add("--header-only", action="store_true", help="leave the samples unread")
    add("--exit-zero", action="store_true", help="exit 0 whatever the verdict")
    add("--version", action="version", version=f"inspect-audit {__version__}")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    try:
        report = audit_paths(args.logs, header_only=args.header_only)
    except (UsageError, Stop) as error:
        parser.error(printable(str(error)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(to_json(report) if args.json else to_text(report, args.verbose), flush=True)
    except OSError as error:
        # Python would exit with 1, which here means WARN.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            parser.exit(2, f"inspect-audit: cannot write the report: {error.strerror}\n")
    return 0 if args.exit_zero else _EXIT_CODES[report.overall]
