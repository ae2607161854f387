"""A log's labels, and the rates that follow from them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import islice
from math import sqrt
from typing import NamedTuple

from ifixai import UsageError
from ifixai_providers.labels import BAD, GRADES, TRUTH, Design, Label, labels_in
from ifixai_providers.logs import Log
from ifixai_statistics.strata import Rate, Tally, stratified

from ._census import Census, Place, grade_of
from ._matching import designs_of, placed


class Answer(NamedTuple):
    """`truth` is the person's 1, 0.5 or 0, or None for a bad question. `stored` is the grade."""

    id: str
    epoch: int
    truth: float | None
    stored: float | None

    @property
    def agrees(self) -> float | None:
        """A stored 0.7 agrees with right and with partial, and a stored 1 only with right."""
        if self.truth is None or self.stored is None:
            return None
        return float(abs(self.truth - self.stored) < 0.5)


Outcome = Callable[[Answer], float | None]


class Review:
    """The labels of one score of one log.

    Attributes:
        score: The name of the score, and `scorer` its key in `Sample.scores`.
        answers: Each sample that has a label other than skip.
        reach: How many positions of the draw are used.
        drawn: How many of those have a label; `passed` counts the others.
        unused: Labels that would bias the estimate if it used them, until more rows are filled.
    """

    def __init__(self, census: Census, labels: Sequence[Label], design: Design | None) -> None:
        self.score = design.score if design else census.reviewable(None)
        census = census.within(self.score)
        self.census, self.design = census, design
        self.scorer = census.scores[self.score].scorer
        self.rows: Mapping[Place, Label] = placed(census, labels, design)
        self.bad = {id for (id, _), label in self.rows.items() if label.word == BAD}
        self._answers = {
            place: Answer(
                *place,
                None if place[0] in self.bad else TRUTH[label.word],
                census.units[place].stored.get(self.score),
            )
            for place, label in self.rows.items()
            if label.word in TRUTH or place[0] in self.bad
        }
        self.answers = list(self._answers.values())
        keys = {place: label.key for place, label in self.rows.items() if label.key}
        self._at = {key.position: place for place, key in keys.items() if key.position}
        self.reach = _reach([at for at, place in self._at.items() if place in self._answers])
        self._random = {self._at[at] for at in range(1, self.reach + 1) if at in self._at}
        self._random &= self._answers.keys()
        self.drawn, self.passed = len(self._random), self.reach - len(self._random)
        picks = {place for place in self.rows if place not in keys or keys[place].picked}
        # Until every pick is labelled, which of them are depends on the draw.
        settled = not self.drawn or all(self.rows[p].word or p in self._answers for p in picks)
        self._known = picks & self._answers.keys() if settled else set()
        if not self.drawn:
            self._known = set(self._answers)
        self.unused = len(self._answers.keys() - self._random - self._known)

    @cached_property
    def stored(self) -> float | None:
        """The mean of the stored grades, over questions."""
        values = self.census.scores[self.score].values
        return sum(values.values()) / len(values) if values else None

    def corrected(self) -> Rate | None:
        """The score that the person would give by labelling every sample."""
        if not self.answers:
            return None
        return stratified(self._tallies(lambda a: a.truth) if self.drawn else self._only_picks())

    def rate(self, outcome: Outcome, grades: Collection[str] | None = None) -> Rate | None:
        """The mean of `outcome` over the log, or over its samples with these stored grades.

        It is None if nothing was drawn at random. An outcome of None leaves the sample out.
        """
        if not (self.design and self.drawn):
            return None
        pairs = zip(self.design.strata, self._tallies(outcome), strict=True)
        wanted = (tally for stratum, tally in pairs if grades is None or stratum.grade in grades)
        return stratified([tally._replace(guess=None) for tally in wanted])

    def agreement(self) -> Rate | None:
        return self.rate(lambda answer: answer.agrees, ("right", "partial", "wrong"))

    def _tallies(self, outcome: Outcome) -> list[Tally]:
        assert self.design
        strata = self.design.strata
        drawn: list[list[float | None]] = [[] for _ in strata]
        known: list[list[float | None]] = [[] for _ in strata]
        passed = [0] * len(strata)
        for position, at in enumerate(self._turns, 1):
            place = self._at.get(position)
            if place is None or place not in self._answers:
                passed[at] += 1
            elif place not in self._known:
                drawn[at].append(outcome(self._answers[place]))
        for place in sorted(self._known):
            if key := self.rows[place].key:
                known[key.stratum].append(outcome(self._answers[place]))
        return [
            Tally(each.size, drawn[at], known[at], passed[at], GRADES[each.grade], 1 / each.tries)
            for at, each in enumerate(strata)
        ]

    @cached_property
    def _turns(self) -> list[int]:
        """From the design and not from the rows, of which a spreadsheet may have dropped some."""
        return list(islice(self.design.turns(), self.reach)) if self.design else []

    def _only_picks(self) -> list[Tally]:
        """Every other sample keeps its grade, and nothing is known of it."""
        known: dict[tuple[float | None, int], list[float | None]] = {}
        sizes: dict[tuple[float | None, int], int] = {}
        for place, unit in self.census.units.items():
            if unit.id not in self.bad:
                kind = unit.stored.get(self.score), self.census.tries[unit.id]
                sizes[kind] = sizes.get(kind, 0) + 1
                if place in self._answers:
                    known.setdefault(kind, []).append(self._answers[place].truth)
        return [
            Tally(size, (), known.get((stored, tries), ()), 0, stored, 1 / tries)
            for (stored, tries), size in sizes.items()
        ]

    def count(self, stored: str) -> int:
        """How many samples have this stored grade."""
        units = self.census.units.values()
        return sum(grade_of(unit.stored.get(self.score)) == stored for unit in units)


def _reach(labelled: list[int]) -> int:
    """The start of the draw that tells the most. A gap in it widens the interval, and so a stray
    label far down the sheet is better left unused. What the labels say plays no part."""
    widths = {at: 1.6 / sqrt(n) + (at - n) / at for n, at in enumerate(sorted(labelled), 1)}
    return min(widths, key=widths.__getitem__, default=0)


def reviews_of(log: Log) -> list[Review]:
    """One for each score that has rows in the labels. Typed rows count only for want of a draw."""
    if not log.options.get("labels"):
        return []
    if "_reviews" not in vars(log):
        census, labels = census_of(log), labels_of(log)
        designs = designs_of(census, labels)
        if len({design.score for design in designs}) < len(designs):
            raise UsageError(f"The labels hold two draws from {log.name}. Keep each in its file.")
        reviews = [Review(census, labels, design) for design in designs]
        if not reviews and any(
            not label.key and label.may_be_of(log) and label.id in census.tries for label in labels
        ):
            reviews = [Review(census, labels, None)]
        vars(log)["_reviews"] = reviews
    found: list[Review] = vars(log)["_reviews"]
    return found


def review_of(log: Log) -> Review | None:
    """The labels that `--labels` holds for this log, if any: of its first score that has some."""
    return next(iter(reviews_of(log)), None)


def census_of(log: Log) -> Census:
    if "_census" not in vars(log):
        vars(log)["_census"] = Census(log)
    census: Census = vars(log)["_census"]
    return census


def labels_of(log: Log) -> list[Label]:
    return labels_in(log.options["labels"])
