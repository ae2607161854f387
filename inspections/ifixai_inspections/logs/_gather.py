"""One pass over a log for callers outside a run, which have no kernel to scan for them."""

from collections.abc import Iterable
from typing import Any

from ifixai import Unreadable
from ifixai_providers.logs import Log

from ._evidence import Evidence
from ._scan import scan as record
from ._spec import Scan


def gather(log: Log, scans: Iterable[Scan]) -> Evidence:
    """As in a run, a scan that raises loses its own facts and no others."""
    kept: dict[Scan, list[Any]] = {scan: [] for scan in scans if scan is not record}
    failed: dict[object, Exception] = {}
    active, records = list(kept.items()), []
    for sample in log.samples():
        records.append(record(sample))
        for scan, facts in active:
            try:
                if (fact := scan(sample)) is not None:
                    facts.append(fact)
            except Unreadable:
                raise
            except Exception as error:
                failed[scan] = error
                active = [each for each in active if each[0] is not scan]
    evidence = Evidence(log, records)
    evidence.facts.update([(record, records), *kept.items(), *failed.items()])
    return evidence
