"""A reported score, and what can be said of it in one line."""

from typing import Any, NamedTuple

from ifixai import Measure
from ifixai_reporters._measures import bounds, figure
from ifixai_reporters._words import count, decimals, percent, some

_MOST_PHRASES = 2


class Cause(NamedTuple):
    """Why some samples are doubtful. `phrase` names them in the plural."""

    check: str
    name: str
    samples: int
    phrase: str

    def __str__(self) -> str:
        return f"{self.check} {self.name}: {self.samples:,}".lstrip()


class Headline(NamedTuple):
    """Without `bounds`, a score is only what the subject says of itself.

    `incomplete` says why the range may not be whole, and `objections` holds the ids of the checks
    whose findings can change this score.
    """

    name: str
    metric: str
    value: float | None
    bounds: tuple[float, float] | None = None
    doubtful: int | None = None
    causes: tuple[Cause, ...] = ()
    scorer: str = ""
    incomplete: tuple[str, ...] = ()
    no_range: str = ""
    objections: tuple[str, ...] = ()
    unverified: bool = False
    corrected: Measure | None = None
    agreement: Measure | None = None
    fewest_decimals: int = 2

    @classmethod
    def of(cls, measure: Measure) -> "Headline":
        data = measure.data
        causes = sorted(map(_cause, data.get("causes", ())), key=lambda cause: -cause.samples)
        return cls(
            measure.name,
            _metric(data.get("metric", ""), data.get("reducer")),
            measure.value,
            bounds(measure),
            data.get("doubtful"),
            tuple(causes),
            data.get("scorer") or measure.name,
            tuple(map(str, data.get("incomplete") or ())),
            str(data.get("no_range") or ""),
        )

    @property
    def spread(self) -> float:
        """How far apart the score and the ends of its range lie."""
        points = self._points if self.bounds else [0]
        return max(points) - min(points)

    @property
    def questioned(self) -> bool:
        return bool(self.spread or self.incomplete or self.objections or self.unverified)

    @property
    def drawable(self) -> bool:
        """Whether it has a range that fits a scale from 0 to 1. A point would look like trust."""
        fits = self.bounds is not None and all(0 <= point <= 1 for point in self._points)
        return fits and bool(self.spread or not self.questioned)

    @property
    def score(self) -> str:
        return "-" if self.value is None else self._figures[0]

    @property
    def range(self) -> str:
        """The caveat in a word or two."""
        if self.spread:
            return " to ".join(self._figures[-2:]) + (" or wider" if self.incomplete else "")
        if self.unverified:
            return "unverified"
        if self.questioned:
            return "in doubt"
        if self.bounds is None:
            return "no range"
        return "none doubtful" if self.doubtful == 0 else "unchanged"

    @property
    def caveat(self) -> str:
        gaps = ", and ".join(self.incomplete)
        if self.spread:
            return self._movement() + (f"; the range may be wider: {gaps}" if gaps else "")
        if self.unverified:
            return "unverified"
        if self.questioned:
            return f"in doubt: {gaps or 'see ' + some(self.objections, 3)}"
        if self.bounds is None:
            return f"no range: {self.no_range}" if self.no_range else "no range was computed"
        if self.doubtful:
            return f"unchanged by {count(self.doubtful, 'doubtful sample')}"
        return "no doubtful samples"

    @property
    def review(self) -> str:
        """What a person's labels make of the score; nothing without labels."""
        if self.corrected is None:
            return ""
        said = [f"stored {self.score}", figure(self.corrected)]
        if self.agreement and self.agreement.value is not None:
            said.append(f"the grader agrees with you on {percent(self.agreement.value)}")
        if isinstance(bad := self.corrected.data.get("bad"), int) and bad:
            said.append(f"{count(bad, 'bad question')} left out")
        return "; ".join(said)

    @property
    def _points(self) -> list[float]:
        return [point for point in (self.value, *(self.bounds or ())) if point is not None]

    @property
    def _figures(self) -> list[str]:
        return decimals(*self._points, fewest=self.fewest_decimals)

    def _movement(self) -> str:
        low, high = self._figures[-2:]
        counted = self._counted()
        if low == high:
            return f"{low}{counted}"
        if low == self.score:
            return f"up to {high}{counted}"
        if high == self.score:
            return f"down to {low}{counted and counted + ' as wrong'}"
        return f"between {low} and {high}{counted}"

    def _counted(self) -> str:
        if not self.doubtful:
            return ""
        named = [f"{c.samples:,} {c.phrase}" for c in self.causes if c.phrase and c.samples > 1]
        whole = sum(cause.samples for cause in self.causes) == self.doubtful
        if whole and len(named) == len(self.causes) <= _MOST_PHRASES:
            return f" once {' and '.join(named)} are counted"
        verb = "is" if self.doubtful == 1 else "are"
        return f" once {count(self.doubtful, 'doubtful sample')} {verb} counted"


def _metric(metric: str, reducer: str | None) -> str:
    """pass@k and pass^k name their reducer already."""
    named = not reducer or metric.startswith(("pass@", "pass^"))
    return metric if named else f"{metric} ({reducer})"


def _cause(cause: dict[str, Any]) -> Cause:
    check, phrase = cause.get("inspection") or "", cause.get("phrase") or ""
    return Cause(check, cause["cause"], cause["count"], phrase)
