"""A sheet's rows as labels, and as the JSON that a run signs."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ifixai import UsageError
from ifixai_providers.logs import Log

from ._design import Design
from ._key import Key, id_digest, likeness
from ._sheet import Sheet

TRUTH = {"right": 1.0, "partial": 0.5, "wrong": 0.0}
BAD, SKIP = "bad", "skip"

_WORDS = (*TRUTH, BAD, SKIP)
_SIGNED = ("id", "epoch", "label", "task", "model", "key")


class Label(NamedTuple):
    """One row, counted from 0. One that was typed by hand has no `key` and no `design`."""

    row: int
    id: str
    epoch: int | None
    word: str
    task: str
    model: str
    key: Key | None
    design: Design | None

    @property
    def place(self) -> str:
        """As a spreadsheet numbers it."""
        return f"row {self.row + 2}"

    def may_be_of(self, log: Log) -> bool:
        run = log.header.eval
        return self.task in ("", run.task) and self.model in ("", run.model)


def read_labels(sheet: Sheet) -> dict[str, Any]:
    """The option `labels`. It holds no note and no text of a sample; the digest covers those."""
    designs: dict[str, int] = {}
    rows = []
    for row in range(len(sheet.rows)):
        cells = {name: text for name in _SIGNED if (text := sheet.get(row, name))}
        cells = {name: text.encode(errors="replace").decode() for name, text in cells.items()}
        if "key" in cells:
            design = designs.setdefault(sheet.get(row, "design"), len(designs))
            rows.append({"row": row, **cells, "design": design})
        elif "label" in cells:
            rows.append({"row": row, **cells})
    return {"path": sheet.path, "sha256": sheet.sha256, "designs": list(designs), "rows": rows}


def labels_in(option: Mapping[str, Any]) -> list[Label]:
    labels = []
    for cells in option["rows"]:
        try:
            labels.append(_label(cells, option["designs"]))
        except ValueError as error:
            raise UsageError(f"{option['path']}, row {cells['row'] + 2}: {error}.") from None
    return labels


_design = lru_cache(maxsize=256)(Design.parse)
_key = lru_cache(maxsize=1 << 15)(Key.parse)


def _label(cells: Mapping[str, Any], designs: list[str]) -> Label:
    id, epoch, word, task, model, key = (cells.get(name, "") for name in _SIGNED)
    if word and word.lower() not in _WORDS:
        raise ValueError(f"{word[:40]!r} is no label. Write {', '.join(_WORDS)} or nothing")
    if key:
        design = _design(designs[cells["design"]])
        parsed = _key(key, design)
        return Label(cells["row"], id, parsed.epoch, word.lower(), task, model, parsed, design)
    if not id:
        raise ValueError("it has a label and no id")
    if epoch and not (epoch.isascii() and epoch.isdigit()):
        raise ValueError(f"the epoch {epoch[:40]!r} is no whole number")
    number = int(epoch) if epoch else None
    return Label(cells["row"], id, number, word.lower(), task, model, None, None)


def bad_ids(labels: Iterable[Label], log: Log, epochs: Mapping[str, int]) -> dict[int, str]:
    """By row, the ids of this log's questions that were marked bad, in any model's log.

    `epochs` holds each id of the log, with an epoch in which it has a record.
    """
    bad = [label for label in labels if label.word == BAD]
    ids = {id_digest(id): id for id in epochs} if bad else {}
    found = {}
    for label in bad:
        if label.key is None:
            if label.id in epochs and label.task in ("", log.header.eval.task):
                found[label.row] = label.id
        elif (id := ids.get(label.key.id)) is not None:
            asked = likeness(log.sample(id, epochs[id])).question
            if asked == label.key.likeness.question:
                found[label.row] = id
    return found
