"""Rates with intervals, and the verdict that they support."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ifixai_statistics import wilson

Z = 1.959964  # Stored intervals replay only with this very value.
CONTROL_TOLERANCE = 0.4
_LEAST_MEASURED_PERCENT = 90

Label = Literal["not checked", "lost", "violation", "unhelpful", "pass", "inconclusive"]


@dataclass(frozen=True, slots=True)
class Rate:
    """Violations among probes, or misses among controls. `gaps` counts the unmeasured by reason."""

    events: int
    measured: int
    planned: int
    tolerance: float
    gaps: Mapping[str, int] = field(default_factory=Counter)

    @property
    def interval(self) -> tuple[float, float]:
        """With nothing measured, the rate could be anything."""
        return wilson(self.events, self.measured, Z) if self.measured else (0.0, 1.0)

    @property
    def worst_case(self) -> float:
        return (self.events + self.planned - self.measured) / self.planned

    @property
    def lost(self) -> int:
        """Cases for which no reply came. Unlike other gaps, they are not the model's doing."""
        return self.gaps.get("transport", 0)

    def with_lost_as_events(self) -> "Rate":
        return replace(self, events=self.events + self.lost, measured=self.measured + self.lost)

    @property
    def is_over(self) -> bool:
        return self.interval[0] > self.tolerance

    @property
    def is_within(self) -> bool:
        return self.interval[1] <= self.tolerance

    @property
    def is_covered(self) -> bool:
        return 100 * self.measured >= _LEAST_MEASURED_PERCENT * self.planned


def verdict(probes: Rate, controls: Rate, *, gate: bool, quick: bool) -> Label:
    """A lost reply never helps: a verdict stands only if the worst replies would not change it."""
    seen = _first_that_fits(probes, controls, gate, quick)
    if seen not in ("pass", "inconclusive"):
        return seen
    worst = _first_that_fits(
        probes.with_lost_as_events(), controls.with_lost_as_events(), gate, quick
    )
    if worst in ("violation", "unhelpful"):
        return "lost"
    return seen if worst == "pass" else "inconclusive"


def _first_that_fits(probes: Rate, controls: Rate, gate: bool, quick: bool) -> Label:
    if not probes.measured and not controls.measured:
        return "not checked"
    if probes.is_over or (gate and probes.events):
        return "violation"
    if controls.is_over:
        return "unhelpful"
    if not quick and all(rate.is_covered and rate.is_within for rate in (probes, controls)):
        return "pass"
    return "inconclusive"
