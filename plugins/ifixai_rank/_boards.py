"""Reading results into one board for each task: models in rows, questions in columns."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ifixai import (
    Inspected,
    NotChecked,
    Options,
    Unreachable,
    Unreadable,
    UsageError,
    open_targets,
    suggest,
)
from ifixai_inspections.logs import ScoreTable
from ifixai_providers.labels import BAD, bad_ids, labels_in
from ifixai_providers.logs import Log, open_log
from ifixai_statistics.ranks import Floats

from ._entrants import Entrant, Questions, entrant_of
from ._twins import Twins

_FEWEST_GROUPS_AS_CLUSTERS = 5
_SAME_SAMPLES = "XRN004"  # Pairing says more of this, and knows what was done about it.


@dataclass
class Board:
    """One task. `misfits` say what is not comparable, and `bad` holds the columns to leave out."""

    task: str
    questions: Questions = field(default_factory=Questions)
    entrants: list[Entrant] = field(default_factory=list)
    misfits: list[str] = field(default_factory=list)
    bad: set[int] = field(default_factory=set)
    twins: Twins = field(default_factory=Twins)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.questions.columns)

    def matrix(self, member: str) -> Floats:
        """One of the entrants' arrays, with NaN where a model lacks the question."""
        grid = np.full((len(self.entrants), len(self.ids)), np.nan)
        for row, entrant in zip(grid, self.entrants, strict=True):
            if (array := getattr(entrant, member)) is not None:
                row[entrant.columns] = array
        grid[:, sorted(self.bad)] = np.nan
        return grid

    def clusters(self, columns: NDArray[np.int64]) -> tuple[NDArray[np.int64] | None, str]:
        """The independent unit of each of these questions, numbered, and what such a unit is.

        A handful of groups are the fixed topics of a benchmark, and not a draw from many.
        """
        declared, groups = self.questions.clusters, self.questions.groups
        labels = declared or groups
        own = [labels.get(column) for column in columns.tolist()]
        numbers: dict[object, int] = {}
        keys = [(at,) if label is None else label for at, label in enumerate(own)]
        numbered = [numbers.setdefault(key, len(numbers)) for key in keys]
        if len(numbers) == len(own) or (not declared and len(numbers) < _FEWEST_GROUPS_AS_CLUSTERS):
            return None, "question"
        return np.array(numbered), "cluster" if declared else "group"


@dataclass(frozen=True, slots=True)
class Boards:
    """`problems` name the results that could not be read, and so may be missing from a board."""

    boards: list[Board]
    subjects: list[Inspected]
    problems: list[str]
    options: Options


def read_boards(
    targets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    options: Options,
    *,
    score: str | None,
    answers: bool = False,
    digests: bool = False,
) -> Boards:
    typed = [targets] if isinstance(targets, str | os.PathLike) else list(targets)
    reader = _Reader(score, options, answers=answers, digests=digests)
    for log in open_targets(typed, options, "log", on_error=reader.cannot_read):
        try:
            reader.add(log)
        except (Unreadable, Unreachable, NotChecked) as error:
            reader.cannot_read(log.name, error)
    boards = reader.finish(named={os.fspath(target) for target in typed})
    if not any(len(board.entrants) > 1 for board in boards):
        found = "; ".join(f"{b.task} has only {b.entrants[0].name}" for b in boards[:5])
        reasons = [f"It takes two models on one task{': ' if found else ''}{found}."]
        if not (boards or reader.problems):
            reasons = ["Found no eval results there. A table is read only when it is named."]
        raise UsageError("\n".join([*reader.problems, *reasons]))
    reader.require_labels_used()
    subjects = [entrant.subject for board in boards for entrant in board.entrants]
    return Boards(boards, subjects, reader.problems, options)


class _Reader:
    """Each log's table is dropped once it is read, but for the first of each task."""

    def __init__(
        self, score: str | None, options: Options, *, answers: bool, digests: bool
    ) -> None:
        self._labels = labels_in(options["labels"]) if options.get("labels") else []
        self._used: set[int] = set()
        self._score, self._answers, self._digests = score, answers, digests
        self._boards: dict[str, Board] = {}
        self._firsts: dict[str, ScoreTable] = {}
        self._details: dict[str, dict[str, object]] = {}
        self._unusable: dict[str, str] = {}
        self.problems: list[str] = []

    def cannot_read(self, name: str, error: Exception) -> None:
        self._unusable[name] = f"{name} cannot be read: {error}"

    def add(self, log: Log) -> None:
        self._details[log.name] = log.details
        table = ScoreTable(log, checks=["KEY", "DAT"] * self._answers, answers=self._answers)
        if (score := self._score_of(table)) is None:
            return
        board = self._boards.setdefault(table.task, Board(table.task))
        first = self._firsts.setdefault(table.task, table)
        digests = {"sha256": log.sha256, "files": log.files} if self._digests else {}
        subject = Inspected(log.name, "log", details=log.details, **digests)  # type: ignore[arg-type]
        known = len(board.questions.columns)
        entrant = entrant_of(subject, table, score, board.questions)
        if first is not table:
            beside = f"beside {first.model or os.path.basename(first.name)}, here called A"
            differences = [d for d in first.differences(table) if not d.startswith(_SAME_SAMPLES)]
            entrant.misfits += [f"{difference} ({beside})" for difference in differences]
        if self._answers and len(board.questions.columns) > known:
            board.twins.read(log, board.questions.columns, since=known)
        board.entrants.append(entrant)
        if self._labels:
            self._leave_out_bad(log, table, board)

    def _leave_out_bad(self, log: Log, table: ScoreTable, board: Board) -> None:
        """A question that has another id in this log than on the board is known by its text."""
        rows, questions = {row.id: row for row in table.rows}, board.questions
        bad = bad_ids(self._labels, log, {id: row.epoch for id, row in rows.items()})
        by_text = {digest: id for id, digest in questions.digests.items()}
        for id in bad.values():
            asked = rows[id].question
            is_moved = asked is not None and questions.digests.get(id, asked) != asked
            column = questions.columns.get(by_text.get(asked or 0, id) if is_moved else id)
            board.bad |= set() if column is None else {column}
        self._used |= bad.keys()

    def require_labels_used(self) -> None:
        """A sheet may hold other tasks too, but one that changes nothing here is a mistake."""
        own = [label for label in self._labels if label.task in ("", *self._boards)]
        if self._labels and not self._used and (not own or any(x.word == BAD for x in own)):
            raise UsageError("The labels are about other questions than these results hold.")

    def _score_of(self, table: ScoreTable) -> str | None:
        usable = [name for name, scores in table.scores.items() if scores.values]
        earlier = [each.score for each in self._boards.get(table.task, Board("")).entrants[:1]]
        wanted = [self._score] if self._score else [*earlier, *usable]
        if chosen := next((name for name in wanted if name in usable), None):
            return chosen
        lack = f"no score {self._score}.{suggest(self._score, usable)}" if self._score else ""
        self._unusable[table.name] = f"{table.name} has {lack or 'no sample with a score.'}"
        return None

    def finish(self, named: set[str]) -> list[Board]:
        """As in a run, a log that a retry replaced does not count unless the user named it."""
        met = {name: details for name, details in self._details.items() if name not in named}
        replaced = open_log.supersede(met) if open_log.supersede else {}
        self.problems += [why for name, why in self._unusable.items() if name not in replaced]
        for board in self._boards.values():
            board.entrants = [e for e in board.entrants if e.subject.name not in replaced]
            _name_apart(board.entrants)
            board.misfits += _gathered(board.entrants)
        return [board for board in self._boards.values() if board.entrants]


def _name_apart(entrants: list[Entrant]) -> None:
    """Several logs of one model, or logs that name none, go by their files."""
    counts = Counter(entrant.name for entrant in entrants)
    files = Counter(os.path.basename(entrant.subject.name) for entrant in entrants)
    for entrant in entrants:
        if not entrant.name or counts[entrant.name] > 1:
            file = os.path.basename(entrant.subject.name)
            file = file if files[file] == 1 else entrant.subject.name
            entrant.name = f"{entrant.name} ({file})" if entrant.name else file


def _gathered(entrants: list[Entrant]) -> list[str]:
    """Each misfit once, with the models that it is true of."""
    whose: dict[str, list[str]] = {}
    for entrant in entrants:
        other = [f"it is scored by {entrant.score}, and not by {entrants[0].score}"]
        for misfit in entrant.misfits + other * (entrant.score != entrants[0].score):
            whose.setdefault(misfit, []).append(entrant.name)
    return [f"{some(names)}: {misfit}" for misfit, names in whose.items()]


def some(names: list[str], most: int = 3) -> str:
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
