"""Does each score say what the scorer meant, and does the metric read it that way?"""

from collections.abc import Callable, Iterator
from math import isfinite, isnan
from typing import Any

from ifixai import FAIL, WARN, Finding
from ifixai_providers.logs import Has, Log, Sample, Score

from ._arithmetic import Unknown, is_counting, is_known
from ._blame import Blame, Fact
from ._evidence import Cell, Evidence, Findings, require
from ._layout import Column, layout_of, why_unverifiable
from ._numbers_in_text import part_matched, was_rounded
from ._recompute import reduced, reweighted, zeroed
from ._rules import header_rule, log_rule, rule
from ._sample_facts import HAS_SCORE, TEXT_MATCHED, text_matchers
from ._scan import Record
from ._signs import has_an_odd_score, only_in_samples
from ._wording import clip, quoted

FAMILY = "Scores"

_NO_VERDICT = "no verdict"


@log_rule("SCO001", WARN, fault="finished without this score", field="scores")
def every_scorer_ran(evidence: Evidence) -> Findings:
    """Every finished sample has every score.

    Why: a sample that lacks a scorer's score vanishes from that scorer's metrics, and no count
    shows it as unscored.
    Fix: have the scorer return a score for every sample, then run `inspect score`.
    """
    require(evidence.header.entries, "the results name no scorer")
    require(not why_unverifiable(evidence.header, len(evidence.records)), "samples are absent")
    for scorer in dict.fromkeys(entry.scorer for entry in evidence.header.entries):
        for record in evidence.due(scorer):
            if scorer not in record.values and not record.errored:
                yield record.blame(scorer=scorer)


@rule(
    "SCO002",
    FAIL,
    when=HAS_SCORE,
    fault="got a score that is not finite",
    field="{score}.value",
    doubt="broken score",
    phrase="scores that are not finite",
)
@only_in_samples(has_an_odd_score)
def scores_are_finite(sample: Sample) -> list[Blame] | None:
    """Scores are finite.

    NaN with a reason or an explanation marks an unscored sample, which DEN003 reports.

    Why: an infinite score swamps the metric, and a NaN or null without a reason drops the sample
    silently. Both point to a fault in the scorer.
    Fix: repair the scorer's arithmetic. To leave a sample out on purpose, give a reason.
    """
    found = []
    for scorer, score in sample.scores.items():
        value = score.value
        if not (isinstance(value, str) or value in (0, 1)) and _is_broken(value, score):
            # One broken member of a dictionary casts no doubt on the others.
            parts = value.items() if isinstance(value, dict) else ()
            members = tuple(key for key, part in parts if _is_broken(part, score)) or None
            found.append(Blame(quoted(value), scorer, members=members))
    return found or None


def _is_broken(value: Any, score: Score) -> bool:
    if isinstance(value, float):
        return not isfinite(value) and not (isnan(value) and _is_explained(score))
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return any(member is not None and _is_broken(member, score) for member in members)
    return value is None


def _is_explained(score: Score) -> bool:
    """`Score.unscored` gives NaN as the whole value, with a reason or just an explanation."""
    return bool(score.reason or (isinstance(score.value, float) and score.explanation))


@header_rule("SCO003", WARN, needs={Has.METRICS})
def every_scorer_has_a_metric(log: Log) -> Iterator[Finding]:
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


def _grader_failures(sample: Sample) -> list[Blame] | None:
    found = []
    for scorer, score in sample.scores.items():
        if score.reason in ("grader_failed", "grade_parse_failure") or (
            score.explanation and score.explanation.startswith("Grade not found in model output")
        ):
            found.append(Blame(_NO_VERDICT, scorer))
        elif isinstance(panel := score.metadata.get("panel"), dict) and panel.get("failures"):
            found.append(Blame("a panel member gave no verdict", scorer))
    return found or None


@log_rule(
    "SCO004",
    FAIL,
    scan=_grader_failures,
    needs={Has.EXPLANATIONS},
    when=HAS_SCORE,
    fault="met a grader failure",
    field="{score}.explanation",
    doubt="judge gave no verdict",
    phrase="samples on which the judge gave no verdict",
    explains=("DEN003", "DEN006", "SCO002", "GRD001", "GRD002", "GRD003"),
)
def graders_answered(evidence: Evidence, facts: list[Fact[list[Blame]]]) -> Findings:
    """The grader gave a verdict on every sample.

    It cannot see a scorer that hides its grader's failure behind an ordinary grade.

    Why: when a grade cannot be read, the harness drops the sample or marks it wrong. Either way
    the score then reflects the grader's failures.
    Fix: tighten the grading instructions or raise the grader's token limit, then score again.
    """
    for fact in facts:
        for blame in fact.value:
            if blame.detail == _NO_VERDICT or blame.scorer in evidence.judges:
                yield fact.place(blame)


@log_rule(
    "SCO005",
    FAIL,
    fault="got a score that is no number and counted as 0",
    field="{score}.value",
    doubt="label counted as 0",
    phrase="labels that were counted as 0",
)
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
    yield from _blame_cells(columns, lambda column: evidence.once(zeroed, column))


@log_rule("SCO006", FAIL, fault="got a score outside 0 to 1", field="{score}.value")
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
    yield from _blame_cells(columns, lambda column: _out_of_range(evidence, column))


def _out_of_range(evidence: Evidence, column: Column) -> list[Cell]:
    outside = {number for number in set(evidence.numbers(column)) if _is_outside(number or 0.0)}
    numbered = zip(evidence.cells(column), evidence.numbers(column), strict=True)
    cells = [cell for cell, number in numbered if number in outside] if outside else []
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


def _blame_cells(columns: list[Column], find: Callable[[Column], list[Cell]]) -> Findings:
    """One blame for each score, however many of its entries show the fault."""
    found: dict[tuple[str, Record], dict[str | None, Any]] = {}
    for column in columns:
        for record, value in find(column):
            found.setdefault((column.scorer, record), {})[column.key] = value
    for (scorer, record), values in found.items():
        yield record.blame(quoted([*values.values()][-1]), scorer, members=tuple(values))


def _if_right(evidence: Evidence, blames: list[Blame]) -> str:
    accuracy = evidence.what_if(blames, 1)
    return accuracy and f"{accuracy} if all of these were right"


@rule(
    "SCO007",
    WARN,
    needs={Has.REPLY, Has.EXPLANATIONS},
    when=HAS_SCORE,
    fault="gave no answer that the scorer could find",
    field="{score}",
    effect=_if_right,
    doubt="no answer extracted",
    phrase="replies in which the scorer found no answer",
)
def answers_were_extracted(sample: Sample) -> list[Blame] | None:
    """An answer was extracted from every reply.

    It cannot see a scorer of your own that does not say when it found no answer.

    Why: a reply in an unexpected format is marked wrong without being read, so the score mixes
    knowing the answer with following the format.
    Fix: read these replies. Loosen the pattern, or state the format more clearly in the prompt.
    """
    found = []
    for scorer, score in sample.scores.items():
        if _was_not_extracted(sample, scorer, score):
            found.append(Blame(scorer=scorer))
    return found or None


def _was_not_extracted(sample: Sample, scorer: str, score: Score) -> bool:
    if score.reason:
        return score.reason == "invalid_response_format"
    return (score.explanation or "").startswith("Scoring pattern not matched") or (
        score.answer == ""
        and score.value != "C"
        and layout_of(sample.header).kind(scorer) == "choice"
        and bool(sample.reply.strip())
    )


@rule(
    "SCO008",
    FAIL,
    needs={Has.REPLY, Has.TARGET},
    when=TEXT_MATCHED,
    fault="passed on part of a number",
    field="{score}.value",
    doubt="part of a number matched",
    phrase="passes on part of a number",
    explains=("GRD002",),
)
def numbers_matched_whole(sample: Sample) -> Iterator[Blame] | None:
    """A numeric target matched a whole number.

    A sample fails this when it was marked correct and its target occurs in the reply only inside
    other numbers.

    Why: `match` and `includes` compare text, so they accept 752, -52 or 0.52 for the target 52.
    Fix: use `match(numeric=True)`, then run `inspect score`.
    """
    target = sample.target
    ends_with_target = isinstance(target, str) and sample.reply.endswith(f" {target.strip()}")
    return None if ends_with_target else _partly_matched(sample)


def _partly_matched(sample: Sample) -> Iterator[Blame]:
    for scorer in text_matchers(sample):
        score = sample.scores[scorer]
        if score.value != "C" or score.history:
            continue
        targets = list(map(str.strip, sample.targets))
        if targets and (part := part_matched(sample.reply, targets)):
            numeric = layout_of(sample.header).options(scorer).get("numeric")
            if not (numeric and was_rounded(sample.reply, targets)):
                yield Blame(part[0], scorer, quote=part[1])


@rule(
    "SCO009",
    WARN,
    needs={Has.EDITS},
    when=HAS_SCORE,
    fault="had their score edited",
    field="{score}.history",
)
@only_in_samples(has_an_odd_score)
def scores_are_unedited(sample: Sample) -> list[Blame] | None:
    """Scores are as the scorer left them.

    It cannot see an edit that left no history, though MET001 may.

    Why: a score that was changed, zeroed or excluded after the run cannot be had again by running
    the task, and corrections tend to go one way.
    Fix: disclose the edits with the result, or repair the scorer and score every sample again.
    """
    found = []
    for scorer, score in sample.scores.items():
        if score.history:
            found.append(Blame(_describe_edit(score), scorer))
    return found or None


def _describe_edit(score: Score) -> str:
    authors = [edit.provenance.author for edit in score.history if edit.provenance]
    editors = ", ".join(dict.fromkeys(filter(None, authors))) or "an unnamed editor"
    return f"{quoted(score.history[0].value)} to {quoted(score.value)} by {clip(editors)}"
