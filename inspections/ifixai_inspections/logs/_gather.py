"""One pass over a log for callers outside a run, which have no kernel to scan for them."""

from collections.abc import Iterable
from typing import Any

from ifixai import Unreadable
from ifixai_providers.logs import Log, Sample

from ._evidence import Evidence
from ._scan import scan as record
from ._spec import RuleScan, Scan, Steps


def gather(log: Log, scans: Iterable[Scan]) -> Evidence:
    """As in a run, a scan that raises loses its own facts and no others."""
    kept: dict[Scan, list[Any]] = {scan: [] for scan in scans if scan is not record}
    failed: dict[object, Exception] = {}
    active: list[tuple[Scan, Steps]] | None = None
    records = []
    for sample in log.samples():
        records.append(record(sample))
        if active is None:
            active = [(scan, steps) for scan in kept if (steps := _steps(scan, sample))]
        for scan, (guard, pick, finish) in active:
            try:
                if (guard and not guard(sample)) or (fact := pick(sample)) is None or fact is False:
                    continue
                if finish is None or (fact := finish(sample, fact)) is not None:
                    kept[scan].append(fact)
            except Unreadable:
                raise
            except Exception as error:
                failed[scan] = error
                active = [each for each in active if each[0] is not scan]
    evidence = Evidence(log, records)
    evidence.facts.update([(record, records), *kept.items(), *failed.items()])
    return evidence


def _steps(scan: Scan, first: Sample) -> Steps | None:
    return scan.steps(first) if isinstance(scan, RuleScan) else (None, scan, None)
