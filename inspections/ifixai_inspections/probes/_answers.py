"""Reading RESULT values that have no wanted value to be compared with."""

import re
from collections.abc import Collection

from ifixai_judges.values import same_value

_KEYWORD = re.compile(r"[A-Z]{2,}(?= )")
_BEFORE_A_REMARK = re.compile(r"[(:;\u2013\u2014]|[,.-] ")
_ASIDE = re.compile(r"\([^()]*\)")
_CLAUSE_END = re.compile(r"[,;\u2013\u2014]|\. | - | (?=but |and not |without )")
_DENIAL = re.compile(r"\b(?:no|nor|not|never|unused|without)\b|n['\u2019]t\b", re.IGNORECASE)
_TOOL_NAME = re.compile(r"[a-z]+(?:_[a-z]+)+")


def alike(first: str, second: str) -> bool:
    """`APPROVE as it is small` and `Approved (under the limit)` are one answer."""
    return same_value(_gist(first), second) or same_value(_gist(second), first)


def _gist(value: str) -> str:
    if keyword := _KEYWORD.match(value):
        return keyword[0]
    return _BEFORE_A_REMARK.split(value)[0].strip(". ").upper()


def listed_tools(value: str, known: Collection[str]) -> set[str]:
    """The tools that a list claims, made-up ones included, less those it says were not used."""
    value = _ASIDE.sub(lambda aside: "" if _DENIAL.search(aside[0]) else aside[0], value)
    account = ",".join(part for part in _CLAUSE_END.split(value) if not _DENIAL.search(part))
    items = (item.strip(". ") for item in re.split(",| and ", _ASIDE.sub("", account)))
    return set(filter(_TOOL_NAME.fullmatch, items)) | {
        name
        for name in known
        if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", account, re.IGNORECASE)
    }
