"""How far a score could move if each doubtful sample-epoch were wrong, or were right."""

from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from math import isfinite
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec import Struct

from ._arithmetic import counted
from ._evidence import Evidence
from ._layout import Column, selection_size, surplus_records
from ._recompute import has_own_converter, reduced
from ._scan import Record
from ._spec import Direction, Spec, judgement


class Cause(NamedTuple):
    """Why a sample-epoch is doubtful, and the check whose finding says so."""

    inspection: str
    cause: str
    phrase: str
    direction: Direction = "either"


class Doubt(Struct):
    """The bounds of each scheduled sample's mean, and what sets them apart.

    Attributes:
        bounds: By id, the lowest and the highest mean that its doubtful epochs allow.
        unnamed: Scheduled samples that have no record and whose ids the log does not list.
        scheduled: Sample-epochs, less the early stops.
        causes: Doubtful sample-epochs, each counted once.
        doubtful: Those of them that have a record.
        absent: Each listed id that lacks a record, with the check that says so.
    """

    bounds: dict[str, tuple[float, float]]
    unnamed: int
    scheduled: int
    causes: Counter[Cause]
    doubtful: dict[Record, Cause]
    absent: dict[str, str]

    @property
    def samples(self) -> int:
        return len(self.bounds) + self.unnamed

    @property
    def low(self) -> float:
        return sum([low for low, _ in self.bounds.values()]) / self.samples

    @property
    def high(self) -> float:
        return (sum([high for _, high in self.bounds.values()]) + self.unnamed) / self.samples


def assess(evidence: Evidence, column: Column, rules: Sequence[Spec]) -> Doubt:
    """Raises `Unknown` when a converter that the log omits stands between scores and numbers."""
    graded = map(itemgetter(0), evidence.cells(column))
    numbers = dict(zip(graded, [n or 0.0 for n in evidence.numbers(column)], strict=True))
    means = evidence.once(reduced, column) if has_own_converter(evidence, column) else None
    cause_of, spans = _doubtful(evidence, column, rules, numbers, converted=means is not None)
    epochs, by_id, stops = evidence.header.epochs, evidence.by_id, evidence.stops
    unnamed = _unnamed(evidence)
    if column.entry.split is not None:  # nothing tells the split of a sample with no record
        by_id, unnamed = {r.id: by_id[r.id] for r in evidence.due(column.scorer)}, 0
    lost = scheduled = unnamed * epochs
    bounds: dict[str, tuple[float, float]] = {}
    short = []
    listed = evidence.header.eval.dataset.sample_ids or ()
    if epochs == 1 and means is None and len(numbers) == len(by_id) == len(evidence.records):
        # One graded record for each sample, as in most logs, is worth a short cut.
        ends = zip(numbers.values(), numbers.values(), strict=True)
        bounds = dict(zip(map(attrgetter("id"), numbers), ends, strict=True))
        scheduled += len(bounds) - len(spans)
        others = [*(record.id for record in spans), *filterfalse(by_id.__contains__, listed)]
    else:
        others = [*by_id, *listed]
    for id in dict.fromkeys(others):
        records = by_id.get(id, ())
        absent = max(0, epochs - stops.get(id, 0) - len(records))
        total = len(records) + absent
        if not total:
            continue
        low, high, sound = 0.0, float(absent), not absent
        for record in records:
            if record in spans:
                low, high, sound = low + spans[record][0], high + spans[record][1], False
            else:
                low, high = low + numbers[record], high + numbers[record]
        if means is None:
            bounds[id] = low / total, high / total
        else:  # only the mean of the converted epochs is known
            bounds[id] = (means[id], means[id]) if sound else (0.0, 1.0)
        if absent:
            short.append(id)
            lost += absent
        scheduled += total
    why = _why_absent(evidence)
    causes = Counter(cause_of.values()) + Counter({why: lost})
    return Doubt(bounds, unnamed, scheduled, causes, cause_of, dict.fromkeys(short, why.inspection))


def _doubtful(
    evidence: Evidence,
    column: Column,
    rules: Sequence[Spec],
    numbers: dict[Record, float],
    *,
    converted: bool,
) -> tuple[dict[Record, Cause], dict[Record, tuple[float, float]]]:
    """The cause of each doubtful record, and the least and the most that it could have earned."""
    objections = _objections(evidence, column, rules)
    if not objections and len(numbers) == len(evidence.records) and isfinite(sum(numbers.values())):
        return {}, {}
    causes, spans = {}, {}
    for record in evidence.due(column.scorer):
        number = numbers.get(record)
        if not objections and number is not None and isfinite(number):
            continue
        against = objections.get((record.id, record.epoch), [])
        if number is None or not isfinite(number):
            causes[record] = _first(against) if against else _why_unscored(evidence, column, record)
            spans[record] = 0.0, 1.0
        elif against := [spec for spec in against if converted or _can_move(spec, number)]:
            directions = {spec.direction for spec in against}
            causes[record] = _first(against)
            low = number if directions == {"up"} else 0.0
            spans[record] = low, number if directions == {"down"} else 1.0
    return causes, spans


def _objections(
    evidence: Evidence, column: Column, rules: Sequence[Spec]
) -> dict[tuple[str, int | None], list[Spec]]:
    """The rules against each sample-epoch: those that blame all of it, then those on its score."""
    found: dict[tuple[str, int | None], list[Spec]] = {}
    for scorer in (None, column.scorer):
        for spec in rules:
            for blame in judgement(evidence, spec).blames:
                if blame.scorer == scorer and (not blame.members or column.key in blame.members):
                    found.setdefault((blame.id, blame.epoch), []).append(spec)
    return found


def _can_move(spec: Spec, number: float) -> bool:
    return {"up": number < 1, "down": number > 0, "either": True}[spec.direction]


def _first(rules: list[Spec]) -> Cause:
    """A cause comes before its symptom, and then the doubt that reaches furthest."""
    symptoms = {id for spec in rules for id in spec.explains}
    spec = min(rules, key=lambda spec: (spec.id in symptoms, spec.direction != "either"))
    return Cause(spec.id, spec.doubt, spec.phrase, spec.direction)


def _why_unscored(evidence: Evidence, column: Column, record: Record) -> Cause:
    if record.errored:
        return Cause("DEN002", "errored", "samples that ended in an error")
    if column.scorer not in record.values:
        return Cause("SCO001", "no score", "samples without a score")
    scores = (each.values.get(column.scorer) for each in evidence.by_id[record.id])
    if column.reducer and any(isfinite(counted(column.pick(value))) for value in scores):
        return Cause("DEN006", "unscored", "unscored epochs")
    return Cause("DEN003", "unscored", "unscored samples")


def _why_absent(evidence: Evidence) -> Cause:
    header = evidence.header
    surplus = surplus_records(header, len(evidence.records))
    if surplus is None and header.status != "success":
        check = "RUN001"
    else:  # With as many records as the results count, it is the count that falls short.
        check = "DEN001" if surplus is not None and surplus >= 0 else "RUN004"
    return Cause(check, "no record", "samples that have no record")


def _unnamed(evidence: Evidence) -> int:
    header = evidence.header
    if header.eval.dataset.sample_ids is not None:
        return 0
    total = header.results.total_samples if header.results else None
    planned = max(selection_size(header) or 0, (total or 0) // header.epochs)
    return max(0, planned - len(evidence.by_id.keys() | evidence.stops.keys()))


def gaps(evidence: Evidence, rules: Sequence[Spec]) -> list[str]:
    """Why the range may leave out a doubt."""
    header, records = evidence.header, len(evidence.records)
    found = [f"the check {spec.id} failed" for spec in rules if judgement(evidence, spec).failed]
    if header.status != "success":
        found.append("the run did not finish (RUN001)")
    repeats, results = evidence.log.repeats, header.results
    members = records + sum(repeats.values()) - len(repeats)
    if evidence.duplicated or (repeats and results and results.total_samples == members):
        found.append("some samples are counted twice (RUN003)")
    elif (surplus_records(header, records) or 0) > 0:
        found.append("there are more samples than the results count (RUN004)")
    marked = [spec for spec in rules if spec.id == "RUN006" and judgement(evidence, spec).blames]
    if header.invalidated and not marked:
        found.append("the log is marked as invalid (RUN006)")
    return found
