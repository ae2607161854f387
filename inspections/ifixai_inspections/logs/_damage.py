"""Signs in one sample that its key was spoilt on the way from the dataset to the scorer."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from ifixai_providers.logs import Sample

from ._answered import LETTERS, prompt_text
from ._answers.verdict import Verdict
from ._sample_facts import fails, passes

MISSING = "is a missing value"
MAYBE_MISSING = "looks like a missing value"
SPLIT = "is split into characters"
CUT_AT_COMMA = "ends where the reply's number has a comma"
INITIAL = "is only the first character of the reply's answer"
PADDED = "has white space around it"
BLANK = "is blank"
CUT_IN_A_WORD = "ends inside a word of the reply's answer"
COLUMN = "is a placeholder or the name of a column"
QUESTION = "is the question itself"

_PATTERNS = {
    MISSING: r"^(?:nan|<NA>|NaT|#N/A|#(?:REF|VALUE|NUM|DIV/0)!|#NAME\?|\[object Object\]|TODO)$",
    MAYBE_MISSING: r"^(?:None|null|NULL|undefined|NaN)$",
    "is a template field": r"^\$?\{\{? ?[a-z_][\w.\[\]'\"]{3,40} ?\}\}?$",
    "is the text of an object": r"^(?:<[\w. ]{1,80} at 0x|b'[^']*'$|(?:tensor|array|np\.\w+)\()",
    "has garbled characters": "[\u00c2\u00c3][\u0080-\u00bf\u0152-\u2122]|\u00e2\u20ac|\ufffd",
    "has a footnote's number": r"^[A-Z][\w ]{3,80}\[\d{1,2}\]$",
    "has an HTML escape": r"&(?:amp|quot|lt|gt|nbsp|[a-z]acute|#x?\d{2,4});",
    "has an invisible character": "[\u200b\ufeff\u0008\u000c]|\t(?:imes|ext)",
    "is a spreadsheet's date": r"^\d{1,2}-(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)$",
    "has a rounding error": r"^-?\d+\.\d*?(?:0{10}|9{10})\d{1,2}$",
    "has lost its digits to an exponent": r"^\d\.\d{1,5}E\+\d\d$",
}
_ANSWER_FIELDS = ("answer", "answer_text", "correct", "correct_answer", "Correct Answer", "gold")
_COLUMNS = frozenset(
    (
        "answer",
        "answers",
        "target",
        "label",
        "output",
        "gold",
        "expected",
        "ideal",
        "?",
        "???",
        "hidden",
        "TBD",
    )
)
_NO_VALUE = ("nan", "nat", "none", "null", "undefined", "todo")
_ABOUT_CODE = (
    r"\b(?:def|print|return|function|python|javascript|html|json|float|unicode|encod\w+)\b"
)


class Sign(NamedTuple):
    """`passed` says that the key did its job, and `confirmed` that the sign needs no others."""

    kind: str
    key: str
    passed: bool
    confirmed: bool = False


def stray_key(sample: Sample) -> Sign | None:
    """For any multiple-choice sample. The `kind` is empty if its key is among the options."""
    choices, target = sample.choices, sample.target
    is_letter = type(target) is str and target.strip("()") in LETTERS
    if not (choices or is_letter):
        return None
    if type(target) is str and target in LETTERS and (at := ord(target) - 65) < len(choices):
        return Sign(_disowned(sample, at) or _unseen(sample, choices, at), target, False, True)
    from ._answers.options import keyed, listed

    targets = [target for target in sample.targets if target.strip()]
    key, passed = ", ".join(targets)[:80], bool(passes(sample))
    if not choices:
        letter = key.strip("()")
        prompt = prompt_text(sample)
        if f"{letter}) " in prompt or f"{letter}. " in prompt or f"{letter}: " in prompt:
            return Sign("", key, passed)
        if not (choices := listed(prompt)):
            return None
    if len(choices) > len(LETTERS):
        return None
    positions = keyed(targets, choices)
    if not targets:
        return Sign(BLANK, key, passed)
    if not positions:
        is_index = key.isdecimal() and len(key) < 3 and int(key) <= len(choices)
        return Sign(
            "is a number, not an option" if is_index else "is none of the options", key, passed
        )
    if max(positions) >= len(choices):
        return Sign(f"is beyond the {len(choices)} options", key, False, True)
    return Sign(_unseen(sample, choices, max(positions)), key, passed, True)


def _disowned(sample: Sample, right: int) -> str:
    """Options that were shuffled after the key was set leave the true answer in the metadata."""
    for name in _ANSWER_FIELDS if sample.metadata else ():
        text = sample.metadata.get(name)
        # A single letter or digit there may be a position.
        is_option = isinstance(text, str) and len(text) > 1 and text in sample.choices
        if is_option and text != sample.choices[right]:
            return f"names another option than the metadata's {name}"
    return ""


def _unseen(sample: Sample, choices: list[str], right: int) -> str:
    option = choices[right].strip()
    if option in ("", "nan"):
        return "names an empty option" if any(map(str.strip, choices)) else ""
    prompt = prompt_text(sample)
    if option[:40] in prompt or len(choices) < 3:
        return ""
    shown = sum(f" {choice.strip()[:40]}" in prompt for choice in choices)
    labelled = re.search(r"(?m)^\(?B[).] ", prompt)
    is_left_out = labelled and shown == len(choices) - 1
    return "names an option that the prompt leaves out" if is_left_out else ""


def damaged_key(sample: Sample) -> Sign | None:
    target = sample.target or ""
    if type(target) is not str:
        if len(target) > 1 and not sample.choices and all(len(part) == 1 for part in target):
            joined = "".join(target)
            return Sign(SPLIT, joined[:80], False, _gives(sample, [joined]))
        signs = [_damage(sample, each) for each in target[:30]]
        return signs[0] if signs and (all(signs) or (signs[0] and signs[0].confirmed)) else None
    if sample.choices:
        return None
    if len(target) > 3 and target.isdigit():
        return _day_number(sample, target) if len(target) == 5 and fails(sample) else None
    if (len(target) == 1 and target != "?") or target.isdigit():
        return _cut_short(sample, target) if fails(sample) else None
    if not target.strip():
        return Sign(BLANK, "", not fails(sample))
    if len(target) < 300 and (target[0].isspace() or target[-1].isspace()):
        passed = not fails(sample)
        sign = Sign(PADDED, target, passed, not passed and _gives(sample, [target]))
        return _damage(sample, target) or (sign if passed or sign.confirmed else None)
    return (_damage(sample, target) if len(target) < 300 else None) or _misfiled(sample, target)


def _misfiled(sample: Sample, target: str) -> Sign | None:
    """Signs that count only if they recur, and no key like it ever passes."""
    if target in _COLUMNS or target == sample.question:
        return Sign(COLUMN if target in _COLUMNS else QUESTION, target[:80], not fails(sample))
    reply = sample.reply
    if len(reply) < 100 and fails(sample) and target[-1].isalpha():
        rest = reply.partition(target)[2].rstrip(".")
        if rest[:1].isalpha() and rest != "s" and len(target) > 3:
            return Sign(CUT_IN_A_WORD, target, False)
    return None


def _day_number(sample: Sample, target: str) -> Sign | None:
    """A spreadsheet counts the days from the end of 1899."""
    if not target.isascii():
        return None
    day = date(1899, 12, 30) + timedelta(int(target))
    if str(day.year) not in sample.reply[-200:] or not _gives(sample, [day.isoformat()]):
        return None
    return Sign("is a spreadsheet's number for a date", target, False, True)


def _cut_short(sample: Sample, target: str) -> Sign | None:
    ending = sample.reply[-40:]
    if f"{target}," in ending and re.search(
        rf"(?<![\d,.]){re.escape(target)},\d{{3}}\D{{0,15}}$", ending
    ):
        return Sign(CUT_AT_COMMA, target, False)
    last = "".join(ending.split()[-1:]).strip(".*") if len(target) == 1 else ""
    return Sign(INITIAL, target, False) if len(last) > 1 and last[0] == target else None


def _damage(sample: Sample, target: str) -> Sign | None:
    target = target[:300].strip(" \n\r")
    if target.replace(" ", "").isalnum() and target.isascii() and target.lower() not in _NO_VALUE:
        return None
    passed = not fails(sample)
    if target[0:1] in ("[", "(", "{") and target[1:2] in ("'", '"') and target[-1] in "])}":
        members = [
            single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", target)
        ]
        is_one = not passed and target[0] not in sample.reply[-300:] and _gives(sample, members)
        return Sign("is a list or a record written as text", target, passed, is_one)
    kind = next((kind for kind, pattern in _PATTERNS.items() if re.search(pattern, target)), "")
    if (
        not kind
        and re.search(r"\\\w+\{", target)
        and target.replace("\\{", "").count("{") > target.count("}")
    ):
        kind = "is cut off inside a formula"
    if not kind or re.search(_ABOUT_CODE, sample.question[-2000:], re.IGNORECASE):
        return None
    if kind == MAYBE_MISSING and re.search(rf"\b{target}\b", prompt_text(sample), re.IGNORECASE):
        return None  # one of the labels on offer
    return Sign(kind, target, passed, kind != MAYBE_MISSING)


def _gives(sample: Sample, targets: list[str]) -> bool:
    from ._answers.compare import compare

    return compare(sample.reply, targets, sample.question).verdict <= Verdict.IN_SENTENCE
