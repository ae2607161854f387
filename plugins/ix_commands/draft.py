"""Print a first contract, which allows the recorded calls that ran and none that was refused."""

import argparse
import sys

from ix.gate.notices import warn
from ix.rollout.draft import draft
from ix_commands._sources import add_sources, given_trails

_MOST_NAMED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)


def main(args: argparse.Namespace) -> int:
    text, misses = draft(given_trails(args))
    sys.stdout.write(text)
    for each in misses[:_MOST_NAMED]:
        fault = "ran, and the draft denies it" if each.has_run else "was refused, and is allowed"
        warn(f"{each.place}: this call to {each.call.tool} {fault}; write its rule yourself")
    if misses[_MOST_NAMED:]:
        warn(f"and {len(misses) - _MOST_NAMED} more")
    return 0
