"""Choosing inspections by id or prefix."""

from collections.abc import Iterable, Sequence

from ifixai._errors import UsageError
from ifixai._packs import Packs, all_kinds, load_packs
from ifixai._roles import Options
from ifixai._text import suggest


def prefixes(typed: Iterable[str]) -> tuple[str, ...]:
    """Ids and prefixes from items that may hold several, in any letter case."""
    items = [typed] if isinstance(typed, str) else list(typed)
    words = tuple(word for item in items for word in item.upper().replace(",", " ").split())
    if items and not words:
        raise UsageError("A list of check ids is empty. Is a shell variable unset?")
    return words


def known_ids(typed: Iterable[str], *, exact: bool = False) -> tuple[str, ...]:
    """The ids or prefixes in what a user typed. One that matches nothing is a `UsageError`."""
    words = tuple(word.upper() for word in typed) if exact else prefixes(typed)
    require_known(words, Packs(), exact=exact)
    return words


def choose(
    packs: Packs, options: Options, select: Sequence[str], ignore: Sequence[str]
) -> tuple[set[str], list[str]]:
    """The ids to run, and those that the user left out."""
    require_known([*select, *ignore], packs)
    inspections = packs.inspections
    usable = [
        id for id, each in inspections.items() if not each.requires or options.get(each.requires)
    ]
    for prefix in select:
        matching = [each for id, each in inspections.items() if id.startswith(prefix)]
        if matching and not any(each.id in usable for each in matching):
            flag = "--" + str(matching[0].requires).replace("_", "-")
            raise UsageError(f"{matching[0].id} runs only with {flag}.")

    def is_among(id: str, words: Sequence[str]) -> bool:
        follows = inspections[id].follows or id
        return id.startswith(tuple(words)) or follows.startswith(tuple(words))

    chosen = {id for id in usable if is_among(id, select or [""]) and not is_among(id, ignore)}
    return chosen, [id for id in usable if id not in chosen]


def require_known(wanted: Sequence[str], packs: Packs, *, exact: bool = False) -> None:
    """Refuse what matches no installed inspection, even one for another kind of subject."""

    def unmatched(ids: Iterable[str]) -> list[str]:
        known = list(ids)
        return [
            w for w in wanted if not any(id == w if exact else id.startswith(w) for id in known)
        ]

    # A broken pack may hold the id, and is an ERROR of its own.
    if packs.problems or not unmatched(packs.inspections):
        return
    ids: list[str] = []
    # The slowest packs to load are often not needed: stop at the first kinds that explain all.
    for kind in reversed(all_kinds()):
        more = load_packs((kind,))
        ids += more.inspections
        if more.problems or not unmatched(ids):
            return
    for word in unmatched(ids):
        families = [] if exact else [id.rstrip("0123456789") for id in ids]
        raise UsageError(
            f"No check matches {word}.{suggest(word, ids + families)} `ifixai list` shows them all."
        )
