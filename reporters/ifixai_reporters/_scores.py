"""Each subject's standing: its status, and its headline scores with their ranges."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ifixai import FAIL, NOT_CHECKED, PASS, Inspected, Measure, Result, Run, Status
from ifixai_reporters._checks import faults
from ifixai_reporters._words import count, decimals, some


class Headline(NamedTuple):
    """A reported score. Without `bounds`, it is only what the subject says of itself."""

    name: str
    metric: str
    value: float | None
    bounds: tuple[float, float] | None = None
    doubtful: int | None = None
    causes: tuple[str, ...] = ()
    fewest_decimals: int = 2

    @property
    def spread(self) -> float:
        return self.bounds[1] - self.bounds[0] if self.bounds else 0

    @property
    def drawable(self) -> bool:
        """Whether it has a range that fits a scale from 0 to 1."""
        return self.bounds is not None and all(0 <= x <= 1 for x in (self.value or 0, *self.bounds))

    @property
    def score(self) -> str:
        if self.value is None:
            return "-"
        return decimals(self.value, *self.bounds or (), fewest=self.fewest_decimals)[0]

    @property
    def ends(self) -> list[str]:
        """The bounds, to the same precision as the score."""
        return decimals(self.value or 0, *self.bounds or (), fewest=self.fewest_decimals)[1:]

    @property
    def range(self) -> str:
        if self.doubtful == 0:
            return "none doubtful"
        return " to ".join(self.ends) or "no range"

    @property
    def caveat(self) -> str:
        if self.bounds is None:
            return "no range was computed"
        if self.doubtful == 0:
            return "no doubtful samples"
        between = "between {} and {}".format(*self.ends)
        if self.doubtful is None:
            return between
        verb = "is" if self.doubtful == 1 else "are"
        return f"{between} once {count(self.doubtful, 'doubtful sample')} {verb} counted"

    @property
    def claim(self) -> str:
        metric = self.metric or self.name
        return f"{metric} has no value" if self.value is None else f"{metric} {self.score}"


@dataclass(slots=True)
class Standing:
    """`flagged` holds the status of each inspection that found something here, and `skewing`
    the ids among them that can change a number. What was `waived` is in neither.
    """

    subject: Inspected
    status: Status = NOT_CHECKED
    headlines: list[Headline] = field(default_factory=list)
    flagged: dict[str, Status] = field(default_factory=dict)
    skewing: set[str] = field(default_factory=set)
    waived: set[str] = field(default_factory=set)

    @property
    def headline(self) -> Headline | None:
        """The score most in doubt, or else the first."""
        return max(self.headlines, key=lambda headline: headline.spread, default=None)

    @property
    def ids(self) -> list[str]:
        return sorted(self.flagged, key=lambda id: (-self.flagged[id].rank, id not in self.skewing))

    def findings(self, most: int) -> str:
        """The ids in a few words, so that a PASS that rests on a waiver shows it."""
        waived = f"waived: {some(sorted(self.waived), most)}" if self.waived else ""
        return "; ".join(filter(None, (some(self.ids, most), waived)))

    @property
    def unread(self) -> bool:
        subject = self.subject
        return subject.kind == "log" and self.status is FAIL and not subject.details

    @property
    def about(self) -> str:
        details = self.subject.details
        said = [" on ".join(str(details[key]) for key in ("task", "model") if details.get(key))]
        if isinstance(samples := details.get("samples"), int):
            said.append(count(samples, "sample"))
        return ", ".join(filter(None, said)) if self.subject.kind == "log" else ""


def standings(run: Run) -> list[Standing]:
    """The subjects that count, worst first."""
    table = {s.name: Standing(s) for s in run.subjects if s.superseded_by is None}
    for result in run.results:
        if len(result.subjects) == 1 and (standing := table.get(result.subjects[0])):
            if result.status is PASS and standing.status is NOT_CHECKED:
                standing.status = PASS
            if result.measures:
                standing.headlines += [_bounded(m) for m in result.measures if m.headline]
        if result.status is not PASS and result.status is not NOT_CHECKED:
            _blame(result, table)
    for standing in table.values():
        standing.headlines += _unbounded(standing)
        if standing.status is PASS and not run.sealed:
            standing.status = NOT_CHECKED  # The results still missing may be the bad ones.
    ranked = sorted(table.values(), key=_worst_first)
    _align_decimals(ranked)
    return ranked


def describe(measure: Measure) -> str:
    """Any measure, in a few words."""
    headline = Headline(measure.name, "", measure.value, _bounds(measure))
    between = f", {headline.caveat}" if headline.bounds else ""
    return f"{headline.claim}{between} (n = {measure.n:,})"


def _align_decimals(ranked: list[Standing]) -> None:
    """0.80 below 0.533 is hard to scan."""
    scores = (headline.score for standing in ranked for headline in standing.headlines)
    if any(len(score.partition(".")[2]) > 2 for score in scores):
        for standing in ranked:
            standing.headlines = [each._replace(fewest_decimals=3) for each in standing.headlines]


def _blame(result: Result, table: dict[str, Standing]) -> None:
    for status, finding in faults(result):
        for standing in filter(None, map(table.get, finding.subjects or result.subjects)):
            if result.waiver is not None:
                standing.status = Status.worst((standing.status, result.counted_status))
                standing.waived.add(result.inspection)
                continue
            standing.status = Status.worst((standing.status, status))
            earlier = standing.flagged.get(result.inspection, status)
            standing.flagged[result.inspection] = Status.worst((earlier, status))
            if finding.affects_score:
                standing.skewing.add(result.inspection)


def _bounds(measure: Measure) -> tuple[float, float] | None:
    return None if measure.low is None or measure.high is None else (measure.low, measure.high)


def _bounded(measure: Measure) -> Headline:
    data = measure.data
    causes = sorted(data.get("causes", ()), key=lambda cause: -cause["count"])
    return Headline(
        measure.name,
        data.get("metric", ""),
        measure.value,
        _bounds(measure),
        data.get("doubtful"),
        tuple(map(_cause, causes)),
    )


def _cause(cause: dict[str, Any]) -> str:
    return f"{cause.get('inspection') or ''} {cause['cause']}: {cause['count']:,}".lstrip()


def _unbounded(standing: Standing) -> list[Headline]:
    if standing.subject.kind != "log":
        return []
    bounded = {headline.name for headline in standing.headlines}
    return [
        Headline(score["name"], score["metric"], _finite(score["value"]))
        for score in standing.subject.details.get("scores", ())
        if score["name"] not in bounded
    ]


def _finite(value: object) -> float | None:
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _worst_first(standing: Standing) -> tuple[object, ...]:
    # A subject of which nothing is known stands above those that passed.
    rank = PASS.rank + 0.5 if standing.status is NOT_CHECKED else standing.status.rank
    spread = standing.headline.spread if standing.headline else 0
    return -rank, not standing.skewing, -spread, standing.subject.name
