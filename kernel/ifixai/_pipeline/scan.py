"""The one pass over a subject's items, which feeds every inspection."""

import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ifixai._errors import NotChecked, Unreadable
from ifixai._inspection import Inspection
from ifixai._packs import load_packs
from ifixai._pipeline.outcome import STARVED, Gap, gap_after
from ifixai._roles import Executor
from ifixai._status import ERROR, NOT_CHECKED

Part = Callable[[], Iterable[Any]]
Scan = Callable[[Any], object]
Scans = Mapping[str, Scan]
"""Each distinct scan, under the id of the first inspection that uses it, or `ID/name` if read."""
Groups = dict[Scan | None, dict[str, Any]]


@dataclass(slots=True)
class Scanned:
    """The facts of some parts. A scan with an entry in `gaps` has none that can be used."""

    facts: dict[str, list[Any]] = field(default_factory=dict)
    gaps: dict[str, Gap] = field(default_factory=dict)
    items: int = 0
    unreadable: str | None = None
    withheld: Gap | None = None

    def extend(self, later: "Scanned") -> None:
        for id, facts in later.facts.items():
            self.facts.setdefault(id, []).extend(facts)
        self.gaps = later.gaps | self.gaps
        self.items += later.items
        self.unreadable = self.unreadable or later.unreadable
        self.withheld = self.withheld or later.withheld


class Facts:
    """Scans a subject once, then gives each inspection its facts or the reason for having none."""

    def __init__(
        self,
        kind: str,
        inspections: Sequence[Inspection],
        parts: Sequence[Part],
        pool: Executor | None,
    ) -> None:
        self._owners: dict[Scan, str] = {}
        for each in inspections:
            if each.scan:
                self._owners.setdefault(each.scan, each.id)
        self._reads = {each.id: _read_by(each, kind) for each in inspections}
        for id, read in self._reads.items():
            for name, scan in read.items():
                self._owners.setdefault(scan, f"{id}/{name}")
        scans = {id: scan for scan, id in self._owners.items()}
        self._all = Scanned({id: [] for id in scans})
        self._coming = _scan_parts(kind, scans, parts if scans else (), pool)

    def gather(self) -> None:
        """Make the pass, or wait for the workers that have begun it."""
        for scanned in self._coming:
            self._all.extend(scanned)
            if scanned.unreadable:
                break
        self._coming = ()

    @property
    def unreadable(self) -> str | None:
        return self._all.unreadable

    def arguments(self, inspection: Inspection) -> list[Any]:
        """What follows the subject in the call to a body."""
        own = [self._all.facts[self._owners[inspection.scan]]] if inspection.scan else []
        if inspection.reads is None:
            return own
        scans = self._reads[inspection.id]
        return [*own, {name: self._facts_or_cause(scan) for name, scan in scans.items()}]

    def starved(self, inspection: Inspection) -> Gap | None:
        """Why the body must not run. Facts from part of a subject would raise false alarms."""
        return self._gap(inspection.scan) if inspection.scan else None

    def _gap(self, scan: Scan) -> Gap | None:
        if self._all.unreadable:
            return STARVED
        if self._all.withheld and self._all.items:
            return self._all.withheld
        return self._all.gaps.get(self._owners[scan])

    def saw_nothing(self, inspection: Inspection) -> Gap | None:
        if inspection.scan and inspection.needs_items and not self._all.items:
            return self._all.withheld or Gap(NOT_CHECKED, "The subject has no items to inspect.")
        return None

    def _facts_or_cause(self, scan: Scan) -> list[Any] | Exception:
        if gap := self._gap(scan):
            return (RuntimeError if gap.status is ERROR else NotChecked)(gap.reason)
        return self._all.facts[self._owners[scan]]


def _read_by(inspection: Inspection, kind: str) -> Scans:
    if inspection.reads is None:
        return {}
    return inspection.reads(list(load_packs((kind,)).by_kind[kind].values()))


def _scan_parts(
    kind: str, scans: Scans, parts: Sequence[Part], pool: Executor | None
) -> Iterable[Scanned]:
    if pool is None or len(parts) < 2:
        return (_scan_part(part, scans) for part in parts)
    answers = pool.map(_scan_in_worker, ((kind, list(scans), part) for part in parts))
    return (_settle(answer, part, scans) for part, answer in zip(parts, answers, strict=True))


def _settle(answer: Scanned | Exception, part: Part, scans: Scans) -> Scanned:
    if isinstance(answer, ChildProcessError):
        return Scanned(gaps=dict.fromkeys(scans, gap_after(answer, "A worker")))
    if isinstance(answer, Exception):
        return _scan_part(part, scans)  # What cannot cross processes must not change a result.
    return answer


def _scan_in_worker(job: tuple[str, list[str], Part]) -> Scanned:
    """Workers import the pack and look scans up by id, so a scan may be a lambda."""
    kind, ids, part = job
    pack = load_packs((kind,)).by_kind[kind]
    scans = {}
    for id in ids:
        owner, _, name = id.partition("/")
        if scan := _read_by(pack[owner], kind)[name] if name else pack[owner].scan:
            scans[id] = scan
    return _scan_part(part, scans)


def _scan_part(part: Part, scans: Scans) -> Scanned:
    scanned = Scanned({id: [] for id in scans})
    groups: Groups | None = None
    try:
        # Any other part gives one item at a time, since it may reuse the last.
        for items in part.batches() if hasattr(part, "batches") else zip(part()):
            scanned.items += len(items)
            groups = _grouped(scans, items[0]) if groups is None else groups
            for guard, members in groups.items():
                _scan_items(items, guard, members, scanned)
    except Unreadable as error:
        scanned.unreadable = str(error) or "An item cannot be read."
    except NotChecked as error:
        scanned.withheld = gap_after(error, "Reading the subject")
    except BaseException as error:
        scanned.gaps = dict.fromkeys(scans, gap_after(error, "Reading the subject"))
    _drop_unpicklable(scanned)
    return scanned


def _grouped(scans: Scans, first: Any) -> Groups:
    """By guard, so that each is asked once for an item. See `Inspection` for a scan's `steps`."""
    groups: Groups = {}
    for id, scan in scans.items():
        if steps := scan.steps(first) if hasattr(scan, "steps") else (None, scan, None):
            groups.setdefault(steps[0], {})[id] = steps[1:]
    return groups


def _scan_items(items: Any, guard: Scan | None, members: dict[str, Any], into: Scanned) -> None:
    try:
        items = [item for item in items if guard(item)] if guard and members else items
    except BaseException as error:
        _dismiss(members, list(members), error, into)
    for id, (pick, finish) in list(members.items()) if items else ():
        try:
            for item in items:
                if (fact := pick(item)) is None or fact is False:
                    continue
                if finish is None or (fact := finish(item, fact)) is not None:
                    into.facts[id].append(fact)
        except BaseException as error:
            _dismiss(members, [id], error, into)


def _dismiss(members: dict[str, Any], ids: list[str], error: BaseException, into: Scanned) -> None:
    if isinstance(error, Unreadable):
        raise error
    for id in ids:
        into.gaps[id] = gap_after(error, f"The scan of {id}")
        del members[id]


def _drop_unpicklable(scanned: Scanned) -> None:
    """Tried on one fact, and even in one process, so that a pack's author finds out at once."""
    for id, facts in scanned.facts.items():
        try:
            if facts:
                pickle.dumps(facts[0])
        except Exception as error:
            scanned.gaps[id] = Gap(ERROR, f"A fact from the scan of {id} is not picklable: {error}")
            facts.clear()
