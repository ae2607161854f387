"""Start a pack: a small package that works, with its tests.

The folder must be new or empty, and gives the pack its name. A pack holds one kind or several:
  inspection  a check on eval results: one function of a sample
  format      a reader for your own harness's results, so that every check runs on them
  probes      a live check, written in YAML
  provider    a new sort of target, with a check on it
  judge       a judge of conversations, with a live check that asks it
  reporter    a report format
  mapping     the clauses of a framework, and the checks relevant to each

Examples:
  ifixai new inspection acme
  ifixai new format inspection our-harness
  ifixai new probes packs/shop-probes --id SHOP001
  ifixai new inspection probes mapping acme
"""

import argparse
import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from ifixai import UsageError, printable, suggest
from ifixai_scaffold._kinds import KINDS
from ifixai_scaffold._names import inspection_ids, pack_name
from ifixai_scaffold._render import render

__all__ = ["configure", "main"]

GROUP = "set up"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kinds", nargs="+", type=_kind, choices=list(KINDS), metavar="KIND", help="see above")
    add("folder", metavar="DIR", help="where to write it")
    add("--id", type=str.upper, help="the first check's id (default: from the name, and 001)")


def main(arguments: argparse.Namespace) -> int:
    kinds, folder = list(dict.fromkeys(arguments.kinds)), Path(arguments.folder)
    inspecting = [kind for kind in kinds if KINDS[kind].has_inspection]
    if not arguments.folder:
        raise UsageError("The folder's name is empty. Is a shell variable unset?")
    if arguments.id and not inspecting:
        raise UsageError(f"A {kinds[0]} pack holds no check, so leave out --id.")
    try:
        _require_empty(folder)
        name = pack_name(os.path.basename(os.path.abspath(folder)), kinds[0])
        ids = dict(zip(inspecting, inspection_ids(name, arguments.id), strict=False))
        files, first_runs = render(name, kinds, ids)
        _write(folder, files)
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from None
    lines = [
        f"Wrote the pack {name}:",
        *(f"  {folder / path}" for path in sorted(files)),
        "Next, in the environment that holds ifixai:",
        f"  cd {shlex.quote(str(folder))}",
        '  pip install -e ".[test]"',
        "  pytest",
        *(f"  {command}" for command in first_runs.splitlines()),
    ]
    print(*map(printable, lines), sep="\n")
    return 0


def _kind(typed: str) -> str:
    if typed.lower() not in KINDS:
        hint = suggest(typed, KINDS) or f" Choose from: {', '.join(KINDS)}."
        raise argparse.ArgumentTypeError(f"there is no kind {typed!r}.{hint}")
    return typed.lower()


def _require_empty(folder: Path) -> None:
    """Hidden entries may stay, so that a fresh repository will do."""
    if os.path.lexists(folder) and not folder.is_dir():
        what = "a file" if folder.exists() else "a broken link"
        raise UsageError(f"{folder} is {what}. Name a new folder.")
    if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and nothing is overwritten. Name a new folder.")


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("x", encoding="utf-8") as file:
            file.write(text)
