"""Comparing eval logs, named directly or by a run that audited them."""

from collections import Counter
from collections.abc import Sequence
from os.path import lexists

from ifixai import Inspected, NotChecked, Unreachable, Unreadable, UsageError
from ifixai_inspections.logs.outcomes import Outcomes, Scores
from ifixai_providers.logs import open_log

from ._comparison import Report, Series


def compare_logs(report: Report, a: Sequence[Inspected], b: Sequence[Inspected]) -> None:
    if len(a) == len(b) == 1:
        _compare(report, "", _read(a[0]), _read(b[0]))
        return
    in_a, in_b = _by_label(report, "A", a, b), _by_label(report, "B", b, a)
    for label in sorted(in_a.keys() | in_b.keys()):
        one, other = in_a.get(label, []), in_b.get(label, [])
        if len(one) == len(other) == 1:
            _compare(report, f"{label}/", _read(one[0]), _read(other[0]))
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


def _read(subject: Inspected) -> Outcomes:
    """A log that a run names must still be the one that the run signed for."""
    try:
        with open_log(subject.name, {}) as log:
            if subject.sha256 not in (None, log.sha256):
                raise UsageError(f"{subject.name} has changed since it was audited")
            return Outcomes(log)
    except (Unreadable, Unreachable, NotChecked) as error:
        moved = subject.sha256 and "://" not in subject.name and not lexists(subject.name)
        hint = "; compare runs from the folder in which they were made" if moved else ""
        raise UsageError(f"cannot compare {subject.name}: {error}{hint}") from None


def _compare(report: Report, prefix: str, a: Outcomes, b: Outcomes) -> None:
    if a.task != b.task:
        report.reasons.append(f"The tasks differ: {a.task} in A, {b.task} in B")
    report.reasons += [each for each in a.differences(b) if each not in report.reasons]
    for side, log, other in (("A", a, b), ("B", b, a)):
        report.notes += [f"{prefix}{side}: {fault}" for fault in log.faults]
        alone = [name for name in log.scores if name not in other.scores]
        report.notes += [f"{prefix}{name}: only {side} has this score" for name in alone]
    before = len(report.comparisons)
    for name in a.scores:
        if name in b.scores:
            report.add(prefix + name, _series(a.scores[name]), _series(b.scores[name]))
    if len(report.comparisons) == before:
        report.reasons.append(f"{a.task}: no sample has a numeric score in both logs")


def _series(scores: Scores) -> Series:
    return Series(scores.values, scores.bounds, scores.clusters)
