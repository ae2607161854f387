"""Label samples yourself, and get a corrected score with its interval.

It opens a page on this machine that shows one sample at a time, drawn at random, without its
stored grade. Each label is saved at once. With --draw it writes a sheet for a spreadsheet instead.

Examples:
  ifixai review logs/run.eval
  ifixai review results.csv --draw 100 --labels labels.csv
  ifixai review logs/ --questions --labels labels.csv
  ifixai run results.csv --labels labels.csv
"""

import os
import re
import shlex
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from typing import Any

from ifixai import Option, Options, UsageError
from ifixai.commands import Exit, say

__all__ = ["configure", "main"]

GROUP = "audit results"


def _options() -> tuple[Option, ...]:
    from ifixai_providers.logs.options import COLUMNS
    from ifixai_providers.logs.review_options import RERUN

    return COLUMNS, RERUN, Option("--no-excerpts", "keep the samples' text out of the labels file")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="TARGET", help="eval results: a file, a folder or a URL")
    add("--labels", metavar="FILE", help="the labels file (default: NAME.labels.csv, here)")
    add(
        "--draw",
        type=int,
        metavar="N",
        help="write a sheet, with N samples from each log",
    )
    add("--seed", type=int, metavar="N", help="fixes the order of the draw (default: 0)")
    add("--score", metavar="NAME", help="the score to correct (default: the main one)")
    add("--verdicts", metavar="RUN", help="divide the draw by what a model doubted in RUN")
    add = parser.add_argument_group("pick samples, which then correct only themselves").add_argument
    repeated: dict[str, Any] = {"action": "append", "default": [], "metavar": "ID"}
    add("--check", **repeated, help="those that this check blames; an id or a prefix")
    add("--id", **repeated, help="this sample")
    add("--questions", action="store_true", help="the suspects of `ifixai questions`")
    add = parser.add_argument_group("the page").add_argument
    add("--port", type=int, default=0, help="the port on 127.0.0.1 (default: a free one)")
    add("--no-browser", action="store_true", help="only print the address")
    add = parser.add_argument_group("for logs").add_argument
    for option in _options():
        shape: dict[str, Any] = {"action": "store_true"}
        if option.metavar:
            shape = {"action": "append" if option.repeat else "store", "metavar": option.metavar}
        add(option.flag, help=option.help, **shape)


def main(args: Namespace) -> int:
    from ._opening import open_desk, write_sheet

    if args.draw is not None and args.draw < 1:
        raise UsageError("--draw takes a number of samples, from 1.")
    if not 0 <= args.port < 1 << 16:
        raise UsageError("--port takes a number from 0 to 65535.")
    if args.questions and (args.check or args.id):
        raise UsageError("--questions picks its own samples, so it takes no --check or --id.")
    options: Options = {o.name: o.read(v) for o in _options() if (v := getattr(args, o.name))}
    args.labels = os.path.expanduser(args.labels or _default_file(args.targets[0]))
    if args.draw:
        added = write_sheet(args, options)
        if added:
            say(f"Added {added:,} row{'s' * (added != 1)} to {args.labels}.")
        else:
            say(f"{args.labels} has those rows already.")
        say("Fill `label` from the top with right, wrong or bad. Then:")
    else:
        from ._server import serve

        with ExitStack() as logs:
            serve(open_desk(args, options, logs), args.port, browse=not args.no_browser)
        say(f"The labels are in {args.labels}. To use them:")
    say(f"  {_next_command(args)}")
    return Exit.OK


def _default_file(target: str) -> str:
    path, _, label = target.partition("#")
    stem = os.path.splitext(os.path.basename(os.path.abspath(path)))[0]
    return re.sub(r"[^\w.+-]+", "-", "-".join(filter(None, (stem, label)))) + ".labels.csv"


def _next_command(args: Namespace) -> str:
    words = ["ifixai", "rank" if args.questions else "run", *args.targets, "--labels", args.labels]
    words += ["--columns", args.columns] if args.columns else []
    words += [word for path in args.rerun or () for word in ("--rerun", path)]
    return shlex.join(words)
