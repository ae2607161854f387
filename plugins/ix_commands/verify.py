"""Check the signature and hashes of an evidence bundle or a state directory, and replay it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ifixai.keys import key_text, load_public_key
from ifixai.manifest import FILE_NAME
from ix.errors import visible
from ix.evidence.verifier import verify_bundle
from ix.gate.replay import is_state, verify_state


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a bundle or a state directory")
    parser.add_argument(
        "--key", type=Path, metavar="K.pub", help="require that this key signed the manifest"
    )


def main(args: Namespace) -> int:
    if (args.folder / FILE_NAME).is_file() and is_state(args.folder):
        return verify_state(args.folder, args.key)
    verified = verify_bundle(args.folder, load_public_key(args.key) if args.key else None)
    origin = "origin checked" if args.key else "origin not checked; give --key to check it"
    print(f"VERIFIED: {visible(str(args.folder))}", flush=True)
    print(
        f"run {verified.status}; head {verified.head}\n"
        f"signed by {key_text(verified.key)} ({origin})",
        file=sys.stderr,
    )
    return 0
