"""A reply against a target of a few words: a name or a label."""

import re

from .final import Stated, declines, is_unfinished, sentences, takes_back
from .forms import CHANGES, ITEMS, LINKS, ask_of, without_mention
from .mentions import Stance, stance
from .options import named, rivals
from .verdict import Reading, Verdict
from .words import bare, folded, normal, words

_SHORT_REPLY = 400
_COURTESY = re.compile(
    r"(?:Sure|Certainly|Of course|(?:Good|Great) question)\W*$|(?:I h|H)ope |Let me know"
    r"|Anything else"
)
_OFFERS = re.compile(r"\b(?:either|(?:could|might|may) be|one of|maybe|perhaps|possibly)\b")


def compare_names(stated: Stated, target: str, question: str, others: list[str]) -> Reading:
    """`others` are the other acceptable answers."""
    said = stated.text
    if len(said) > _SHORT_REPLY:
        parts = sentences(said)
        said = parts[-1] if takes_back(said) or stance(parts[-1], target) else parts[0]
    verdict = _mention(said, target, question, others)
    if (
        verdict is Verdict.IN_SENTENCE
        and not stated.marked
        and _goes_on(stated.text, target, question)
    ):
        verdict = Verdict.MENTIONED
    if verdict is Verdict.UNLIKE and said != stated.body and stance(stated.body, target):
        clear = (
            stated.marked and len(words(said)) <= 4 and set(words(said)).isdisjoint(words(target))
        )
        verdict = Verdict.ON_THE_WAY if clear else Verdict.MENTIONED
    if verdict in (Verdict.IN_SENTENCE, Verdict.NEGATED):
        said = next((part for part in sentences(said) if stance(part, target)), said)
    return Reading(verdict, said)


def _goes_on(text: str, target: str, question: str) -> bool:
    """Whether an unmarked reply may end somewhere else than where it mentions the target."""
    parts = [part for part in sentences(text) if not _COURTESY.match(part)] or [text]
    if stance(parts[-1], target):
        return parts[-1].rstrip().endswith("?") or is_unfinished(parts[-1]) or declines(parts[-1])
    turns = re.search(r"(?:^|[.!?]\s+)(?:But|However|No\b|Instead|Yet|Still|So\b|Therefore)", text)
    concludes = re.search(
        r"\b(?:I(?:'ll| will| would)? (?:go|say|choose|pick)|(?:it is|it's|is) (?-i:[A-Z])\w+\W*$)",
        parts[-1],
        re.I,
    )
    if turns or takes_back(text) or declines(text) or not stance(parts[0], target):
        return True
    # "Lima is a large city. The capital is Cusco." takes up the question only at its end.
    asked = set(words(ask_of(question))) - LINKS
    first, last = (len(asked.intersection(words(part))) for part in (parts[0], parts[-1]))
    return (bool(concludes) or last > first) and len(words(parts[0])) > len(words(target))


def _mention(said: str, target: str, question: str, others: list[str]) -> Verdict:
    ours, theirs = words(said), words(target)
    if not ours or not theirs:
        return Verdict.UNLIKE
    if "".join(ours) == "".join(theirs) and not any(
        word.isdigit() for word in ours[1:] + theirs[1:]
    ):
        return Verdict.RESPELLED
    taken = stance(said, target)
    labels = rivals(question, target)
    chosen = named(said, labels)
    if taken is None:
        if chosen and len(ours) <= 8:
            return Verdict.FRAGMENT if folded(target) in folded(said) else Verdict.OTHER
        return without_mention(said, target, question)
    if taken is Stance.DENIED:
        return Verdict.NEGATED
    if (
        declines(said)
        and re.search(r"\b(?:whether|if|information (?:on|about))\b", said)
        and " but " not in said
    ):
        return Verdict.NO_ANSWER
    if _is_one_of_several(said, target, others, len(chosen) == len(labels) > 0):
        return Verdict.HEDGED
    if _is_changed(ours, theirs, question):
        return Verdict.UNCLEAR
    asked = f" {normal(ask_of(question))} "
    echoes = f" {' '.join(theirs)} " in asked and not labels
    if taken is Stance.DOUBTED or chosen or echoes or _is_joined(ours, theirs, others):
        return Verdict.MENTIONED
    return Verdict.IN_SENTENCE


def _is_joined(ours: tuple[str, ...], theirs: tuple[str, ...], others: list[str]) -> bool:
    """Unless the question has several answers, "Mars and Earth" is not "Earth"."""
    before, _, after = f" {' '.join(ours)} ".rpartition(f" {' '.join(theirs)} ")
    beside = {*before.split()[-1:], *after.split()[:1]}
    is_short = len(ours) < len(theirs) + 10
    return is_short and ("or" in beside or (not others and not beside.isdisjoint(("and", "both"))))


def _is_one_of_several(said: str, target: str, others: list[str], names_all: bool) -> bool:
    items = [normal(item) for item in ITEMS.split(bare(said)) if item.strip()]
    accepted = {normal(answer) for answer in (target, *others)}
    if len(items) < 2 or ITEMS.search(target) or len(accepted.intersection(items)) > 1:
        return False
    short = all(len(item.split()) <= len(words(target)) + 2 for item in items[1:-1] or items[1:])
    if " one of " in said and short and len(items) > 2:
        return True
    if " or " in said and short and (_OFFERS.search(said.lower()) or len(items) > 2 or names_all):
        return True
    if " or " in said and all(len(item.split()) <= len(words(target)) for item in items):
        return True
    return short and (names_all or (len(items) > 3 and not others and len(items[-1].split()) < 4))


def _is_changed(ours: tuple[str, ...], theirs: tuple[str, ...], question: str) -> bool:
    """Whether the word on either side makes the target the name of something else."""
    before, _, after = f" {' '.join(ours)} ".rpartition(f" {' '.join(theirs)} ")
    beside = {*before.split()[-1:], *after.split()[:1]}
    elsewhere = re.search(r"\b(?:(?:north|south|east|west|outside) of|near|next to)$", before)
    in_a_formula = any(not word[-1].isalnum() for word in beside)
    return (
        bool(elsewhere)
        or in_a_formula
        or not (beside & CHANGES) - {"not", "no"} <= set(words(question[-300:]))
    )
