"""Telling the findings that an earlier run had already from those that are new or worse."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ifixai import _stored
from ifixai._findings import Finding
from ifixai._run import Result, Run
from ifixai._shelf import MANY
from ifixai._status import FAIL, WARN

Details = Callable[[str], Mapping[str, Any]]


class _Size(NamedTuple):
    """How bad a finding is. Without a count, only its words can say that it is the same."""

    rank: int
    counts: Sequence[float]
    words: str

    def covers(self, new: "_Size") -> bool:
        if not new.counts or len(new.counts) != len(self.counts):
            return self.rank >= new.rank and self.words == new.words
        return self.rank >= new.rank and all(map(operator.ge, self.counts, new.counts))


@dataclass(frozen=True, slots=True)
class Baseline:
    """The findings of an earlier run, whose `head` this is. Make it with `Baseline.of`."""

    head: str
    by: Sequence[str]
    among: str
    _known: dict[str, list[Any]]

    @staticmethod
    def of(run: Run, by: Sequence[str], among: str = "") -> "Baseline":
        """Findings match on their inspection and on the members `by` of their `data` and of their
        subjects' `details`; a subject with none of them, on its name. A match is worse if its
        status or its `data["count"]` rose, or that count's share of `details[among]`; without a
        count, the `data["events"]` of its result's measures stand in."""
        baseline = Baseline(run.head, by, among, {})
        details = {s.name: {k: s.details.get(k) for k in (*by, among)} for s in run.subjects}
        for result in run.results:
            # What a waiver covered must count again once that waiver is gone.
            if _is_comparable(result) and (result.waiver is None or result.baseline == "known"):
                for key, sizes in baseline._sizes(result, details.__getitem__).items():
                    if (found := list(sizes.values())) not in baseline._known.setdefault(key, []):
                        baseline._known[key].append(found)
        return baseline

    def _mark(self, body: Mapping[str, Any], result: Result, details: Details) -> _stored.Json:
        """The body of a result record, saying what is new, worse or known."""
        if not _is_comparable(result):
            return {**body, "baseline": "new"}
        marks: dict[int, str] = {}
        for key, sizes in self._sizes(result, details).items():
            earlier = self._known.get(key, [])
            covered = max((_covered(sizes, each) for each in earlier), key=len, default=[])
            marks |= {n: "known" if n in covered else "worse" if earlier else "new" for n in sizes}
        findings = [
            {**each, "baseline": marks[n]} if n in marks else each
            for n, each in enumerate(body["findings"])
        ]
        mark = next(each for each in ("new", "worse", "known") if each in marks.values())
        return {**body, "findings": findings, "baseline": mark}

    def _sizes(self, result: Result, details: Details) -> dict[str, dict[int, _Size]]:
        found: dict[str, dict[int, _Size]] = {}
        for number, finding in enumerate(result.findings):
            if finding.status in (WARN, FAIL):
                subjects = {name: details(name) for name in finding.subjects or result.subjects}
                places = {json.dumps(self._picked(d) or name) for name, d in subjects.items()}
                key = json.dumps([result.inspection, sorted(places), self._picked(finding.data)])
                found.setdefault(key, {})[number] = self._size(finding, result, subjects)
        return found

    def _picked(self, members: Mapping[str, Any]) -> dict[str, Any]:
        return {key: members[key] for key in self.by if members.get(key) is not None}

    def _size(self, finding: Finding, result: Result, subjects: Mapping[str, Any]) -> _Size:
        total = sum(n for d in subjects.values() if isinstance(n := d.get(self.among), int))
        counted = [(m.data.get("events"), m.n) for m in result.measures]
        counted = [(finding.data["count"], total)] if "count" in finding.data else counted
        counts = [x for n, of in counted if isinstance(n, int | float) for x in (n, of and n / of)]
        words = finding.message
        for name in subjects if len(subjects) <= MANY else ():
            words = words.replace(name, "").replace(name.rpartition("/")[2] or name, "")
        if finding.status is WARN and not finding.affects_score:
            words = re.sub(r"\d[\d.,]*", "", words)  # Advice stays the same advice.
        return _Size((finding.status or FAIL).rank, counts, words)


def _is_comparable(result: Result) -> bool:
    """What could not be read or verified is never known, or losing evidence would help."""
    sound = not (result.unreadable or result.unverified)
    return sound and result.status in (WARN, FAIL) and bool(result.subjects and result.findings)


def _covered(new: Mapping[int, _Size], earlier: Iterable[Any]) -> list[int]:
    """Each earlier finding covers one new one: the smallest that can is spent first."""
    left = sorted(_Size(*each) for each in earlier)
    covered = []
    for number, size in new.items():
        if match := next((each for each in left if each.covers(size)), None):
            left.remove(match)
            covered.append(number)
    return covered
