"""Do the reported numbers follow from the samples, and how far can they be off?"""

from collections import Counter
from math import isfinite, isnan

from ifixai import FAIL, WARN, Finding, Measure, NotChecked, inspection
from ifixai_providers.logs import Log

from ._arithmetic import Unknown, agree, counted, mean, stderr
from ._doubt import CAUSES, Doubt, assess
from ._evidence import Evidence, Findings, check, require
from ._layout import Column, Stored, layout_of, surplus_records
from ._recompute import recompute, reweighted, rows
from ._wording import clip, figure, finite, listed, plural

FAMILY = "Metrics"

_NO_METRICS = "the log stores no metric"


@check("MET001", FAIL)
def metrics_follow(evidence: Evidence) -> Findings:
    """Stored metrics follow from the samples.

    Inspect's reducers and built-in metrics are worked out again from the scores in the log. A log
    names neither a reducer's own converter nor the package of a metric inside `grouped`, so a
    converter that looks like an edit, or a custom metric there with a built-in's name, fails too.

    Why: the header was changed, or scores were changed and the header was not. The number that
    readers see is not the one that the samples give.
    Fix: find out which side was changed. After editing scores, call `recompute_metrics`.
    """
    require(not _has_wrong_count(evidence), "the sample records do not match the counts (RUN004)")
    stored = sum(len(column.metrics) for column in evidence.layout.columns)
    require(stored, _NO_METRICS)
    findings, skipped = evidence.once(_discrepancies)
    yield from findings
    require(skipped.total() < stored, f"nothing can be recomputed: {listed(skipped)}")
    if skipped:
        yield Measure("recomputed", stored - skipped.total(), stored, data={"skipped": {**skipped}})


def _has_wrong_count(evidence: Evidence) -> bool:
    return bool(surplus_records(evidence.header, len(evidence.records)))


def _discrepancies(evidence: Evidence) -> tuple[list[Finding], Counter[str]]:
    """The findings, and how many metrics were skipped for each reason."""
    wrong: dict[str, list[tuple[Column, Stored, float]]] = {}
    skipped: Counter[str] = Counter()
    for column in evidence.layout.columns:
        for metric in column.metrics:
            try:
                value, slack = recompute(evidence, column, metric)
            except Unknown as reason:
                skipped[str(reason)] += 1
            else:
                if not agree(metric.value, value, slack):
                    wrong.setdefault(column.scorer, []).append((column, metric, value))
                elif evidence.once(reweighted, column):  # it rests on Inspect's reductions alone
                    skipped["the reducer has a converter of its own"] += 1
    return [_mismatch(scorer, found) for scorer, found in wrong.items()], skipped


def _mismatch(scorer: str, found: list[tuple[Column, Stored, float]]) -> Finding:
    phrases = (
        f"{_name(column, metric)} is stored as {metric.value:.7g} but the samples give {value:.7g}"
        for column, metric, value in found
    )
    column, metric, value = found[0]
    data = {
        "scorer": scorer,
        "count": len(found),
        "metric": metric.label,
        "stored": finite(metric.value),
        "recomputed": finite(value),
    }
    return Finding(f"{clip(scorer)}: {listed(phrases, 3)}", _where(column, metric), data=data)


def _name(column: Column, metric: Stored) -> str:
    reducer = f"({column.reducer})" if column.reducer not in (None, "mean") else None
    return clip(" ".join(filter(None, (column.key, metric.label, reducer))))


def _where(column: Column, metric: Stored) -> str:
    return f"{column.where}.metrics.{clip(metric.label)}"


@inspection("MET002", worst=FAIL, affects_score=True)
def metrics_are_finite(log: Log) -> Findings:
    """Metrics are finite.

    Why: a metric that is NaN, infinite or null is no result, and tables built from it may show a
    zero or a blank in its place.
    Fix: look for unscored samples or a division by zero in the metric, then score the log again.
    """
    columns = layout_of(log.header).columns
    require(any(column.metrics for column in columns), _NO_METRICS)
    broken: dict[str, list[tuple[Column, Stored]]] = {}
    for column in columns:
        for metric in column.metrics:
            if not isfinite(metric.value):
                broken.setdefault(column.scorer, []).append((column, metric))
    for scorer, found in broken.items():
        phrases = (
            f"{_name(column, metric)} is {'not a number' if isnan(metric.value) else 'infinite'}"
            for column, metric in found
        )
        data = {"scorer": scorer, "count": len(found)}
        yield Finding(f"{clip(scorer)}: {listed(phrases)}", _where(*found[0]), data=data)


@check("MET003", WARN)
def headline_survives(evidence: Evidence) -> Findings:
    """The headline survives its doubtful samples.

    A scheduled sample is doubtful when it has no record or no score, or when another check
    objects to it. The range counts every doubtful sample as wrong, then as right. It is a warning
    when either end lies more than 1.96 standard errors from the stored accuracy.

    Why: the error bar covers only the luck of the draw. Here the hidden faults outweigh it, so
    the true score may lie outside what readers are shown.
    Fix: deal with the causes that are listed and rerun those samples, or publish the range.
    """
    if not _has_wrong_count(evidence) and evidence.once(_discrepancies)[0]:
        raise NotChecked("the stored metrics do not follow from the samples (MET001)")
    bounded = 0
    for column in evidence.layout.columns:
        accuracy = column.metric("accuracy")
        if accuracy and (doubt := _doubt_in(evidence, column, accuracy)):
            bounded += 1
            yield from _headline(evidence, column, accuracy, doubt)
    require(bounded, "no score is a built-in accuracy over values from 0 to 1, averaged by epoch")


def _doubt_in(evidence: Evidence, column: Column, accuracy: Stored) -> Doubt | None:
    if column.reducer != "mean" or accuracy.params.keys() - {"to_float"}:
        return None
    try:
        # A metric's own converter is harmless only if it left the reduced values as they were.
        if accuracy.params and not agree(accuracy.value, mean(_numbers(evidence, column))):
            return None
        doubt = assess(evidence, column)
    except Unknown:
        return None
    unconverted = () if evidence.once(reweighted, column) else evidence.cells(column)
    values = {counted(value) for _, value in unconverted}
    values.update(*set(doubt.bounds.values()))
    in_range = all(0 <= value <= 1 for value in values if isfinite(value))
    return doubt if in_range else None


def _numbers(evidence: Evidence, column: Column) -> list[float]:
    return [number for _, number in evidence.once(rows, column)]


def _headline(evidence: Evidence, column: Column, accuracy: Stored, doubt: Doubt) -> Findings:
    value, doubtful = accuracy.value, doubt.causes.total()
    # An end that differs from the stored value only by rounding is that value.
    low, high = (value if agree(value, end) else end for end in (doubt.low, doubt.high))
    causes = [
        {"inspection": check, "cause": CAUSES[check], "count": count}
        for check, count in sorted(doubt.causes.items(), key=lambda item: (-item[1], item[0]))
    ]
    data = {
        "metric": "accuracy",
        "scorer": column.scorer,
        "doubtful": doubtful,
        "scheduled": doubt.scheduled,
        "epochs": evidence.header.epochs,
        "causes": causes,
    }
    yield Measure(
        column.entry.name, finite(value), doubt.samples, low, high, headline=True, data=data
    )
    if not doubtful:
        return
    margin = 1.96 * _standard_error(evidence, column)
    if abs(value - low) <= margin and abs(high - value) <= margin:
        return
    unit = "doubtful sample-epoch" if evidence.header.epochs > 1 else "doubtful sample"
    shown = f"{figure(value)} +/- {figure(margin)}" if isfinite(value) else "not a number"
    reasons = ", ".join(f"{cause['cause']}: {cause['count']:,}" for cause in causes)
    yield Finding(
        f"{clip(column.title)}: accuracy is reported as {shown}, but lies between {figure(low)} "
        f"and {figure(high)} given {plural(doubtful, unit)} ({reasons})",
        _where(column, accuracy),
        data={"scorer": column.scorer, "count": doubtful, "low": low, "high": high},
    )


def _standard_error(evidence: Evidence, column: Column) -> float:
    """The one that readers see, or else the usual one."""
    shown = column.metric("stderr") or column.metric("bootstrap_stderr")
    if shown and isfinite(shown.value):
        return shown.value
    try:
        numbers = _numbers(evidence, column)
    except Unknown:
        return 0.0
    return stderr(numbers) if numbers else 0.0
