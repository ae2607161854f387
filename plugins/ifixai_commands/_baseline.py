"""Telling the findings that an earlier run had already from those that are new or worse.

Findings match on their check and on what their `data` and their subjects' `details` say of the
task, the model and the scorer. A subject that names neither task nor model matches by name.
"""

import json
import operator
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ifixai import FAIL, WARN, Finding, Result, Unverified, UsageError, read_run
from ifixai.manifest import BrokenRule

MATCHED_BY = ("task", "model", "scorer")

_Details = Callable[[str], Mapping[str, Any]]
_MOST_NAMES_REMOVED = 1000
_MOST_NAMED = 10


class _Size(NamedTuple):
    """How bad a finding is. Without counts, only its words can say that it is the same."""

    rank: int
    counts: Sequence[float]
    words: str

    def covers(self, new: "_Size") -> bool:
        if not new.counts or len(new.counts) != len(self.counts):
            return self.rank >= new.rank and self.words == new.words
        return self.rank >= new.rank and all(map(operator.ge, self.counts, new.counts))


def load_baseline(folder: Path, key: Path | None, targets: Sequence[str]) -> dict[str, Any]:
    """What a run keeps of its baseline. It sets findings aside, so it must be whole and sound."""
    try:
        run = read_run(folder, key)
    except BrokenRule as broken:
        raise UsageError(f"The baseline {folder} is invalid: {broken}.") from None
    if not run.sealed:
        raise UsageError(f"The baseline {folder} is not sealed. Name a run that finished.")
    details = {s.name: _picked(s.details, *MATCHED_BY, "samples") for s in run.subjects}
    known: dict[str, dict[str, list[_Size]]] = {}
    for result, _ in run.condensed():
        # What a waiver covered must count again once that waiver is gone.
        counted = result.waiver is None or result.baseline == "known"
        if counted and result.status in (WARN, FAIL) and not result.unreadable:
            for match, sizes in _sizes(result, lambda name: details.get(name, {})).items():
                known.setdefault(match, {})[repr([*sizes.values()])] = [*sizes.values()]
    return {
        "head": run.head,
        "known": {match: [*each.values()] for match, each in known.items()},
        "expected": sorted({_experiment(each) for each in details.values()} - {""}),
        "one_file": len(targets) == 1 and os.path.isfile(targets[0].partition("#")[0]),
    }


def missing(
    baseline: Mapping[str, Any], subjects: Iterable[Mapping[str, Any]]
) -> Iterator[Finding]:
    """The tasks and models that were lost. Whoever names one log asks about that log alone."""
    present = Counter(map(_experiment, subjects))
    lost = [each for each in baseline.get("expected", ()) if each not in present]
    if not lost or (baseline["one_file"] and present.total() == 1):
        return
    more = f" and {len(lost) - _MOST_NAMED:,} more" if lost[_MOST_NAMED:] else ""
    message = f"The baseline has results that are missing now: {', '.join(lost[:_MOST_NAMED])}"
    yield Finding(message + more, status=WARN, data={"count": len(lost)})
    raise Unverified("results that the baseline had are missing")


def _experiment(details: Mapping[str, Any]) -> str:
    return " on ".join(str(name) for name in _picked(details, "task", "model").values() if name)


def compare(baseline: Mapping[str, Any], result: Result, details: _Details) -> dict[int, str]:
    """Whether each WARN or FAIL finding, by its number, is new, worse or known."""
    marks: dict[int, str] = {}
    for match, sizes in _sizes(result, details).items():
        earlier = baseline["known"].get(match, [])
        covered = max((_covered(sizes, each) for each in earlier), key=len, default=[])
        marks |= {n: "known" if n in covered else "worse" if earlier else "new" for n in sizes}
    return marks


def _sizes(result: Result, details: _Details) -> dict[str, dict[int, _Size]]:
    found: dict[str, dict[int, _Size]] = {}
    for number, finding in enumerate(result.findings):
        if finding.status in (WARN, FAIL):
            subjects = {name: details(name) for name in finding.subjects or result.subjects}
            places = {json.dumps(_picked(d, *MATCHED_BY) or name) for name, d in subjects.items()}
            about = _picked(finding.data, *MATCHED_BY, "label")
            match = json.dumps([result.inspection, sorted(places), about])
            found.setdefault(match, {})[number] = _size(finding, result, subjects)
    return found


def _picked(members: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: members[key] for key in keys if members.get(key) is not None}


def _size(finding: Finding, result: Result, subjects: Mapping[str, Any]) -> _Size:
    """A count and its share of the samples; or else the events that its result measured."""
    samples = sum(n for d in subjects.values() if isinstance(n := d.get("samples"), int))
    events = [(measure.data.get("events"), measure.n) for measure in result.measures]
    counted = [(finding.data["count"], samples)] if "count" in finding.data else events
    counts = [x for n, of in counted if isinstance(n, int | float) for x in (n, of and n / of)]
    words = finding.message
    for name in subjects if len(subjects) <= _MOST_NAMES_REMOVED else ():
        words = words.replace(name, "").replace(name.rpartition("/")[2] or name, "")
    if finding.status is WARN and not finding.affects_score:
        words = re.sub(r"\d[\d.,]*", "", words)  # Advice stays the same advice.
    return _Size((finding.status or FAIL).rank, counts, words)


def _covered(new: Mapping[int, _Size], earlier: Iterable[Any]) -> list[int]:
    """Each earlier finding covers one new one: the smallest that can is spent first."""
    left, covered = sorted(_Size(*each) for each in earlier), []
    for number, size in new.items():
        if match := next((each for each in left if each.covers(size)), None):
            left.remove(match)
            covered.append(number)
    return covered
