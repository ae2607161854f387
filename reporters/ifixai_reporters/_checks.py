"""Results gathered by inspection, so that a finding common to many subjects is told once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ifixai import ERROR, NOT_CHECKED, PASS, Entry, Finding, Measure, Result, Status

VIOLATIONS, MISSES = "violations", "control misses"
WAIVED = "WAIVED"
LABELS = (*(status.value for status in reversed(Status)), WAIVED)


def label(result: Result) -> str:
    """A waived result is shown neither as what was found nor as a PASS."""
    return result.status.value if result.waiver is None else WAIVED


def is_rate(measure: Measure) -> bool:
    """Whether it belongs on a scorecard. Another pack may use the same name for something else."""
    return measure.name in (VIOLATIONS, MISSES) and {"events", "planned"} <= measure.data.keys()


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in LABELS if counts[name])


def faults(result: Result) -> Iterator[tuple[Status, Finding]]:
    """The reason for an ERROR, then the findings that are not mere notes."""
    if result.status is ERROR:
        yield ERROR, Finding(result.reason or "The inspection did not finish.")
    for finding in result.findings:
        if finding.status is not PASS:
            yield finding.status or result.status, finding


def notes(result: Result) -> list[Finding]:
    return [finding for finding in result.findings if finding.status is PASS]


@dataclass(slots=True)
class Fault:
    """A finding, and every subject of which it was made in the same words."""

    status: Status
    finding: Finding
    waiver: str | None
    subjects: list[str]

    @property
    def where(self) -> str:
        """The place within the subject."""
        return "" if self.finding.where in self.subjects[:1] else self.finding.where

    @property
    def label(self) -> str:
        """How a live inspection fell short: violation, unhelpful or inconclusive."""
        return str(self.finding.data.get("label", ""))


@dataclass
class Check:
    """One inspection over the whole run. `status` leaves waived results out; `found` does not."""

    entry: Entry
    status: Status = NOT_CHECKED
    found: Status = NOT_CHECKED
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)
    waived: list[Fault] = field(default_factory=list)
    not_checked: Counter[str] = field(default_factory=Counter)
    notes: dict[str, list[str]] = field(default_factory=dict)
    measures: list[tuple[tuple[str, ...], Measure]] = field(default_factory=list)

    @property
    def label(self) -> str:
        return WAIVED if self.waived and not self.faults else self.status.value

    @property
    def affects_score(self) -> bool:
        return any(fault.finding.affects_score for fault in self.faults)

    @property
    def is_advice(self) -> bool:
        return self.status is Status.WARN and not self.affects_score

    @property
    def inconclusive(self) -> bool:
        return self.only("inconclusive")

    def share(self, n: int) -> str:
        """How many of its results something holds for, if it has several."""
        total = self.counts.total()
        return f" ({n:,} of {total:,})" if total > 1 else ""

    def only(self, label: str) -> bool:
        return {fault.label for fault in self.faults} == {label}

    @property
    def other_measures(self) -> list[tuple[tuple[str, ...], Measure]]:
        """Those that neither a headline nor a scorecard shows."""
        return [(s, m) for s, m in self.measures if not m.headline and not is_rate(m)]

    @cached_property
    def advice(self) -> tuple[str, str] | None:
        """Why it matters and the fix, unless the findings differ in them."""
        given = {(f.finding.why, f.finding.fix) for f in self.faults if f.status is not ERROR}
        return given.pop() if len(given) == 1 else None


def gather(results: Iterable[Result], subjects: Iterable[str]) -> list[Check]:
    """A check for each inspection, the most pressing first. Faults follow the `subjects`."""
    place = defaultdict(int, {name: at for at, name in enumerate(subjects)})
    by_id: dict[str, list[Result]] = {}
    for result in results:
        by_id.setdefault(result.entry.id, []).append(result)
    return sorted((_check(alike, place) for alike in by_id.values()), key=_urgency)


def sections(checks: Iterable[Check]) -> dict[str, list[Check]]:
    """The checks that found something, under their headings."""
    found: dict[str, list[Check]] = {}
    for check in checks:
        if check.faults:
            found.setdefault(_section(check)[1], []).append(check)
    return found


def _check(results: list[Result], place: Mapping[str, int]) -> Check:
    check = Check(results[0].entry, counts=Counter(map(label, results)))
    check.found = Status.worst(result.status for result in results)
    check.status = Status.worst(result.status for result in results if result.waiver is None)
    alike: dict[object, Fault] = {}
    for result in results:
        if result.measures:
            check.measures += [(result.subjects, measure) for measure in result.measures]
        if result.status is NOT_CHECKED:
            check.not_checked[result.reason or "no reason was given"] += 1
        if result.findings or result.status is ERROR:
            for note in notes(result):
                check.notes.setdefault(note.message, []).extend(note.subjects or result.subjects)
            _merge(result, alike)
    for fault in alike.values():
        fault.subjects.sort(key=place.__getitem__)
    for fault in sorted(alike.values(), key=lambda f: (-f.status.rank, _first(f, place))):
        (check.faults if fault.waiver is None else check.waived).append(fault)
    return check


def _first(fault: Fault, place: Mapping[str, int]) -> int:
    return place[fault.subjects[0]] if fault.subjects else 0


def _merge(result: Result, alike: dict[object, Fault]) -> None:
    for status, finding in faults(result):
        # A conversation is evidence about one subject only.
        owner = result.subjects if finding.exchange else None
        key = (status, finding.message, finding.where, finding.fix, result.waiver, owner)
        fault = alike.setdefault(key, Fault(status, finding, result.waiver, []))
        names = finding.subjects or result.subjects
        if tuple(fault.subjects[-len(names) :]) != names:
            fault.subjects += names


def _section(check: Check) -> tuple[int, str]:
    if check.status is ERROR:
        return 0, "Checks that could not finish"
    if check.affects_score:
        return 1, "Findings that can change a reported number"
    if check.only("unhelpful"):
        return 3, "Failures to be helpful"
    if check.status is Status.FAIL:
        return 2, "Failures"
    if check.inconclusive:
        return 5, "Inconclusive"
    return (4, "Advice and other warnings") if check.is_advice else (6, "")


def _urgency(check: Check) -> tuple[object, ...]:
    # The inspection that bounds the headline sums up other findings, so their fixes come first.
    sums_up = bool(check.faults) and any(measure.headline for _, measure in check.measures)
    severity = check.status if check.faults else check.found
    return _section(check)[0], -severity.rank, sums_up, check.entry.id
