"""Check the signature and hashes of an evidence bundle or a state directory, and replay it."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ifixai.keys import PublicKey, key_text, load_public_key
from ifixai.manifest import FILE_NAME, Record
from ix.errors import IXError, visible
from ix.evidence.verifier import verify_bundle
from ix.gate.receipts import is_state
from ix.gate.records import read_records
from ix.gate.replay import replay


def configure(parser: ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group(required=True)
    help = "a bundle or a state directory"
    given.add_argument("folder", type=Path, metavar="DIR", nargs="?", help=help)
    given.add_argument("--state", type=Path, metavar="DIR", help="another way to name it")
    parser.add_argument(
        "--key", type=Path, metavar="K.pub", help="require that this key signed the manifest"
    )
    parser.add_argument("--sealed", action="store_true", help="require that it is sealed")
    help = "require that it ends at this head"
    parser.add_argument("--head", metavar="HASH", type=str.lower, help=help)
    help = "require that it once had this head, though it may have grown since"
    parser.add_argument("--extends", metavar="HASH", type=str.lower, help=help)


def main(args: Namespace) -> int:
    args.folder = args.folder or args.state
    for flag, head in (("--head", args.head), ("--extends", args.extends)):
        if head is not None and not re.fullmatch("[0-9a-f]{64}", head):
            raise IXError(f"{flag} takes the 64 hex digits that `ix verify` or `ix seal` printed")
    trusted = load_public_key(args.key) if args.key else None
    if (args.folder / FILE_NAME).is_file() and is_state(args.folder):
        _verify_state(args, trusted)
        return 0
    verified = verify_bundle(args.folder, trusted)
    _require_head(args, verified.head, ())
    print(f"VERIFIED: {visible(str(args.folder))}", flush=True)
    signer = _signer(verified.key, trusted)
    print(f"run {verified.status}; head {verified.head}\n{signer}", file=sys.stderr)
    return 0


def _verify_state(args: Namespace, trusted: PublicKey | None) -> None:
    folder = args.folder
    records, found = read_records(folder, trusted, every_signature=True)
    if found.broken and found.broken.rule == "torn":
        advice = "if a gate crashed, its next receipt or `ix seal` drops that line and says so"
        raise IXError(f"{folder / FILE_NAME} {found.broken}; {advice}")
    if args.sealed and found.status != "valid":
        raise IXError(f"{folder} is not sealed: it is in use, or its end was cut off")
    _require_head(args, found.head, [record.prev for record in records[1:]])
    unfinished = replay(folder, records)
    print(f"VERIFIED: {visible(str(folder))}")
    _print_counts(records)
    if unfinished:
        print(f"{unfinished} allowed call(s) have no outcome on record")
    if found.status == "valid":
        print(f"head {found.head} (sealed)")
    else:
        print(f"head {found.head} (unsealed: only a copy of the head can show a cut-off tail)")
    if found.key:
        print(_signer(found.key, trusted))


def _require_head(args: Namespace, head: str, earlier: Collection[str]) -> None:
    if args.head not in (None, head):
        grown = "; it has grown since, which --extends accepts" if args.head in earlier else ""
        raise IXError(f"the head of {args.folder} is {head}, not {args.head}{grown}")
    if args.extends not in (None, head) and args.extends not in earlier:
        raise IXError(f"{args.folder} never had the head {args.extends}: it was cut or replaced")


def _print_counts(records: list[Record]) -> None:
    receipts = [record.body for record in records if record.type == "decision"]
    verdicts = Counter(receipt["decision"] for receipt in receipts)
    counts = ", ".join(f"{verdicts[name]} {name}" for name in ("allow", "deny", "approval"))
    print(f"{len(receipts)} receipt(s) decided again: {counts}")
    if observed := [receipt["decision"] for receipt in receipts if receipt.get("observed")]:
        unblocked = len(observed) - observed.count("allow")
        print(
            f"{len(observed)} call(s) were only observed, not enforced: "
            f"{unblocked} ran that the contract would have stopped"
        )
    if takeovers := [str(record.seq + 1) for record in records if record.type == "takeover"]:
        print(f"another contract took over on line(s) {', '.join(takeovers)}")


def _signer(key: PublicKey, trusted: PublicKey | None) -> str:
    origin = "origin checked" if trusted else "origin not checked; give --key to check it"
    return f"signed by {key_text(key)} ({origin})"
