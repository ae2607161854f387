"""What a log's scores would have been without some samples."""

from collections.abc import Set
from contextlib import suppress

from ifixai_providers.logs import Log

from ._arithmetic import Unknown
from ._evidence import Evidence
from ._recompute import recompute
from ._scan import Record, scan
from ._score_columns import Scores
from ._score_table import ScoreTable

__all__ = ["Outcomes", "Record", "Scores", "headlines_without", "scan"]

Outcomes = ScoreTable
"""The name that 1.0 gave it."""


def headlines_without(
    log: Log, records: list[Record], left_out: Set[tuple[str, int]]
) -> list[tuple[str, str, float, float]]:
    """Each entry's name, first metric, its stored value, and its value without some samples.

    `records` are the facts of `scan`, and `left_out` holds ids with their epochs. The last number
    is NaN when no scored sample remains. An entry that cannot be recomputed is left out.
    """
    rest = [record for record in records if (record.id, record.epoch) not in left_out]
    touched = {id for id, _ in left_out}
    kept = Evidence(log, rest, partial=any(record.id in touched for record in rest))
    found = []
    for column in kept.layout.columns:
        for metric in column.metrics[:1]:
            with suppress(Unknown):
                value, _ = recompute(kept, column, metric)
                found.append((column.entry.name, metric.label, metric.value, value))
    return found
