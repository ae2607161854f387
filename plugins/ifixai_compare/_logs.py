"""Comparing eval logs, named directly or by a run that audited them."""

from collections import Counter
from collections.abc import Sequence

from ifixai import Inspected
from ifixai_inspections.logs import Scores, ScoreTable

from ._comparison import Report, Series
from ._sides import Side


def compare_logs(report: Report, side_a: Side, side_b: Side) -> None:
    a, b = side_a.subjects("log"), side_b.subjects("log")
    if len(a) == len(b) == 1:
        _compare(report, "", side_a.table(a[0]), side_b.table(b[0]))
        return
    in_a, in_b = _by_label(report, "A", a, b), _by_label(report, "B", b, a)
    for label in sorted(in_a.keys() | in_b.keys()):
        one, other = in_a.get(label, []), in_b.get(label, [])
        if len(one) == len(other) == 1:
            _compare(report, f"{label}/", side_a.table(one[0]), side_b.table(other[0]))
        elif one and other:
            counts = f"A has {len(one)} and B has {len(other)}"
            report.reasons.append(f"Of logs for {label}, {counts}: compare two by name")
        else:
            report.reasons.append(f"Only {'A' if one else 'B'} has a log for {label}")


def _by_label(
    report: Report, side: str, logs: Sequence[Inspected], others: Sequence[Inspected]
) -> dict[str, list[Inspected]]:
    """Logs pair up by task, and by model too where a run has several logs of one task."""
    tasks = Counter(map(_task, logs)) | Counter(map(_task, others))
    labelled: dict[str, list[Inspected]] = {}
    for log in logs:
        if _task(log) is None:
            report.reasons.append(f"{side} could not read {log.name}")
        else:
            model = f" ({log.details.get('model')})" if tasks[_task(log)] > 1 else ""
            labelled.setdefault(f"{_task(log)}{model}", []).append(log)
    return labelled


def _task(log: Inspected) -> str | None:
    return log.details.get("task")


def _compare(report: Report, prefix: str, a: ScoreTable, b: ScoreTable) -> None:
    if a.task != b.task:
        report.reasons.append(f"The tasks differ: {a.task} in A, {b.task} in B")
    report.reasons += [each for each in a.differences(b) if each not in report.reasons]
    in_a, in_b = _reported(a), _reported(b)
    pairs = {name: name for name in in_a if name in in_b}
    if a.harness != b.harness and len(in_a) == len(in_b) == 1:
        pairs = dict(zip(in_a, in_b, strict=True))  # harnesses name one score differently
    for side, log, paired in (("A", a, pairs.keys()), ("B", b, pairs.values())):
        report.notes += [f"{prefix}{side}: {fault}" for fault in log.faults]
        report.notes += [
            f"{prefix}{side}: {id} failed, so doubts may be missed" for id in log.failed
        ]
        alone = [name for name in _reported(log) if name not in paired]
        report.notes += [f"{prefix}{name}: only {side} has this score" for name in alone]
    before = len(report.comparisons)
    for name, other in pairs.items():
        report.add(prefix + name, _series(a.scores[name]), _series(b.scores[other]))
    if len(report.comparisons) == before:
        report.reasons.append(f"{a.task}: no sample has a numeric score in both logs")


def _reported(table: ScoreTable) -> list[str]:
    """Without a metric, nothing says that a scorer's values are numbers to be averaged."""
    return [name for name, scores in table.scores.items() if scores.metric]


def _series(scores: Scores) -> Series:
    return Series(scores.values, scores.bounds, scores.clusters)
