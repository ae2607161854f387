"""A table with one row for each answer: CSV, TSV or JSON Lines. It is read only when named."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from math import fsum, isfinite, isnan

from ifixai import File, Options
from ifixai_providers.logs import Contents, Entry, Harness, Has, Header, Sample
from ifixai_providers.logs.reading import Malformed, Source, Spans

from ._answers import Answer, AnswerReader
from ._rows import Row, Rows, is_table, rows_of

_SCORER = "score"
_SUFFIXES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson")
_TOTAL = re.compile(r"(?i)\s*(?:(?:grand )?totals?|sum|mean|average|avg|overall)\W*")
_MOST_LOGS = 100_000
_HAS = {
    "input": (Has.INPUT, Has.PROMPT),
    "target": (Has.TARGET,),
    "output": (Has.REPLY,),
    "error": (Has.ERRORS,),
}
_RERUN = "Run these rows again, and export the table anew."

HARNESS = Harness(
    "table",
    "a CSV, TSV or JSON Lines table",
    sample="the row with id {id}",
    places={"scores": "score", "output": "output", "messages": "input", "input": "input"}
    | {"target": "target", "choices": "choices", "error": "error"},
    advice={
        "RUN003": "Give each row its own id, or add an `epoch` column for repeated tries.",
        "DEN002": f"{_RERUN} Or report the errors beside the score.",
        "DEN006": "Add the rows of the missing tries, or give every question the same number.",
        "SCO001": "Fill in the empty scores, or say why they are missing in an `error` column.",
        "DAT001": "Remove the copies. To ask a question several times, add an `epoch` column.",
        "DAT004": "Shuffle the options of each question, and run it again.",
        "OUT003": f"Find out why the replies are empty. {_RERUN}",
    },
)


def claims(file: File, head: bytes) -> bool:
    return file.named and (os.path.splitext(file.name)[1].lower() in _SUFFIXES or is_table(head))


def read(files: Sequence[Source], options: Options) -> Iterator[Contents]:
    """One pass checks every cell and keeps each row's place. The text is read again on demand."""
    (source,) = files
    rows = rows_of(source, options.get("columns", {}))
    reader = AnswerReader(rows.columns, rows.decimal_comma, rows.unit)
    notes = list(rows.columns.notes)
    tallies = _tally(rows, reader, notes)
    has = [each for role in rows.columns.places for each in _HAS.get(role, ())]
    for (task, model), tally in tallies.items():
        entry = Entry.of(_SCORER, {"mean": tally.mean()})
        yield Contents(
            Header.of(
                task or "table", model, harness=HARNESS, has=has, scores=[entry], epochs=tally.tries
            ),
            _Numbered(tally.spans),
            partial(_load, rows, reader),
            size=tally.spans.size,
            label="/".join(filter(None, (task, model))),
            notes=notes + reader.notes,
        )


def _tally(rows: Rows, reader: AnswerReader, notes: list[str]) -> "dict[tuple[str, str], _Tally]":
    tallies: dict[tuple[str, str], _Tally] = {}
    for span, cells in _without_total(rows, notes):
        answer = reader.answer(span.line, cells)
        if (tally := tallies.get((answer.task, answer.model))) is None:
            if len(tallies) == _MOST_LOGS:
                raise Malformed(f"it has more than {_MOST_LOGS:,} pairs of task and model")
            tally = tallies[answer.task, answer.model] = _Tally("epoch" in rows.columns.places)
        tally.spans.append(span)
        tally.add(answer)
    if not tallies:
        raise Malformed("the table has a header and no rows")
    for at, role in enumerate(("task", "model")):
        unnamed = [tally.spans[0].line for names, tally in tallies.items() if not names[at]]
        if 0 < len(unnamed) < len(tallies):
            raise reader.unnamed(unnamed[0], role)
    return tallies


def _without_total(rows: Rows, notes: list[str]) -> Iterator[Row]:
    """A spreadsheet's last row often sums the others up: a word such as "Total", then numbers."""
    last = None
    for row in rows.all():
        if last:
            yield last
        last = row
    if last:
        words = [cell for cell in last[1] if isinstance(cell, str) and any(map(str.isalpha, cell))]
        if rows.unit == "row" and len(words) == 1 and _TOTAL.fullmatch(words[0]):
            notes.append(f"Row {last[0].line:,} was left out, since it sums up the others.")
        else:
            yield last


class _Tally:
    """The rows of one task and model. The mean is over questions, each averaged over its tries."""

    def __init__(self, has_epochs: bool) -> None:
        self.spans = Spans()
        self._has_epochs = has_epochs
        self._sums: dict[str, float] = {}
        self._counts: Counter[str] = Counter()
        self._rows: Counter[str] = Counter()

    def add(self, answer: Answer) -> None:
        id = (answer.id or str(len(self.spans))) if self._has_epochs else ""
        self._rows[id] += 1
        if answer.score is not None and not isnan(answer.score):
            self._sums[id] = self._sums.get(id, 0.0) + answer.score
            self._counts[id] += 1

    @property
    def tries(self) -> int:
        return max(self._rows.values()) if self._has_epochs else 1

    def mean(self) -> float | None:
        means = [total / self._counts[id] for id, total in self._sums.items()]
        is_finite = means and isfinite(sum(means))
        return fsum(means) / len(means) if is_finite else None


class _Numbered(Sequence[object]):
    """Some of a log's rows, with the number of the first: it is the id where no column is."""

    def __init__(self, spans: Spans, first: int = 1) -> None:
        self.spans, self.first = spans, first

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, at: int | slice) -> "_Numbered":
        some = at if isinstance(at, slice) else slice(at, at + 1)
        return _Numbered(self.spans[some], self.first + (some.start or 0))


def _load(rows: Rows, reader: AnswerReader, some: _Numbered) -> Iterator[Sample]:
    for number, (span, cells) in enumerate(rows.at(some.spans), some.first):
        answer = reader.answer(span.line, cells)
        question, target, reply = reader.texts(cells)
        yield Sample.of(
            answer.id or str(number),
            epoch=answer.epoch,
            input=question,
            target=target,
            choices=answer.choices,
            reply=None if answer.error and not reply else reply,
            scores=None if answer.score is None else {_SCORER: answer.score},
            error=answer.error or None,
            group=answer.group or None,
            record=dict(zip(rows.columns.names, cells, strict=False)),
        )
