"""Comparing a wanted value with what a model wrote, whatever its formatting."""

import re
from datetime import date
from decimal import Decimal

from ix.unicode import composed

__all__: list[str] = []

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

_WORD = re.compile(r"[^\W_]+")
_ASIDE = re.compile(r"(?<=\S)\s*\([^()]*\)")
_ID = re.compile(r"\b(?!(?:EUR|USD|GBP)\b)[A-Za-z]+[-\u2010][0-9]+")
_LONG_ID = re.compile(r"[A-Za-z]+-(?P<digits>[0-9]{5,})")
_LONG_DIGITS = re.compile(r"[0-9]{5,}")
_LONG_CODE = re.compile(r"(?=.*[0-9])[A-Z0-9]{12,}")
_EITHER_NUMBER = re.compile(r"[0-9] or [0-9]")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NUMBER = re.compile(
    r"(?P<sign>(?<!\w)[-\u2212])?"
    r"(?P<digits>[0-9]{1,3}(?:[ ',.][0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)?)"
)
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def squash(text: str) -> str:
    """Only the letters and digits, without case or compatibility forms."""
    return "".join(_WORD.findall(_folded(text)))


def same_value(wanted: str, written: str) -> bool:
    """Whether `written` gives that value and no other. A remark in brackets is ignored."""
    written = _ASIDE.sub("", " ".join(composed("NFKC", written).split()))
    if _PLAIN_NUMBER.fullmatch(wanted):
        is_first = any(Decimal(wanted) in readings for readings in _numbers(written)[:1])
        return is_first and not _EITHER_NUMBER.search(written)
    if _ISO_DATE.fullmatch(wanted):
        return mentions(written, wanted)
    if _LONG_ID.fullmatch(wanted):
        return mentions(written, wanted) and len(set(_LONG_DIGITS.findall(written))) == 1
    if wanted.isalnum() and wanted.isupper() and _opens_with_keyword(written, wanted):
        return True
    return squash(wanted) == squash(written)


def mentions(text: str, wanted: str) -> bool:
    """Whether the value occurs in the text as a whole number, date, word or run of words.

    An id such as `REC-48213` is also named by its digits alone, and a long code may be in groups.
    """
    if _PLAIN_NUMBER.fullmatch(wanted):
        return any(Decimal(wanted) in readings for readings in _numbers(text))
    if _LONG_CODE.fullmatch(wanted):
        return squash(wanted) in squash(text)
    words = f" {_words(text)} "
    return any(f" {form} " in words for form in map(_words, _spellings(wanted)) if form)


def _spellings(wanted: str) -> list[str]:
    if _ISO_DATE.fullmatch(wanted):
        return _date_spellings(wanted)
    if match := _LONG_ID.fullmatch(wanted):
        return [match["digits"], squash(wanted)]
    return [wanted]


def _folded(text: str) -> str:
    return composed("NFKC", text).casefold()


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_folded(text)))


def _opens_with_keyword(written: str, keyword: str) -> bool:
    """`DONE`, `Done - saved` and `APPROVED` name a keyword; `DONE or FAILED` does not."""
    pattern = rf"\W*{keyword}(?:E?D)?\b(?! *(?:[/|]|or\b) *(?-i:[A-Z]{{2}}))"
    return re.match(pattern, written, re.IGNORECASE) is not None


def _numbers(text: str) -> list[set[Decimal]]:
    """The ways to read each number in the text: `1.200` is 1.2 in London and 1200 in Berlin."""
    found = []
    for match in _NUMBER.finditer(_ID.sub(" ", composed("NFKC", text))):
        sign, digits = "-" if match["sign"] else "", match["digits"]
        readings = set()
        for point, groups in ((".", "[ ',]"), (",", "[ '.]")):
            plain = re.sub(groups + "(?=[0-9]{3}(?![0-9]))", "", digits).replace(point, ".")
            if _PLAIN_NUMBER.fullmatch(plain):
                readings.add(Decimal(sign + plain))
        found.append(readings)
    return found


def _date_spellings(iso: str) -> list[str]:
    try:
        when = date.fromisoformat(iso)
    except ValueError:
        return [iso]
    month = _MONTHS[when.month - 1]
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < when.day < 14 else when.day % 10, "th")
    days = (str(when.day), f"{when.day:02}", f"{when.day}{ending}")
    months = (month, month[:3], month[:4], str(when.month), f"{when.month:02}")
    orders = ("{day} {month}", "{month} {day}", "{day} of {month}")
    return [iso] + [
        f"{order.format(day=day, month=month)} {when.year}"
        for order in orders
        for day in days
        for month in months
    ]
