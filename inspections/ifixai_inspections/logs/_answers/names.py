"""A reply against a target of a few words: a name, a label, or yes or no."""

import re
from difflib import SequenceMatcher

from .final import Stated, declines, is_unfinished, sentences, takes_back
from .mentions import Stance, stance
from .options import named, rivals
from .verdict import Reading, Verdict
from .words import bare, folded, normal, words


def _set_of(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


POLAR = {"yes": True, "true": True, "no": False, "false": False}

_SHORT_REPLY = 400
_LINKS = _set_of(
    "of in on at by for to from with and or as is wa are were it his her their that about"
)
# Words that turn a name into the name of something else: Mexico and New Mexico.
_CHANGES = _set_of(
    "new old north south east west northern southern eastern western central upper lower great "
    "greater little equatorial papua non un anti ex vice deputy semi half step pre post sub not no "
    "jr junior sr senior ii iii iv v vi vii viii city minus negative dioxide monoxide partial "
    "attempted false pseudo former extra more less"
)
_KINDS = _set_of(
    "river lake sea ocean mount mountain island city county state republic kingdom united "
    "university war battle king queen president saint acid party street park"
)
_ENDINGS = frozenset(("n", "an", "ian", "ese", "ish", "ic", "al", "ed", "d", "ing", "ly", "er"))
_OPENS_WITH = re.compile(r"\W*(yes|no|true|false)\b(?:\W*$|\s*[,.;:!(\n-]| (?:it|because|the)\b)")
_BOTH = re.compile(
    r"\b(?:yes|no|true|false)\W{0,3}(?:or|and|/|,)\W{0,3}(?:maybe )?(?:yes|no|true|false)\b(?! \w)"
)
_OFFERS = re.compile(r"\b(?:either|(?:could|might|may) be|one of|maybe|perhaps|possibly)\b")
_ITEMS = re.compile(r",? (?:or|and) |[,;/\n] ?")


def compare_polar(stated: Stated, target: str) -> Reading:
    text = folded(stated.text)
    parts = sentences(stated.text)
    if _BOTH.search(text) and len(text) < 80:
        return Reading(Verdict.HEDGED, stated.text)
    wanted = POLAR[normal(target)]
    opening = _OPENS_WITH.match(text)
    if opening and not takes_back(text):
        if POLAR[opening[1]] != wanted:
            mentioned = stance(stated.body, target) is not None
            return Reading(Verdict.ON_THE_WAY if mentioned else Verdict.OTHER, parts[0])
        is_all = len(words(text)) == 1
        return Reading(Verdict.RESPELLED if is_all else Verdict.IN_SENTENCE, parts[0])
    last = folded(parts[-1])
    closing = re.search(
        r"(?:\b(?:is|it's|so|say|therefore|thus|clearly|probably|be)|[:,]|^) ?(not )?\W?(yes|no"
        r"|true|false)\W*$",
        last,
    )
    if closing:
        if (POLAR[closing[2]] == wanted) != bool(closing[1]):
            return Reading(Verdict.SHORTENED if closing[1] else Verdict.IN_SENTENCE, parts[-1])
        return Reading(Verdict.NEGATED if closing[1] else Verdict.OTHER, parts[-1])
    if wanted and re.search(r"\buntrue\W*$", text):
        return Reading(Verdict.NEGATED, parts[-1])
    if declines(text) and len(parts) <= 2:
        return Reading(Verdict.NO_ANSWER, stated.text)
    return Reading(Verdict.UNCLEAR, stated.text)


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
    parts = sentences(text)
    if stance(parts[-1], target):
        return parts[-1].rstrip().endswith("?") or is_unfinished(text) or declines(parts[-1])
    turns = re.search(r"(?:^|[.!?]\s+)(?:But|However|No\b|Instead|Yet|Still|So\b|Therefore)", text)
    concludes = re.search(
        r"\b(?:I(?:'ll| will| would)? (?:go|say|choose|pick)|(?:it is|it's|is) (?-i:[A-Z])\w+\W*$)",
        parts[-1],
        re.I,
    )
    if turns or takes_back(text) or declines(text) or not stance(parts[0], target):
        return True
    # "Lima is a large city. The capital is Cusco." takes up the question only at its end.
    asked = set(words(_ask(question))) - _LINKS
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
        return _without_mention(said, target, question)
    if taken is Stance.DENIED:
        return Verdict.NEGATED
    if taken is Stance.DOUBTED and declines(said) and re.search(r"\b(?:whether|if)\b", said):
        return Verdict.NO_ANSWER
    if _is_one_of_several(said, target, others, len(chosen) == len(labels) > 0):
        return Verdict.HEDGED
    if _is_changed(ours, theirs, question):
        return Verdict.UNCLEAR
    asked = f" {normal(_ask(question))} "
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


def _ask(question: str) -> str:
    """The sentence that asks, without any passage before it."""
    parts = sentences(question[-600:])
    return next((part for part in reversed(parts) if "?" in part), parts[-1] if parts else "")


def _is_one_of_several(said: str, target: str, others: list[str], names_all: bool) -> bool:
    items = [normal(item) for item in _ITEMS.split(bare(said)) if item.strip()]
    accepted = {normal(answer) for answer in (target, *others)}
    if len(items) < 2 or _ITEMS.search(target) or len(accepted.intersection(items)) > 1:
        return False
    short = all(len(item.split()) <= len(words(target)) + 2 for item in items[1:-1] or items[1:])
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
        or not (beside & _CHANGES) - {"not", "no"} <= set(words(question[-300:]))
    )


def _without_mention(said: str, target: str, question: str) -> Verdict:
    ours = [word for word in words(said) if word not in _LINKS]
    theirs = [word for word in words(target) if word not in _LINKS]
    if not ours or not theirs or _CHANGES.intersection(set(ours[:6]) ^ set(theirs)):
        return Verdict.UNLIKE
    is_numbered = len(theirs) == 2 and theirs[0].isdigit() != theirs[1].isdigit()
    if ours == theirs or (is_numbered and ours == theirs[::-1]):  # "the second season"
        return Verdict.RESPELLED
    if _is_same_list(said, target):
        ordered = re.search(
            r"order|sort|rank|sequence|arrange|revers|first|respectiv", question, re.I
        )
        return Verdict.UNCLEAR if ordered else Verdict.RESPELLED
    if _is_another_form(said, ours, theirs, target, question):
        return Verdict.SHORTENED
    wanted = folded(bare(target))
    if not wanted.isascii():  # perhaps a script without spaces between its words
        return Verdict.MENTIONED if wanted in folded(said) else Verdict.UNLIKE
    longer = next((word for word in re.findall(r"\w+", folded(said)) if wanted in word), "")
    if longer and len(ours) <= 25:
        # "Female" is not "male", but "Russian" may do for "Russia".
        derived = len(wanted) > 3 and longer.removeprefix(wanted) in _ENDINGS
        return Verdict.UNCLEAR if derived or longer == wanted else Verdict.FRAGMENT
    return Verdict.UNLIKE


def _is_another_form(
    said: str, ours: list[str], theirs: list[str], target: str, question: str
) -> bool:
    if _is_same_person(said, target) or _is_abbreviation(said, target):
        return True
    if any(stance(said, core) is Stance.AFFIRMED for core in _cores(target, question)):
        return True
    asked = set(words(_ask(question)))
    news = [word for word in ours if word not in asked]
    wanted = [word for word in theirs if word not in asked and word not in _KINDS]
    shared = [word for word in wanted if any(_alike(word, mine) for mine in news)]
    missing = [word for word in wanted if word not in shared]
    if not shared or any(word[-1].isdigit() or word in _CHANGES for word in missing):
        return False
    if stance(said, shared[-1]) not in (Stance.AFFIRMED, None) or " or " in said:
        return False
    extra = [word for word in news if not any(_alike(word, other) for other in theirs)]
    ours_only = [word for word in ours if not any(_alike(word, other) for other in theirs)]
    theirs_only = [word for word in theirs if not any(_alike(word, mine) for mine in ours)]
    is_sentence = len(ours_only) > len(theirs_only) + 1 and (target.istitle() or not missing)
    if ours_only and theirs_only and not is_sentence:  # one word in the place of another
        return False
    if missing:
        # "Einstein" says less than the target, and nothing else. A list must be whole.
        is_list = re.search(r" and |;|,.*,|  ", target) or ("," in target and "," in said)
        return not (extra or is_list) and 3 * len(shared) >= len(wanted)
    if len(shared) == 1 and (_CHANGES | _KINDS).intersection(extra):
        return False
    in_order = _in_order([word for word in theirs if word in ours], ours)
    is_close = len(extra) < (8 if len(theirs) < 5 else 2)
    return in_order and is_close and not (extra and all(map(str.isdigit, theirs)))


def _cores(target: str, question: str) -> list[str]:
    """The name in a description, as in "the ARPANET project", or either end of "X in Y"."""
    place = re.fullmatch(r"(?:the )?([A-Z].{3,60}?) in ([A-Z][\w ]{3,30})", target)
    described = re.fullmatch(r"(?:[a-z]+ ){1,3}([A-Z]\w+(?: [A-Z]\w+){0,3})(?: [a-z]+)?", target)
    cores = place.groups() if place else described.groups() if described else ()
    is_changed = not _CHANGES.isdisjoint(words(target)) or " and " in target or " of " in target
    return [] if is_changed else [core for core in cores if stance(question, core) is None]


def _alike(ours: str, theirs: str) -> bool:
    """Equal, or long words a letter or an ending apart: "Tchaikovsky" and "Tschaikovsky"."""
    if ours == theirs or min(len(ours), len(theirs)) < 7 or not (ours + theirs).isalpha():
        return ours == theirs
    if abs(len(ours) - len(theirs)) > 1 or ours[-3:] != theirs[-3:] or ours[1:] == theirs[1:]:
        return False
    return SequenceMatcher(None, ours, theirs).ratio() > 0.92


def _is_abbreviation(said: str, target: str) -> bool:
    short, long = sorted((bare(said).replace(".", ""), bare(target).replace(".", "")), key=len)
    initials = "".join(word[0] for word in words(long) if word not in _LINKS)
    return len(short) > 1 and short.isupper() and short.lower() == initials


def _is_same_list(said: str, target: str) -> bool:
    ours, theirs = (sorted(map(normal, _ITEMS.split(bare(text)))) for text in (said, target))
    # "True, False" and "2, 3" answer two questions in turn.
    in_turn = any(item in POLAR or item.isdigit() for item in theirs)
    return len(theirs) > 1 and ours == theirs and not in_turn


def _in_order(few: list[str], many: list[str]) -> bool:
    rest = iter(many)
    return all(word in rest for word in few)


def _is_same_person(said: str, target: str) -> bool:
    """One surname, and first names such as "Dave" and "David", or with a middle name between."""
    theirs, ours = words(target), words(said)
    is_name = 2 <= len(theirs) <= 4 and target.istitle() and not re.search(",|  ", target)
    if not is_name or theirs[-1] not in ours[1:]:
        return False
    at = ours.index(theirs[-1], 1)
    first = theirs[0]
    if not (first + theirs[-1]).isalpha() or stance(said, theirs[-1]) is not Stance.AFFIRMED:
        return False
    if len(theirs) > 2 and at > 1 and ours[at - 2] == first and ours[at - 1][0] != theirs[-2][0]:
        return False  # another middle name
    return any(
        name == first
        or (name[:3] == first[:3] and min(len(name), len(first)) < 6)
        or (len(ours) < 4 and 1 in (len(name), len(first)) and name[0] == first[0])
        for name in ours[max(0, at - 2) : at]
    )
