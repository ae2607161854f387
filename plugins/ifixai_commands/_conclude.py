"""What `run`, `resume` and `replay` share: their flags, and the way from work to an exit code."""

import argparse
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

from ifixai import ERROR, Framework, ReportOptions, Stop, UsageError, read_run
from ifixai.commands import Exit, Means, say
from ifixai.manifest import FILE_NAME, BrokenRule
from ifixai_commands._baseline import compare, missing
from ifixai_commands._exit import FAIL_ON, exit_code
from ifixai_commands._progress import Progress
from ifixai_commands._reports import Report, add_report_flags, write_reports
from ifixai_commands._withholding import screen
from ifixai_commands._workers import open_executor

_RUNS_FOLDER = Path("ifixai-runs")
_MOST_JOBS = 1024
_TIME_LIMIT = 600


def add_shared_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--key", type=Path, metavar="FILE", help="private key to sign with (default: your own)"
    )
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=FAIL_ON,
        help="the mildest status that exits non-zero (default: warn); "
        "score counts only findings that can change a number",
    )
    parser.add_argument(
        "--exit-zero", action="store_true", help="exit 0 on WARN and FAIL; ERROR still exits 3"
    )
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=_TIME_LIMIT,
        metavar="SECONDS",
        help=f"a check that hangs this long is an ERROR (default: {_TIME_LIMIT}; 0: no limit)",
    )
    add_report_flags(parser)


def add_worker_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=_process_count,
        metavar="N",
        help="processes to use (default: all usable cores, or one for a small job)",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")


def add_out_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"run folder (default: a new one in {_RUNS_FOLDER})"
    )


def out_folder(arguments: argparse.Namespace) -> Path:
    fresh = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}"
    return Path(arguments.out or _RUNS_FOLDER / fresh)


def _means(arguments: argparse.Namespace, progress: Progress) -> Means:
    jobs, scheduler = getattr(arguments, "jobs", 1), getattr(arguments, "scheduler", None)
    if jobs and scheduler:
        raise UsageError("Give --jobs or --scheduler, not both.")
    executor = partial(open_executor, jobs, scheduler)
    return Means(
        arguments.key, executor, arguments.time_limit, progress.note, compare, missing, screen
    )


def conclude(
    work: Callable[[Means], None],
    folder: Path,
    reports: Sequence[Report],
    arguments: argparse.Namespace,
    mappings: Sequence[Framework] = (),
) -> int:
    """Do the work, then report from what the manifest says, never from memory."""
    stopped, quoted = None, shlex.quote(str(folder))
    try:
        # A plugin's print must not land in a report.
        with redirect_stdout(sys.stderr), closing(Progress()) as progress:
            work(_means(arguments, progress))
    except Stop as stop:
        if not (folder / FILE_NAME).exists():
            raise
        stopped = stop
    except BrokenRule as broken:
        hint = " Give that key with --key." if broken.rule == "key" else " It is never repaired."
        say(f"The run cannot be used: {broken}.{hint}")
        return Exit.NO_VERDICT
    options = ReportOptions(arguments.verbose, signing_key=arguments.key)
    try:
        run = read_run(folder)
        complete = write_reports(replace(run, mappings=mappings or run.mappings), reports, options)
    except KeyboardInterrupt:
        raise Stop(f"Interrupted. The run is kept: ifixai report {quoted}") from None
    if run.sealed and not (run.subjects or run.skipped):
        say(nothing_in(run.targets))
    if run.status is ERROR and arguments.log_level != "debug":
        say("`--log-level debug` shows any traceback behind an ERROR.")
    if stopped:
        key = f" --key {shlex.quote(str(arguments.key))}" if arguments.key else ""
        say(f"Stopped early. {stopped}\nTo go on: ifixai resume {quoted}{key}")
    return exit_code(run, arguments.fail_on, arguments.exit_zero) if complete else Exit.NO_VERDICT


def nothing_in(targets: Sequence[str]) -> str:
    found = f"Found nothing to inspect in {', '.join(targets)}."
    for folder in map(Path, targets):
        if os.path.isfile(folder / FILE_NAME):
            return f"{found} It holds a signed run, which `ifixai report` shows."
        for pattern in ("*.csv", "*.tsv", "*.jsonl") if os.path.isdir(folder) else ():
            if any(folder.glob(pattern)):
                named = f"{shlex.quote(str(folder))}/{pattern}"
                return f"{found} A table is read only when it is named: ifixai run {named}"
    return found


def _seconds(text: str) -> float:
    if not (re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,2})?", text)):
        raise argparse.ArgumentTypeError("give a number of seconds, or 0 for no limit")
    return float(text)


def _process_count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_JOBS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {_MOST_JOBS}")
    return int(text)
