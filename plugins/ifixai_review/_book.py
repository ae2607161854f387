"""One log's rows in the labels file: reading them, and adding to them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from string import ascii_uppercase

from ifixai import UsageError
from ifixai_inspections.logs import masked
from ifixai_inspections.review import Review
from ifixai_providers.labels import Key, Label, Sheet, as_cell, labels_in, read_labels, reply_of

from ._draw import Draw, Place

_COLUMNS = ("id", "epoch", "label", "note", "question", "target", "reply", "order")
_LONGEST_CELL = 4000


@contextmanager
def held(path: str) -> Iterator[Sheet]:
    """The sheet as it is on disk now. No other review changes it meanwhile."""
    import fcntl

    try:
        # The folder is locked, since saving replaces the file.
        folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        is_new = not os.path.exists(path) or not os.path.getsize(path)
        yield Sheet(path, list(_COLUMNS)) if is_new else Sheet.read(path)
        os.fsync(folder)
    finally:
        os.close(folder)


def labels_on(sheet: Sheet) -> list[Label]:
    return labels_in(read_labels(sheet))


class Book:
    def __init__(self, draw: Draw) -> None:
        self.draw, self.design, self.log = draw, draw.design, draw.census.log

    def review(self, sheet: Sheet) -> Review:
        return Review(self.draw.census, labels_on(sheet), self.design)

    def fill(self, sheet: Sheet, size: int) -> int:
        """See that the first `size` positions of the draw have a row. Gives how many were added."""
        rows, before = self.review(sheet).rows, len(sheet.rows)
        taken = {label.key.position for label in rows.values() if label.key}
        size = min(size, len(self.draw.census.units))
        if all(position in taken for position in range(1, size + 1)):
            return 0
        for position, place in enumerate(islice(self.draw.order(), size), 1):
            if position not in taken:
                row, key = self._row(sheet, place, rows.get(place))
                self._stamp(sheet, row, key._replace(position=position))
        return len(sheet.rows) - before

    def pick(self, sheet: Sheet, place: Place, label: Label | None) -> int:
        """Mark a sample as one that the person chose, and give its row."""
        row, key = self._row(sheet, place, label)
        self._stamp(sheet, row, key._replace(picked=True))
        return row

    def _stamp(self, sheet: Sheet, row: int, key: Key) -> None:
        order = str(key.position or "")
        sheet.set(row, order=order, key=key.text(self.design), design=self.design.text)

    def _row(self, sheet: Sheet, place: Place, label: Label | None) -> tuple[int, Key]:
        if label and label.key:
            return label.row, label.key
        key, run = self.draw.key(place), self.log.header.eval
        cells = {"id": place[0], "epoch": str(place[1]), "task": run.task, "model": run.model}
        if not self.log.options.get("no_excerpts"):
            sample = self.log.sample(*place)
            options = map(") ".join, zip(ascii_uppercase, sample.choices, strict=False))
            cells["question"] = _short("\n".join([sample.resolve(sample.question), *options]))
            cells["target"] = _short(" | ".join(sample.targets))
            cells["reply"] = _short(reply_of(sample, self.draw.scorer))
        return sheet.add(**{name: as_cell(text) for name, text in cells.items()}), key


def _short(text: str) -> str:
    """With both ends: a question comes last in a prompt, and an answer in a reply."""
    text, half = masked(text), _LONGEST_CELL // 2
    if len(text) <= _LONGEST_CELL:
        return text
    return f"{text[:half]} [... {len(text) - 2 * half:,} characters ...] {text[-half:]}"
