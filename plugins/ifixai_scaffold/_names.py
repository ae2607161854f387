"""A name and an id for a new pack that nothing installed has already."""

import keyword
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from itertools import chain, count

from ifixai import UsageError, catalogue

_LONGEST_STEM = 40
_NEEDED_BY_THE_PACK = {
    "example_agent",
    "example_chatbot",
    "hatchling",
    "pytest",
    "src",
    "test",
    "tests",
}
_FAMILY_LETTERS = 3  # Ids with this many letters or fewer are left to the built-in inspections.


def pack_name(folder: str, kind: str) -> str:
    """One name for the distribution, the entry point and, with underscores, the package."""
    stem = _stem(folder)
    numbered = (f"{kind}-{stem}-{number}" for number in count(2))
    return next(filter(_is_free, chain([stem, f"{stem}-{kind}", f"{kind}-{stem}"], numbered)))


def inspection_ids(name: str, typed: str | None) -> Iterator[str]:
    """Free ids in order, from the one that was typed or from the name."""
    taken: set[str] = set()
    with suppress(UsageError):  # Another pack may be broken because its author is at work on it.
        taken = {inspection.id for inspection in catalogue()}
    if typed is None:
        letters, first = name.replace("-", "").upper(), 1
        if len(letters.rstrip("0123456789")) <= _FAMILY_LETTERS:
            letters += "PACK"
    else:
        _check_id(typed, taken)
        letters, first = typed[:-3], int(typed[-3:])
    return (id for number in count(first) if (id := f"{letters}{number:03}") not in taken)


def _check_id(typed: str, taken: set[str]) -> None:
    if not re.fullmatch(r"[A-Z][A-Z0-9]*[0-9]{3}", typed):
        raise UsageError(f"--id {typed}: an id is letters, then three digits, such as ACME001.")
    if len(typed.rstrip("0123456789")) <= _FAMILY_LETTERS:
        raise UsageError(f"--id {typed}: use four letters or more. Shorter ids are ifixai's own.")
    if typed in taken:
        raise UsageError(f"--id {typed}: an installed check has that id.")


def _stem(folder: str) -> str:
    """The name in ASCII. A digest keeps apart the names that lose letters on the way."""
    decomposed = unicodedata.normalize("NFKD", folder).casefold()
    letters = "".join(c for c in decomposed if not unicodedata.combining(c))
    stem = "-".join(re.findall(r"[a-z0-9]+", letters))
    if 0 < len(stem) <= _LONGEST_STEM and not any(c.isalnum() and not c.isascii() for c in letters):
        return stem
    digest = sha256(decomposed.encode(errors="backslashreplace")).hexdigest()[:4]
    return f"{stem[:_LONGEST_STEM].rstrip('-') or 'pack'}-{digest}"


def _is_free(name: str) -> bool:
    package = name.replace("-", "_")
    # One letter will not do: `c:file` is a Windows path, and no provider's scheme.
    if len(name) < 2 or not package.isidentifier() or keyword.iskeyword(package):
        return False
    if package in sys.stdlib_module_names or package in _NEEDED_BY_THE_PACK:
        return False
    # A folder in the working directory, such as the pack's own, is found too, with no origin.
    if ((spec := find_spec(package)) and spec.origin) or any(distributions(name=name)):
        return False
    return name not in _plugin_names()


def _plugin_names() -> set[str]:
    """Both halves of `<kind>.<pack>` count: a provider pack's name is also its kind."""
    installed = entry_points()
    groups = (group for group in installed.groups if group.startswith("ifixai."))
    names = (name for group in groups for name in installed.select(group=group).names)
    return {half for name in names for half in name.split(".")}
