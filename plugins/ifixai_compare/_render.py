"""A comparison as JSON, and as text for a terminal."""

from collections.abc import Iterator
from typing import Any

from ._comparison import Comparison, Report

_IDS_SHOWN = 10
_VERDICTS = {"better": "B is better", "worse": "B is worse", "unclear": "no clear difference"}


def to_json(report: Report) -> dict[str, Any]:
    return {
        "schema": 1,
        "comparable": not report.reasons,
        "reasons": report.reasons,
        "notes": report.notes,
        "comparisons": [_comparison_json(*verdict) for verdict in report.verdicts()],
    }


def _comparison_json(comparison: Comparison, adjusted: float, verdict: str) -> dict[str, Any]:
    estimate = comparison.estimate
    low, high = comparison.doubt or (None, None)
    return {
        "name": comparison.name,
        "n": comparison.n,
        "a": comparison.a,
        "b": comparison.b,
        "difference": estimate.difference,
        "low": estimate.low,
        "high": estimate.high,
        "p": estimate.p,
        "p_adjusted": adjusted,
        "test": estimate.test,
        "verdict": verdict,
        "higher_is_better": comparison.higher_is_better,
        "better": comparison.better,
        "worse": comparison.worse,
        "unpaired": comparison.unpaired,
        "doubtful": {
            "count": comparison.doubtful,
            "low": low,
            "high": high,
            "could_explain": comparison.doubt_could_explain,
        },
    }


def to_lines(report: Report, a: str, b: str) -> Iterator[str]:
    verdicts = report.verdicts()
    summary = _summary(report)
    yield summary
    yield from (f"  {reason}" for reason in report.reasons)
    # Among many scores, only doubt about a difference that is claimed belongs at the top.
    leading = [c for c, _, verdict in verdicts if verdict != "unclear" or len(verdicts) == 1]
    yield from (f"  {c.name}: {doubt}" for c in leading if (doubt := _doubt(c)))
    yield from (f"  {note}" for note in report.notes)
    yield from ("", f"A: {a}", f"B: {b}")
    # Among many scores, those on which the sides agree throughout would bury the rest.
    moved = [each for each in verdicts if each[0].better or each[0].worse or len(verdicts) <= 5]
    for comparison, adjusted, verdict in sorted(moved, key=lambda each: each[1]):
        yield ""
        yield from _block(comparison, adjusted if len(verdicts) > 1 else None, verdict)
        if comparison not in leading and (doubt := _doubt(comparison)):
            yield f"  {doubt}"
    if len(moved) < len(verdicts):
        yield from ("", f"No sample changed in {len(verdicts) - len(moved)} of the scores.")
    yield from ("", summary)


def _doubt(comparison: Comparison) -> str:
    if not (comparison.doubt and comparison.doubt_could_explain):
        return ""
    low, high = comparison.doubt
    return (
        f"doubtful samples ({comparison.doubtful:,}) could explain the difference, "
        f"which they put between {low:+.3f} and {high:+.3f}"
    )


def _summary(report: Report) -> str:
    named: dict[str, list[str]] = {"worse": [], "better": [], "unclear": []}
    for comparison, _, verdict in report.verdicts():
        named[verdict].append(comparison.name)
    claims = [f"{side} on {_some(named[side])}" for side in ("worse", "better") if named[side]]
    if report.reasons:
        return "NOT COMPARABLE" + (f": B scores {', and '.join(claims)}" if claims else "")
    if not claims:
        return "NO CLEAR DIFFERENCE: chance could explain what differs"
    side = "worse" if named["worse"] else "better"
    claimed = [c for c, _, verdict in report.verdicts() if verdict == side]
    shaky = [comparison.name for comparison in claimed if comparison.doubt_could_explain]
    if len(shaky) == len(claimed):
        opening = f"{side.upper()}, BUT IN DOUBT: B scores {', and '.join(claims)}"
        return f"{opening}, but doubtful samples could explain the whole gap"
    but = f"; doubtful samples could explain the gap on {_some(shaky)}" if shaky else ""
    return f"{side.upper()}: B is {', and '.join(claims)}{but}"


def _block(comparison: Comparison, adjusted: float | None, verdict: str) -> Iterator[str]:
    estimate = comparison.estimate
    interval = "too few independent samples for an interval"
    if estimate.low is not None and estimate.high is not None:
        interval = f"95% interval {estimate.low:+.3f} to {estimate.high:+.3f}"
    corrected = "" if adjusted is None else f", {adjusted:.2g} after Holm's correction"
    unpaired = f", {comparison.unpaired:,} more on one side only" if comparison.unpaired else ""
    yield f"{comparison.name}: {_VERDICTS[verdict]}"
    yield f"  A {comparison.a:.3f}, B {comparison.b:.3f} ({comparison.n:,} paired{unpaired})"
    yield f"  B - A = {estimate.difference:+.3f}, {interval}"
    yield f"  p = {estimate.p:.2g} ({estimate.test} test){corrected}"
    for direction, ids in (("better", comparison.better), ("worse", comparison.worse)):
        if ids:
            yield f"  {len(ids):,} {direction} in B: {_some(ids)}"


def _some(names: list[str]) -> str:
    shown = ", ".join(names[:_IDS_SHOWN])
    return shown if len(names) <= _IDS_SHOWN else f"{shown} and {len(names) - _IDS_SHOWN:,} more"
