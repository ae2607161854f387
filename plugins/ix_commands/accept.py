"""Show how a server has changed the definition of a tool, and accept the new one."""

import argparse
import json
from contextlib import closing
from difflib import unified_diff
from pathlib import Path

from ifixai.keys import signing_key
from ifixai.manifest import read_blob
from ix.errors import IXError, quoted, visible
from ix.gate.ledger import read_ledger
from ix.gate.state import State
from ix_commands import confirmed
from ix_commands._flags import add_receipt_key, add_state


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="its name, with any prefix")
    add_state(parser, "the gate's state directory", required=True)
    add_receipt_key(parser)
    parser.add_argument("--yes", action="store_true", help="accept without asking")


def main(args: argparse.Namespace) -> int:
    ledger, _ = read_ledger(args.state)
    known, tool = ledger.definitions, args.tool
    if not known.has_changed(tool):
        changed = ", ".join(map(quoted, filter(known.has_changed, known.latest))) or "none"
        raise IXError(f"no change to {quoted(tool)} is on record; the changed tools are: {changed}")
    before, after = (_lines(args.state, d) for d in (known.accepted[tool][-1], known.latest[tool]))
    for line in unified_diff(before, after, "accepted", "listed now", lineterm=""):
        print(visible(line), flush=True)
    if not (args.yes or confirmed("Accept this definition?")):
        raise IXError("not accepted")
    with closing(State(args.state, ledger.policy, signing_key(args.key))) as state:
        state.accept(tool, known.latest[tool])
    print(f"ACCEPTED: {visible(tool)} (sha256 {known.latest[tool]})")
    return 0


def _lines(folder: Path, digest: str) -> list[str]:
    """All in ASCII, so that a description can hide nothing from its reader."""
    return json.dumps(json.loads(read_blob(folder, digest)), indent=2).split("\n")
