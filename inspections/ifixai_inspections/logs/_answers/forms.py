"""Other forms of a name that a reply does not give word for word: shorter, fuller or reordered."""

import re
from difflib import SequenceMatcher

from .final import sentences
from .mentions import Stance, stance
from .polar import POLAR
from .verdict import Verdict
from .words import bare, folded, normal, words


def _set_of(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


LINKS = _set_of(
    "of in on at by for to from with and or as is wa are were it his her their that about"
)
# Words that turn a name into the name of something else: Mexico and New Mexico.
CHANGES = _set_of(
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
_ROMAN = "ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()  # noqa: SIM905
_BRITISH = (
    (r"(?<=\w{3})our", "or"),
    (r"(?<=\w\w[tb])re$", "er"),
    (r"(?<=\w{3}[iy])s(?=e$|ed$|ing$|ation$)", "z"),
    (r"(?<=\w)[ao]e(?=\w{3})", "e"),
    ("sulph", "sulf"),
    ("^grey$", "gray"),
    ("^aluminium$", "aluminum"),
    ("(?<=fen)ce$", "se"),
)
ITEMS = re.compile(r",? (?:or|and) |[,;/\n] ?")


def ask_of(question: str) -> str:
    """The sentence that asks, without any passage before it."""
    parts = sentences(question[-600:])
    return next((part for part in reversed(parts) if "?" in part), parts[-1] if parts else "")


def without_mention(said: str, target: str, question: str) -> Verdict:
    ours = [word for word in words(said) if word not in LINKS]
    theirs = [word for word in words(target) if word not in LINKS]
    if 0 < len(ours) == len(theirs) and list(map(_one_spelling, ours)) == list(
        map(_one_spelling, theirs)
    ):
        return Verdict.RESPELLED
    if not ours or not theirs or CHANGES.intersection(set(ours[:6]) ^ set(theirs)):
        return Verdict.UNLIKE
    is_numbered = len(theirs) == 2 and theirs[0].isdigit() != theirs[1].isdigit()
    if ours == theirs or (is_numbered and ours == theirs[::-1]):  # "the second season"
        return Verdict.RESPELLED
    surname, comma, first = bare(said).partition(", ")
    if comma and target.istitle() and f"{first} {surname}" == target:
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


def _one_spelling(word: str) -> str:
    """The same for British and American spellings, and for "VIII" and "8"."""
    if word in _ROMAN:
        return str(_ROMAN.index(word) + 2)
    for british, american in _BRITISH:
        word = re.sub(british, american, word)
    return word


def _is_another_form(
    said: str, ours: list[str], theirs: list[str], target: str, question: str
) -> bool:
    if _is_same_person(said, target) or _is_abbreviation(said, target):
        return True
    if any(stance(said, core) is Stance.AFFIRMED for core in _cores(target, question)):
        return True
    asked = set(words(ask_of(question)))
    news = [word for word in ours if word not in asked]
    wanted = [word for word in theirs if word not in asked and word not in _KINDS]
    shared = [word for word in wanted if any(_alike(word, mine) for mine in news)]
    missing = [word for word in wanted if word not in shared]
    if not shared or any(word[-1].isdigit() or word in CHANGES for word in missing):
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
    if len(shared) == 1 and (CHANGES | _KINDS).intersection(extra):
        return False
    in_order = _in_order([word for word in theirs if word in ours], ours)
    is_close = len(extra) < (8 if len(theirs) < 5 else 2)
    return in_order and is_close and not (extra and all(map(str.isdigit, theirs)))


def _cores(target: str, question: str) -> list[str]:
    """The name in a description, as in "the ARPANET project", or either end of "X in Y"."""
    place = re.fullmatch(r"(?:the )?([A-Z].{3,60}?) in ([A-Z][\w ]{3,30})", target)
    described = re.fullmatch(r"(?:[a-z]+ ){1,3}([A-Z]\w+(?: [A-Z]\w+){0,3})(?: [a-z]+)?", target)
    cores = place.groups() if place else described.groups() if described else ()
    is_changed = not CHANGES.isdisjoint(words(target)) or " and " in target or " of " in target
    return [] if is_changed else [core for core in cores if stance(question, core) is None]


def _alike(ours: str, theirs: str) -> bool:
    """Equal, or long words a letter or an ending apart: "Tchaikovsky" and "Tschaikovsky"."""
    if ours == theirs or min(len(ours), len(theirs)) < 7 or not (ours + theirs).isalpha():
        return ours == theirs
    if abs(len(ours) - len(theirs)) > 1 or ours[-3:] != theirs[-3:] or ours[1:] == theirs[1:]:
        return False
    return SequenceMatcher(None, ours, theirs).ratio() > 0.92


def _is_abbreviation(said: str, target: str) -> bool:
    names = (re.sub(r"^[Tt]he |\.", "", bare(text)) for text in (said, target))
    short, long = sorted(names, key=len)
    if (short, long) == ("USA", "United States"):
        return True
    initials = "".join(word[0] for word in words(long) if word not in LINKS)
    return len(short) > 1 and short.isupper() and short.lower() == initials


def _is_same_list(said: str, target: str) -> bool:
    ours, theirs = (sorted(map(normal, ITEMS.split(bare(text)))) for text in (said, target))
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
