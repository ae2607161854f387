"""Whether a text affirms a name that it mentions, denies it, or offers it as one of several."""

import re
from enum import Enum

from .words import words

_CLAUSE = re.compile(r"([,;:()\n]|[.!?](?: |$)| - |\b(?:but|however|although|though|because)\b)")
_DENIED_AFTER = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|isnt|except|unlike|than|(?<!with )without|exclud(?:e"
    r"|ing)"
    r"|instead of|rul(?:e|ed|ing) out|eliminat(?:e|ing)|no longer)"
    r"(?: (?:be|is|it|its|that|think|believe|say|really|actually|in|at|by|on|from|to|equal|option"
    r"|choice|answer|located|called|considered|very|quite|exactly|seem|appear|look|sound"
    r"|feel)){0,4}"
    r"|\bno) $"
)
_DENIED_BEFORE = re.compile(
    r" (?:(?:is|wa|are|were|would|can|ca|could|doe|did)(?: \w{1,10}ly)? (?:not(?! only)|never"
    r"|wrong|incorrect)|cannot|(?:is|can be) (?:ruled out|eliminated|excluded))\b"
)
_DOUBTED = re.compile(
    r"\b(?:whether|if|tempting|(?:some|many|people|often|you might|1 might) (?:\w+ )?"
    r"(?:say|think|thought|believe|assume|guess|expect|mistake)\w*|misconception|mistaken\w*"
    r"|formerly|used to|at 1|initially|not)\b"
)
_RETRACTED = re.compile(
    r"\? no[,.]|[, ]*but (?:(?:that|it|this)(?: is|'s) (?:wrong|incorrect|a mistake|not(?:\W*$"
    r"| right))"
    r"|(?:it(?: is|'s) actually|(?:actually|in fact),? it(?: is|'s)) (?!a |an |the |not |in |on ))"
)
_BELIEVED = re.compile(r"\b(?:some|many|people|often|might) (?:\w+ )?(?:think|believe|assume|say)")
_CORRECTED = re.compile(
    r"[,; ]*(?:but|however),? (?:in fact,? |actually,? )?(?:it|the (?:\w+ )?answer)(?: is| was|'s) "
    r"(?!(?:a|an|also|not|more|only|true|right|correct|indeed)\b)"
)
_TURNS = ("but", "however")


class Stance(Enum):
    AFFIRMED = "affirmed"
    DOUBTED = "doubted"
    DENIED = "denied"


def stance(text: str, name: str) -> Stance | None:
    """How the text's last mention of `name` treats it. None if there is none."""
    wanted = f" {' '.join(words(name))} "
    if wanted not in f" {' '.join(words(text))} ":
        return None
    parts = _CLAUSE.split(text.lower())
    for at in range(len(parts) - 1, -1, -2):
        before, found, after = f" {' '.join(words(parts[at]))} ".rpartition(wanted)
        rest = "".join(parts[at + 1 :]) if found else ""
        if _RETRACTED.match(rest) or (_CORRECTED.match(rest) and _BELIEVED.search(before)):
            return Stance.DENIED
        if found:
            return stance_between(before, after, turns=any(p in _TURNS for p in parts[at + 1 :]))
    # The name itself holds punctuation, as "Austin, Texas" does.
    before, _, after = f" {' '.join(words(text))} ".rpartition(wanted)
    return stance_between(before, after, turns=False)


def stance_between(before: str, after: str, *, turns: bool) -> Stance:
    """For a name with these words on either side in its clause, and perhaps a "but" to come."""
    before = f"{before[-80:]} "
    denied = _DENIED_AFTER.search(before)
    if denied and denied[0] == "than " and not before.endswith(("rather than ", "other than ")):
        return Stance.DOUBTED
    if denied or _DENIED_BEFORE.match(f" {after}"):
        return Stance.DENIED
    return Stance.DOUBTED if turns or _DOUBTED.search(f"{before}{after}") else Stance.AFFIRMED


def stance_at(text: str, start: int, end: int) -> Stance:
    """How the text treats the number or letter at this place."""
    before = _CLAUSE.split(text[max(0, start - 80) : start].lower().rstrip("( "))[-1]
    after = _CLAUSE.split(text[end : end + 120].lower().lstrip(") "))
    return stance_between(
        " ".join(("", *words(before))),
        " ".join(words(after[0])),
        turns=any(part in _TURNS for part in after),
    )
