"""Which column of a table holds what."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ifixai import Unreadable, suggest

ROLES = {
    "score": ("score", "correct", "is_correct", "passed"),
    "id": ("id", "sample_id", "doc_id"),
    "input": ("input", "question", "prompt"),
    "target": ("target", "reference", "expected", "gold"),
    "output": ("output", "response", "prediction", "completion"),
    "choices": ("choices",),
    "model": ("model",),
    "task": ("task",),
    "epoch": ("epoch",),
    "group": ("group",),
    "error": ("error",),
}
"""The names of each role's column. Where a table has several, the first here is taken."""

_ANSWER = "answer"
_KNOWN = frozenset({_ANSWER}.union(*ROLES.values()))
_BETWEEN_WORDS = re.compile(r"[\s_-]+")
_MOST_NAMES_SHOWN = 20


class Columns(Struct, frozen=True):
    """`places` gives the position of each role that the table has."""

    names: Sequence[str]
    places: dict[str, int]
    notes: Sequence[str] = ()


def plain(name: str) -> str:
    return _BETWEEN_WORDS.sub("_", name.strip().casefold())


def known_names(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many of these cells are the name of a column that has a role."""
    return len(_KNOWN.union(map(plain, chosen.values())).intersection(map(plain, cells)))


def has_score(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    names = [plain(chosen["score"])] if "score" in chosen else ROLES["score"]
    return not set(names).isdisjoint(map(plain, cells))


def find_columns(names: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """`chosen` holds what the user said with `--columns`."""
    plains = list(map(plain, names))
    places = {role: _chosen_place(names, role, name) for role, name in chosen.items()}
    free = set(plains) - {plains[place] for place in places.values()}
    for role, usual in ROLES.items():
        if role not in places and (name := next((n for n in usual if n in free), None)):
            places[role] = _only_place(plains, name)
    if "score" not in places and not {"messages", "role"}.isdisjoint(plains):
        raise _unclear(
            "it holds chat messages and no scores",
            "Name a transcript as `transcript:FILE`, or its scores with `--columns score=NAME`.",
        )
    if "score" not in places:
        raise _unclear(
            f"the table has no column of scores among {_listed(names)}",
            f"Call it {_listed(ROLES['score'], ' or ')}, or name it with `--columns score=NAME`.",
        )
    lacking = [role for role in ("target", "output") if role not in places]
    if _ANSWER not in free or not lacking:
        return Columns(names, places)
    if len(lacking) == 2:
        raise _unclear(
            "the column `answer` could hold the targets or the model's replies",
            "Say which, with `--columns target=answer` or `--columns output=answer`.",
        )
    places[lacking[0]] = _only_place(plains, _ANSWER)
    return Columns(names, places, [f"The column `answer` was taken as the {lacking[0]}."])


def _chosen_place(names: Sequence[str], role: str, name: str) -> int:
    if names.count(name) == 1:
        return names.index(name)
    plains = list(map(plain, names))
    if plain(name) not in plains:
        raise _unclear(
            f"the table has no column `{name}` for the {role}",
            f"Correct `--columns`.{suggest(name, names)} The columns are {_listed(names)}.",
        )
    return _only_place(plains, plain(name))


def _only_place(plains: list[str], name: str) -> int:
    if plains.count(name) > 1:
        raise _unclear(f"the table has {plains.count(name)} columns `{name}`", "Rename the others.")
    return plains.index(name)


def _unclear(fault: str, fix: str) -> Unreadable:
    return Unreadable(fault, fix=fix)


def _listed(names: Sequence[str], between: str = ", ") -> str:
    shown = between.join(f"`{name[:40]}`" for name in names[:_MOST_NAMES_SHOWN])
    return shown + (" and more" if len(names) > _MOST_NAMES_SHOWN else "")
