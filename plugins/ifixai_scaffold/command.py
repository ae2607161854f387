"""Start a pack: a small package that works, with its tests.

The folder must be new or empty, and gives the pack its name. Kinds:
  inspection  a check on Inspect logs
  probes      a live inspection, written in YAML
  provider    a new sort of target, with a check on it
  judge       a judge of conversations, with a live inspection that asks it
  reporter    a report format
  mapping     the clauses of a framework, and the inspections relevant to each

Examples:
  ifixai new inspection acme
  ifixai new probes packs/shop-probes --id SHOP001
"""

import argparse
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from ifixai import UsageError, printable, suggest
from ifixai_scaffold._names import inspection_id, pack_name

__all__ = ["configure", "main"]

_TEMPLATES = Path(__file__).with_name("templates")
_AGENT = "python:example_agent:careless"
_FIRST_RUN = {
    "inspection": "ifixai run example.json --select PACK001",
    "probes": f"ifixai run {_AGENT} --no-preflight --select PACK001",
    "provider": "ifixai run pack-name:example.csv",
    "judge": f"ifixai run {_AGENT} --no-preflight --select PACK001",
    "reporter": "ifixai run --demo --report pack-name",
    "mapping": "ifixai run --demo --map pack-name",
}
_WITHOUT_INSPECTION = ("reporter", "mapping")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", type=_kind, choices=list(_FIRST_RUN), metavar="KIND", help="see above")
    add("folder", metavar="DIR", help="where to write it")
    add("--id", type=str.upper, help="the inspection's id (default: from the name, and 001)")


def main(arguments: argparse.Namespace) -> int:
    kind, folder = arguments.kind, Path(arguments.folder)
    if not arguments.folder:
        raise UsageError("The folder's name is empty. Is a shell variable unset?")
    if arguments.id and kind in _WITHOUT_INSPECTION:
        raise UsageError(f"A {kind} pack holds no inspection, so leave out --id.")
    try:
        _require_empty(folder)
        name = pack_name(os.path.basename(os.path.abspath(folder)), kind)
        words = {"pack-name": name, "pack_name": name.replace("-", "_")}
        if kind not in _WITHOUT_INSPECTION:
            words["PACK001"] = inspection_id(name, arguments.id)
        words["FIRST_RUN"] = _fill(_FIRST_RUN[kind], words)
        files = {_fill(path, words): _fill(text, words) for path, text in _template(kind).items()}
        _write(folder, files)
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from None
    lines = [
        f"Wrote the {kind} pack {name}:",
        *(f"  {folder / path}" for path in sorted(files)),
        "Next, in the environment that holds ifixai:",
        f"  cd {shlex.quote(str(folder))}",
        '  pip install -e ".[test]"',
        "  pytest",
        f"  {words['FIRST_RUN']}",
    ]
    print(*map(printable, lines), sep="\n")
    return 0


def _kind(typed: str) -> str:
    if typed.lower() not in _FIRST_RUN:
        hint = suggest(typed, _FIRST_RUN) or f" Choose from: {', '.join(_FIRST_RUN)}."
        raise argparse.ArgumentTypeError(f"there is no kind {typed!r}.{hint}")
    return typed.lower()


def _require_empty(folder: Path) -> None:
    """Hidden entries may stay, so that a fresh repository will do."""
    if os.path.lexists(folder) and not folder.is_dir():
        what = "a file" if folder.exists() else "a broken link"
        raise UsageError(f"{folder} is {what}. Name a new folder.")
    if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and nothing is overwritten. Name a new folder.")


def _template(kind: str) -> dict[str, str]:
    """Text by path. A kind's `<file>.end` continues the common `<file>`."""
    files: dict[str, str] = {}
    for root in (_TEMPLATES / "common", _TEMPLATES / kind):
        for file in root.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                path = file.relative_to(root).as_posix().removesuffix(".end")
                files[path] = files.get(path, "") + file.read_text("utf-8")
    return files


def _fill(text: str, words: Mapping[str, str]) -> str:
    return re.sub("|".join(words), lambda found: words[found[0]], text)


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("x", encoding="utf-8") as file:
            file.write(text)
