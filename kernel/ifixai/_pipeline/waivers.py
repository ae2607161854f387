"""Matching results to the user's waivers."""

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from ifixai._findings import Finding
from ifixai._run import Result, Waiver


def waiver_for(
    result: Result, waivers: Sequence[Waiver], details: Callable[[str], Mapping[str, Any]]
) -> dict[str, Any] | None:
    """The first waiver that covers every subject at fault, as it is stored in the result."""

    def covers(waiver: Waiver, finding: Finding, name: str) -> bool:
        facts = {**details(name), **finding.data} if waiver.details else {}
        return _matches(name, waiver.subjects) and all(
            facts.get(key) is not None and _matches(str(facts[key]), patterns)
            for key, patterns in waiver.details.items()
        )

    # An unreadable subject was not inspected, so waiving that would make a PASS of nothing.
    for index, waiver in enumerate(() if result.unreadable else waivers):
        if waiver.check == result.inspection and all(
            covers(waiver, finding, name)
            for finding in result.findings
            for name in finding.subjects or result.subjects
        ):
            return {"index": index, "reason": waiver.reason}
    return None


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern matches the whole name or its last segments, so it holds from any folder."""
    return any(
        name == pattern or fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")
        for pattern in (pattern.removeprefix("./") for pattern in patterns)
    )
