"""Matching results to the user's waivers."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from ifixai._run import Waiver
from ifixai._status import FAIL, WARN


def waiver_for(result: Mapping[str, Any], waivers: Sequence[Waiver]) -> dict[str, Any] | None:
    """The first waiver that covers every subject at fault, as it is stored in the result."""
    # An unreadable subject was not inspected, so waiving that would make a PASS of nothing.
    if result["status"] not in (WARN, FAIL) or result.get("unreadable"):
        return None
    for index, waiver in enumerate(waivers):
        if waiver.check == result["inspection"] and all(
            _matches(name, waiver.subjects)
            for finding in result["findings"]
            for name in finding.get("subjects", result["subjects"])
        ):
            return {"index": index, "reason": waiver.reason}
    return None


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern matches the whole name or its last segments, so it holds from any folder."""
    return any(
        name == pattern or fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")
        for pattern in (pattern.removeprefix("./") for pattern in patterns)
    )
