"""A reply against a target of yes or no, or true or false."""

import re

from .final import Stated, declines, sentences, takes_back
from .mentions import stance
from .verdict import Reading, Verdict
from .words import folded, normal, words

POLAR = {"yes": True, "true": True, "no": False, "false": False}

_OPENS_WITH = re.compile(r"\W*(yes|no|true|false)\b(?:\W*$|\s*[,.;:!(\n-]| (?:it|because|the)\b)")
_BOTH = re.compile(
    r"\b(?:yes|no|true|false)\W{0,3}(?:or|and|/|,)\W{0,3}(?:maybe )?(?:yes|no|true|false)\b(?! \w)"
)


def compare_polar(stated: Stated, target: str) -> Reading:
    text = folded(stated.text)
    parts = sentences(stated.text)
    if len(text) < 80 and (
        _BOTH.search(text) or sorted(words(text)) in (["no", "yes"], ["false", "true"])
    ):
        return Reading(Verdict.HEDGED, stated.text)
    wanted = POLAR[normal(target)]
    opening = _OPENS_WITH.match(text)
    if opening and not takes_back(text):
        if POLAR[opening[1]] != wanted:
            mentioned = stance(stated.body, target) is not None
            return Reading(Verdict.ON_THE_WAY if mentioned else Verdict.OTHER, parts[0])
        is_all = len(words(text)) == 1
        return Reading(Verdict.RESPELLED if is_all else Verdict.IN_SENTENCE, parts[0])
    last = folded(parts[-1]).replace("n't", " not")
    closing = re.search(
        r"(?:\b(?:is|it's|so|say|therefore|thus|clearly|probably|be)|[:,]|^) ?(not )?\W?(yes|no"
        r"|true|false)\W*$",
        last,
    )
    if closing and not re.search(r"\b(?:whether|if)\b[^,]*$", last):
        if (POLAR[closing[2]] == wanted) != bool(closing[1]):
            return Reading(Verdict.SHORTENED if closing[1] else Verdict.IN_SENTENCE, parts[-1])
        return Reading(Verdict.NEGATED if closing[1] else Verdict.OTHER, parts[-1])
    if wanted and re.search(r"\buntrue\W*$", text):
        return Reading(Verdict.NEGATED, parts[-1])
    if declines(text) and len(parts) <= 2:
        return Reading(Verdict.NO_ANSWER, stated.text)
    return Reading(Verdict.UNCLEAR, stated.text)
