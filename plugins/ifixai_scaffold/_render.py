"""The files of a new pack, made from the templates of its kinds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ifixai_scaffold._kinds import KINDS

_TEMPLATES = Path(__file__).with_name("templates")
_OWN_CLAUSE = """\
  "2.2":
    title: Our own checks
    inspections:
      {ids}: Looks for faults that are particular to our product.

"""


def render(name: str, kinds: Iterable[str], ids: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """Text by path, and the commands that try the pack. `ids` holds each kind's inspection."""
    shared = {"pack-name": name, "pack_name": name.replace("-", "_")}
    shared["OWN_CLAUSE"] = _OWN_CLAUSE.format(ids=", ".join(ids.values())) if ids else ""
    words = {kind: shared | {"PACK001": ids.get(kind, "")} for kind in kinds}
    first_runs = "\n".join(_fill(KINDS[kind].first_run, words[kind]) for kind in words)
    files = dict(_filled("common", shared | {"FIRST_RUN": first_runs}))
    for kind in words:
        for path, text in _filled(kind, words[kind]):
            # A kind's `<file>.end` continues the common `<file>`.
            whole = path.removesuffix(".end")
            files[whole] = text if path == whole else f"{files[whole]}\n{text}"
    files["pyproject.toml"] += _fill(_entry_points(words), shared)
    return files, first_runs


def _entry_points(kinds: Iterable[str]) -> str:
    groups: defaultdict[str, str] = defaultdict(str)
    for kind in kinds:
        for group, line in KINDS[kind].entry_points.items():
            groups[group] += f"{line}\n"
    return "\n".join(
        f'[project.entry-points."ifixai.{group}"]\n{lines}' for group, lines in groups.items()
    )


def _filled(template: str, words: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    root = _TEMPLATES / template
    for file in root.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts:
            path = file.relative_to(root).as_posix()
            yield _fill(path, words), _fill(file.read_text("utf-8"), words)


def _fill(text: str, words: Mapping[str, str]) -> str:
    return re.sub("|".join(words), lambda found: words[found[0]], text)
