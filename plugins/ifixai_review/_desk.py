"""A review in progress: which sample is next, and what a label does. The file is its only state."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ifixai_inspections.review import Review, grade_of
from ifixai_providers.labels import SKIP, Sheet, as_cell

from ._book import Book, held
from ._draw import Place
from ._view import view

Json = dict[str, Any]
Ref = tuple[int, str, int]
"""How the page names a sample: the number of its log, its id and its epoch."""

_FIRST_ROWS, _MORE_ROWS = 100, 50


class Pick(NamedTuple):
    book: Book
    place: Place
    why: str = ""


class Desk:
    """With `picks` it walks those; without, the random draw of its only book."""

    def __init__(self, path: str, books: Sequence[Book], picks: Sequence[Pick] = ()) -> None:
        self._path, self._books, self._picks = path, books, picks
        self._why = {(pick.book, pick.place): pick.why for pick in picks}
        self._has_partial = {
            book: any(s.grade == "partial" for s in book.design.strata) for book in books
        }
        with held(path) as sheet:
            for book in books if picks else ():
                book.draw.require_growth()
            if not picks and books[0].draw.can_grow:
                books[0].fill(sheet, _FIRST_ROWS)
            sheet.save()

    def state(self) -> Json:
        with held(self._path) as sheet:
            return self._state(sheet)

    def label(self, ref: Ref, word: str, note: str, was: str) -> Json:
        """Change a label from `was` to `word`. An empty word takes it back, and shows it again.

        Raises `LookupError` for a sample that is not under review.
        """
        book, place = self._books[ref[0]], ref[1:]
        with held(self._path) as sheet:
            label = book.review(sheet).rows.get(place)
            if not (label or (book, place) in self._why):
                raise LookupError(ref)
            if (now := label.word if label else "") != was:
                return self._state(sheet) | {"kept": now}
            row = book.pick(sheet, place, label) if self._picks or not label else label.row
            sheet.set(row, label=word)
            if word:
                sheet.set(row, note=as_cell(note))
            self._mark_those_passed(sheet)
            sheet.save()
            state = self._state(sheet, None if word else Pick(book, place))
        # After a skip the sample may yet be labelled, so its grade stays hidden.
        return state if word in ("", SKIP) else state | {"stored": self._stored(book, place)}

    def _mark_those_passed(self, sheet: Sheet) -> None:
        """A drawn sample that the walk steps over was picked all the same."""
        rows = {book: book.review(sheet).rows for book in self._books} if self._picks else {}
        for book, place, _ in self._picks:
            label = rows[book].get(place)
            if not (label and label.word):
                return
            if label.key and not label.key.picked:
                book.pick(sheet, place, label)

    def _state(self, sheet: Sheet, again: Pick | None = None) -> Json:
        reviews = {book: book.review(sheet) for book in self._books}
        queue = self._picks or _drawn(self._books[0], reviews[self._books[0]])
        left = [pick for pick in queue if _is_open(pick, reviews[pick.book])]
        if not (left or self._picks) and self._grow(sheet, len(queue)):
            return self._state(sheet, again)
        shown = again or next(iter(left), None)
        book = shown.book if shown else self._books[0]
        review, run = reviews[book], book.log.header.eval
        corrected, agreement = review.corrected(), review.agreement()
        task = os.path.basename(book.log.name) if run.task == book.log.harness.name else run.task
        return {
            "log": book.log.name,
            "about": " · ".join(filter(None, (task, run.model, review.score))),
            "file": self._path,
            "done": len(queue) - len(left),
            "total": len(queue),
            "partial": self._has_partial[book],
            "score": {
                "stored": review.stored,
                "corrected": corrected and corrected._asdict(),
                "agreement": agreement and agreement.value,
                "bad": len(review.bad),
                "drawn": review.drawn,
            },
            "sample": shown and self._sample(shown.book, shown.place, review, sheet),
        }

    def _grow(self, sheet: Sheet, size: int) -> bool:
        book = self._books[0]
        if size >= len(book.draw.census.units) or not book.draw.can_grow:
            return False
        book.fill(sheet, size + _MORE_ROWS)
        sheet.save()
        return True

    def _sample(self, book: Book, place: Place, review: Review, sheet: Sheet) -> Json:
        label = review.rows.get(place)
        note = sheet.get(label.row, "note") if label else ""
        return view(book.log.sample(*place), book.draw.scorer, book.draw.blames.get(place, ())) | {
            "ref": [self._books.index(book), *place],
            "why": self._why.get((book, place), ""),
            "note": note.removeprefix("'") if as_cell(note[1:]) == note else note,
        }

    def _stored(self, book: Book, place: Place) -> Json:
        value = book.draw.census.units[place].stored.get(book.design.score)
        blames = book.draw.blames.get(place, ())
        return {
            "grade": grade_of(value),
            "value": value,
            "flags": [f"{blame.check}: {blame.detail}" for blame in blames if blame.direction],
        }


def _drawn(book: Book, review: Review) -> list[Pick]:
    keys = ((label.key, place) for place, label in review.rows.items())
    ordered = sorted((key.position, place) for key, place in keys if key and key.position)
    return [Pick(book, place) for _, place in ordered]


def _is_open(pick: Pick, review: Review) -> bool:
    label = review.rows.get(pick.place)
    return not (label and label.word) and pick.place[0] not in review.bad
