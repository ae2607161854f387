"""A log's records, indexed once for all the checks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

from ifixai import Finding, Measure, NotChecked
from ifixai_providers.logs import Log, Sample

from ._arithmetic import convert
from ._blame import Blame
from ._layout import SPLIT, Column, layout_of
from ._masking import masked
from ._scan import Record
from ._wording import clip, plural

Findings = Iterator[Finding | Measure | Blame]
Cell = tuple[Record, Any]
"""A record, with its value in some column."""

_LONGEST_MASKED = 500
_MOST_UNREAD = 3


class Evidence:
    """A whole log, as a `log_rule` receives it.

    Attributes:
        records: The scores of each sample-epoch.
        partial: Whether some of a sample's epochs were left out of `records` and others kept.
        facts: What each scan gave, or the exception that stands for its failure.
    """

    def __init__(self, log: Log, records: list[Record], *, partial: bool = False) -> None:
        self.log = log
        self.partial = partial
        self.header = log.header
        self.layout = layout_of(log.header)
        self.records = records
        self.facts: dict[object, list[Any] | Exception] = {}
        self._cells: dict[tuple[str, str | None], list[Cell]] = {}
        self._worked_out: dict[tuple[object, ...], Any] = {}

    @cached_property
    def by_id(self) -> dict[str, list[Record]]:
        """Each sample's records, in order of epoch."""
        grouped = {record.id: [record] for record in self.records}
        if len(grouped) == len(self.records) and len({r.epoch for r in self.records}) == 1:
            return grouped
        grouped = {}
        for record in sorted(self.records, key=attrgetter("epoch")):
            grouped.setdefault(record.id, []).append(record)
        return grouped

    @cached_property
    def duplicated(self) -> list[str]:
        """The ids that have two records for one epoch."""
        if len(self.by_id) == len(self.records):
            return []
        return [
            id
            for id, records in self.by_id.items()
            if len(records) > 1 and len({record.epoch for record in records}) < len(records)
        ]

    @cached_property
    def unread(self) -> str:
        """Which samples have a file that could not be read, if any."""
        return why_unread(filter(None, map(attrgetter("unread"), self.records)))

    @cached_property
    def stops(self) -> Counter[str]:
        """For each id, how many epochs were left out on purpose."""
        results = self.header.results
        return Counter(stop.id for stop in results.stops) if results else Counter()

    @cached_property
    def scorers(self) -> list[str]:
        """The scorers that the header names, then any that only samples do."""
        seen = set(chain.from_iterable(map(attrgetter("values"), self.records)))
        return list(dict.fromkeys([*self.layout.scorers, *sorted(seen)]))

    @cached_property
    def judges(self) -> dict[str, list[str]]:
        """The models behind each model-graded scorer: none when the log does not tell."""
        called = defaultdict(set)
        for pairs in {record.judges for record in self.records}:
            for scorer, model in pairs:
                called[scorer].add(model)
        found = {s: sorted(called[s]) or self.layout.declared_judges(s) for s in self.scorers}
        return {
            s: models for s, models in found.items() if models or self.layout.is_named_as_judge(s)
        }

    def sample(self, id: str, epoch: int) -> Sample:
        """Read one sample again. Raises `KeyError` if the log does not hold it."""
        return self.log.sample(id, epoch, position=self._positions.get((id, epoch)))

    @cached_property
    def _positions(self) -> dict[tuple[str, int], int]:
        return {(record.id, record.epoch): at for at, record in enumerate(self.records)}

    def due(self, scorer: str) -> list[Record]:
        """The records that ought to have a score from this scorer: all, or those of its split."""
        if (split := self.layout.splits.get(scorer)) is None:
            return self.records
        at = self.layout.labels.index(SPLIT)
        return [record for record in self.records if record.labels[at] == split]

    def cells(self, column: Column) -> list[Cell]:
        """The records that have a score from the column's scorer."""
        scorer, pick = column.scorer, column.pick
        if (scorer, column.key) not in self._cells:
            cells = [(r, r.values[scorer]) for r in self.records if scorer in r.values]
            if column.key is not None or None in map(itemgetter(1), cells):
                cells = [(record, pick(value)) for record, value in cells]
            self._cells[scorer, column.key] = cells
        return self._cells[scorer, column.key]

    def numbers(self, column: Column) -> list[float | None]:
        """What each of the column's `cells` stands for, or None where Inspect cannot tell."""
        numbers: list[float | None] = self.once(_converted, column)
        return numbers

    def facts_of(self, scan: object) -> list[Any]:
        """Raises the scan's failure, if it had one."""
        facts = self.facts[scan]
        if isinstance(facts, Exception):
            raise facts
        return facts

    def once(self, work: Callable[..., Any], *arguments: object) -> Any:
        """`work(self, *arguments)`, kept for the next check that asks."""
        key = (work, *arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *arguments)
        return self._worked_out[key]

    @property
    def private(self) -> bool:
        """Whether the user asked to keep the samples' text out of the run."""
        return bool(self.log.options.get("no_excerpts"))

    def quote(self, text: str) -> str:
        """Text from a sample, fit for a message: clipped and masked, or empty if `private`."""
        return "" if self.private else clip(masked(text[:_LONGEST_MASKED]))

    def what_if(self, blames: Sequence[Blame], value: float | None) -> str:
        """Words such as "accuracy 0.59", had the blamed scores been `value`, or left out if None.

        It is empty when no score is a plain average that can be worked out.
        """
        from ._recompute import what_if

        blamed = {(blame.id, blame.epoch) for blame in blames}
        scorers = {blame.scorer for blame in blames}

        def change(column: Column) -> Iterator[tuple[str, Any]]:
            for record, stored in self.cells(column):
                if (record.id, record.epoch) not in blamed:
                    yield record.id, stored
                elif value is not None:
                    yield record.id, value

        return what_if(self, scorers.pop() if len(scorers) == 1 else None, change)


def _converted(evidence: Evidence, column: Column) -> list[float | None]:
    values = list(map(itemgetter(1), evidence.cells(column)))
    if set(map(type, values)) <= {str, float, int, bool}:  # Few of them differ.
        return list(map({value: convert(value) for value in set(values)}.__getitem__, values))
    return list(map(convert, values))


def why_unread(faults: Iterable[str]) -> str:
    if not (every := list(faults)):
        return ""
    more = f"; and {len(every) - _MOST_UNREAD:,} more" if every[_MOST_UNREAD:] else ""
    return f"{plural(len(every), 'sample')} could not be read in full: " + (
        "; ".join(every[:_MOST_UNREAD]) + more
    )


def require(present: object, lack: str) -> None:
    """End the check as NOT_CHECKED, for the reason `lack`, unless something is present."""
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
