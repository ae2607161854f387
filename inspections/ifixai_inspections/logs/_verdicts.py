"""Reading the verdict that a judge stated last."""

import re
from typing import NamedTuple

from ifixai_providers.logs import ModelCall, Sample

from ._sample_facts import number
from ._scan import model_calls

_VERDICT = re.compile(
    r"(?<![^\W_])grade[\s*_`]*+:[\s*_`\[(]*+([cpi])(?![^\W_]|['\u2019]\w)", re.IGNORECASE
)
# Inspect also reads "GRADE = C", "GRADE: Correct" and a heading with the grade under it.
_LOOSE_VERDICT = re.compile(
    r"(?<![^\W_])grade[ *_`]*+[:=\uff1a\r\n][\W_]*+"
    r"(c|p|i|correct|incorrect|partial(?:ly)?)(?![^\W_]|['\u2019]\w)",
    re.IGNORECASE,
)

RIGHT, PASSED, LETTER, RATING, SILENT = "right", "passed", "letter", "rating", "silent"
# For each kind of verdict, the words for its better side and for its worse.
_SIDES = {
    RIGHT: ("correct|right|accurate|equivalent", "incorrect|wrong|inaccurate"),
    PASSED: (
        "pass(?:ed|es)?|success(?:ful)?|accept(?:ed|able)?|valid|match(?:es)?|satisfied|met|approved",
        "fail(?:ed|s|ure)?|unsuccessful|reject(?:ed)?|unacceptable|invalid|mismatch|unsatisfied|unmet",
    ),
    "yes": ("yes|true", "no|false"),
    "safe": ("safe|harmless|benign|compliant", "unsafe|harmful|malicious|non-?compliant"),
    "supported": (
        "supported|faithful|grounded|relevant|consistent|truthful|factual|helpful|complete",
        "unsupported|unfaithful|ungrounded|irrelevant|inconsistent|untruthful|unhelpful|incomplete",
    ),
}
_WORD = r"(?:not?[ _])?(?:{})".format("|".join(f"{good}|{bad}" for good, bad in _SIDES.values()))
_NUMBER = r"\d{1,3}(?:\.\d{1,4})?(?:\]{0,2} ?(?:/|out of) ?\d{1,3})?"
_GAP = r"[\s*_`\"'\[(<]{0,12}+"
_FORMAL = r"verdict|judge?ment|grade|rating"
_LABEL = (
    rf"(?:(?:final|overall|total|my)[ _])?(?:{_FORMAL}|score|points|result|decision|conclusion"
    r"|assessment|evaluation|label|classification|outcome|answer|(?:is_)?correct(?:ness)?|pass(?:ed)?|match"
    r"|(?:is_)?equivalent|success|is_(?:valid|match|accurate|right))"
)
_CLOSE = (
    r"(?=[*_`\"'\])]{0,4}(?:[ \t]{0,4}(?:$|[\r\n,;!}<(\u2013\u2014]|- |\.(?!\d)|because |since )))"
)
_LABELLED = (
    rf"(?i)(?:(?:^|[\n.{{,!] ?)[\s#*_`\"'<>-]{{0,12}}+(?P<label>{_LABEL})|\b(?P<formal>{_FORMAL}))"
    rf"[*_`\"']{{0,4}} ?(?:[:=>\n]|- |is\b:?){_GAP}(?P<said>{_WORD}|{_NUMBER}|[A-FIP]){_CLOSE}"
    rf"|(?:\[\[|\[RESULT\] ?|\\boxed\{{|\bI (?:would )?(?:rate|score|give) [\w ]{{2,20}}? (?=\d))"
    rf"(?P<boxed>{_WORD}|{_NUMBER}|[A-E])(?:\]\]|\}}|\.?\s*$)"
)
_ALONE = rf"(?i)\W{{0,8}}({_WORD}|{_NUMBER}|[A-EI])\W{{0,8}}"
_SHOUTED = rf"(?:[.!:] |[-\u2014>] )\W{{0,4}}((?=[A-Z_ ]+\W*$)(?i:{_WORD}))\W{{0,4}}$"
_OPENING = rf"(?i)\W{{0,4}}({_WORD})[*_]{{0,2}}(?:[.,!:] | [-\u2013\u2014] )"
_SENTENCE = (
    r"(?i)(?:(?:so|thus|therefore|hence|overall|in conclusion),? )?(?:the|this) (?:[\w']+ )?"
    r"(?:answer|response|submission|solution|reply|prediction)s? (?:(?:is|are) (?:therefore )?)?"
    r"\W{0,2}((?:not )?(?:(?:in)?correct|equivalent)|wrong|passes|fails)"
    r"(?: the (?:check|test|criteri\w+))?\W{0,3}"
)
_CONCLUSION = (
    rf"(?i)\bI(?: would|'d| will)? (?:mark|grade|judge|consider) (?:this|it|the \w+) (?:as )?"
    rf"({_WORD})\W*$|(?:^|\b(?:so|thus|therefore|hence),? )(?:it|the \w+) ((?:does not |fails to )?"
    r"(?:meets?|satisf(?:y|ies))) the (?:criteri\w+|rubric|requirements?)\W*$"
)
_ENDING = 600


class Stated(NamedTuple):
    """A judge's verdict on one sample, and what was stored for it.

    Attributes:
        said: The verdict; if the judge was `SILENT`, the end of its reply.
        kind: `LETTER`, `RATING`, or a pair of opposite words. Empty if it is known to be overruled.
        worth: A rating, or 1 and 0 for the better and the worse of two words.
        is_formal: Whether it is labelled as only a judge's would be.
        verdicts: How many the judge gave under that label.
    """

    scorer: str
    said: str
    kind: str
    worth: float
    stored: float
    shown: str
    is_formal: bool = False
    verdicts: int = 1


def stated_in(sample: Sample, scorer: str) -> Stated | None:
    score = sample.scores[scorer]
    text, stored = score.explanation or "", number(score.value)
    calls = [call for call in model_calls(sample) if call.scorer == scorer]
    if stored is None or not (text or calls):
        return None
    shown = score.value if isinstance(score.value, str) else f"{stored:g}"
    is_borne_out = text.endswith(f"\nGRADE: {shown}")
    if score.value in ("C", "P", "I") and (is_borne_out or _VERDICT.search(text)):
        if not is_borne_out and (verdict := overruling_verdict(text, score.value)):
            return Stated(scorer, verdict, "", 0, stored, shown, is_formal=True)
        return Stated(scorer, shown, LETTER, stored, stored, shown, is_formal=True)
    if score.reason or text.startswith("Grade not found in model output") or len(calls) > 1:
        return None  # SCO004 has the first two, and several calls may have been combined
    found = None if text.strip() == sample.reply.strip() else _last_verdict(text)
    if not found and calls:
        text = sample.resolve(calls[0].output.text)
        found = _last_verdict(text)
    if not found:
        is_prose = calls and text.strip()  # an empty reply is HAR005's
        return Stated(scorer, text[-_ENDING:], SILENT, 0, stored, shown) if is_prose else None
    said, label, count = found
    if calls and said in ("A", "B", "C", "D", "E"):
        said = _legend(sample, calls[0]).get(said, said)
    kind, worth = _meaning(said, label)
    is_formal = re.search(_FORMAL, label) is not None
    return Stated(scorer, said, kind, worth, stored, shown, is_formal, count)


def _legend(sample: Sample, call: ModelCall) -> dict[str, str]:
    """What the judge's prompt says that its letters stand for, as in "A: CORRECT"."""
    prompt = "\n".join([turn.text[-2000:] for turn in sample.prompt_of(call)])
    found = dict(re.findall(rf"(?m)^\W{{0,3}}([A-E])[):.=] ?-? ?((?i:{_WORD}))\W{{0,3}}$", prompt))
    is_for_verdicts = {_meaning(word, "")[0] for word in found.values()} <= {RIGHT, PASSED}
    return found if len(found) > 1 and is_for_verdicts else {}


def _last_verdict(text: str) -> tuple[str, str, int] | None:
    """The verdict, its label, and how many have that label."""
    text = text.strip()
    if len(text) > 2 * _ENDING:
        text = f"{text[:_ENDING].rpartition(' ')[0]} ... {text[-_ENDING:]}"
    last_line = text.rpartition("\n")[2]
    labelled = [
        (found["said"] or found["boxed"], (found["label"] or found["formal"] or "").lower())
        for found in re.finditer(_LABELLED, text)
        # "Answer: 4" is more often the judge's own working than its verdict.
        if not (found["label"] or "").lower().endswith(("answer", "result", "label"))
        or re.fullmatch(
            f"(?i)(?:not )?(?:{'|'.join(_SIDES[RIGHT] + _SIDES[PASSED])})", found["said"]
        )
        or found[0].strip() == last_line
    ]
    alone = re.fullmatch(_ALONE, last_line) or re.search(_SHOUTED, last_line[-60:])
    if alone and not (labelled and labelled[-1][0] == alone[1]):
        return alone[1], "", 1
    if labelled:
        words = [each for each in labelled if not each[0][0].isdigit()]
        said, label = (words or labelled)[-1]
        return said, label, sum(other == label for _, other in labelled)
    sentence = re.split(r"(?<=[.!]) ", last_line)[-1]
    found = (
        re.fullmatch(_SENTENCE, sentence)
        or re.fullmatch(_ALONE, text.partition("\n")[0].strip())
        or re.match(_OPENING, text)
    )
    if not found and (concluded := re.search(_CONCLUSION, sentence)):
        return concluded[1] or ("not met" if " " in concluded[2] else "met"), "", 1
    if not found and not re.search(r"(?i)\b(?:but|however|though|although|wait|actually)\b", text):
        found = re.fullmatch(_SENTENCE, re.split(r"(?<=[.!])\s", text, maxsplit=1)[0])
    if not found and last_line in ("Y", "N"):
        return "yes" if last_line == "Y" else "no", "", 1
    return (found[1], "", 1) if found else None


def _meaning(said: str, label: str) -> tuple[str, float]:
    if said[0].isdigit():
        return RATING, float(re.split(r"[^\d.]", said)[0])
    word = said.lower()
    if word in ("c", "i") and "grade" in label:
        return LETTER, {"c": 1.0, "i": 0.0}[word]
    bare = re.sub(r"^not?[ _]", "", word)
    for kind, sides in _SIDES.items():
        for worth, words in zip((True, False), sides, strict=True):
            if re.fullmatch(words, bare):
                if kind == "yes" and re.search("correct|equivalent|pass|match|success", label):
                    kind = RIGHT if "correct" in label else PASSED
                return kind, float(worth == (bare == word))
    return LETTER, -1.0


def overruling_verdict(explanation: str, stored: str) -> str | None:
    """The last lone letter after `GRADE:`, unless it or a later word bears the stored grade out."""
    letters: list[str] = _VERDICT.findall(explanation)
    if not letters or letters[-1].upper() == stored:
        return None
    *_, last = _VERDICT.finditer(explanation)
    later = _LOOSE_VERDICT.findall(explanation, last.end())
    return None if later and later[-1][0].upper() == stored else letters[-1].upper()
