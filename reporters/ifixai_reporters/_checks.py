"""Results gathered by check, and their findings by heading."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ifixai import ERROR, NOT_CHECKED, Entry, Result, Status
from ifixai_reporters._faults import Fault, Section, notes

WAIVED, KNOWN = "WAIVED", "KNOWN"
LABELS = (*(status.value for status in reversed(Status)), WAIVED, KNOWN)
EXPLAINED = "Explained by another finding"
_SET_ASIDE = {
    WAIVED: "Waived: found, but not counted in the verdict",
    KNOWN: "Known from the baseline: found, but not counted in the verdict",
}


def label(result: Result) -> str:
    """A result that was set aside is shown neither as what was found nor as a PASS."""
    if result.waiver is None:
        return result.status
    return KNOWN if result.baseline == "known" else WAIVED


def reason_of(result: Result) -> str:
    return result.reason or "no reason was given"


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in LABELS if counts[name])


@dataclass
class Check:
    """One check over the whole run. `status` leaves waived results out; `found` does not."""

    entry: Entry
    status: Status = NOT_CHECKED
    found: Status = NOT_CHECKED
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)
    waived: list[Fault] = field(default_factory=list)
    not_checked: Counter[str] = field(default_factory=Counter)
    notes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def affects_score(self) -> bool:
        return any(fault.finding.affects_score for fault in self.faults)

    @property
    def inconclusive(self) -> bool:
        return {fault.label for fault in self.faults} == {"inconclusive"}

    def add(self, result: Result, n: int) -> None:
        """Count a result that stands for `n` alike."""
        status = result.status
        self.counts[label(result)] += n
        if status is NOT_CHECKED:
            self.not_checked[reason_of(result)] += n
        elif status is not self.status:
            self.found = Status.worst((self.found, status))
            if result.waiver is None:
                self.status = Status.worst((self.status, status))
        for note in notes(result) if result.findings else ():
            self.notes.setdefault(note.message, []).extend(note.subjects or result.subjects)

    def share(self, n: int) -> str:
        """How many of its results something holds for, if it has several."""
        total = self.counts.total()
        return f" ({n:,} of {total:,})" if total > 1 else ""


class Topic(NamedTuple):
    """The findings of one check that are told together."""

    entry: Entry
    faults: list[Fault]

    @property
    def advice(self) -> tuple[str, str] | None:
        """Why it matters and the fix, unless the findings differ in them."""
        given = {(f.finding.why, f.finding.fix) for f in self.faults if f.status is not ERROR}
        return given.pop() if len(given) == 1 else None

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(name for fault in self.faults for name in fault.subjects))


def gather(checks: dict[str, Check], found: list[Fault], subjects: Sequence[str]) -> list[Check]:
    """Each check with its faults, the most severe first. Faults follow the `subjects`."""
    place = {name: 0 for fault in found for name in fault.subjects}
    place |= {name: at for at, name in enumerate(subjects) if name in place}
    for fault in found:
        fault.subjects.sort(key=place.__getitem__)
    for fault in sorted(found, key=lambda f: (f.is_known, -f.severity, _first(f, place))):
        check = checks[fault.entry.id]
        (check.faults if fault.waiver is None else check.waived).append(fault)
    return sorted(checks.values(), key=lambda check: (-check.found.rank, check.entry.id))


def sections(checks: Iterable[Check], weights: Counter[str]) -> dict[Section, list[Topic]]:
    """What was found, the most pressing first. A symptom is told only with its cause.

    `weights` gives the doubtful samples that each check accounts for in the ranges.
    """
    urgency = partial(_urgency, weights)
    topics: dict[Section, dict[str, Topic]] = {section: {} for section in Section}
    for check in checks:
        for fault in check.faults:
            if not fault.cause:
                alike = topics[fault.section]
                alike.setdefault(check.entry.id, Topic(check.entry, [])).faults.append(fault)
    return {s: sorted(alike.values(), key=urgency) for s, alike in topics.items() if alike}


def symptoms(checks: Iterable[Check]) -> list[Topic]:
    topics = (Topic(check.entry, [f for f in check.faults if f.cause]) for check in checks)
    return [topic for topic in topics if topic.faults]


def set_aside(checks: Iterable[Check]) -> dict[str, list[Topic]]:
    """What was found and does not count, under its headings."""
    topics: dict[str, dict[str, Topic]] = {}
    for check in checks:
        for fault in check.waived:
            alike = topics.setdefault(_SET_ASIDE[label(fault.result)], {})
            alike.setdefault(check.entry.id, Topic(check.entry, [])).faults.append(fault)
    return {heading: list(alike.values()) for heading, alike in topics.items()}


def by_reason(checks: Iterable[Check]) -> dict[str, list[str]]:
    """The ids that were NOT_CHECKED for each reason, the commonest reason first."""
    ids: dict[str, list[str]] = {}
    for check in sorted(checks, key=lambda check: check.entry.id):
        for reason, n in check.not_checked.items():
            ids.setdefault(reason, []).append(check.entry.id + check.share(n))
    return dict(sorted(ids.items(), key=lambda item: -len(item[1])))


def _first(fault: Fault, place: Mapping[str, int]) -> int:
    return place[fault.subjects[0]] if fault.subjects else 0


def _urgency(weights: Counter[str], topic: Topic) -> tuple[object, ...]:
    """By severity, then by the samples touched. A range sums up others, so they come first."""
    worst = topic.faults[0]
    counts = (fault.finding.data.get("count") for fault in topic.faults if fault.names_samples)
    samples = sum(n for n in counts if isinstance(n, int))
    return -worst.severity, worst.sums_up, -weights[topic.entry.id], -samples, topic.entry.id
