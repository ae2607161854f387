"""A short answer that is only close to its target: other endings, or most of the same words."""

import re
from collections.abc import Sequence

from .final import declines
from .forms import CHANGES, LINKS
from .numbers import prepared, quantities
from .words import words

_MOST_WORDS = 30
# A longer target is a statement, whose meaning can turn on one word, and not a name.
_MOST_WORDS_IN_TARGET = 5
_SHORTEST_STEM = 5
_ENDINGS = re.compile(r"\w?(?:e[dr]?|or|ing|ion|ive|ure|al|ic|is[mt]|i?an|ese|ment|[ae]nce|i?t?y)?")
_DENIALS = frozenset(("not", "no", "never", "or"))


def is_akin(said: str, target: str, question: str) -> bool:
    """Right about three times in four, so it is no evidence against a scorer on its own."""
    if len(words(target)) > _MOST_WORDS_IN_TARGET or _is_rearranged(words(said), words(target)):
        return False
    asked = {word for word in words(question) if not word[0].isdigit()} | LINKS
    ours, theirs = ([w for w in words(text) if w not in asked] for text in (said, target))
    if not (ours and theirs) or len(ours) > _MOST_WORDS or declines(said):
        return False
    if _is_in_range(said, target):
        return True
    shared = {word for word in theirs if any(_share_a_stem(word, mine) for mine in ours)}
    missing = set(theirs) - shared
    extra = {word for word in ours if not any(_share_a_stem(word, other) for other in theirs)}
    if all(word[-1].isdigit() for word in shared) or re.search(r"\d", " ".join(missing)):
        return False
    if _DENIALS & (missing | extra) or (len(ours) < 5 and CHANGES & (missing | extra)):
        return False
    if not missing:
        return True
    if not extra:
        return 3 * len(shared) >= len(theirs) and not re.search(" and |;|,.*,", target)
    is_one_for_another = len(missing) == len(extra) == 1
    return len(shared) >= max(2, len(missing)) and not is_one_for_another


def _is_rearranged(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """As "true, false" is for "false, true": the same words then say something else."""
    return len(ours) == len(theirs) and (set(ours) <= set(theirs) or set(theirs) <= set(ours))


def _share_a_stem(one: str, other: str) -> bool:
    """As in "farmer" and "farming", or "sugar" and "sugarcane"."""
    if one == other:
        return True
    shorter = min(len(one), len(other))
    stem = next((at for at in range(shorter) if one[at] != other[at]), shorter)
    if stem < _SHORTEST_STEM or not (one + other).isalpha():
        return False
    endings = one[stem:], other[stem:]
    return not all(endings) or all(map(_ENDINGS.fullmatch, endings))


def _is_in_range(said: str, target: str) -> bool:
    """Whether the target is a range of amounts, such as "200 to 500 mg", that holds the answer."""
    text = prepared(target)
    bounds, given = (
        quantities(re.sub(r"(?<=\d)(?:-| to )(?=\d)", " , ", text)),
        quantities(prepared(said)),
    )
    if len(bounds) != 2 or len(given) != 1 or not re.search(r"\d(?:-| to )\d", text):
        return False
    low, high = bounds
    is_comparable = bool(high.unit) and given[0].unit in ("", high.unit)
    return is_comparable and low.value <= given[0].value <= high.value
