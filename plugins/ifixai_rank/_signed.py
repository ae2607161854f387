"""A ranking or a list of questions as a signed run. Its whole JSON is attached."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ifixai import WARN, Attachment, Entry, Finding, Measure, Run
from ifixai.commands import sign_run

from ._boards import Boards
from ._document import Block, Heading, Table

Items = Iterator[Finding | Measure | Attachment]

_FAMILY = "Benchmark"
RANKING = Entry(
    "RNK001",
    "The models can be ranked",
    WARN,
    family=_FAMILY,
    description="`ifixai rank --out` writes this result, with the ranking attached.",
    why="An order means little when the models took different tests, or doubts could reverse it.",
    fix="Run the models with one protocol on the same questions, and review the doubtful samples.",
    affects_score=True,
)
QUESTIONS = Entry(
    "QST001",
    "No question looks broken",
    WARN,
    family=_FAMILY,
    description="`ifixai questions --out` writes this result, with every question attached.",
    why="A question with a wrong key costs the models that know the answer.",
    fix="Read the suspects with `ifixai review`, and rank again without those that are bad.",
    affects_score=True,
)


def sign(
    entry: Entry,
    read: Boards,
    result: dict[str, Any],
    blocks: Sequence[Block],
    folder: Path,
    key: Path | None,
) -> Run:
    names = [subject.name for subject in read.subjects]
    results = [(entry, names, _items(entry, result, blocks))]
    return sign_run(folder, read.subjects, results, options=read.options, key=key)


def _items(entry: Entry, result: dict[str, Any], blocks: Sequence[Block]) -> Items:
    yield Attachment("ranking" if entry is RANKING else "questions", result)
    title = "The most suspect questions"
    for block in blocks:
        if isinstance(block, Heading):
            title = block.text
        elif isinstance(block, Table):
            table = {"columns": block.columns, "rows": block.rows}
            yield Measure(title, None, len(block.rows), data={"table": table})
    yield from map(Finding, result["not_comparable"])
    for task in result["tasks"]:
        yield from (Finding(f"{task['task']}: {doubt}") for doubt in task.get("doubts", ()))
        if count := task.get("suspects"):
            yield Finding(f"{task['task']}: {count:,} of {task['n']:,} questions look suspect")
    yield from map(Finding, result["problems"])
