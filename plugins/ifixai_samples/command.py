"""Show samples: question, target, reply, scores, and the checks that blame each.

Given a run made with --judge, it shows the samples that were read, with the judge's verdicts.
It exits 3 when some may be missing: a check failed, or a log is unreadable or has no samples.

Examples:
  ifixai samples logs/run.eval --check OUT001
  ifixai samples logs/run.eval --id 17
  ifixai samples RUN --check RDG003
  ifixai samples results.csv --doubtful --csv > doubtful.csv
  inspect eval task.py --sample-id "$(ifixai samples logs/run.eval --doubtful --ids)"
"""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from ifixai.commands import Exit, add_provider_flags, provider_options, say

__all__ = ["configure", "configure_lazily", "main"]

GROUP = "audit results"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "targets",
        nargs="+",
        metavar="TARGET",
        help="eval results: a file, a folder or a URL; or a run",
    )
    repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "ID"}
    add("--check", **repeated, help="only the samples that this check blames; an id or a prefix")
    add("--id", **repeated, help="only this sample; given once, it shows the whole conversation")
    add("--doubtful", action="store_true", help="only the samples that widen the score's range")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print a line of JSON for each sample")
    add("--csv", action="store_true", help="print CSV")
    add("--ids", action="store_true", help="print only the ids, for `inspect eval --sample-id`")


def configure_lazily(parser: ArgumentParser) -> None:
    add_provider_flags(parser, kind="log", but=["--no-excerpts"])


def main(args: Namespace) -> int:
    from . import _render
    from ._select import Selection

    problems: list[str] = []
    selection = Selection(
        args.check, args.id, doubtful=args.doubtful, on_problem=problems.append, on_remark=say
    )
    shown = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal shown
        for row in selection.rows(args.targets, provider_options(args)):
            shown += 1
            yield row

    writers = {"json": _render.write_json, "csv": _render.write_csv, "ids": _render.write_ids}
    write = next((w for flag, w in writers.items() if getattr(args, flag)), _render.write_text)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8" if args.csv else None, errors="backslashreplace")
    try:
        write(counted())
        sys.stdout.flush()
    except BrokenPipeError:  # as under `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.OK
    for problem in problems:
        say(problem)
    if write is _render.write_text or not shown:
        say(f"Shown: {shown:,} of {selection.seen:,} samples.")
    return Exit.NO_VERDICT if problems else Exit.OK
