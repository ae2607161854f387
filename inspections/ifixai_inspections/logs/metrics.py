"""Do the reported numbers follow from the samples?"""

from collections import Counter
from collections.abc import Iterator
from math import isfinite, isnan

from ifixai import FAIL, Finding, Measure, Unverified
from ifixai_providers.logs import Has, Log

from ._arithmetic import Unknown, agree
from ._evidence import Evidence, Findings, require
from ._layout import Column, Stored, layout_of, surplus_records, why_unverifiable
from ._recompute import recompute, reweighted
from ._rules import header_rule, log_rule
from ._wording import clip, finite, listed

FAMILY = "Metrics"

_NO_METRICS = "the log stores no metric"


@log_rule("MET001", FAIL, needs={Has.METRICS})
def metrics_follow(evidence: Evidence) -> Findings:
    """Stored metrics follow from the samples.

    Inspect's reducers and built-in metrics are worked out again from the scores in the log. A log
    names neither a reducer's own converter nor the package of a metric inside `grouped`, so a
    converter that looks like an edit, or a custom metric there with a built-in's name, fails too.

    Why: the header was changed, or scores were changed and the header was not. The number that
    readers see is not the one that the samples give.
    Fix: find out which side was changed. After editing scores, call `recompute_metrics`.
    """
    if why := why_unverifiable(evidence.header, len(evidence.records)):
        raise Unverified(why)
    require(not _has_wrong_count(evidence), "the sample records do not match the counts (RUN004)")
    stored = sum(len(column.metrics) for column in evidence.layout.columns)
    require(stored, _NO_METRICS)
    findings, skipped = evidence.once(_discrepancies)
    yield from findings
    require(skipped.total() < stored, f"nothing can be recomputed: {listed(skipped)}")
    if skipped:
        yield Measure("recomputed", stored - skipped.total(), stored, data={"skipped": {**skipped}})


def contradicted_scorers(evidence: Evidence) -> set[str]:
    """The scorers whose stored metrics are known not to follow from the samples."""
    if Has.METRICS not in evidence.header.has or _has_wrong_count(evidence):
        return set()
    return {finding.data["scorer"] for finding in evidence.once(_discrepancies)[0]}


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
    return Finding(f"{clip(scorer)}: {listed(phrases, 3)}", where_stored(column, metric), data=data)


def _name(column: Column, metric: Stored) -> str:
    reducer = f"({column.reducer})" if column.reducer not in (None, "mean") else None
    return clip(" ".join(filter(None, (column.key, metric.label, reducer))))


def where_stored(column: Column, metric: Stored) -> str:
    return f"{column.where}.metrics.{clip(metric.label)}"


@header_rule("MET002", FAIL, needs={Has.METRICS})
def metrics_are_finite(log: Log) -> Iterator[Finding]:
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
        yield Finding(f"{clip(scorer)}: {listed(phrases)}", where_stored(*found[0]), data=data)
