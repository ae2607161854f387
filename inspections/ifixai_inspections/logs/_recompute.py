"""An entry's metrics, worked out again from the records."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from math import isfinite, isinf, isnan, nan
from operator import itemgetter
from typing import Any

from ifixai_statistics import clustered_stderr, mean

from . import _arithmetic as arithmetic
from ._arithmetic import METRICS, Unknown, agree, counted, is_unscored, reduce
from ._converters import converter_explains
from ._evidence import Cell, Evidence
from ._layout import Column, Stored, why_unverifiable
from ._scan import Record
from ._wording import clip, figure, listed

Row = tuple[Record, float]
"""A number that a metric takes in, with the record whose metadata goes with it."""

_PARAMS = {"stderr": {"cluster"}, "bootstrap_stderr": {"num_samples", "seed"}}
_GROUPING_PARAMS = {"metric", "group_key", "all", "all_label", "name_template"}
_GROUP_NAME = "{group_name}"


def epochs_by_id(evidence: Evidence, column: Column) -> dict[str, list[Any]]:
    """The values that a reducer receives. Inspect withholds the ones that an operator excluded."""
    scorer = column.scorer
    grouped: dict[str, list[Any]] = {}
    for record, value in evidence.cells(column):
        if scorer not in record.excluded:
            grouped.setdefault(record.id, []).append(value)
    return grouped


def stored_reductions(evidence: Evidence, column: Column) -> dict[str, Any]:
    """Inspect's own reduced values. They cover all of a sample's epochs, never some."""
    namesakes = [
        reduction
        for reduction in (() if evidence.partial else evidence.log.reductions)
        if reduction.scorer == column.scorer and (reduction.reducer or "mean") == column.reducer
    ]
    if not namesakes:
        return {}
    # One reducer can run twice, with two pass marks. Entries and reductions are in one order.
    twins = [
        other
        for other in evidence.layout.columns
        if (other.title, other.reducer) == (column.title, column.reducer)
    ]
    reduction = namesakes[twins.index(column) * len(namesakes) // len(twins)]
    return {item.sample_id: column.pick(item.value) for item in reduction.samples}


def unconvertible(evidence: Evidence, column: Column) -> list[Cell]:
    numbers = evidence.numbers(column)
    if None not in numbers:
        return []
    return [cell for cell, n in zip(evidence.cells(column), numbers, strict=True) if n is None]


def zeroed(evidence: Evidence, column: Column) -> list[Cell]:
    """The values that a numeric metric took as 0 because no converter knew them."""
    cells: list[Cell] = evidence.once(unconvertible, column) if column.numeric else []
    reducer = column.reducer
    if cells and all("to_float" in metric.params for metric in column.numeric):
        # A metric's own converter sees what the reducer leaves: it keeps lists and dictionaries.
        converts = reducer and (reducer in arithmetic.AVERAGING or arithmetic.is_counting(reducer))
        cells = [cell for cell in cells if converts and isinstance(cell[1], str)]
    if not cells or reducer is None:
        return cells
    stored = evidence.once(stored_reductions, column)
    epochs = evidence.once(epochs_by_id, column)
    default = reducer if arithmetic.is_known(reducer) else "mean"
    converted = reducer != "mode" and any(
        not agree(counted(stored[id]), reduce(default, epochs[id]))
        for id in {record.id for record, _ in cells} & stored.keys()
    )
    return [] if converted else cells


def reweighted(evidence: Evidence, column: Column) -> bool:
    """Whether the mean reducer had its own converter, for values that Inspect's knows too."""
    if column.reducer != "mean" or evidence.once(unconvertible, column):
        return False
    shown = column.metric("accuracy", "mean")
    if shown is None:
        return False
    numbers = [n for n in evidence.once(_by_default, column).values() if not isnan(n)]
    if agree(shown.value, mean(numbers)):  # spares a sound log reading its reductions
        return False
    if any(column.scorer in record.edited for record in evidence.records):
        return False
    epochs, stored = evidence.once(epochs_by_id, column), evidence.once(stored_reductions, column)
    return epochs.keys() <= stored.keys() and converter_explains(
        [(values, counted(stored[id])) for id, values in epochs.items()]
    )


def has_own_converter(evidence: Evidence, column: Column) -> bool:
    """Whether a converter that the log omits stands between the scores and the numbers."""
    if evidence.once(unconvertible, column):
        return not evidence.once(zeroed, column)
    return bool(evidence.once(reweighted, column))


def _by_default(evidence: Evidence, column: Column) -> dict[str, float]:
    reducer = column.reducer or "mean"
    if reducer == "mean":  # Most logs have one epoch, which is its own mean.
        cells, numbers = evidence.cells(column), evidence.numbers(column)
        pairs = zip(cells, numbers, strict=True)
        alone = {record.id: n or 0.0 for (record, _), n in pairs if not record.excluded}
        if len(alone) == len(cells):
            return alone
    epochs = evidence.once(epochs_by_id, column)
    return {id: reduce(reducer, values) for id, values in epochs.items()}


def reduced(evidence: Evidence, column: Column) -> dict[str, float]:
    """Each sample's number under the column's reducer: Inspect's own, where ours is a guess."""
    reducer = column.reducer or "mean"
    if reducer in arithmetic.AVERAGING:
        determined = not (evidence.once(unconvertible, column) or evidence.once(reweighted, column))
    else:
        determined = arithmetic.is_known(reducer) and all(
            arithmetic.is_determined(reducer, values)
            for values in evidence.once(epochs_by_id, column).values()
        )
    if determined:
        numbers: dict[str, float] = evidence.once(_by_default, column)
        return numbers
    epochs, stored = evidence.once(epochs_by_id, column), evidence.once(stored_reductions, column)
    if not stored or not epochs.keys() <= stored.keys():
        raise Unknown(f"the log lacks the reduced values that the {clip(reducer)} reducer needs")
    return {id: counted(stored[id]) for id in epochs}


def rows(evidence: Evidence, column: Column) -> list[Row]:
    """What the column's metrics were computed over."""
    if column.reducer is None:
        found = [(record, counted(value)) for record, value in evidence.cells(column)]
    else:
        numbers = evidence.once(reduced, column)
        first = map(itemgetter(0), map(evidence.by_id.__getitem__, numbers))
        found = list(zip(first, numbers.values(), strict=True))
    if isfinite(sum(map(itemgetter(1), found))):
        return found
    if any(isinf(number) for _, number in found):
        raise Unknown("a score is infinite")
    return [row for row in found if not isnan(row[1])]


def recompute(evidence: Evidence, column: Column, metric: Stored) -> tuple[float, float]:
    """The value that a stored metric should have, and how far chance may move it from there."""
    own = evidence.header.harness.metrics
    if work := own.get(metric.label) or own.get(metric.name):
        values = [value for _, value in evidence.cells(column) if not is_unscored(value)]
        try:
            return work(values) if values else nan, 0.0
        except (TypeError, ValueError, ArithmeticError, LookupError):
            raise Unknown(f"the scores do not suit {clip(metric.label)}") from None
    if metric.kind is None:
        raise Unknown("a metric is custom")
    if metric.kind not in METRICS:
        raise Unknown(f"{clip(metric.kind)} is not recomputed")
    _require_known(metric.params, _PARAMS.get(metric.kind, set()))
    if metric.cluster is not None:
        _require_steady(evidence, column, metric.cluster)
    parts = [evidence.once(rows, column)]
    if metric.grouping is not None:
        _require_known(metric.grouping, _GROUPING_PARAMS)
        if parts[0] and not metric.covers_all:
            parts = _groups_behind(evidence, column, metric.name, metric.grouping)
    value = mean([_apply(evidence, metric, metric.kind, part) for part in parts])
    if metric.kind != "bootstrap_stderr":
        return value, 0.0
    resamples = metric.params.get("num_samples", 1000)
    if not isinstance(resamples, int) or not 1 <= resamples < 2**63:
        raise Unknown("num_samples is not a count")
    return value, arithmetic.bootstrap_slack(value, resamples)


def _require_known(params: dict[str, Any], known: set[str]) -> None:
    if others := sorted(params.keys() - known):
        raise Unknown(f"a metric has a parameter of its own ({clip(others[0])})")


def _require_steady(evidence: Evidence, column: Column, key: str) -> None:
    """A reduced row has the metadata of one of its epochs, and the log does not say which."""
    if column.reducer is not None and evidence.once(_varies, key):
        raise Unknown(f"a sample's {clip(key)} changes from epoch to epoch")


def _varies(evidence: Evidence, key: str) -> bool:
    ids = [record.id for record in evidence.records]
    pairs = zip(ids, map(str, labels(evidence, key, evidence.records)), strict=True)
    return len(set(pairs)) > len(evidence.by_id)


def _apply(evidence: Evidence, metric: Stored, kind: str, part: list[Row]) -> float:
    numbers = [number for _, number in part]
    if not numbers:
        return nan
    if metric.cluster is None:
        return METRICS[kind](numbers)
    clusters = labels(evidence, metric.cluster, (record for record, _ in part))
    if None in clusters:
        raise Unknown(f"a sample has no {clip(metric.cluster)} to cluster by")
    return clustered_stderr(numbers, clusters)


def labels(evidence: Evidence, key: str, records: Iterable[Record]) -> list[Hashable]:
    position = evidence.layout.labels.index(key)
    return [record.labels[position] for record in records]


def _groups_behind(
    evidence: Evidence, column: Column, name: str, grouping: dict[str, Any]
) -> list[list[Row]]:
    """The sets of rows whose metrics are averaged to give one item of `grouped`."""
    template = str(grouping.get("name_template", _GROUP_NAME))
    key = str(grouping.get("group_key"))
    _require_steady(evidence, column, key)
    groups = evidence.once(_groups, column, key, template)
    if grouping.get("all") == "groups" and name == grouping.get("all_label", "all"):
        if None not in groups:
            return list(groups.values())
    elif name in groups:
        return [groups[name]]
    raise Unknown("a group cannot be found in the samples' metadata")


def _groups(
    evidence: Evidence, column: Column, key: str, template: str
) -> dict[str | None, list[Row]]:
    everything = evidence.once(rows, column)
    groups: dict[str | None, list[Row]] = defaultdict(list)
    found = labels(evidence, key, (record for record, _ in everything))
    for row, label in zip(everything, found, strict=True):
        groups[None if label is None else template.replace(_GROUP_NAME, str(label))].append(row)
    return groups


def what_if(
    evidence: Evidence,
    scorer: str | None,
    change: Callable[[Column], Iterable[tuple[str, Any]]],
    *,
    any_scale: bool = False,
) -> str:
    """Words such as "accuracy 0.5" for each score, over the (id, value) pairs that `change` gives.

    It is empty when no score is a plain average that can be worked out. Unless `any_scale`, the
    changes take 0 for wrong and 1 for right, and so a mean of ratings is left out.
    """
    if why_unverifiable(evidence.header, len(evidence.records)):
        return ""
    phrases = []
    for column in evidence.layout.columns if any_scale else _of_shares(evidence):
        metric = column.metric("accuracy", "mean")
        if (
            scorer not in (None, column.scorer)
            or not metric
            or not _is_plain(evidence, column, metric)
        ):
            continue
        grouped: dict[object, list[Any]] = defaultdict(list)
        for position, (id, value) in enumerate(change(column)):
            grouped[id if column.reducer else position].append(value)
        numbers = [reduce(column.reducer or "mean", values) for values in grouped.values()]
        average = mean([number for number in numbers if not is_unscored(number)])
        if not isnan(average):
            phrases.append(f"{_describe(evidence, column, metric)} {figure(average)}")
    return listed(phrases, 3)


def _of_shares(evidence: Evidence) -> list[Column]:
    return [
        column
        for column in evidence.layout.columns
        if column.metric("accuracy")
        or all(0 <= counted(v) <= 1 for _, v in evidence.cells(column) if not is_unscored(v))
    ]


def _is_plain(evidence: Evidence, column: Column, metric: Stored) -> bool:
    reducer = column.reducer or "mean"
    return (
        not metric.params
        and arithmetic.is_known(reducer)
        and not evidence.once(unconvertible, column)
        and not evidence.once(reweighted, column)
        and (
            not arithmetic.is_counting(reducer)
            or arithmetic.is_determined(reducer, [value for _, value in evidence.cells(column)])
        )
    )


def _describe(evidence: Evidence, column: Column, metric: Stored) -> str:
    name = metric.kind if evidence.header.harness.name == "inspect" else clip(metric.label)
    if len(evidence.layout.columns) == 1:
        return str(name)
    reducer = "" if column.reducer in (None, "mean") else f" ({clip(str(column.reducer))})"
    return f"{clip(column.title)} {name}{reducer}"
