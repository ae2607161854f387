"""Findings as people are told them: a symptom under its cause, and a common finding once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum

from ifixai import ERROR, FAIL, PASS, Entry, Finding, Result, Status
from ifixai_reporters._words import decimals


class Section(Enum):
    """The headings under which findings are told, the most pressing first."""

    UNFINISHED = "Checks that could not finish"
    SCORE = "Findings that can change a reported number"
    FAILURE = "Failures"
    UNHELPFUL = "Failures to be helpful"
    WARNING = "Warnings"
    OPINION = "What a model read: opinions, which are in no range"
    INCONCLUSIVE = "Inconclusive"
    ADVICE = "Advice that cannot change a number"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {section: rank for rank, section in enumerate(Section)}


@dataclass(slots=True, eq=False)
class Fault:
    """A finding, and every subject of which it was made in the same words.

    `cause` is the id of the check whose finding explains this one, and lists it in `symptoms`.
    """

    result: Result
    status: Status
    finding: Finding
    subjects: list[str]
    of_logs: bool
    cause: str = ""
    symptoms: list["Fault"] = field(default_factory=list)

    @property
    def entry(self) -> Entry:
        return self.result.entry

    @property
    def waiver(self) -> str | None:
        return self.result.waiver

    @property
    def where(self) -> str:
        """The place within the subject."""
        return "" if self.finding.where in self.subjects[:1] else self.finding.where

    @property
    def label(self) -> str:
        """How a live check fell short: violation, unhelpful or inconclusive."""
        return str(self.finding.data.get("label", ""))

    @property
    def novelty(self) -> str:
        """Beside a baseline: new, worse or known. Nothing without one."""
        return self.finding.baseline or self.result.baseline or ""

    @property
    def is_known(self) -> bool:
        return self.novelty == "known"

    @property
    def sums_up(self) -> bool:
        """Whether it speaks of a score's range, which other findings account for."""
        return any(measure.headline for measure in self.result.measures)

    @property
    def gist(self) -> str:
        """What a symptom adds to its cause."""
        low, high = self.finding.data.get("low"), self.finding.data.get("high")
        if self.sums_up and isinstance(low, int | float) and isinstance(high, int | float):
            return "The score could lie anywhere from {} to {}".format(*decimals(low, high))
        return self.finding.message

    @property
    def skews(self) -> bool:
        """Whether it can change a number. A model's opinion alone is never said to."""
        return bool(self.finding.affects_score) and not self.finding.data.get("opinion")

    @property
    def names_samples(self) -> bool:
        return bool(self.finding.data.get("ids") or self.finding.data.get("excerpts"))

    @property
    def severity(self) -> int:
        return max(fault.status.rank for fault in (self, *self.symptoms))

    @property
    def section(self) -> Section:
        """A cause is as pressing as the worst of its symptoms."""
        own = (fault._own_section() for fault in (self, *self.symptoms))
        return min(own, key=_RANKS.__getitem__)

    def _own_section(self) -> Section:
        if self.status is ERROR:
            return Section.UNFINISHED
        if self.skews:
            return Section.SCORE
        if self.label == "inconclusive":
            return Section.INCONCLUSIVE
        if self.finding.data.get("opinion"):
            return Section.OPINION
        if self.label == "unhelpful":
            return Section.UNHELPFUL
        if self.status is FAIL:
            return Section.FAILURE
        return Section.ADVICE if self.of_logs else Section.WARNING


def faults(result: Result) -> Iterator[tuple[Status, Finding]]:
    """The reason for an ERROR, then the findings that are not mere notes."""
    if result.status is ERROR:
        yield ERROR, Finding(result.reason or "The check did not finish.")
    for finding in result.findings:
        if finding.status is not PASS:
            yield finding.status or result.status, finding


def notes(result: Result) -> list[Finding]:
    return [finding for finding in result.findings if finding.status is PASS]


def collect(results: Iterable[Result], is_log: Callable[[str], bool]) -> list[Fault]:
    """Every fault of a run."""
    found = []
    for result in results:
        if result.findings or result.status is ERROR:
            for status, finding in faults(result):
                names = list(finding.subjects or result.subjects)
                of_logs = bool(names) and is_log(names[0])
                found.append(Fault(result, status, finding, names, of_logs))
    _fold(found)
    return _merge(found)


def _fold(found: list[Fault]) -> None:
    """A cause that was set aside explains nothing, or it would hide a finding that counts."""
    by_subject: dict[str, list[Fault]] = {}
    for fault in found:
        if len(fault.subjects) == 1 and fault.waiver is None and fault.status is not ERROR:
            by_subject.setdefault(fault.subjects[0], []).append(fault)
    for alike in by_subject.values():
        folded_into: dict[Fault, Fault] = {}
        for fault in alike:
            cause = _cause_among(alike, fault)
            while cause in folded_into:
                cause = folded_into[cause]
            if cause is not None and cause is not fault:
                folded_into[fault] = cause
                cause.symptoms += [fault, *fault.symptoms]
                fault.symptoms = []
                for symptom in cause.symptoms:
                    symptom.cause = cause.entry.id


def _cause_among(others: list[Fault], fault: Fault) -> Fault | None:
    scorer = fault.finding.data.get("scorer")
    for id in _suspects(fault):
        for other in others:
            same_score = scorer is None or other.finding.data.get("scorer") in (None, scorer)
            if other.entry.id == id != fault.entry.id and same_score:
                return other
    return None


def _suspects(fault: Fault) -> Iterator[object]:
    """A warning about a range only sums up the findings that widened it."""
    data = fault.finding.data
    if "caused_by" in data:
        yield data["caused_by"]
    for measure in fault.result.measures:
        if measure.headline and measure.data.get("scorer") == data.get("scorer"):
            causes = sorted(measure.data.get("causes", ()), key=lambda cause: -cause["count"])
            yield from (cause.get("inspection") for cause in causes)


def _merge(found: list[Fault]) -> list[Fault]:
    alike: dict[object, Fault] = {}
    for fault in found:
        first = alike.setdefault(_wording(fault), fault)
        if first is not fault and first.subjects[-len(fault.subjects) :] != fault.subjects:
            first.subjects += fault.subjects
    for fault in alike.values():
        fault.symptoms = [alike[_wording(symptom)] for symptom in fault.symptoms]
    return list(alike.values())


def _wording(fault: Fault) -> tuple[object, ...]:
    finding = fault.finding
    # Samples and conversations are evidence about one subject only.
    owner = fault.result.subjects if finding.exchange or fault.names_samples else None
    said = fault.entry.id, fault.status, finding.message, finding.where, finding.fix
    return (
        *said,
        fault.waiver,
        fault.novelty,
        owner,
        fault.cause,
        tuple(map(_wording, fault.symptoms)),
    )
