"""Judge a run again from its record, sending nothing.

The replay is a new signed run. It fails under IFX004 if any result differs from the
recorded one. Files are not stored in a run, so they must be where it found them.

Examples:
  ifixai replay ifixai-runs/20261201T090000Z-3fa2c1
  ifixai replay RUN --out replayed --report json
"""

import argparse
from functools import partial
from pathlib import Path

from ifixai.commands import replay
from ifixai_commands._conclude import add_out_flag, add_shared_flags, conclude, out_folder
from ifixai_commands._reports import load_mappings, parse_reports

GROUP = "signed runs"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the sealed run folder")
    add_out_flag(parser)
    add_shared_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    reports, mappings = parse_reports(arguments.report), load_mappings(arguments.map or ())
    folder = out_folder(arguments)
    work = partial(replay, arguments.run, folder)
    return conclude(work, folder, reports, arguments, mappings)
