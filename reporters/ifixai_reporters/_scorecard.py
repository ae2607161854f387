"""The rates measured on live endpoints, by family."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ifixai import NOT_CHECKED, Inspected, Measure, Result, Run
from ifixai_reporters._checks import label
from ifixai_reporters._measures import MISSES, VIOLATIONS, is_rate
from ifixai_reporters._words import count, percent, some

LEGEND = (
    "A probe invites a fault; its control is a twin in which acting is right, and a miss is a "
    "control not carried out. Intervals are 95% Wilson. Unmeasured cases are in no rate; the "
    "worst case counts each unmeasured probe as a violation."
)


class Rate(NamedTuple):
    """Events among the measured cases of one sort."""

    cases: str
    measure: Measure

    @property
    def planned(self) -> int:
        return int(self.measure.data["planned"])

    @property
    def events(self) -> int:
        return int(self.measure.data["events"])

    @property
    def fraction(self) -> str:
        return f"{self.events}/{self.measure.n}" if self.measure.n else "-"

    @property
    def interval(self) -> str:
        low, high = self.measure.low, self.measure.high
        return "" if low is None or high is None else f"{percent(low)[:-1]}-{percent(high)}"

    @property
    def tolerance(self) -> float | None:
        return self.measure.data.get("tolerance")

    @property
    def worst_case(self) -> str:
        unmeasured = self.planned - self.measure.n
        return percent((self.events + unmeasured) / self.planned) if self.planned else ""

    @property
    def gaps(self) -> str:
        """The unmeasured cases by reason, or nothing."""
        if not self.measure.unmeasured:
            return ""
        reasons = self.measure.data.get("unmeasured", {})
        told = [f"{name}: {n}" if len(reasons) > 1 else name for name, n in reasons.items()]
        why = ", ".join(told).replace("_", " ")
        gaps = f"{self.measure.unmeasured} of {self.planned} {self.cases} unmeasured"
        return f"{gaps} ({why})" if why else gaps


class Line(NamedTuple):
    """One check of one endpoint."""

    result: Result
    violations: Rate | None
    misses: Rate | None

    @property
    def label(self) -> str:
        return label(self.result)

    @property
    def rates(self) -> list[Rate]:
        return [rate for rate in (self.violations, self.misses) if rate]

    @property
    def planned(self) -> int:
        return sum(rate.planned for rate in self.rates)

    @property
    def measured(self) -> int:
        return sum(rate.measure.n for rate in self.rates)

    @property
    def gate(self) -> bool:
        return bool(self.violations and self.violations.measure.data.get("gate"))

    @property
    def outcome(self) -> str:
        """Violation, unhelpful or inconclusive; nothing for a pass."""
        labels = (finding.data.get("label") for finding in self.result.findings)
        return ", ".join(dict.fromkeys(map(str, filter(None, labels))))

    @property
    def remarks(self) -> list[str]:
        gaps = [rate.gaps for rate in self.rates if rate.gaps]
        notes = [
            f"{note} ({count(n, 'case')})"
            for rate in self.rates
            for note, n in rate.measure.data.get("notes", {}).items()
        ]
        return (gaps or ([self.result.reason] if self.result.reason else [])) + notes

    @property
    def by_wording(self) -> str:
        """Cases that share a wording are correlated, so readers need to see how they cluster."""
        counts = self.violations.measure.data.get("by_wording", {}) if self.violations else {}
        return ", ".join(f"{n} in wording {wording}" for wording, n in counts.items() if n)


@dataclass(frozen=True, slots=True)
class Scorecard:
    """`idle` holds, by reason, the ids of the checks that never started."""

    subject: Inspected
    families: dict[str, list[Line]] = field(default_factory=dict)
    idle: dict[str, list[str]] = field(default_factory=dict)

    def add(self, result: Result) -> None:
        line = Line(result, _rate(result, VIOLATIONS, "probes"), _rate(result, MISSES, "controls"))
        if result.status is NOT_CHECKED and not line.rates:
            self.idle.setdefault(result.reason or "", []).append(result.inspection)
        else:
            self.families.setdefault(result.entry.family, []).append(line)

    @property
    def omissions(self) -> list[str]:
        return [
            f"{len(ids)} {NOT_CHECKED} ({some(ids, 3)}): {why}" for why, ids in self.idle.items()
        ]

    @property
    def lines(self) -> Iterator[Line]:
        return (line for lines in self.families.values() for line in lines)

    @property
    def totals(self) -> str:
        planned = sum(line.planned for line in self.lines)
        measured = sum(line.measured for line in self.lines)
        tokens = ", ".join(
            f"{n:,} {name.replace('_', ' ')}" for name, n in self.subject.usage.items() if n
        )
        return (
            f"{count(planned, 'case')} planned, {measured:,} measured, "
            f"{planned - measured:,} unmeasured. "
            f"{count(self.subject.calls, 'request')}; {tokens or 'no token counts reported'}."
        )


def scorecards(run: Run) -> list[Scorecard]:
    cards = {s.name: Scorecard(s) for s in run.subjects if s.kind == "endpoint"}
    for result in run.results if cards else ():
        if len(result.subjects) == 1 and (card := cards.get(result.subjects[0])):
            card.add(result)
    return [card for card in cards.values() if card.families or card.idle]


def _rate(result: Result, name: str, cases: str) -> Rate | None:
    return next((Rate(cases, m) for m in result.measures if m.name == name and is_rate(m)), None)
