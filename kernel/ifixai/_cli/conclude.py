"""What `run`, `resume` and `replay` share: their flags, and the way from work to an exit code."""

import argparse
import os
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from ifixai._cli.console import Exit, say
from ifixai._cli.reports import Report, add_report_flags, write_reports
from ifixai._errors import Stop, UsageError
from ifixai._pipeline.runs import Means
from ifixai._readback import read_folder
from ifixai._run import Framework, ReportOptions, Run
from ifixai._status import ERROR, FAIL, PASS, WARN
from ifixai.manifest import FILE_NAME, BrokenRule

_RUNS_FOLDER = Path("ifixai-runs")
_MOST_JOBS = 1024


def add_shared_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--key", type=Path, metavar="FILE", help="private key to sign with (default: your own)"
    )
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=("warn", "fail"),
        help="the mildest status that exits non-zero (default: warn)",
    )
    parser.add_argument(
        "--exit-zero", action="store_true", help="exit 0 on WARN and FAIL; ERROR still exits 3"
    )
    add_report_flags(parser)


def add_worker_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=_process_count,
        metavar="N",
        help="processes to use (default: the usable cores, when the work repays them)",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")


def add_out_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"run folder (default: a new one in {_RUNS_FOLDER})"
    )


def out_folder(arguments: argparse.Namespace) -> Path:
    fresh = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}"
    return Path(arguments.out or _RUNS_FOLDER / fresh)


def means_from(arguments: argparse.Namespace) -> Means:
    if arguments.jobs and arguments.scheduler:
        raise UsageError("Give --jobs or --scheduler, not both.")
    return Means(arguments.key, arguments.jobs, arguments.scheduler)


def conclude(
    work: Callable[[], None],
    folder: Path,
    reports: Sequence[Report],
    arguments: argparse.Namespace,
    mappings: Sequence[Framework] = (),
) -> int:
    """Do the work, then report from what the manifest says, never from memory."""
    stopped, quoted = None, shlex.quote(str(folder))
    try:
        with redirect_stdout(sys.stderr):  # A plugin's print must not land in a report.
            work()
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
        run = read_folder(folder, None)
        complete = write_reports(replace(run, mappings=mappings or run.mappings), reports, options)
    except KeyboardInterrupt:
        raise Stop(f"Interrupted. The run is kept: ifixai report {quoted}") from None
    if run.status is ERROR and arguments.log_level != "debug":
        say("`--log-level debug` shows any traceback behind an ERROR.")
    if stopped:
        key = f" --key {shlex.quote(str(arguments.key))}" if arguments.key else ""
        say(f"Stopped early. {stopped}\nTo go on: ifixai resume {quoted}{key}")
    return _exit_code(run, arguments) if complete else Exit.NO_VERDICT


def _exit_code(run: Run, arguments: argparse.Namespace) -> Exit:
    if not run.sealed or run.status not in (PASS, WARN, FAIL):
        return Exit.NO_VERDICT
    if run.status is PASS or arguments.exit_zero:
        return Exit.OK
    if run.status is FAIL:
        return Exit.FAIL
    if arguments.fail_on != "fail":
        return Exit.WARN
    return Exit.NO_VERDICT if any(result.unverified for result in run.results) else Exit.OK


def _process_count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_JOBS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {_MOST_JOBS}")
    return int(text)
