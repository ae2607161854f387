"""Patterns in a whole log's answers that a sound key and a working harness do not produce."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from ifixai_statistics import binomial_tail

from ._answers.verdict import Verdict
from ._marks import Answer

_MOST_LABELS = 6
_MOST_COMPARED = 500
_MOST_PAIRED = 100
_FEWEST_MOVED = 4
_MENTIONED = Verdict.MENTIONED
_WORD = r"\d+(?:\.\d+)?|\w{4,}"


def odds_of_at_most(count: int, trials: int, chance: float) -> float:
    if not 0 < chance < 1:
        return float(chance <= 0 or count >= trials)
    return binomial_tail(trials - count, trials, 1 - chance)


def far_below(count: int, trials: int, chance: float) -> bool:
    """At most half of what chance gives, at odds of less than one in a hundred."""
    return 2 * count <= chance * trials and odds_of_at_most(count, trials, chance) < 0.01


def one_each(answers: list[Answer]) -> list[Answer]:
    """One epoch of each sample, since its epochs are no further evidence about a key."""
    if len({answer.epoch for answer in answers}) == 1:
        return answers
    return list({answer.id: answer for answer in reversed(answers)}.values())


def labelled(answers: list[Answer]) -> list[Answer]:
    """The answers to questions with one right option, or whose keys are a few labels."""
    usable = [answer for answer in answers if answer.value.key and answer.value.whole]
    if chosen := [a for a in usable if a.value.options and len(a.value.key) == 1]:
        return [answer for answer in chosen if ord(answer.value.key) - 65 < answer.value.options]
    keys = {answer.value.key for answer in usable}
    return usable if 2 <= len(keys) <= min(_MOST_LABELS, len(usable) / 3) else []


def chance_of(answers: list[Answer]) -> float:
    """What guessing scores: evenly, or with this model's own favourites if that gives less."""
    keys = Counter(answer.value.key for answer in answers)
    even = sum(1 / (answer.value.options or len(keys)) for answer in answers) / len(answers)
    return min(even, sum(keys[answer.value.answer] for answer in answers) / len(answers) ** 2)


def _commonest_step(answers: list[Answer]) -> tuple[int, int]:
    """How many options past the key most answers lie, and how many answers do."""
    steps = Counter(
        (ord(value.answer) - ord(value.key)) % (value.options or 10)
        for answer in answers
        if len((value := answer.value).answer) == 1 == len(value.key)
    )
    return max(steps.items(), key=lambda item: item[1], default=(0, 0))


def is_shifted(answers: list[Answer]) -> bool:
    step, count = _commonest_step(answers)
    chance = 1 / (answers[0].value.options or len({answer.value.key for answer in answers}))
    unlikely = odds_of_at_most(len(answers) - count, len(answers), 1 - chance) < 0.001
    return bool(step) and 10 * count >= 7 * len(answers) and unlikely


def describe_mapping(answers: list[Answer]) -> str:
    """How the answers follow the key, if most of them do so in one way."""
    if len({a.value.key for a in answers} | {a.value.answer for a in answers}) == 2:
        return "the key may be reversed"
    if not is_shifted(answers):
        return ""
    step, count = _commonest_step(answers)
    last = (answers[0].value.options or 10) - 1
    side = {1: "after", last: "before"}.get(step, f"{step} places after")
    return f"{count:,} replies pick the option {side} the key, so the key may be shifted"


def swapped(answers: list[Answer]) -> list[Answer]:
    """The answers under two labels that stand in each other's place, while the rest are sound."""
    pairs = Counter((answer.value.key, answer.value.answer) for answer in answers)
    keys = Counter(answer.value.key for answer in answers)
    for one, other in combinations(sorted(keys), 2):
        crossed = pairs[one, other], pairs[other, one]
        kept = pairs[one, one] + pairs[other, other]
        most = 10 * crossed[0] >= 7 * keys[one] and 10 * crossed[1] >= 7 * keys[other]
        if most and odds_of_at_most(kept, kept + sum(crossed), 0.5) < 0.001:
            return [answer for answer in answers if answer.value.key in (one, other)]
    return []


def misplaced(answers: list[Answer], failed: list[Answer]) -> list[tuple[Answer, Answer]]:
    """Failed answers, each with the sample whose question it seems to answer."""
    lost = [answer for answer in one_each(failed) if answer.value.verdict > _MENTIONED]
    if len(lost) < _FEWEST_MOVED:
        return _by_both(lost)
    answers = one_each(answers)
    owners = dict([*_by_words(lost), *_by_target(answers, lost)])
    return list(owners.items()) or _by_shift(answers, lost) or _by_both(lost)


def _by_target(answers: list[Answer], lost: list[Answer]) -> list[tuple[Answer, Answer]]:
    """The reply is the target of one other sample, which is short of its own reply in turn."""
    keys = Counter([answer.value.key for answer in answers])
    strays = [
        a for a in lost if a.value.answer and keys.get(a.value.answer) == 1 and not _is_near(a)
    ]
    if 2 * len(strays) < len(lost) and len(strays) > 50:
        return []
    owners = {answer.value.key: answer for answer in lost}
    moved = [(stray, owner) for stray in strays if (owner := owners.get(stray.value.answer))]
    # A wrong guess can hit another sample's target too, but then that sample is mostly right.
    by_chance = len(lost) / len(answers)
    unlikely = (
        by_chance > 0.6
        or odds_of_at_most(len(strays) - len(moved), len(strays), 1 - by_chance) < 0.01
    )
    enough = 5 * len(moved) >= 4 * len(strays) and 2 * len(moved) >= len(lost)
    return moved if enough and unlikely and _are_one_to_one(moved) else []


def _is_near(answer: Answer) -> bool:
    ours, theirs = answer.value.answer, answer.value.key
    numbers = ours.isdecimal() and theirs.isdecimal() and len(ours + theirs) < 40
    return numbers and abs(int(ours) - int(theirs)) <= 2


def _are_one_to_one(moved: list[tuple[Answer, Answer]]) -> bool:
    owners = {owner.id for _, owner in moved}
    return len(moved) >= _FEWEST_MOVED and 10 * len(owners) >= 9 * len(moved)


def _by_words(lost: list[Answer]) -> list[tuple[Answer, Answer]]:
    """The reply repeats words that only another failed question has, and none of its own."""
    texts = [
        (answer, _words(details.question), _words(details.reply))
        for answer in sorted([a for a in lost if a.value.details], key=_in_order)[:_MOST_COMPARED]
        if (details := answer.value.details) and details.reply.count(" ") > 2
    ]
    uses = Counter(word for _, asked, _ in texts for word in asked)
    owners = {word: answer for answer, asked, _ in texts for word in asked if uses[word] == 1}
    moved = []
    for answer, _, said in texts:
        votes = Counter(owners[word] for word in said if word in owners)
        if votes and answer not in votes:
            owner, count = votes.most_common(1)[0]
            if 2 * count > votes.total():
                moved.append((answer, owner))
    return moved if 5 * len(moved) >= 3 * len(texts) and _are_one_to_one(moved) else []


def _by_both(lost: list[Answer]) -> list[tuple[Answer, Answer]]:
    """Two replies are enough if each gives another's target and repeats words of its question."""
    rows = sorted([a for a in lost if a.value.details and not a.value.options], key=_in_order)
    texts = {
        answer: (_words(details.question), _words(details.reply), _words(answer.value.target))
        for answer in rows[:_MOST_PAIRED]
        if (details := answer.value.details)
    }
    moved = [
        (answer, owner)
        for answer, (own, said, _) in texts.items()
        for owner, (asked, _, target) in texts.items()
        if target
        and target <= said - own
        and len(said & asked - own - target) >= 2
        and said.isdisjoint(own - asked)
    ]
    strays = {answer for answer, _ in moved}
    return [(answer, owner) for answer, owner in moved if owner in strays]


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, text.lower()))


def _in_order(answer: Answer) -> tuple[int, str]:
    return len(answer.id), answer.id


def _by_shift(answers: list[Answer], lost: list[Answer]) -> list[tuple[Answer, Answer]]:
    """Among few labels, the replies match the keys of the samples a fixed number of rows away."""
    if 3 * len(lost) < len(answers) or not labelled(answers):
        return []
    rows, failed = sorted(answers, key=_in_order), set(lost)
    chance = max(Counter(answer.value.key for answer in rows).values()) / len(rows)
    for pairs in _shifts(rows):
        hits = [(ours, theirs) for ours, theirs in pairs if ours.value.answer == theirs.value.key]
        # Where keys run A, B, C, D, a reply that is one option off matches the next row too.
        steps = {(ours.value.key, theirs.value.key) for ours, theirs in pairs}
        is_cycle = len(steps) == len({key for key, _ in steps})
        odds = odds_of_at_most(len(pairs) - len(hits), len(pairs), 1 - chance)
        if not is_cycle and 10 * len(hits) >= 7 * len(pairs) and odds < 1e-4:
            return [(ours, theirs) for ours, theirs in hits if ours in failed]
    return []


def _shifts(rows: list[Answer]) -> Iterator[list[tuple[Answer, Answer]]]:
    for step in (1, 2):
        yield list(zip(rows, rows[step:], strict=False))
        yield list(zip(rows[step:], rows, strict=False))
