"""Dividing a log into strata, and putting its samples in the order of the draw."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from ifixai import UsageError
from ifixai_inspections.logs import Objection, ScoreTable
from ifixai_inspections.review import Census, grade_of
from ifixai_providers.labels import Design, Key, Stratum, digest, id_digest

Place = tuple[str, int]

# A small stratum is drawn from a little more than its share, or its interval would dominate.
_EVENING = 0.8
# Graders seldom pass a wrong answer, so labels tell less there.
_PACE_OF_UNDOUBTED_PASSES = 0.6


class Draw:
    """A log's design: the one that a sheet already holds for it, or else a new one.

    `doubted` are the samples whose grade a model disputes.
    """

    def __init__(
        self,
        census: Census,
        score: str,
        seed: int,
        doubted: Collection[Place] = (),
        earlier: Design | None = None,
    ) -> None:
        census = census.within(score)
        self.census, self.score = census, score
        self.scorer = scorer = census.scores[score].scorer
        self.blames: dict[Place, list[Objection]] = {
            (row.id, row.epoch): [blame for blame in row.blames if blame.scorer in (None, scorer)]
            for row in ScoreTable(census.log, checks=[""]).rows
            if row.blames
        }
        grouped: dict[tuple[str, int, int], list[Place]] = defaultdict(list)
        for place, unit in census.units.items():
            grade = grade_of(unit.stored.get(score))
            flagged = any(_may_move(blame, grade) for blame in self.blames.get(place, ()))
            suspicion = 0 if grade == "unscored" else flagged + 2 * (place in doubted)
            grouped[grade, suspicion, census.tries[unit.id]].append(place)
        kinds = sorted(grouped)
        self._members = [sorted(grouped[kind]) for kind in kinds]
        self._stratum = {place: at for at, some in enumerate(self._members) for place in some}
        members = digest(self._members)[:8]
        strata = tuple(_stratum(*kind, len(grouped[kind]), len(census.units)) for kind in kinds)
        self.design = earlier or Design(seed, score, census.fingerprint(score), members, strata)
        self.can_grow = self.design.members == members

    def require_growth(self) -> None:
        if not self.can_grow:
            raise UsageError(
                f"Other samples of {self.census.log.name} are flagged now than when these labels "
                "were drawn, so no row can be added. The rows that are there stay valid. Give the "
                "same --verdicts as then, or draw into a new file."
            )

    def order(self) -> Iterator[Place]:
        queues = [iter(members) for members in self._shuffled]
        return (next(queues[at]) for at in self.design.turns())

    def key(self, place: Place) -> Key:
        self.require_growth()
        unit = self.census.units[place]
        return Key(id_digest(unit.id), unit.epoch, unit.likeness, self._stratum[place])

    @cached_property
    def _shuffled(self) -> list[list[Place]]:
        self.require_growth()
        seed = self.design.seed
        return [sorted(some, key=lambda place: digest(seed, *place)) for some in self._members]


def _may_move(blame: Objection, grade: str) -> bool:
    return blame.direction not in (None, {"right": "up", "wrong": "down"}.get(grade))


def _stratum(grade: str, suspicion: int, tries: int, size: int, total: int) -> Stratum:
    pace = (size / total) ** _EVENING
    if grade == "right" and not suspicion:
        pace *= _PACE_OF_UNDOUBTED_PASSES
    return Stratum(grade, suspicion, tries, size, max(1, round(1000 * pace)))
