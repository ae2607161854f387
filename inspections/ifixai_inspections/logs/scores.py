"""Does each score say what the scorer meant, and does the metric read it that way?"""

from collections.abc import Callable, Iterator
from math import isfinite
from typing import Any

from ifixai import FAIL, WARN, Finding, inspection
from ifixai_providers.logs import Log

from ._arithmetic import Unknown, counted, is_counting, is_known
from ._evidence import Cell, Evidence, Findings, check, require
from ._layout import Column, layout_of
from ._recompute import reduced, reweighted, what_if, zeroed
from ._scan import Record
from ._signs import TEXT_MATCHERS
from ._wording import clip, quoted, tallied

FAMILY = "Scores"


def _require_scores(evidence: Evidence) -> None:
    require(any(record.values for record in evidence.records), "no sample has a score")


@check("SCO001", WARN)
def every_scorer_ran(evidence: Evidence) -> Findings:
    """Every finished sample has every score.

    Why: a sample that lacks a scorer's score vanishes from that scorer's metrics, and no count
    shows it as unscored.
    Fix: have the scorer return a score for every sample, then run `inspect score`.
    """
    require(evidence.header.entries, "the results name no scorer")
    errored = set(evidence.noted("DEN002"))
    for scorer in dict.fromkeys(entry.scorer for entry in evidence.header.entries):
        if lacking := [r for r in evidence.records if scorer not in r.values and r not in errored]:
            yield evidence.finding(lacking, "finished without this score", "scores", scorer=scorer)


@check("SCO002", FAIL)
def scores_are_finite(evidence: Evidence) -> Findings:
    """Scores are finite.

    NaN with a reason is Inspect's mark for an unscored sample, which DEN003 reports.

    Why: an infinite score swamps the metric, and a NaN or null without a reason drops the sample
    silently. Both point to a fault in the scorer.
    Fix: repair the scorer's arithmetic. To leave a sample out on purpose, give a reason.
    """
    _require_scores(evidence)
    yield from evidence.report("SCO002", "got a score that is not finite", "{score}.value")


@inspection("SCO003", worst=WARN, affects_score=True)
def every_scorer_has_a_metric(log: Log) -> Findings:
    """Every scorer reports a metric.

    Why: a scorer without a metric leaves no number in the results, so whatever it found is
    missing from the summary that people read.
    Fix: give the scorer a metric, and check that a custom metric returns a value.
    """
    require(log.header.results, "the log has no results")
    scorers = layout_of(log.header).scorers
    require(scorers, "the log has no scorer")
    measured = {entry.scorer for entry in log.header.entries if entry.metrics}
    for scorer in scorers:
        if scorer not in measured:
            message = f"{clip(scorer)}: the results hold no metric for this scorer"
            yield Finding(message, "results.scores", data={"scorer": scorer})


@check("SCO004", FAIL)
def graders_answered(evidence: Evidence) -> Findings:
    """The grader gave a verdict on every sample.

    Why: when a grade cannot be read, Inspect drops the sample, or in older versions marks it
    wrong. Either way the score then reflects the grader's failures.
    Fix: tighten the grading instructions or raise the grader's token limit, then score again.
    """
    _require_scores(evidence)
    yield from evidence.report("SCO004", "met a grader failure", "{score}.explanation")


@check("SCO005", FAIL)
def scores_convert(evidence: Evidence) -> Findings:
    """Scores convert to numbers.

    Inspect knows C, P, I and N, yes and no, true and false, and numbers.

    Why: any other label, and any list or dictionary, silently counts as 0. A metric's `to_float`
    comes too late under a reducer that has converted the labels already.
    Fix: return C, I or a number; or give the reducer a `value_to_float`; or, for a dictionary,
    declare metrics for each key.
    """
    columns = [column for column in evidence.layout.columns if column.numeric]
    require(columns, "no score feeds a built-in numeric metric")
    fault = "got a score that is no number and counted as 0"
    yield from _by_scorer(evidence, columns, lambda column: evidence.once(zeroed, column), fault)


@check("SCO006", FAIL)
def accuracy_is_bounded(evidence: Evidence) -> Findings:
    """Accuracy inputs lie between 0 and 1.

    Why: accuracy is a plain mean with no bounds, so one score of 3 makes up for two wrong answers.
    Fix: scale the score to lie between 0 and 1, or report it with `mean`.
    """
    columns = [
        column
        for column in evidence.layout.columns
        if any(m.kind == "accuracy" and "to_float" not in m.params for m in column.metrics)
    ]
    require(columns, "no score feeds the built-in accuracy")
    fault = "got a score outside 0 to 1"
    yield from _by_scorer(evidence, columns, lambda column: _out_of_range(evidence, column), fault)


def _out_of_range(evidence: Evidence, column: Column) -> list[Cell]:
    cells = [cell for cell in evidence.cells(column) if _is_outside(counted(cell[1]))]
    reducer = column.reducer
    if not cells or reducer is None:
        return cells
    if is_known(reducer) and not (is_counting(reducer) or evidence.once(reweighted, column)):
        return cells
    # A pass mark, a converter or a custom reducer can turn ratings into shares for accuracy.
    try:
        numbers = evidence.once(reduced, column)
    except Unknown:
        return [] if is_counting(reducer) else cells
    return [cell for cell in cells if _is_outside(numbers[cell[0].id])]


def _is_outside(number: float) -> bool:
    return not -1e-9 <= number <= 1 + 1e-9 and isfinite(number)


def _by_scorer(
    evidence: Evidence, columns: list[Column], find: Callable[[Column], list[Cell]], fault: str
) -> Findings:
    found: dict[str, dict[Record, Any]] = {}
    for column in columns:
        found.setdefault(column.scorer, {}).update(find(column))
    for scorer, cells in found.items():
        if cells:
            detail = tallied(map(quoted, cells.values()))
            field = f"scores.{scorer}.value"
            yield evidence.finding(list(cells), fault, field, scorer=scorer, detail=detail)


@check("SCO007", WARN)
def answers_were_extracted(evidence: Evidence) -> Findings:
    """An answer was extracted from every reply.

    Why: a reply in an unexpected format is marked wrong without being read, so the score mixes
    knowing the answer with following the format.
    Fix: read these replies. Loosen the pattern, or state the format more clearly in the prompt.
    """

    def if_right(records: list[Record], scorer: str | None) -> str:
        unread = set(records)

        def change(column: Column) -> Iterator[tuple[str, Any]]:
            return ((r.id, 1 if r in unread else value) for r, value in evidence.cells(column))

        accuracy = what_if(evidence, scorer, change)
        return accuracy and f"{accuracy} if all of these were right"

    _require_scores(evidence)
    yield from evidence.report(
        "SCO007", "gave no answer that the scorer could find", "{score}", if_right
    )


@check("SCO008", FAIL)
def numbers_matched_whole(evidence: Evidence) -> Findings:
    """A numeric target matched a whole number.

    A sample fails this when it was marked correct and its target occurs in the reply only inside
    other numbers.

    Why: `match` and `includes` compare text, so they accept 752, -52 or 0.52 for the target 52.
    Fix: use `match(numeric=True)`, then run `inspect score`.
    """
    kinds = map(evidence.layout.kind, evidence.scorers)
    require(any(kind in TEXT_MATCHERS for kind in kinds), "no scorer is match or includes")
    yield from evidence.report("SCO008", "passed on part of a number", "{score}.value")


@check("SCO009", WARN)
def scores_are_unedited(evidence: Evidence) -> Findings:
    """Scores are as the scorer left them.

    Why: a score that was changed, zeroed or excluded after the run cannot be had again by running
    the task, and corrections tend to go one way.
    Fix: disclose the edits with the result, or repair the scorer and score every sample again.
    """
    _require_scores(evidence)
    yield from evidence.report("SCO009", "had their score edited", "{score}.history")
