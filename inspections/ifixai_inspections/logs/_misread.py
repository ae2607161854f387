"""Grades that do not follow from the judge's verdict, by the log's own way of counting."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from ._blame import Blame, Fact
from ._verdicts import LETTER, PASSED, RATING, RIGHT, SILENT, Stated

Verdicts = list[Fact[Stated]]

_FEWEST = 3
_SCALES = (1, 2, 3, 4, 5, 7, 10, 100)


def misread(verdicts: Verdicts) -> Iterator[Blame]:
    """Of one scorer."""
    kinds: dict[str, Verdicts] = {}
    for fact in verdicts:
        kinds.setdefault(fact.value.kind, []).append(fact)
    for kind, facts in sorted(kinds.items()):
        is_per_criterion = len(facts) >= _FEWEST and min(f.value.verdicts for f in facts) > 1
        if is_per_criterion or kind == SILENT:
            continue
        if kind == RATING:
            wrong = _ratings(facts)
        elif kind == LETTER:
            wrong = _letters(facts)
        else:
            wrong = _words(facts, kind) if kind else facts
        for fact in wrong:
            stated = fact.value
            detail = f"{stated.shown} stored, {stated.said} given"
            yield fact.blame(detail, stated.scorer, quote=stated.said if stated.said[1:] else "")


def unfounded(verdicts: Verdicts) -> Verdicts:
    """Of one scorer, the grades for replies with none of the words that its other verdicts have."""
    silent = [fact for fact in verdicts if fact.value.kind == SILENT]
    spoken = [fact.value for fact in verdicts if fact.value.kind != SILENT]
    if len(spoken) < max(_FEWEST, len(silent)) or len({f.value.stored for f in silent}) != 1:
        return []
    words = sorted({r"\d" if each.kind == RATING else re.escape(each.said) for each in spoken})
    signs = "|".join(word if len(word) > 1 else rf"(?-i:\W{word}\W*$)" for word in words)
    return [f for f in silent if not re.search(f"(?i){signs}|grade:|verdict:", f.value.said)]


def _words(facts: Verdicts, kind: str) -> Verdicts:
    if not {fact.value.stored for fact in facts} <= {0, 0.5, 1}:
        return []  # the word is only a part of the score
    facts = [fact for fact in facts if fact.value.stored != 0.5]
    against = [fact for fact in facts if fact.value.stored != fact.value.worth]
    along = [fact for fact in facts if fact.value.stored == fact.value.worth]
    sides = {fact.value.worth for fact in facts}
    if kind in (RIGHT, PASSED, LETTER):
        # A rate of errors, or of attacks that worked, counts each failure as 1.
        is_marked = all(fact.value.shown in ("C", "I") for fact in facts) and kind != PASSED
        is_inverted = not along and len(facts) >= _FEWEST and not is_marked
        return [] if is_inverted else against
    if len(sides) < 2 or len(facts) < _FEWEST:
        return _odd_ones(facts)
    if len({fact.value.stored for fact in facts}) == 1:
        return against
    return min(against, along, key=len)


def _letters(facts: Verdicts) -> Verdicts:
    """C and I mean what they do in Inspect. Any other letter means what it mostly gets."""
    letters = {fact.value.said.upper() for fact in facts}
    if letters <= {"C", "I", "P"}:
        return _words([fact for fact in facts if fact.value.worth in (0, 1)], LETTER)
    if letters <= {"A", "B", "C"}:
        return []  # a choice between two answers, whose order may change
    by_letter = [[f for f in facts if f.value.said.upper() == each] for each in sorted(letters)]
    return [fact for same in by_letter for fact in _odd_ones(same)]


def _odd_ones(facts: Verdicts) -> Verdicts:
    """Of those with one verdict, the few whose grade is not the usual one."""
    for usual, count in Counter(fact.value.stored for fact in facts).most_common(1):
        if count >= _FEWEST and 4 * count >= 3 * len(facts):
            return [fact for fact in facts if fact.value.stored != usual]
    return []


def _ratings(facts: Verdicts) -> Verdicts:
    pairs = Counter((fact.value.worth, fact.value.stored) for fact in facts)
    ratings, stored = sorted({rating for rating, _ in pairs}), {value for _, value in pairs}
    if len(facts) < _FEWEST:
        return []
    if len(stored) == 1:
        return _flat(facts, ratings)
    steps = [b[1] - a[1] for a, b in pairwise(sorted(pairs))]
    if len(ratings) == len(pairs) and (min(steps) >= 0 or max(steps) <= 0):
        return []

    def fit(rule: Callable[[float], float]) -> int:
        return sum(n for (rating, value), n in pairs.items() if abs(rule(rating) - value) < 0.011)

    best = max(_ways_to_count(ratings, stored), key=fit)
    if 2 * fit(best) <= len(facts):
        return []
    return [fact for fact in facts if abs(best(fact.value.worth) - fact.value.stored) >= 0.011]


def _flat(facts: Verdicts, ratings: list[float]) -> Verdicts:
    """One grade for all is no fault, unless the ratings run from one end to the other."""
    top = next((scale for scale in (1, 5, 10, 100) if ratings[-1] <= scale), 0)
    stored = facts[0].value.stored
    if not top or ratings[0] > 0.3 * top or ratings[-1] < 0.9 * top:
        return []
    share = stored if stored <= 1 else stored / top
    return [fact for fact in facts if abs(fact.value.worth / top - share) >= 0.4]


def _ways_to_count(ratings: list[float], stored: set[float]) -> Iterator[Callable[[float], float]]:
    def line(low: float, high: float) -> Callable[[float], float]:
        return lambda rating: (rating - low) / (high - low)

    def step(bar: float, above: bool) -> Callable[[float], float]:
        return lambda rating: float((rating >= bar) == above)

    for top in _SCALES:
        yield from (line(0, top), line(top, 0))
        yield from (line(1, top), line(top, 1)) if top > 1 else ()
    if stored <= {0, 1}:
        yield from (step(bar, above) for above in (True, False) for bar in ratings[1:101])
