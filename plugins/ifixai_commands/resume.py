"""Finish an interrupted run, repeating nothing that is on record.

Run it from the folder where the run began, with the same key and plugin versions. It
keeps the run's reports, --fail-on and --exit-zero, unless you give others.

Examples:
  ifixai resume ifixai-runs/20261201T090000Z-3fa2c1
  ifixai resume RUN --max-requests 2000 --concurrency 4
"""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ifixai import keys, manifest
from ifixai.commands import add_provider_flags, provider_options, resume
from ifixai_commands._conclude import add_shared_flags, add_worker_flags, conclude
from ifixai_commands._reports import load_mappings, parse_reports

GROUP = "signed runs"

configure_lazily = partial(add_provider_flags, only_tuning=True)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the unsealed run folder")
    add_worker_flags(parser)
    add_shared_flags(parser)


def _reporting(folder: Path, key_file: Path | None) -> dict[str, Any]:
    """How the run was to be reported. It names files to write, so it must be under our own key."""
    key, found = keys.signing_key(key_file).public_key(), {}

    def take_first(record: manifest.Record) -> None:
        found.update(record.body.get("reporting", {}))
        raise StopIteration

    with suppress(StopIteration):  # If the first record is unsound, `resume` says why.
        manifest.verify(folder, key, on_record=take_first)
    return found


def main(arguments: argparse.Namespace) -> int:
    for flag, value in _reporting(arguments.run, arguments.key).items():
        setattr(arguments, flag, getattr(arguments, flag, None) or value)
    reports, mappings = parse_reports(arguments.report), load_mappings(arguments.map or ())
    tuning = provider_options(arguments)
    work = partial(resume, arguments.run, tuning)
    return conclude(work, arguments.run, reports, arguments, mappings)
