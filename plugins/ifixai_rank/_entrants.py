"""One model's results on one task, as arrays over the task's questions."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ifixai import Inspected
from ifixai_inspections.logs import Given, Objection, Scores, ScoreTable
from ifixai_statistics import variance

_ABOUT_THE_QUESTION = ("KEY", "DAT002", "DAT003", "DAT005", "GRD001")


@dataclass(slots=True)
class Questions:
    """What a task's logs share. Each question has a column, in the order first met."""

    columns: dict[str, int] = field(default_factory=dict)
    digests: dict[str, int] = field(default_factory=dict)
    groups: dict[int, str] = field(default_factory=dict)
    clusters: dict[int, Hashable] = field(default_factory=dict)

    def column(self, id: str) -> int:
        return self.columns.setdefault(id, len(self.columns))


@dataclass(slots=True)
class Entrant:
    """The arrays run over `columns`. A value is NaN for a question that got no score.

    Attributes:
        low: The least that each value could be, given the doubts about it; `high` is the most.
        luck: The variance that each value owes to the luck of its epochs; None for one epoch.
        answers: With `answers=True`, each epoch's answer and its score, by column.
        objections: What the checks hold against a question itself, by column.
    """

    subject: Inspected
    name: str
    score: str
    epochs: int
    columns: NDArray[np.int64]
    values: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    luck: NDArray[np.float64] | None
    answers: list[tuple[int, Given, float]]
    objections: dict[int, Objection]
    remarks: list[str]
    misfits: list[str]


def entrant_of(subject: Inspected, table: ScoreTable, score: str, questions: Questions) -> Entrant:
    scores = table.scores[score]
    renamed, misfits = _pair_up(table, questions)
    ids = [id for id in {**scores.values, **scores.bounds} if renamed.get(id, id) is not None]
    place = {id: questions.column(renamed.get(id) or id) for id in ids}
    values = np.array([scores.values.get(id, np.nan) for id in ids])
    bounds = np.array([scores.bounds.get(id, (np.nan, np.nan)) for id in ids]).reshape(-1, 2)
    rows = [row for row in table.rows if row.id in place]
    questions.groups |= {place[row.id]: row.group for row in rows if row.group}
    questions.clusters |= {place[id]: c for id, c in scores.clusters.items() if id in place}
    return Entrant(
        subject,
        table.model,
        score,
        table.epochs,
        np.fromiter(place.values(), np.int64, len(place)),
        values,
        np.where(np.isnan(bounds[:, 0]), values, bounds[:, 0]),
        np.where(np.isnan(bounds[:, 1]), values, bounds[:, 1]),
        _luck(table, score, ids) if table.epochs > 1 else None,
        [(place[r.id], r.given, r.values[score]) for r in rows if r.given and score in r.values],
        {
            place[row.id]: blame
            for row in rows
            for blame in row.blames
            if blame.check.startswith(_ABOUT_THE_QUESTION)
        },
        _remarks(table, scores),
        misfits,
    )


def _pair_up(table: ScoreTable, questions: Questions) -> tuple[dict[str, str | None], list[str]]:
    """The ids that stand for another question here than in the earlier logs, and why that matters.

    Each is mapped to the id that the others use, or to None if it cannot be paired.
    """
    own = {row.id: row.question for row in table.rows if row.question is not None}
    known = questions.digests
    differing = [id for id, digest in own.items() if known.get(id, digest) != digest]
    if not differing:
        known |= own
        return {}, []
    copies = Counter(known.values()) | Counter(own.values())
    by_text = {digest: id for id, digest in known.items() if copies[digest] == 1}
    moved: dict[str, str | None] = {id: by_text[own[id]] for id in own if own[id] in by_text}
    if 2 * sum(id in moved for id in differing) > len(differing):
        return dict.fromkeys(differing) | {id: None for id in moved.values() if id} | moved, []
    if 2 * len(differing) > len(own.keys() & known.keys()):
        return {}, ["its questions are worded differently, so they were paired by id alone"]
    count = f"{len(differing):,} of its ids stand for other questions, and were left out"
    return dict.fromkeys(differing), [count]


def _luck(table: ScoreTable, score: str, ids: list[str]) -> NDArray[np.float64]:
    tries = defaultdict(list)
    for row in table.rows:
        if score in row.values:
            tries[row.id].append(row.values[score])
    return np.array([variance(tries[id]) / len(tries[id]) if tries[id] else 0.0 for id in ids])


def _remarks(table: ScoreTable, scores: Scores) -> list[str]:
    remarks = [*table.faults, *(f"{id} failed, so doubts may be missed" for id in table.failed)]
    if scores.metric and scores.stored is not None and scores.values:
        mean = sum(scores.values.values()) / len(scores.values)
        if abs(mean - scores.stored) > 0.005 * max(1, abs(mean)):
            stored = f"its stored {scores.metric} is {scores.stored:.3f}"
            remarks.append(f"{stored}, but it is ranked by its mean over questions")
    return remarks
