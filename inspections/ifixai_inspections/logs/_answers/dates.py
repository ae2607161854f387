"""Dates and times of day, however they are written."""

import re
from typing import NamedTuple

from .words import MONTHS, folded, in_digits

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?:[ ,-]{1,3}(?:of )?(?P<year>\d{4})\b)"
_FORMS = [
    re.compile(form)
    for form in (
        r"\b(?P<year>\d{4}) ?[-/.\u5e74] ?(?P<month>\d{1,2})[-/.\u6708] ?(?P<day>\d{1,2})(?!\d)",
        r"\b(?P<month>\d{1,2})(?P<mark>[-/.])(?P<day>\d{1,2})(?P=mark)(?P<year>\d{4})\b",
        r"\b(?P<month>\d{1,2})(?P<mark>/)(?P<day>\d{1,2})/(?P<year>\d\d)\b",
        rf"\b{_DAY}[ .-]{{1,2}}(?:of )?{_MONTH}{_YEAR}?",
        rf"\b{_MONTH} (?:the )?{_DAY}{_YEAR}?",
        rf"\b{_MONTH}{_YEAR}",
    )
]
_MAY_HOLD_ONE = re.compile(r"\d{4}|/\d\d?/|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec")
_TIME = re.compile(
    r"\b(\d{1,2})(?::(\d\d)(?::00)?(?![:\d])|(?= ?[ap]\.?m\b)) ?(?:([ap])\.?m\b\.?)?"
)
_NUMBER_OF = {month[:3]: number for number, month in enumerate(MONTHS, 1)}


class Date(NamedTuple):
    """A part that is not given is 0. `either_way` is for 03/04/2020, which has two readings."""

    year: int
    month: int
    day: int
    either_way: bool = False


def dates(text: str) -> tuple[list[Date], str]:
    """The dates in the text, and the text with "@" in the place of each."""
    found: list[Date] = []

    def take(match: re.Match[str]) -> str:
        parts = match.groupdict()
        month = _NUMBER_OF.get(parts["month"][:3]) or int(parts["month"])
        day, either_way = int(parts.get("day") or 0), "mark" in parts
        if either_way and (month > 12 or (parts["mark"] == "." and day <= 12)):
            month, day = day, month
        if not (1 <= month <= 12 and day <= 31):
            return match[0]
        either_way = either_way and day <= 12 and parts["mark"] != "."
        year = int(parts["year"] or 0)
        if len(parts["year"] or "") == 2:
            year += 2000 if year < 50 else 1900
        found.append(Date(year, month, day, either_way))
        return "@"

    text = in_digits(folded(text))
    if _MAY_HOLD_ONE.search(text):
        for form in _FORMS:
            text = form.sub(take, text)
    return found, text


def agree(answer: Date, target: Date) -> bool:
    """Whether no part that both give differs. Two dates in digits are read in the same order."""
    readings = [answer[:3]]
    if answer.either_way != target.either_way:
        readings.append((answer.year, answer.day, answer.month))
    return any(
        all(a == b or not a or not b for a, b in zip(reading, target[:3], strict=True))
        for reading in readings
    )


def times(text: str) -> tuple[list[tuple[int, int]], str]:
    """As `dates`, for hours and minutes on the 24-hour clock."""
    text = re.sub(r"\b(?:12(?::00)? )?noon\b", "12:00", folded(text))
    text = re.sub(r"\b(?:12(?::00)? )?midnight\b", "0:00", text)
    found = [
        (int(hour) % 12 + 12 * (half == "p") if half else int(hour), int(minute or 0))
        for hour, minute, half in _TIME.findall(text)
    ]
    return found, _TIME.sub("@", text)
