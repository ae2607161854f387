"""Make a signing key, and print its public half.

Writes FILE, which stays private, and FILE.pub, which goes to whoever verifies. Runs use
a key that is made on first use, so this is for CI, teams and approvers.

Examples:
  ifixai keygen ci.key
  ifixai run logs/ --key ci.key
"""

import argparse
from pathlib import Path

from ifixai import keys
from ifixai.commands import Exit, say

GROUP = "set up"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write the private key")


def main(arguments: argparse.Namespace) -> int:
    print(keys.key_text(keys.create_key(arguments.file).public_key()))
    say(f"Keep {arguments.file} private. Give {arguments.file}.pub, or that line, to reviewers.")
    return Exit.OK
