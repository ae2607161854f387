"""A header's metrics, worked out again for other samples."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isnan, nan
from typing import Any, NamedTuple

from msgspec.structs import replace

from ifixai_statistics import mean
from ifixai_statistics.scores import METRICS, agree, is_known, is_unscored, reduce

from ._header import Entry, Header, Metric


class Scored(NamedTuple):
    id: str
    values: dict[str, Any]


_Work = Callable[[Sequence[Scored]], float]


def restated(
    pattern: Header, header: Header, before: Sequence[Scored], after: Sequence[Scored]
) -> tuple[list[Entry], list[str]]:
    """The entries of `pattern` over the samples `after`, and the metrics that were left out.

    A formula is trusted only if it gives what `header` stores from the samples `before`.
    """
    entries, dropped = [], []
    for entry in pattern.entries:
        metrics = {}
        for label, metric in entry.metrics.items():
            for work in _formulas(header, entry, label, metric):
                with suppress(TypeError, ValueError, ArithmeticError, LookupError):
                    stored = nan if metric.value is None else metric.value
                    if pattern is not header or agree(stored, work(before)):
                        metrics[label] = replace(metric, value=work(after))
                        break
            else:
                dropped.append(f"{label} of {entry.name}")
        numbers = _numbers(header, entry, after) if metrics else []
        scored = sum(not isnan(number) for number in numbers)
        counts = {"scored_samples": scored, "unscored_samples": len(numbers) - scored}
        entries.append(replace(entry, metrics=metrics, **counts))
    return entries, dropped


def _formulas(header: Header, entry: Entry, label: str, metric: Metric) -> list[_Work]:
    def over_numbers(formula: Callable[[Sequence[float]], float]) -> _Work:
        def work(samples: Sequence[Scored]) -> float:
            numbers = [n for n in _numbers(header, entry, samples) if not isnan(n)]
            return formula(numbers) if numbers else nan

        return work

    if metric.params or not is_known(entry.reducer or "mean"):
        return []
    if own := header.harness.metrics.get(label):
        return [lambda samples: own([v for _, v in _cells(entry, samples) if not is_unscored(v)])]
    name = (metric.name or label).rpartition("/")[2]
    if name in METRICS:
        return [over_numbers(METRICS[name])]
    # Most metrics agree with the mean when all the scores are alike.
    return [over_numbers(mean)] if header.entries and metric.value not in (0, 1) else []


def _cells(entry: Entry, samples: Sequence[Scored]) -> list[tuple[str, Any]]:
    cells = [(id, values[entry.scorer]) for id, values in samples if entry.scorer in values]
    picked = ((id, v.get(entry.name) if isinstance(v, dict) else v) for id, v in cells)
    return [(id, nan if value is None else value) for id, value in picked]


def _numbers(header: Header, entry: Entry, samples: Sequence[Scored]) -> list[float]:
    unreduced = header.eval.config.get("epochs_reducer") == []
    epochs: dict[object, list[Any]] = defaultdict(list)
    for position, (id, value) in enumerate(_cells(entry, samples)):
        epochs[position if unreduced else id].append(value)
    return [reduce(entry.reducer or "mean", values) for values in epochs.values()]
