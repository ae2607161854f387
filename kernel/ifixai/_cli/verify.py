"""Check a run's signatures, links and blobs.

Exits 0 if the run is valid, 1 if it is invalid and 3 if it is unsealed. Without --key
this shows integrity only: anyone can rewrite a whole run under a key of their own.

Examples:
  ifixai verify RUN --key team.pub
  ifixai verify RUN --json
"""

import argparse
import json
from pathlib import Path

from ifixai import keys, manifest
from ifixai._cli.console import VERIFY_EXIT
from ifixai._text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="the run folder")
    add(
        "--key", type=Path, metavar="K.pub", help="the signer's public key, from a source you trust"
    )
    add("--json", action="store_true", help="print one JSON object")


def main(arguments: argparse.Namespace) -> int:
    trusted = keys.load_public_key(arguments.key) if arguments.key else None
    outcome = manifest.verify(arguments.run, trusted)
    if arguments.json:
        print(json.dumps(outcome.to_json()))
    else:
        print(*map(printable, _describe(outcome, arguments)), sep="\n")
    return VERIFY_EXIT[outcome.status]


def _describe(outcome: manifest.Verification, arguments: argparse.Namespace) -> list[str]:
    lines = [f"{outcome.status.upper()}: {arguments.run}"]
    if outcome.status == "invalid":
        return [*lines, f"  {outcome.broken}", "Do not rely on anything in this run."]
    if outcome.broken:
        lines.append(f"  {outcome.broken}")
    if outcome.key:
        origin = f"signed by {arguments.key}" if outcome.origin_checked else "origin not checked"
        lines += [
            f"  records {outcome.records:,}",
            f"  head    {outcome.head}",
            f"  key id  {keys.key_id(outcome.key)} ({origin})",
        ]
    if outcome.broken:
        lines.append(
            "The run was interrupted or cut short; the two look alike. It may lack results."
        )
    elif outcome.origin_checked:
        lines.append("That key's holder recorded exactly this. `ifixai report` shows the results.")
    else:
        lines.append("Anyone can sign a run. To learn who did, pass their public key with --key.")
    return lines
