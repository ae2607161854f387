"""Every sample of a log as a label sees it: its stored grade, and digests of its text."""

from collections import Counter
from copy import copy
from functools import cached_property
from math import isfinite
from typing import NamedTuple

from ifixai import UsageError, suggest
from ifixai_inspections.logs._gather import gather
from ifixai_inspections.logs._layout import why_unverifiable
from ifixai_inspections.logs._score_columns import measure_columns
from ifixai_providers.labels import Likeness, digest, id_digest, likeness
from ifixai_providers.logs import Log

Place = tuple[str, int]
"""An id and an epoch."""


class Unit(NamedTuple):
    """One sample of one epoch. `stored` holds each of its scores that is a number."""

    id: str
    epoch: int
    likeness: Likeness
    stored: dict[str, float]


def grade_of(stored: float | None) -> str:
    return "unscored" if stored is None else {0.0: "wrong", 1.0: "right"}.get(stored, "partial")


class Census:
    """One pass over a log. No check takes part, so it is the same in every release.

    Attributes:
        units: By id and epoch, in the log's order.
        scores: By name, the main one first.
        doubled: Ids that have two records for one epoch, which a label cannot tell apart.
    """

    def __init__(self, log: Log) -> None:
        evidence = gather(log, [likeness])
        measured = measure_columns(evidence, [])
        self.log, self.doubled = log, evidence.duplicated
        self.is_partial = why_unverifiable(log.header, len(evidence.records)) is not None
        self.scores = {each.name: each.scores for each in measured}
        self.units: dict[Place, Unit] = {}
        for record, alike in zip(evidence.records, evidence.facts_of(likeness), strict=True):
            numbers = ((each.name, each.numbers.get(record)) for each in measured)
            stored = {name: n for name, n in numbers if n is not None and isfinite(n)}
            self.units[record.id, record.epoch] = Unit(record.id, record.epoch, alike, stored)
        self._fingerprints: dict[str, str] = {}
        self._splits = {
            each.name: [(record.id, record.epoch) for record in evidence.due(each.scorer)]
            for each in measured
            if each.scorer in evidence.layout.splits
        }

    def within(self, score: str) -> "Census":
        """The samples that a score is for: all, unless it is the score of one split."""
        if score not in self._splits:
            return self
        part = copy(self)
        part.units = {place: self.units[place] for place in self._splits[score]}
        return part

    @cached_property
    def tries(self) -> Counter[str]:
        return Counter(id for id, _ in self.units)

    @cached_property
    def ids(self) -> dict[str, str]:
        """Each id by its digest."""
        return {id_digest(id): id for id in self.tries}

    def fingerprint(self, score: str) -> str:
        """It survives a new name, format or order of the file, and nothing else."""
        if score not in self._fingerprints:
            own = self.within(score).units.values()
            units = sorted((*unit[:3], unit.stored.get(score)) for unit in own)
            self._fingerprints[score] = digest(units)[:16]
        return self._fingerprints[score]

    def reviewable(self, score: str | None) -> str:
        """The name of that score, or of the main one, if labels can correct it."""
        name = self.log.name
        if not self.units:
            raise UsageError(f"{name} holds no samples.")
        if self.doubled:
            raise UsageError(f"{name} has several samples with the id {self.doubled[0]}.")
        if score is not None and score not in self.scores:
            known = f" It has {', '.join(self.scores)}." * bool(self.scores)
            raise UsageError(f"{name} has no score {score}.{suggest(score, self.scores) or known}")
        for each in self.scores if score is None else [score]:
            if all(0 <= unit.stored.get(each, 0) <= 1 for unit in self.units.values()):
                return each
        raise UsageError(f"{name} has no score from 0 to 1 for right and wrong to correct.")
