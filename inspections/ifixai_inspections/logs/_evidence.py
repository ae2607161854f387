"""A log's records, indexed once for all the checks, and the decorator that hands them over."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, wraps
from operator import attrgetter
from typing import Any

from ifixai import Finding, Inspection, Measure, NotChecked, Status, inspection
from ifixai_providers.logs import Log

from ._layout import Column, layout_of
from ._scan import Record, scan
from ._signs import Note
from ._wording import clip, in_order, plural, some_ids, tallied

Findings = Iterator[Finding | Measure]
Cell = tuple[Record, Any]
"""A record, with its value in some column."""

_IDS_KEPT = 100


class Evidence:
    """`partial` says that some of a sample's epochs were left out of `records` and others kept."""

    def __init__(self, log: Log, records: list[Record], *, partial: bool = False) -> None:
        self.log = log
        self.partial = partial
        self.header = log.header
        self.layout = layout_of(log.header)
        self.records = records
        self._cells: dict[tuple[str, str | None], list[Cell]] = {}
        self._worked_out: dict[tuple[object, ...], Any] = {}

    @cached_property
    def by_id(self) -> dict[str, list[Record]]:
        """Each sample's records, in order of epoch."""
        grouped: dict[str, list[Record]] = {}
        for record in sorted(self.records, key=attrgetter("epoch")):
            grouped.setdefault(record.id, []).append(record)
        return grouped

    @cached_property
    def stops(self) -> Counter[str]:
        """For each id, how many epochs were left out on purpose."""
        results = self.header.results
        return Counter(stop.id for stop in results.stops) if results else Counter()

    @cached_property
    def scorers(self) -> list[str]:
        """The scorers that the header names, then any that only samples do."""
        seen = {scorer for record in self.records for scorer in record.values}
        return list(dict.fromkeys([*self.layout.scorers, *sorted(seen)]))

    @cached_property
    def judges(self) -> dict[str, list[str]]:
        """The models behind each model-graded scorer: none when the log does not tell."""
        called = defaultdict(set)
        for record in self.records:
            for scorer, model in record.judges:
                called[scorer].add(model)
        found = {s: sorted(called[s]) or self.layout.declared_judges(s) for s in self.scorers}
        return {
            s: models for s, models in found.items() if models or self.layout.is_named_as_judge(s)
        }

    @cached_property
    def _notes(self) -> dict[str, list[tuple[Record, Note]]]:
        notes = defaultdict(list)
        for record in self.records:
            for note in record.notes:
                if not note.if_graded or note.scorer in self.judges:
                    notes[note.check].append((record, note))
        return notes

    def notes(self, check: str) -> list[tuple[Record, Note]]:
        return self._notes.get(check, [])

    def noted(self, check: str, scorer: str | None = None) -> list[Record]:
        """The records to which a check objects as a whole, or for their score from `scorer`."""
        return [record for record, note in self.notes(check) if note.scorer in (None, scorer)]

    def cells(self, column: Column) -> list[Cell]:
        """The records that have a score from the column's scorer."""
        scorer, pick = column.scorer, column.pick
        if (scorer, column.key) not in self._cells:
            self._cells[scorer, column.key] = [
                (record, pick(record.values[scorer]))
                for record in self.records
                if scorer in record.values
            ]
        return self._cells[scorer, column.key]

    def once(self, work: Callable[..., Any], *arguments: object) -> Any:
        """`work(self, *arguments)`, kept for the next check that asks."""
        key = (work, *arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *arguments)
        return self._worked_out[key]

    def finding(
        self,
        records: Sequence[Record],
        fault: str,
        field: str,
        *,
        scorer: str | None = None,
        detail: str = "",
        effect: str = "",
    ) -> Finding:
        """One finding for many records: `match: 2 of 6 samples <fault> (ids 3, 6): <detail>`."""
        unit = "sample-epoch" if self.header.epochs > 1 else "sample"
        opening = f"{len(records):,} of {plural(len(self.records), unit)} {fault}"
        ids = [record.id for record in records]
        return about_ids(
            ids, opening, field, scorer=scorer, detail=detail, effect=effect, count=len(records)
        )

    def report(
        self,
        check: str,
        fault: str,
        field: str = "",
        effect: Callable[[list[Record], str | None], str] = lambda records, scorer: "",
    ) -> Findings:
        """A check's notes as findings, one for each scorer. `field` may start `{score}`."""
        by_scorer = defaultdict(list)
        for record, note in self.notes(check):
            by_scorer[note.scorer].append((record, note.detail))
        for scorer in sorted(by_scorer, key=str):
            records = [record for record, _ in by_scorer[scorer]]
            yield self.finding(
                records,
                fault,
                field.format(score=f"scores.{scorer}"),
                scorer=scorer,
                detail=tallied(detail for _, detail in by_scorer[scorer]),
                effect=effect(records, scorer),
            )


def about_ids(
    ids: Sequence[str],
    opening: str,
    field: str,
    *,
    scorer: str | None = None,
    detail: str = "",
    effect: str = "",
    count: int | None = None,
) -> Finding:
    ordered = in_order(ids)
    message = f"{opening} ({some_ids(ordered)})"
    data: dict[str, Any] = {"count": count or len(ordered), "ids": ordered[:_IDS_KEPT]}
    if scorer is not None:
        message = f"{clip(scorer)}: {message}"
        data["scorer"] = scorer
    if detail:
        message += f": {detail}"
    if effect:
        message += f"; {effect}"
    return Finding(message, f"samples[id={clip(ordered[0])}].{field}".rstrip("."), data=data)


def require(present: object, lack: str) -> None:
    if not present:
        raise NotChecked(lack)


_latest: list[Evidence] = []


def evidence_of(log: Log, records: list[Record]) -> Evidence:
    """A log's checks run one after another on one list of records, so the last index is kept."""
    for evidence in _latest[:]:
        if evidence.log is log and evidence.records is records:
            return evidence
    evidence = Evidence(log, records)
    _latest[:] = [evidence]
    return evidence


def _why_no_records(log: Log) -> str:
    if log.header_only:
        return "only the header was read"
    return (
        "the samples are in a layout that is not read"
        if log.records
        else "the log has no sample records"
    )


def check(
    id: str, worst: Status, *, affects_score: bool = True, needs_samples: bool = True
) -> Callable[[Callable[[Evidence], Findings]], Inspection]:
    """`@inspection` for a check that reads the shared scan, as `Evidence`."""

    def decorate(rule: Callable[[Evidence], Findings]) -> Inspection:
        @wraps(rule)
        def body(log: Log, records: list[Record]) -> Findings:
            if needs_samples and not records:
                raise NotChecked(_why_no_records(log))
            yield from rule(evidence_of(log, records))

        return inspection(
            id, worst=worst, scan=scan, needs_items=needs_samples, affects_score=affects_score
        )(body)

    return decorate
