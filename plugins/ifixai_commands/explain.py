"""Say what a check looks for, why it matters and how to fix it.

Examples:
  ifixai explain MET003
  ifixai explain den
"""

import argparse
import textwrap

from ifixai import Entry, UsageError, printable, suggest
from ifixai.commands import Exit, installed_packs

GROUP = "audit results"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or the prefix of a family")


def main(arguments: argparse.Namespace) -> int:
    packs, _ = installed_packs()
    entries = dict(sorted({each.id: each for pack in packs.values() for each in pack}.items()))
    wanted = tuple(arguments.id.upper().replace(",", " ").split())
    found = [entry for id, entry in entries.items() if id.startswith(wanted)]
    if not found:
        raise UsageError(
            f"No check matches {arguments.id}.{suggest(arguments.id, entries)} "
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
