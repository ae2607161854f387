"""Writing the reports that the user asked for."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from ifixai import Framework, ReportOptions, Run, UsageError, diagnose, plugins, suggest
from ifixai.commands import PluginError, describe_error, load_mapping, say

_MANIFEST = "manifest.jsonl"
_HELD_IN_MEMORY = 8 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Report:
    """A reporter's name, and its file; None is stdout."""

    name: str
    file: Path | None


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument(
        "--report",
        action="append",
        metavar="NAME[=FILE]",
        help=f"{', '.join(plugins('reporters'))}; repeatable (default: console)",
    )
    group.add_argument(
        "--map",
        action="append",
        metavar="NAME",
        help=f"show evidence by clause: {', '.join(plugins('mappings'))}; repeatable",
    )
    group.add_argument(
        "-v", "--verbose", action="store_true", help="also list what passed or was not checked"
    )


def parse_reports(typed: Sequence[str] | None, inputs: Iterable[str] = ()) -> list[Report]:
    """Refuse now what would otherwise fail, or do harm, after a long run."""
    reports = []
    for text in dict.fromkeys(typed or ["console"]):
        name, equals, file = text.partition("=")
        if equals and (not file or os.path.isdir(file)):
            raise UsageError(f"--report {text}: name a file after the equals sign.")
        if not equals and (suffix := Path(name).suffix[1:].lower()) in plugins("reporters"):
            raise UsageError(f"{text} is a file, not a reporter. Did you mean {suffix}={text}?")
        path = None if file in ("", "-") else Path(os.path.expanduser(file))
        reports.append(Report(_reporter_named(name), path))
    places = [report.file and os.path.realpath(report.file) for report in reports]
    for place in places:
        if places.count(place) > 1:
            raise UsageError(f"Two reports would go to {place or 'stdout'}. Use NAME=FILE.")
    _refuse_overwriting(reports, inputs)
    return reports


def _reporter_named(typed: str) -> str:
    known = plugins("reporters")
    if name := next((name for name in known if name.casefold() == typed.casefold()), None):
        return name
    hint = suggest(typed, known)
    raise UsageError(f"There is no reporter {typed!r}.{hint} Installed: {', '.join(known)}.")


def load_mappings(typed: Iterable[str], recorded: Sequence[Framework] = ()) -> list[Framework]:
    """A mapping that the run recorded is used as it was then, even if it is now uninstalled."""
    chosen = {}
    for name in (name.strip() for text in typed for name in text.split(",")):
        found = next((each for each in recorded if each.name == name.lower()), None)
        found = found or load_mapping(name)
        chosen[found.name] = found
    return list(chosen.values())


def write_reports(run: Run, reports: Sequence[Report], options: ReportOptions) -> bool:
    """Whether all were written. One that fails is named, and does not stop the others."""
    _refuse_overwriting(reports, _inputs(run))
    complete = True
    for report in reports:
        try:
            _write(run, report, options)
        except (Exception, SystemExit) as error:
            diagnose("debug", "reporter failed", reporter=report.name, exc_info=True)
            expected = isinstance(error, UsageError | PluginError)
            reason = str(error) if expected else describe_error(error)
            say(f"ERROR: the {report.name} report was not written. {reason}")
            complete = False
    if all(report.file for report in reports):
        partial = "" if run.sealed else " so far (unsealed)"
        say(f"{run.status}{partial}. Run {run.folder}, head {run.head}")
    return complete


def _inputs(run: Run) -> Iterator[str]:
    for subject in run.subjects:
        yield from (subject.name, *subject.files)


def _write(run: Run, report: Report, options: ReportOptions) -> None:
    reporter = plugins("reporters")[report.name]
    if report.file is None:
        out, options = sys.stdout.buffer, replace(options, encoding=sys.stdout.encoding)
        try:
            with redirect_stdout(sys.stderr):
                reporter(replace(run, report=options), out)
            out.flush()
        except BrokenPipeError:  # The reader has gone. The last flush must not complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    # The file is opened last, so that a reporter that fails leaves no half of a report.
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as draft:
        with redirect_stdout(sys.stderr):
            reporter(replace(run, report=options), cast(BinaryIO, draft))
        draft.seek(0)
        try:
            report.file.parent.mkdir(parents=True, exist_ok=True)
            with report.file.open("wb") as file:
                shutil.copyfileobj(draft, file)
        except OSError as error:
            raise UsageError(f"Cannot write {report.file}: {error.strerror}.") from None


def _refuse_overwriting(reports: Sequence[Report], inputs: Iterable[str]) -> None:
    existing = [report.file for report in reports if report.file and os.path.isfile(report.file)]
    for name in inputs if existing else ():
        for path in filter(os.path.isfile, (name, name.partition(":")[2])):
            if any(file.samefile(path) for file in existing):
                raise UsageError(f"A report would overwrite the input {path}. Name another file.")
    for file in (Path(os.path.realpath(report.file)) for report in reports if report.file):
        is_blob = file.parent.name == "blobs" and os.path.exists(file.parent.parent / _MANIFEST)
        if is_blob or file.name == _MANIFEST:
            raise UsageError("A report cannot take the place of a manifest or a blob.")
