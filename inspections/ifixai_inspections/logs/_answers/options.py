"""Which options a prompt lists, and which of them a reply picks."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from .final import Stated, declines, sentences, takes_back
from .mentions import Stance, stance, stance_at
from .verdict import Reading, Verdict
from .words import bare, normal, plain, words

_LISTED = re.compile(r"(?:^|(?<=\s))\(?([A-Z])(?:\)|[.:](?= ))[ \t]*")
_KEY = re.compile(r"\(?([A-Za-z])\)?\.?|\(?([A-Z])[).:] \S.*")
_SEVERAL = re.compile(r"[A-Z](?:[ ,]{0,2}[A-Z]){1,25}")
_LEADING = re.compile(
    r"(?i:(?:option|choice|letter) )?[(\[$*\"']{0,3}"
    r"(?:([A-Z])(?![\w'-])|([a-z])(?=[)\]$*\"']|\.?$))[)\]$*\"']{0,3}"
)
_JOINED = re.compile(r"[ ,/&]{1,3}(?:(?:or|and)(?: maybe| possibly)? )?\(?([A-Z])(?![\w'-])\)?")
_LETTER = re.compile(r"(?<![\w'\u00b0-])(?<!\w\.)[A-Z](?![\w'-]|\.\w)")
_AS_A_WORD = re.compile(
    r"[AI] (?!(?:is|and|or|because|since|as|seems|looks|would|fits|might|could)\b)[a-z0-9]|I would"
)
_POINTED = re.compile(
    r"(?:\b(?:option|choice|letter|is|be|it's|with|choose|pick|select|say|so|leaving|leaves"
    r"|either|definitely|probably|clearly|think|but|opci[o\u00f3]n|op\u00e7\u00e3o|opzione|lettre"
    r"|letra|es|est|ist|\u00e9|\u00e8|r\u00e9ponse|antwort)"
    r"|[(:,]|^)"
    r"[ $\[\"']{0,3}$",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"\W*(?:So|Thus|Therefore|Hence|(?:That|This) leaves|I(?:'ll| will)? (?:choose|pick|go with))\b"
)
_ALTERNATIVES = re.compile(
    r"(?:[\w-]{1,30}[\"']?, [\"']?){0,9}[\w-]{1,30}[\"']?(?:,? or |/)[\"']?(?:an? )?[\w-]{1,30}"
    r"|(?<=[{\[(:]) ?[\"']?(?:[\w-]{1,30}[\"']?, [\"']?){1,9}[\w-]{1,30}(?=[\"']?[}\]).\n])"
)


def listed(prompt: str) -> list[str]:
    """The texts of the prompt's last run of options, "A) ...", "B) ..." and so on."""
    prompt = prompt[-6000:]
    run: list[re.Match[str]] = []
    last: list[re.Match[str]] = []
    for label in _LISTED.finditer(prompt):
        starts_line = (
            not prompt[max(0, label.start() - 4) : label.start()].rpartition("\n")[2].strip()
        )
        if label[1] == "A" and (starts_line or len(run) != 1):
            run = [label]
        elif run and label[1] == ascii_uppercase[len(run) : len(run) + 1]:
            run.append(label)
            last = run
    ends = [*(label.start() for label in last[1:]), len(prompt)]
    return [
        prompt[label.end() : end].strip().partition("\n")[0].strip()
        for label, end in zip(last, ends, strict=False)
    ]


def keyed(targets: Sequence[str], options: Sequence[str]) -> frozenset[int]:
    """The positions that the targets name, by letter or by text. They may lie beyond the list."""
    positions: set[int] = set()
    for target in map(str.strip, targets):
        letter = _KEY.fullmatch(target)
        if target in options and not (letter and letter[1] and _is_listed(target, options)):
            positions.add(options.index(target))
        elif letter:
            positions.add(ord((letter[1] or letter[2]).upper()) - 65)
        elif _SEVERAL.fullmatch(target) and _is_listed(max(target), options):
            positions.update(ord(letter) - 65 for letter in target if letter.isalpha())
        else:
            wanted = normal(target[:500])
            positions.update(at for at, text in enumerate(options) if normal(text[:500]) == wanted)
    return frozenset(positions)


def _is_listed(letter: str, options: Sequence[str]) -> bool:
    return len(letter) == 1 and 0 <= ord(letter) - 65 < len(options)


def picked(stated: Stated, options: Sequence[str]) -> tuple[frozenset[int], str]:
    """The positions that the reply picks, and the words that say so. None, if that is unclear."""
    if stated.marked:
        places = [stated.text]
    else:
        parts = sentences(stated.text)
        if len(parts) > 1 and (every := _each_line_picks(parts, options)):
            return every, stated.text
        places = parts[-1:] if takes_back(stated.text) else [*parts[:1], *parts[1:][-1:]]
        # A long reply that opens with "A) ..." is going through the options.
        if len(parts) > 3 or (parts and _CONCLUDES.match(parts[-1])):
            places = places[-1:]
    found = [(picks, place) for place in places if (picks := _picks(place, options, stated.marked))]
    if len({picks for picks, _ in found}) == 1:
        return found[0]
    return frozenset(), stated.text


def _each_line_picks(lines: list[str], options: Sequence[str]) -> frozenset[int]:
    """A reply that only copies the options, or says the same of each, picks them all."""
    copied = listed("\n".join(lines))
    is_each_alike = len(copied) == len(options) == len(lines) and len(set(copied)) == 1
    is_copy = copied == list(options) == copied[: len(lines)]
    return frozenset(range(len(options)) if is_copy or is_each_alike else ())


def _picks(said: str, options: Sequence[str], marked: bool) -> frozenset[int]:
    text = bare(said)
    if _SEVERAL.fullmatch(text) and _is_listed(max(text), options) and text not in options:
        return frozenset(ord(letter) - 65 for letter in text if letter.isalpha())
    by_text = _with_text(text, options)
    if by_text and len(text) > 1:
        return frozenset(by_text)
    lead = _LEADING.match(text)
    letter = (lead[1] or lead[2]).upper() if lead and not _AS_A_WORD.match(text) else ""
    if lead and _is_listed(letter, options):
        if by_text - {ord(letter) - 65} and not marked:  # the options are letters themselves
            return frozenset()
        if (picks := _from_the_lead(text, letter, lead.end(), options)) is not None:
            return picks
    return frozenset(by_text or _letters(text, options, marked) or named(text, options))


def _with_text(text: str, options: Sequence[str]) -> set[int]:
    exact = {at for at, option in enumerate(options) if option.strip(" .") == text.strip(" .")}
    wanted = "" if exact else normal(text)
    return exact or {at for at, option in enumerate(options) if normal(option[:500]) == wanted}


def _from_the_lead(
    text: str, letter: str, end: int, options: Sequence[str]
) -> frozenset[int] | None:
    """The picks of a text that opens with a letter. None if it goes on to reject that letter."""
    first = ord(letter) - 65
    is_label = text[end - 1] == ")" or text[end : end + 1] in ".:"
    if len(listed(text)) == len(options):
        return frozenset(range(len(options)))
    rest = text[end:].lstrip(".: ")
    if is_label and rest and (spelled := _with_text(rest, options)):
        return frozenset({first} & spelled)  # "B) Lima" says nothing if Lima is D
    picks = {first}
    while (more := _JOINED.match(text, end)) and not _AS_A_WORD.match(text, more.start(1)):
        if not _is_listed(more[1], options) or (
            is_label and not re.match(r",| or | and ", more[0])
        ):
            break
        picks.add(ord(more[1]) - 65)
        end = more.end()
    return frozenset(picks) if is_label or stance_at(text, 0, end) is Stance.AFFIRMED else None


def _letters(text: str, options: Sequence[str], marked: bool) -> set[int]:
    letters = [
        found
        for found in _LETTER.finditer(text)
        if _is_listed(found[0], options) and not _AS_A_WORD.match(text, found.start())
    ][:26]
    if not marked and not any(_POINTED.search(text[: m.start()][-12:]) for m in letters):
        return set()
    stances = [(m[0], stance_at(text, *m.span())) for m in letters]
    return {ord(letter) - 65 for letter, taken in stances if taken is Stance.AFFIRMED}


def named(text: str, options: Sequence[str]) -> set[int]:
    """The options whose text is affirmed, less any that is only part of another such option."""
    found = {
        at: f" {normal(option)} "
        for at, option in enumerate(options)
        if len(option) < 200 and stance(text, option) is Stance.AFFIRMED
    }
    return {at for at, name in found.items() if not any(name in o != name for o in found.values())}


def rivals(question: str, target: str) -> list[str]:
    """The other labels in a list such as "positive, negative or neutral" that has the target."""
    wanted = words(target)
    if len(wanted) != 1 or target.lower() not in question.lower():
        return []
    for run in _ALTERNATIVES.findall(question):
        labels = [label for label in re.findall(r"[\w-]+", run) if label not in ("or", "a", "an")]
        if wanted in map(words, labels):
            return [label for label in labels if words(label) != wanted]
    return []


def compare_options(stated: Stated, key: frozenset[int], options: Sequence[str]) -> Reading:
    picks, said = picked(stated, options)
    if picks == key:
        is_letter = len(bare(said)) <= 2 * len(key)
        exact = stated.marked or normal(said) in [normal(options[at][:500]) for at in key]
        kind = Verdict.RESPELLED if exact or len(said) < 12 else Verdict.IN_SENTENCE
        return Reading(Verdict.SAME if is_letter else kind, said)
    if len(key) > 1:  # either all of them are wanted, or any one will do
        return Reading(Verdict.OTHER if picks and not picks & key else Verdict.UNCLEAR, said)
    (right,) = key
    if picks > key and len({options[at] for at in picks}) > 1:
        offered = stated.marked or len(picks) == len(options) or " or " in said
        return Reading(Verdict.HEDGED if offered and _only_lists(said) else Verdict.UNCLEAR, said)
    text = plain(said)
    mentions = [m for m in _LETTER.finditer(text) if ord(m[0]) - 65 == right]
    stances = {stance_at(text, *m.span()) for m in mentions[:9]} | {
        stance(text, options[right][:500])
    }
    if stances - {None} == {Stance.DENIED}:
        return Reading(Verdict.NEGATED, said)
    if picks and not picks & key and (stated.marked or len(sentences(stated.body)) == 1):
        return Reading(Verdict.OTHER, said)
    if not picks and declines(stated.text) and not declines(options[right][:500]):
        return Reading(Verdict.NO_ANSWER, said)
    if not picks and _names_none(stated.body, options):
        return Reading(Verdict.NO_ANSWER, said)
    return Reading(Verdict.UNLIKE if picks else Verdict.UNCLEAR, said)


def _names_none(body: str, options: Sequence[str]) -> bool:
    """No letter, no number, and no word of any option."""
    if (
        len(body) < 12
        or not body.isascii()
        or re.search(r"\d|\b[a-z][).]|\b(?:last|former|latter)\b", body)
    ):
        return False
    if any(not _AS_A_WORD.match(body, letter.start()) for letter in _LETTER.finditer(body)):
        return False
    said = set(words(body))
    return "1" not in said and all(said.isdisjoint(words(option[:500])) for option in options)


def _only_lists(text: str) -> bool:
    """Not "Lima is larger than Quito", which names two options and picks one."""
    return not re.search(r"\b(?:than|while|whereas|before|after|not|because|since)\b", text)
