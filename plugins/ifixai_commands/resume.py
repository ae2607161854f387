"""Finish an interrupted run, repeating nothing that is on record.

Run it from the folder where the run began, with the same key and plugin versions. It
keeps the run's reports, --fail-on and --exit-zero, unless you give others.

Examples:
  ifixai resume ifixai-runs/20261201T090000Z-3fa2c1
  ifixai resume RUN --max-requests 2000 --concurrency 4
"""

import argparse
from functools import partial
from pathlib import Path

from ifixai.commands import add_provider_flags, provider_options, reporting_on_record, resume
from ifixai_commands._conclude import add_shared_flags, add_worker_flags, conclude
from ifixai_commands._reports import load_mappings, parse_reports

GROUP = "signed runs"

configure_lazily = partial(add_provider_flags, only_tuning=True)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the unsealed run folder")
    add_worker_flags(parser)
    add_shared_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    for flag, value in reporting_on_record(arguments.run, arguments.key).items():
        setattr(arguments, flag, getattr(arguments, flag, None) or value)
    reports, mappings = parse_reports(arguments.report), load_mappings(arguments.map or ())
    tuning = provider_options(arguments)
    work = partial(resume, arguments.run, tuning)
    return conclude(work, arguments.run, reports, arguments, mappings)
