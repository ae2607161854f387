"""Each score that a log reports, and how far it can be off."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any

from ifixai import WARN, Finding, Measure, NotChecked, Unverified, inspection
from ifixai_providers.logs import Log
from ifixai_statistics import mean, stderr

from ._arithmetic import Unknown, agree
from ._doubt import Doubt, assess, gaps
from ._evidence import Evidence, require
from ._layout import Column, Stored, why_unverifiable
from ._recompute import reweighted, rows
from ._rules import Peers, Read
from ._scan import Record, scan
from ._spec import Spec, why_no_samples
from ._wording import clip, figure, finite, plural
from .metrics import contradicted_scorers, where_stored

FAMILY = "Metrics"

_NAMED_AS_MEAN = re.compile(r"acc|mean|av(?:era)?g|rate|match|pass|resolved|reward", re.IGNORECASE)
_CONTRADICTED = "the stored metrics do not follow from the samples (MET001)"
_NOT_A_MEAN = "it is no plain mean of scores from 0 to 1"

_doubts = Peers(lambda spec: spec.doubt)


def _headline_survives(log: Log, records: list[Record], read: Read) -> Iterator[Finding | Measure]:
    """The headline survives its doubtful samples.

    A scheduled sample is doubtful when it has no record or no score, or when any installed check
    casts doubt on it, selected or not. The range counts each as wrong, then as right, as far as its
    doubt allows: a right answer marked wrong can only raise the score. It is a warning when either
    end lies more than 1.96 standard errors from the stored score. It cannot see a fault that no
    check finds, and only a mean of scores from 0 to 1 has a range.

    Why: the error bar covers only the luck of the draw. Here the hidden faults outweigh it, so
    the true score may lie outside what readers are shown.
    Fix: deal with the causes that are listed and rerun those samples, or publish the range.
    """
    evidence = _doubts.evidence(log, read)
    columns = [column for column in evidence.layout.columns if column.metrics]
    if why := why_unverifiable(log.header, len(records)) if records else why_no_samples(log):
        yield from (_stored_only(evidence, column, why) for column in columns)
        raise Unverified(why)
    incomplete, contradicted = gaps(evidence, _doubts.specs), contradicted_scorers(evidence)
    bounded = 0
    for column in columns:
        if column.scorer in contradicted:
            yield _stored_only(evidence, column, _CONTRADICTED, incomplete)
        elif doubt := _doubt_in(evidence, column, _doubts.specs):
            bounded += 1
            yield from _with_range(evidence, column, doubt, incomplete)
        else:
            yield _stored_only(evidence, column, _NOT_A_MEAN, incomplete)
    require(not contradicted, _CONTRADICTED)
    require(bounded, "no score is a plain mean of values from 0 to 1")
    if incomplete:
        raise NotChecked(f"the range is incomplete: {'; '.join(incomplete)}")


headline_survives = replace(
    inspection("MET003", worst=WARN, scan=scan, affects_score=True)(_headline_survives),
    reads=_doubts.reads,
)


def _measure(evidence: Evidence, column: Column, n: int, **data: Any) -> Measure:
    metric = column.lead
    label = "accuracy" if metric.kind == "accuracy" and metric.covers_all else metric.label
    about = {"metric": label, "scorer": column.scorer, "epochs": evidence.header.epochs}
    if column.reducer not in (None, "mean"):
        about["reducer"] = column.reducer
    if not data.get("incomplete"):
        data.pop("incomplete", None)
    return Measure(column.entry.name, finite(metric.value), n, headline=True, data=about | data)


def _stored_only(
    evidence: Evidence, column: Column, why: str, incomplete: Sequence[str] = ()
) -> Measure:
    results = evidence.header.results
    planned = (results.total_samples or 0) // evidence.header.epochs if results else 0
    n = column.entry.scored_samples or len(evidence.by_id) or planned
    return _measure(evidence, column, n, no_range=why, incomplete=list(incomplete))


def _doubt_in(evidence: Evidence, column: Column, rules: Sequence[Spec]) -> Doubt | None:
    try:
        if not _is_mean(evidence, column, column.lead):
            return None
        doubt = assess(evidence, column, rules)
    except Unknown:
        return None
    unconverted = () if evidence.once(reweighted, column) else evidence.numbers(column)
    values = {number or 0.0 for number in set(unconverted)}
    values.update(*set(doubt.bounds.values()))
    in_range = all(0 <= value <= 1 for value in values if isfinite(value))
    return doubt if in_range else None


def _is_mean(evidence: Evidence, column: Column, metric: Stored) -> bool:
    """A metric that is not built in counts as a mean where its value shows it to be one."""
    if column.reducer != "mean" and (column.reducer is not None or evidence.stops):
        return False
    if not metric.covers_all or metric.is_spread:
        return False
    if metric.kind in ("accuracy", "mean"):
        if not metric.params:
            return True
        if metric.params.keys() - {"to_float"}:
            return False
    elif metric.value in (0, 1) and not _NAMED_AS_MEAN.search(metric.label):
        return False  # Most metrics agree with the mean when all the scores are alike.
    # A metric's own converter is harmless only if it left the reduced values as they were.
    return agree(metric.value, mean(_numbers(evidence, column)))


def _numbers(evidence: Evidence, column: Column) -> list[float]:
    return [number for _, number in evidence.once(rows, column)]


def _with_range(
    evidence: Evidence, column: Column, doubt: Doubt, incomplete: list[str]
) -> Iterator[Finding | Measure]:
    metric = column.lead
    value, doubtful = metric.value, doubt.causes.total()
    # An end that differs from the stored value only by rounding is that value.
    low, high = (value if agree(value, end) else end for end in (doubt.low, doubt.high))
    ranked = sorted(doubt.causes.items(), key=lambda item: (-item[1], item[0]))
    measure = _measure(
        evidence,
        column,
        doubt.samples,
        doubtful=doubtful,
        scheduled=doubt.scheduled,
        causes=[{**cause._asdict(), "count": count} for cause, count in ranked],
        incomplete=incomplete,
    )
    yield replace(measure, low=low, high=high)
    if not doubtful:
        return
    margin = 1.96 * _standard_error(evidence, column)
    if abs(value - low) <= margin and abs(high - value) <= margin:
        return
    unit = "doubtful sample-epoch" if evidence.header.epochs > 1 else "doubtful sample"
    shown = f"{figure(value)} +/- {figure(margin)}" if isfinite(value) else "not a number"
    reasons = ", ".join(f"{cause.cause}: {count:,}" for cause, count in ranked)
    harness = evidence.header.harness
    yield Finding(
        f"{clip(column.title)}: {clip(measure.data['metric'])} is reported as {shown}, but lies "
        f"between {figure(low)} and {figure(high)} given {plural(doubtful, unit)} ({reasons})",
        harness.where(None, where_stored(column, metric)),
        data={"scorer": column.scorer, "count": doubtful, "low": low, "high": high},
        fix=harness.advice.get("MET003", ""),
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
