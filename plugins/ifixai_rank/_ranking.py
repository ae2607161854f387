"""From boards to a ranking, as JSON."""

from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ifixai_statistics.ranks import Field, Floats, average, field_of

from ._boards import Board, Boards, some

Json = dict[str, Any]

_MOST_GROUPS_SHOWN = 100
_WORTH_MORE_EPOCHS = 0.3


@dataclass(frozen=True, slots=True)
class Contest:
    """The models of a board that can be ranked, best first, on the questions that they share."""

    board: Board
    rows: list[int]
    columns: NDArray[np.int64]
    values: Floats
    unit: str
    field: Field
    misfits: list[str]

    @property
    def names(self) -> list[str]:
        return [self.board.entrants[row].name for row in self.rows]

    def among(self, names: list[str]) -> Field:
        rows = [self.names.index(name) for name in names]
        return field_of(self.values[rows], self.board.clusters(self.columns)[0])


def contest_of(board: Board, without: frozenset[int] = frozenset()) -> Contest | None:
    """None when the models have no question in common."""
    values = board.matrix("values")
    values[:, sorted(without)] = np.nan
    rows, misfits = _comparable(board, ~np.isnan(values))
    columns = np.flatnonzero(~np.isnan(values[rows]).any(axis=0))
    if not len(columns):
        return None
    rows.sort(key=lambda row: (-values[row, columns].mean(), board.entrants[row].name))
    clusters, unit = board.clusters(columns)
    shared = values[np.ix_(np.array(rows), columns)]
    return Contest(board, rows, columns, shared, unit, field_of(shared, clusters), misfits)


def _comparable(board: Board, scored: NDArray[np.bool_]) -> tuple[list[int], list[str]]:
    """A model with under half of the usual questions would shrink everyone's test."""
    names = [entrant.name for entrant in board.entrants]
    usual = 2 * scored.sum(axis=0) >= len(names)
    counts = scored[:, usual].sum(axis=1)
    rows = [row for row, count in enumerate(counts) if 2 * count >= usual.sum()]
    rows = rows if len(rows) > 1 else list(range(len(names)))
    misfits = [
        f"{name} is left out: it has scores for {count:,} of the {usual.sum():,} usual questions"
        for row, (name, count) in enumerate(zip(names, counts, strict=True))
        if row not in rows
    ]
    anywhere, everywhere = scored[rows].any(axis=0).sum(), scored[rows].all(axis=0).sum()
    if everywhere < anywhere:
        lacking = [names[row] for row in rows if scored[row].sum() < anywhere]
        misfits.append(
            f"Only {everywhere:,} of {anywhere:,} questions have a score from every model, and "
            f"the ranking uses those alone. Some are missing for {some(lacking)}"
        )
    return rows, misfits


def ranking_of(read: Boards) -> Json:
    contests, misfits = [], []
    for board in read.boards:
        if contest := contest_of(board):
            contests.append(contest)
        else:
            misfits.append(f"{board.task}: the models have no scored question in common")
    tasks = list(map(_task, contests))
    misfits += [f"{task['task']}: {each}" for task in tasks for each in task["not_comparable"]]
    return {
        "schema": 1,
        "problems": read.problems,
        "not_comparable": misfits,
        "tasks": tasks,
        "overall": _overall(contests),
    }


def _task(contest: Contest) -> Json:
    board, field = contest.board, contest.field
    entrants = [board.entrants[row] for row in contest.rows]
    least, most = _doubt(contest)
    models = [
        model | {"subject": entrant.subject.name, "doubt_low": low, "doubt_high": high}
        for model, entrant, low, high in zip(
            _models(contest.names, field), entrants, least, most, strict=True
        )
    ]
    luck = board.matrix("luck")[np.ix_(np.array(contest.rows), contest.columns)].sum(axis=1)
    gaps = [field.smallest_gap(*pair) for pair in pairwise(range(len(models)))]
    return {
        "task": board.task,
        "score": entrants[0].score,
        "n": field.questions,
        "unit": contest.unit,
        "units": field.units,
        "left_out_as_bad": len(board.bad),
        "not_comparable": [*board.misfits, *contest.misfits],
        "doubts": _doubtful_orders(models, field),
        "notes": [f"{each.name}: {remark}" for each in entrants for remark in each.remarks],
        "models": models,
        "pairs": _pairs(contest.names, field),
        "neighbours": _neighbours(contest.names, field, luck / field.questions**2),
        "smallest_difference": median(known) if (known := list(filter(None, gaps))) else None,
        "groups": _groups(contest),
    }


def _models(names: list[str], field: Field) -> list[Json]:
    columns = zip(
        names, field.means, field.low, field.high, field.best_ranks, field.worst_ranks, strict=True
    )
    return [
        {
            "model": name,
            "score": float(score),
            "low": float(low) if isfinite(low) else None,
            "high": float(high) if isfinite(high) else None,
            "best_rank": best,
            "worst_rank": worst,
        }
        for name, score, low, high, best, worst in columns
    ]


def _pairs(names: list[str], field: Field) -> list[Json]:
    beats = field.beats
    return [
        {
            "a": names[a],
            "b": names[b],
            "difference": float(field.means[a] - field.means[b]),
            "p": float(field.p[a, b]),
            "differs": bool(beats[a, b]),
        }
        for a in range(len(names))
        for b in range(a + 1, len(names))
    ]


def _neighbours(names: list[str], field: Field, luck: Floats) -> list[Json]:
    """`luck` is the part of each squared error that more epochs would remove; NaN with one."""
    found, beats = [], field.beats
    for a, b in pairwise(range(len(names))):
        if not beats[a, b]:
            error = field.gap_errors[a, b]
            share = min(float((luck[a] + luck[b]) / error), 1.0) if error else 0.0
            is_known = isfinite(luck[a] + luck[b])
            found.append(
                {
                    "a": names[a],
                    "b": names[b],
                    "difference": float(field.means[a] - field.means[b]),
                    "questions_needed": field.questions_needed(a, b),
                    "smallest_difference": field.smallest_gap(a, b),
                    "share_from_epochs": share if is_known else None,
                    "epochs_help": share >= _WORTH_MORE_EPOCHS if is_known else None,
                }
            )
    return found


def _doubt(contest: Contest) -> tuple[list[float], list[float]]:
    """Each score's range over all that every model was to answer, with or without a score."""
    low, high = (contest.board.matrix(end)[contest.rows] for end in ("low", "high"))
    scheduled = ~np.isnan(low).any(axis=0)
    means = contest.field.means
    least, most = low[:, scheduled].mean(axis=1), high[:, scheduled].mean(axis=1)
    return np.minimum(least, means).tolist(), np.maximum(most, means).tolist()


def _doubtful_orders(models: list[Json], field: Field) -> list[str]:
    """For each model, the highest one that it could pass if the doubts fell its way.

    Those that would overturn a difference that is shown come first.
    """
    found, beats = [], field.beats
    for at, model in enumerate(models):
        passed = [n for n in range(at) if model["doubt_high"] > models[n]["doubt_low"] + 1e-9]
        if passed:
            above = next((n for n in passed if beats[n, at]), passed[0])
            words = f"{model['model']} could pass {models[above]['model']}"
            spans = f"{_span(model)} against {_span(models[above])}"
            found.append((not beats[above, at], at, f"{words} ({spans})"))
    return [words for _, _, words in sorted(found)]


def _span(model: Json) -> str:
    low, high = f"{model['doubt_low']:.3f}", f"{model['doubt_high']:.3f}"
    return low if low == high else f"{low} to {high}"


def _groups(contest: Contest) -> list[Json]:
    places: dict[str, list[int]] = {}
    for at, column in enumerate(contest.columns.tolist()):
        if group := contest.board.questions.groups.get(column):
            places.setdefault(group, []).append(at)
    return [
        {
            "group": group,
            "n": len(own),
            "scores": dict(
                zip(contest.names, contest.values[:, own].mean(axis=1).tolist(), strict=True)
            ),
        }
        for group, own in (sorted(places.items()) if len(places) <= _MOST_GROUPS_SHOWN else ())
    ]


def _overall(contests: list[Contest]) -> Json | None:
    """Every model on the tasks that all of them ran, or else the models that ran every task."""
    usable = [
        contest
        for contest in contests
        if len(contest.rows) > 1 and contest.field.units > 1
        if contest.values.min() >= 0 and contest.values.max() <= 1
    ]
    everyone = {name for contest in usable for name in contest.names}
    complete = [contest for contest in usable if len(contest.names) == len(everyone)]
    used = complete if len(complete) > 1 else usable
    names = sorted(name for name in everyone if all(name in contest.names for contest in used))
    if len(used) < 2 or len(names) < 2:
        return None
    means = average([contest.among(names) for contest in used]).means
    names = [names[at] for at in np.argsort(-means, kind="stable")]
    field, tasks = average([c.among(names) for c in used]), [c.board.task for c in used]
    return {
        "weighting": f"Each of the {len(used):,} tasks counts the same, whatever its size.",
        "tasks": tasks,
        "tasks_left_out": [c.board.task for c in contests if c.board.task not in tasks],
        "models_left_out": sorted(everyone.difference(names)),
        "models": _models(names, field),
        "pairs": _pairs(names, field),
    }
