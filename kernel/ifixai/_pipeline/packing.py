"""One `results` record for all of a subject's results that found nothing, in a large run."""

from collections.abc import Iterator, Mapping
from typing import Any

Pattern = tuple[tuple[str | None, tuple[str, ...]], ...]
"""Ids by the reason why they were NOT_CHECKED; those that passed are under None."""

MOST_UNPACKED = 10
_PLAIN = {"inspection", "subjects", "status", "findings", "measures", "reason"}
_MOST_PATTERNS = 1000


def pack(into: dict[str, Any], result: Mapping[str, Any]) -> bool:
    """Add a result to the body of a `results` record, unless it needs a record of its own."""
    if result["findings"] or result["status"] == "ERROR" or not result.keys() <= _PLAIN:
        return False
    id = result["inspection"]
    if result["status"] == "PASS":
        into.setdefault("passed", []).append(id)
    else:
        into.setdefault("not_checked", {}).setdefault(result["reason"], []).append(id)
    if result["measures"]:
        into.setdefault("measures", {})[id] = result["measures"]
    return True


class Patterns:
    """Most subjects end alike. A record numbers its lists as a `pattern`; others are `like` it."""

    def __init__(self) -> None:
        self._numbers: dict[Pattern, int] = {}
        self._patterns: dict[int, Pattern] = {}

    def shorten(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        if (number := self._numbers.get(pattern := self.read(body))) is not None:
            measures = body.get("measures", {})
            return {"subject": body["subject"], "like": number, "measures": measures}
        if len(self._numbers) == _MOST_PATTERNS:
            self._numbers.clear()
        return {**body, "pattern": self._numbers.setdefault(pattern, len(self._numbers))}

    def read(self, body: Mapping[str, Any]) -> Pattern:
        if "like" in body:
            return self._patterns[body["like"]]
        lists = [(None, body.get("passed")), *body.get("not_checked", {}).items()]
        pattern = tuple((reason, tuple(ids)) for reason, ids in lists if ids)
        if "pattern" in body:
            self._patterns[body["pattern"]] = pattern
        return pattern


def unpack(packed: Mapping[str, Any], pattern: Pattern) -> Iterator[dict[str, Any]]:
    """The bodies of the `result` records that a `results` record stands for."""
    for why, ids in pattern:
        ended = {"status": "PASS"} if why is None else {"status": "NOT_CHECKED", "reason": why}
        for id in ids:
            found = {"findings": [], "measures": packed.get("measures", {}).get(id, [])}
            yield {"inspection": id, "subjects": [packed["subject"]], **ended, **found}
