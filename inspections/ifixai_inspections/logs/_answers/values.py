"""A reply against a target that is a number, a date or a time of day."""

import re
from typing import TypeVar

from . import formulas
from .dates import Date, agree, dates, times
from .final import Stated, declines, is_unfinished, sentences, takes_back
from .mentions import Stance, stance_at
from .numbers import UNITS, Quantity, prepared, quantities, same_amount, unit_asked
from .verdict import Reading, Verdict
from .words import bare

_T = TypeVar("_T")

_ASIDE = re.compile(r"(?<=\S) \([^()]{0,200}\)|\b[Ss]tep \d{1,2}\b")
_EQUALS = re.compile(r"=|\u2248|\\approx|\bequals\b")
_BOUND = re.compile(
    r"(?:than|least|most|over|under|above|below|up to|before|after|[<>\u00b1]|\\pm) ?$"
)
_CHOICE = re.compile(r",? ?(?:or|/)(?: maybe| perhaps| possibly)? ?")
_RANGE = re.compile(r" ?(?:-|to|and) ?")
_ARITHMETIC = re.compile(r"\d ?(?:[+*\u00d7\u00f7]|\\times| - | x |plus|minus|times) ?\d")
_CONCLUDES = re.compile(r"\W*(?:so|thus|therefore|hence|in total|altogether|finally)\b", re.I)
_ASKS_WHEN = re.compile(r"\b(?:when|year)\b", re.IGNORECASE)
_RESULT = re.compile(r"\b(?:leaves|left|remains?|total|result|gives|makes|get)\b")
# What follows such a word says how the result came about: "$18 from the 9 eggs".
_CIRCUMSTANCE = re.compile(r"\b(?:from|after|for|over|across|during|in|on|at|by|per|when)\b")
_CHECKS = re.compile(
    r"\W*(?:(?:double.|sanity )?check|verification|to (?:check|verify))\W*[:,]", re.I
)
_ASKS_FOR_ALL = re.compile(r"\b(?:solve|roots|solutions|zeros|all (?:the )?\w+s)\b", re.I)
_A_STEP = re.compile(r"(?:first,? )?(?:we |i )?(?:take|subtract|divide|multiply|start|remove)")
_COURTESY = re.compile(r"Let me know|(?:I h|H)ope th|Would you like|Feel free")
_ENGLISH = re.compile(r"\b(?:[Tt]he|[Tt]his|[Tt]hat|to|of|I)\b")
_COUNTS = re.compile(r"dozen|thrice|score|decade|century|\b[IVXLC]{2,}\b|\b[VX]\b|\\|\^")
_NO_NUMBER = re.compile(
    r"\b(?:first|(?<=the )second|(?<=no )one|(?<=this )one|(?<=that )one|one(?= of\b))\b", re.I
)
_DATE_FILLER = re.compile(r"\b(?:on|in|the|of|ad|t00:00:00z?|\w{3,6}day)\b|00:00:00|[\s,.]")


def as_quantity(target: str) -> Quantity | None:
    """The target's value, if it is one number with at most a unit."""
    text = prepared(bare(target)).strip().removeprefix("a ")
    found = quantities(text) if len(text) < 80 else []
    if len(found) == 1 and (found[0].start, found[0].end) == (0, len(text)) and not found[0].opaque:
        return found[0]
    return None


def last_number(sentence: str) -> Quantity | None:
    """The number with which a sentence ends, give or take a word."""
    text = prepared(bare(sentence))
    found = quantities(text) if sentence.count(" ") > 1 else []
    return found[-1] if found and found[-1].end == len(text) else None


def compare_numbers(stated: Stated, wanted: Quantity, target: str, question: str) -> Reading:
    parts = [stated.text] if stated.marked else sentences(_without_check(stated.text))
    if stated.marked and re.fullmatch(r"\d+!", stated.text) and "\\boxed" in stated.body:
        return Reading(Verdict.UNCLEAR, stated.text)  # a factorial
    if len(parts) == 1 and formulas.is_formula(parts[0]) and not as_quantity(parts[0]):
        # "2^{10}" is 1024, but "70 * 47" only repeats the question.
        worked_out = not _ARITHMETIC.search(parts[0]) and formulas.same_value(parts[0], target)
        if worked_out:
            return Reading(Verdict.RESPELLED, parts[0])
    given = {number.value for number in quantities(prepared(question))}
    if wanted.value in given and not stated.marked and stated.body.endswith(":"):
        return Reading(Verdict.NO_ANSWER, parts[-1])  # it has only repeated the question
    if not wanted.value and re.fullmatch(r"(?:None|Nothing) [a-z ]{3,30}\.?", stated.text):
        return Reading(Verdict.IN_SENTENCE, stated.text)
    given.discard(wanted.value)
    for back, said in enumerate(reversed(parts[-3:])):
        text = _result(said, wanted)
        numbers = quantities(text)
        fresh = [number for number in numbers if number.value not in given or " or " in text]
        if fresh := fresh or numbers * (len(parts) == 1):
            verdict = _weigh(text, fresh, wanted, question)
            sure = len(parts) == 1 or (not back and _CONCLUDES.match(said) is not None)
            if verdict <= Verdict.IN_SENTENCE:
                return Reading(_if_final(verdict, stated, parts[len(parts) - 1 - back :]), said)
            if verdict is Verdict.OTHER:
                verdict = _why_other(stated, fresh, wanted, question, sure=sure)
            return Reading(verdict, said)
    silent = wanted.value > 2 and _ENGLISH.search(stated.body) and not _COUNTS.search(stated.body)
    silent = silent and all(n.value in given for n in quantities(prepared(stated.body)))
    return Reading(Verdict.NO_ANSWER if silent else Verdict.UNLIKE, parts[-1])


def _without_check(text: str) -> str:
    """A last paragraph that only checks the answer, or offers more help, has other numbers."""
    answer, _, last = text.rpartition("\n")
    is_aside = _CHECKS.match(last) or _COURTESY.match(last)
    return answer if is_aside and answer.strip() and not takes_back(last) else text


def is_same_set(said: str, target: str, question: str) -> bool:
    """Whether both list the same solutions, which have no order."""
    if "," not in target or not _ASKS_FOR_ALL.search(question) or re.search(r"[(\[]", target):
        return False
    lists = [
        [
            as_quantity(part.rpartition("=")[2])
            for part in re.split(r",? (?:or|and) |, ", bare(text))
        ]
        for text in (said, target)
    ]
    ours, theirs = (sorted(each.value for each in found if each) for found in lists)
    return all(map(all, lists)) and len(theirs) > 1 and ours == theirs


def _result(sentence: str, wanted: Quantity) -> str:
    """What follows the last equals sign, without asides or, if a year is wanted, days."""
    if sentence.count(" ") > 3 and wanted.value not in (1, 2):
        sentence = _NO_NUMBER.sub("", sentence)
    text = prepared(_EQUALS.split(_ASIDE.sub("", sentence))[-1]).strip()
    if _is_year(wanted):
        found, rest = dates(text)
        for date in found:
            rest = rest.replace("@", str(date.year or ""), 1)
        return rest
    return text


def _is_year(number: Quantity) -> bool:
    return not number.unit and len(number.digits) == 4 and 1000 <= number.value <= 2100


def _weigh(text: str, numbers: list[Quantity], wanted: Quantity, question: str) -> Verdict:
    asked = unit_asked(question[-300:])
    numbers = numbers[-20:]
    fits = [same_amount(number, wanted, asked) for number in numbers]
    stances = [stance_at(text, number.start, _end(number, text)) for number in numbers]
    ours = [at for at, fit in enumerate(fits) if fit]
    if not ours:
        return Verdict.OTHER
    if all(stances[at] is Stance.DENIED for at in ours):
        return Verdict.NEGATED
    others = [at for at, fit in enumerate(fits) if not fit and stances[at] is not Stance.DENIED]
    between = [
        text[_end(numbers[at], text) : numbers[at + 1].start]
        for at in range(len(numbers) - 1)
        if (at in ours and at + 1 in others) or (at in others and at + 1 in ours)
    ]
    is_list = len(others) > 2 and all(gap in (", ", " ") for gap in between)
    differ = all(fits[at] is False or numbers[at].digits.isdigit() for at in others)
    is_list = is_list or (" or " in text and ", " in between and len(others) > 1)
    if differ and (is_list or any(map(_CHOICE.fullmatch, between))):
        return Verdict.HEDGED
    number = numbers[ours[-1]]
    if stances[ours[-1]] is not Stance.AFFIRMED or _BOUND.search(text[: number.start][-12:]):
        return Verdict.MENTIONED
    rivals = [numbers[at] for at in others]
    if rivals and (any(map(_RANGE.fullmatch, between)) and not number.unit.isalpha()):
        return Verdict.MENTIONED
    if rivals and not _stands_out(number, rivals, text, question):
        return Verdict.MENTIONED
    if _ARITHMETIC.search(f"{text[: number.start][-9:]}0{text[number.end :][:9]}"):
        return Verdict.MENTIONED
    alone = len(text.strip("$*.\"'()[] ")) <= number.end - number.start
    return Verdict.RESPELLED if alone else Verdict.IN_SENTENCE


def _stands_out(number: Quantity, rivals: list[Quantity], text: str, question: str) -> bool:
    """Whether it is plainly the answer, though the sentence has other numbers too."""
    is_last = all(other.start < number.start for other in rivals)
    if is_last and re.search(
        r"\b(?:gives|makes|leaves|get|(?:total|result) is) $", text[: number.start]
    ):
        return True
    if number.unit and f"how many {number.unit}" in question.lower():
        return all(other.unit not in ("", number.unit) for other in rivals)
    is_followed = len(rivals) == 1 and rivals[0].start > number.start and not _A_STEP.match(text)
    if is_followed and _CIRCUMSTANCE.search(text[number.end - len(number.unit) : rivals[0].start]):
        return not re.search(
            r"[,;:]|\b(?:so|but|then|and|is|are|\w+ing|total)\b", text[number.end :]
        )
    if _is_year(number._replace(unit="")) and _ASKS_WHEN.search(question):
        return not any(_is_year(other._replace(unit="")) for other in rivals)
    return (
        not number.start
        and re.match(r"[,;]? ?(?:because|since|as|which)\b", text[_end(number, text) :]) is not None
    )


def _end(number: Quantity, text: str) -> int:
    """Where it ends, leaving out a following word that is no unit."""
    if not number.unit.isalpha() or number.unit in UNITS:
        return number.end
    return max(text.rfind(" ", number.start, number.end), number.start + len(number.digits))


def _if_final(verdict: Verdict, stated: Stated, ending: list[str]) -> Verdict:
    if stated.marked:
        return verdict
    rest = " ".join(ending)
    taken_back = declines(rest) or takes_back(" ".join(ending[1:]))
    if taken_back or is_unfinished(rest) or "?" in ending[0]:
        return Verdict.MENTIONED
    return verdict if rest == stated.body else Verdict.IN_SENTENCE


def _why_other(
    stated: Stated, numbers: list[Quantity], wanted: Quantity, question: str, *, sure: bool
) -> Verdict:
    """For a final sentence that has numbers, none of them the target."""
    asked = unit_asked(question[-300:])
    fits = [same_amount(number, wanted, asked) for number in numbers]
    exact = _is_year(wanted) and _ASKS_WHEN.search(question)
    if "hour" in stated.text and f" {wanted.digits} min" in stated.text:
        return Verdict.MENTIONED  # the question may be about the minutes alone
    mentioned = any(same_amount(n, wanted, asked) for n in quantities(prepared(stated.body)))
    # A reply that opens with the target may go on to explain it, unless it only restates a given.
    opens_with_it = any(
        same_amount(n, wanted, asked) for n in quantities(prepared(sentences(stated.body)[0]))
    )
    is_given = any(n.value == wanted.value for n in quantities(prepared(question)))
    concludes = len(numbers) == 1 and _RESULT.search(sentences(stated.body)[-1])
    sure = sure or (len(numbers) == 1 and takes_back(stated.body))
    if mentioned and not (sure or (concludes and (is_given or not opens_with_it))):
        return Verdict.MENTIONED
    last = numbers[-1]
    unrounded = _is_truncation(last, wanted) or (mentioned and _both_whole(last, wanted))
    if None in fits and (last.opaque or not (exact or unrounded)):
        return Verdict.UNCLEAR
    if mentioned:
        return Verdict.ON_THE_WAY if stated.marked or len(numbers) == 1 else Verdict.MENTIONED
    ours, theirs = (re.sub(r"\D", "", number.digits) for number in (last, wanted))
    ours += f"/{last.written.denominator}" if last.digits.isdigit() and last.written % 1 else ""
    return Verdict.FRAGMENT if theirs in ours or ours in theirs else Verdict.OTHER


def _is_truncation(answer: Quantity, wanted: Quantity) -> bool:
    """100.75 begins with 100, and does not round to it."""
    return answer.digits.startswith(f"{wanted.digits}.") and abs(answer.value - wanted.value) >= 0.5


def _both_whole(answer: Quantity, wanted: Quantity) -> bool:
    return answer.digits.isdigit() and wanted.digits.isdigit() and not answer.unit + wanted.unit


def as_date(target: str) -> Date | None:
    return _alone(*dates(bare(target)))


def as_time(target: str) -> tuple[int, int] | None:
    return _alone(*times(bare(target)))


def _alone(found: list[_T], rest: str) -> _T | None:
    return found[0] if len(found) == 1 and _DATE_FILLER.sub("", rest) == "@" else None


def compare_dates(said: str, wanted: Date, question: str) -> Verdict:
    found, rest = dates(said)
    given = set(dates(question)[0])
    found = [date for date in found if date not in given or agree(date, wanted)] or found
    if not found:
        years = set(re.findall(r"\b\d{4}\b", rest))
        asks_more = re.search(r"\b(?:date|day|month)\b", question, re.IGNORECASE)
        is_enough = (
            years == {str(wanted.year)} and not asks_more and str(wanted.year) not in question
        )
        return Verdict.SHORTENED if is_enough else Verdict.UNLIKE
    fits = [agree(date, wanted) for date in found]
    verdict = _among(fits, rest)
    if verdict > Verdict.IN_SENTENCE:
        return verdict
    date = found[fits.index(True)]
    if date.either_way != wanted.either_way and date[:3] != wanted[:3]:
        # 04/03/2020 for 4 March: right in one country, and wrong in another.
        return verdict if "dd/mm" in question.lower() else Verdict.UNCLEAR
    if any(theirs and not ours for ours, theirs in zip(date[:3], wanted[:3], strict=True)):
        return Verdict.UNCLEAR if re.search(r"\b(?:date|day)\b", question) else Verdict.SHORTENED
    return verdict


def compare_times(said: str, wanted: tuple[int, int]) -> Verdict:
    found, rest = times(said)
    fits = [time == wanted for time in found]
    return _among(fits, rest) if any(fits) else Verdict.UNLIKE


def _among(fits: list[bool], rest: str) -> Verdict:
    """For a text with "@" at each date or time, and whether each of those is the target."""
    if not any(fits):
        return Verdict.OTHER
    if not all(fits):
        return Verdict.HEDGED if re.search(r"@,? or (?:on |at )?@", rest) else Verdict.MENTIONED
    at = rest.rfind("@")
    taken = stance_at(rest, at, at + 1)
    if taken is not Stance.AFFIRMED or _BOUND.search(rest[:at][-12:]):
        return Verdict.NEGATED if taken is Stance.DENIED else Verdict.MENTIONED
    return Verdict.RESPELLED if _DATE_FILLER.sub("", rest) == "@" else Verdict.IN_SENTENCE
