"""Which rows of a sheet are about a log, and about which of its samples."""

from collections.abc import Sequence
from math import isclose

from ifixai import UsageError
from ifixai_providers.labels import BAD, Design, Label

from ._census import Census, Place


def designs_of(census: Census, labels: Sequence[Label]) -> list[Design]:
    """Those that were drawn from this log: one for each score that was reviewed."""
    designs = dict.fromkeys(label.design for label in labels if label.design)
    return [d for d in designs if d.score in census.scores and d.log == census.fingerprint(d.score)]


def placed(census: Census, labels: Sequence[Label], design: Design | None) -> dict[Place, Label]:
    """The rows of a design by sample, or without one the rows that were typed by hand."""
    found: dict[Place, Label] = {}
    for label in labels:
        for place in _places(census, label) if label.design == design else ():
            other = found.setdefault(place, label)
            if other.word and label.word and other.word != label.word:
                raise UsageError(
                    f"In the labels, {other.place} calls sample {place[0]} {other.word}, and "
                    f"{label.place} calls it {label.word}."
                )
            if not other.word:
                found[place] = label
    return found


def _places(census: Census, label: Label) -> list[Place]:
    if label.key is None:
        if not label.may_be_of(census.log) or label.id not in census.tries:
            return []
        epochs = [label.epoch] if label.epoch is not None else range(1, census.tries[label.id] + 1)
        places = [(label.id, epoch) for epoch in epochs if (label.id, epoch) in census.units]
        if len(places) > 1 and label.word != BAD:
            raise UsageError(f"In the labels, {label.place} needs an `epoch`: there are several.")
        return places
    id = census.ids.get(label.key.id, "")
    if (id, label.key.epoch) not in census.units or (
        label.id in census.tries and not _may_stand_for(label.id, id)
    ):
        raise UsageError(
            f"In the labels, {label.place} has the id {label.id} and the key of another sample. "
            "Were some columns sorted without the others?"
        )
    return [(id, label.key.epoch)]


def _may_stand_for(cell: str, id: str) -> bool:
    """Whether a spreadsheet could have made this of the id, as it makes 7 of 007."""
    if cell.casefold() == id.strip().casefold():
        return True
    try:
        return isclose(float(cell), float(id), rel_tol=1e-14)
    except ValueError:
        return False


def what_changed(census: Census, labels: Sequence[Label], design: Design) -> str | None:
    """If the design was drawn from an earlier state of this log, how it differs now."""
    rows = [(label, label.key) for label in labels if label.key and label.design == design]
    units = [census.units.get((census.ids.get(key.id, ""), key.epoch)) for _, key in rows]
    pairs = [(unit, key) for unit, (_, key) in zip(units, rows, strict=True) if unit]
    changed = [unit.id for unit, key in pairs if unit.likeness != key.likeness]
    if 2 * len(pairs) <= len(rows) or not any(label.may_be_of(census.log) for label, _ in rows):
        return None
    if not changed:
        return "a grade or a reply has changed, or samples were added or removed"
    if len(changed) == 1:
        return f"the reply or the question of sample {changed[0]} has changed"
    return f"the replies or questions of {len(changed):,} samples differ, such as {changed[0]}"
