"""Print the JSON Schema of a file that ifixai reads or writes.

Examples:
  ifixai schema report > report.schema.json
  ifixai schema config
"""

import argparse
import json

from ifixai import plugins
from ifixai.commands import Exit

GROUP = "set up"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=str.lower, choices=list(plugins("schemas")))


def main(arguments: argparse.Namespace) -> int:
    from ifixai.documents import load_schema

    package = plugins("schemas")[arguments.name]
    print(json.dumps(load_schema(package.__name__, arguments.name), indent=2))
    return Exit.OK
