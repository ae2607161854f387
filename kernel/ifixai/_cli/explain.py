"""Say what an inspection checks, why it matters and how to fix it.

Examples:
  ifixai explain MET003
  ifixai explain den
"""

import argparse
import textwrap

from ifixai._cli.console import Exit
from ifixai._errors import UsageError
from ifixai._inspection import Entry
from ifixai._packs import all_kinds, load_packs
from ifixai._pipeline.selection import prefixes
from ifixai._reserved import RESERVED
from ifixai._text import printable, suggest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or the prefix of a family")


def main(arguments: argparse.Namespace) -> int:
    inspections = load_packs(all_kinds()).inspections
    entries = {id: each.entry for id, each in inspections.items()} | RESERVED
    wanted = prefixes([arguments.id])
    found = [entry for id, entry in entries.items() if id.startswith(wanted)]
    if not found:
        raise UsageError(
            f"No inspection matches {arguments.id}.{suggest(arguments.id, entries)} "
            "`ifixai list` shows them all."
        )
    print("\n\n\n".join(map(_explanation, found)))
    return Exit.OK


def _explanation(entry: Entry) -> str:
    effect = " A finding means that a reported number may be wrong." * entry.affects_score
    paragraphs = [
        f"{entry.id}: {entry.title}",
        entry.description,
        entry.why and f"Why: {entry.why}",
        entry.fix and f"Fix: {entry.fix}",
        f"Family: {entry.family}. A finding is at worst {entry.worst}.{effect}",
    ]
    return "\n\n".join(textwrap.fill(printable(text), 88) for text in paragraphs if text)
