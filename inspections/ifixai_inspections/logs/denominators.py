"""Is the score an average over everything that was meant to run?"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ifixai import FAIL, WARN, Finding, NotChecked
from ifixai_providers.logs import Has, Log, Sample

from ._arithmetic import convert, is_unscored
from ._blame import Blame, Fact
from ._evidence import Evidence, Findings, require
from ._findings import about_ids
from ._layout import Column, selection_size
from ._recompute import what_if
from ._rules import header_rule, log_rule, rule
from ._scan import EXCLUDED, Record
from ._signs import had_a_mishap, has_an_odd_score, only_in_samples
from ._wording import clip, figure, plural, tallied

FAMILY = "Denominators"

_NO_RESULTS = "the log has no results"
_LEFT_OUT = (
    "Somebody left these samples out after the run. State that, and why, beside the score; if "
    "the reason no longer holds, restore them."
)


@header_rule("DEN001", WARN, needs={Has.COUNTS})
def all_were_counted(log: Log) -> Iterator[Finding]:
    """The results count every selected sample.

    Why: when the results count other samples than were selected, the score describes a different
    test from the one that the log names.
    Fix: find what removed or added samples, and rerun the whole selection.
    """
    header = log.header
    if header.results is None or header.results.total_samples is None:
        raise NotChecked(_NO_RESULTS)
    selected, total = selection_size(header), header.results.total_samples
    if selected is None:
        raise NotChecked("the log does not say how many samples were selected")
    if selected * header.epochs != total:
        yield Finding(
            f"The run was to cover {plural(selected, 'sample')} x {plural(header.epochs, 'epoch')}"
            f" = {selected * header.epochs:,}, but the results count {total:,}",
            "results.total_samples",
            data={"scheduled": selected * header.epochs, "counted": total},
        )


def _errors_as_wrong(evidence: Evidence, errored: list[Blame]) -> str:
    def change(column: Column) -> Iterator[tuple[str, Any]]:
        yield from ((r.id, value) for r, value in evidence.cells(column) if not r.errored)
        due = {record.id for record in evidence.due(column.scorer)}
        yield from ((blame.id, 0) for blame in errored if blame.id in due)

    values = [v for r in evidence.records if r.errored for v in r.values.values()]
    if len(values) >= len(errored) and all(convert(value) == 0 for value in values):
        accuracy = evidence.what_if(errored, None)
        return "they are counted as 0" + (accuracy and f"; {accuracy} without them")
    accuracy = what_if(evidence, None, change)
    return accuracy and f"{accuracy} with errors counted as wrong"


@only_in_samples(had_a_mishap)
def _error_in(sample: Sample) -> str | None:
    return None if sample.error is None else clip(sample.error.message)


@log_rule(
    "DEN002",
    WARN,
    scan=_error_in,
    needs={Has.ERRORS},
    needs_samples=False,
    field="error",
    effect=_errors_as_wrong,
    doubt="errored",
    phrase="samples that ended in an error",
    explains=("DEN003", "DEN006"),
)
def none_errored(evidence: Evidence, errored: list[Fact[str]]) -> Findings:
    """No sample ended in an error.

    Why: an errored sample either drops out of the average or counts as 0. The first flatters the
    model, since the samples that fail are often the hard ones. The second blames it for the fault.
    Fix: run `inspect eval-retry`, or report the errors beside the score.
    """
    results = evidence.header.results
    if results is None:
        raise NotChecked(_NO_RESULTS)
    total, completed = results.total_samples, results.completed_samples
    counted = total is not None and completed is not None
    require(counted or evidence.records, "the log has neither counts nor sample records")
    expected = (total or 0) - len(results.stops)
    unfinished = expected - (completed or 0) if counted else 0
    if errored:
        fault = "ended in an error"
        if unfinished > len(errored):
            fault += f", and the results count {unfinished:,} as not completed"
        yield from (fact.blame(fact.value, fault=fault) for fact in errored)
    elif unfinished > 0:
        yield Finding(
            f"{unfinished:,} of {expected:,} samples did not complete"
            + _unfinished_as_wrong(evidence, expected),
            "results.completed_samples",
            data={"count": unfinished},
        )


def _unfinished_as_wrong(evidence: Evidence, expected: int) -> str:
    """The header alone gives this when each sample is one row."""
    for column in evidence.layout.columns[:1] if evidence.header.epochs == 1 else ():
        accuracy, scored = column.metric("accuracy"), column.entry.scored_samples
        if accuracy and scored and scored < expected:
            return f"; accuracy {figure(accuracy.value * scored / expected)} with them as wrong"
    return ""


@only_in_samples(has_an_odd_score)
def _reasons_unscored(sample: Sample) -> dict[str, str] | None:
    """Why each scorer left the sample unscored. Whoever excluded it gave the reason in the edit."""
    reasons = {}
    for scorer, score in sample.scores.items():
        if is_unscored(score.value):
            edits = (edit.provenance.reason for edit in score.history[::-1] if edit.provenance)
            if score.reason == EXCLUDED:
                reasons[scorer] = clip(": ".join(filter(None, (EXCLUDED, next(edits, None)))))
            else:
                reasons[scorer] = clip(score.reason or score.explanation or "")
    return reasons or None


@log_rule("DEN003", FAIL, scan=_reasons_unscored, needs_samples=False)
def all_were_scored(evidence: Evidence, facts: list[Fact[dict[str, str]]]) -> Findings:
    """Every sample was scored.

    A warning when some are unscored, and a failure when none is scored.

    Why: Inspect leaves an unscored sample out of the metrics, so the score covers only the
    samples that the scorer could handle.
    Fix: read the reason on those scores, repair the scorer, and run `inspect score`.
    """
    require(evidence.header.results, _NO_RESULTS)
    columns = [c for c in evidence.layout.columns if c.entry.unscored_samples is not None]
    require(columns, "the results do not count unscored samples")
    worst: dict[str, Column] = {}
    for column in sorted(columns, key=lambda column: column.entry.scored_samples or 0):
        if (column.entry.unscored_samples or 0) > 0:
            worst.setdefault(column.scorer, column)
    reasons = {(fact.id, fact.epoch): fact.value for fact in facts}
    for scorer, column in worst.items():
        unscored, scored = column.entry.unscored_samples or 0, column.entry.scored_samples
        rest = "" if scored is None else f"; the metrics cover the other {scored:,}"
        blames = [
            record.blame(reasons.get((record.id, record.epoch), {}).get(scorer, ""), scorer)
            for record, value in evidence.cells(column)
            if is_unscored(value)
        ]
        yield from blames
        excluded = [blame.detail for blame in blames if blame.detail.startswith(EXCLUDED)]
        why = tallied(excluded, evidence.quote) if excluded and not evidence.private else ""
        yield Finding(
            f"{clip(column.title)}: {plural(unscored, 'sample')} went unscored"
            + (why and f" ({why})")
            + ("; nothing was graded" if scored == 0 else rest),
            f"{column.where}.unscored_samples",
            FAIL if scored == 0 else WARN,
            {"scorer": scorer, "count": unscored, "scored": scored},
            fix=_LEFT_OUT if blames and len(excluded) == len(blames) else "",
        )


@rule(
    "DEN004",
    WARN,
    needs={Has.LIMITS},
    fault="hit a limit",
    field="limit",
    doubt="stopped by a limit",
    phrase="samples that a limit stopped",
)
@only_in_samples(had_a_mishap)
def none_hit_a_limit(sample: Sample) -> str | None:
    """No sample was stopped by a limit.

    It cannot see a limit that a scaffold enforces by itself.

    Why: a sample that runs out of messages, tokens, time or money is scored on unfinished work,
    so the score measures the limit as well as the model.
    Fix: raise the limit and rerun these samples, or state the limit beside the score.
    """
    return None if sample.limit is None else clip(sample.limit.type)


@log_rule(
    "DEN005",
    WARN,
    affects_score=False,
    fault="gave no answer (N) and counted as 0",
    field="{score}.value",
)
def none_abstained(evidence: Evidence) -> Findings:
    """No abstention is counted as a wrong answer.

    Why: the score N means that no answer was given, and a numeric metric counts it as 0. A model
    that declines then looks the same as one that is wrong.
    Fix: report the share of abstentions beside the score.
    """
    abstained: dict[str, dict[Record, None]] = {}
    for column in evidence.layout.columns:
        if column.numeric:
            found = [record for record, value in evidence.cells(column) if value == "N"]
            abstained.setdefault(column.scorer, {}).update(dict.fromkeys(found))
    for scorer in evidence.scorers if evidence.header.results is None else ():
        if evidence.layout.declares_numeric(scorer):
            abstained[scorer] = {r: None for r in evidence.records if r.values.get(scorer) == "N"}
    require(abstained, "no score feeds a built-in numeric metric")
    for scorer, records in abstained.items():
        yield from (record.blame(scorer=scorer) for record in records)


@log_rule("DEN006", WARN)
def epochs_are_whole(evidence: Evidence) -> Findings:
    """Each sample has all its epochs.

    Why: a reducer drops the epochs that errored or went unscored, and the header still counts the
    sample as scored. Its value then rests on fewer tries than the others.
    Fix: rerun the missing epochs with `inspect eval-retry`, or repair the scorer.
    """
    epochs = evidence.header.epochs
    require(epochs > 1, "the run has one epoch")
    require(evidence.header.eval.config.get("epochs_reducer") != [], "epochs are not reduced")
    require(evidence.scorers, "the log has no scorer")
    for scorer in evidence.scorers:
        short = {
            id: count
            for counts in _scored_epochs(evidence, scorer)
            for id, count in counts.items()
            if count < epochs - evidence.stops[id]
        }
        if short:
            yield from _lost_epochs(evidence, scorer, short)
            yield about_ids(
                evidence,
                list(short),
                f"{len(short):,} of {len(evidence.by_id):,} samples lost some of their epochs",
                f"scores.{scorer}",
                scorer=scorer,
                detail=tallied(f"{count} of {epochs} scored" for count in short.values()),
            )


def _lost_epochs(evidence: Evidence, scorer: str, ids: Iterable[str]) -> Iterator[Blame]:
    """The epochs without a value; or all of a sample's, where the lost ones left no record."""
    for id in ids:
        records = evidence.by_id[id]
        lost = [r for r in records if (v := r.values.get(scorer)) is None or is_unscored(v)]
        yield from (record.blame(scorer=scorer) for record in lost or records)


def _scored_epochs(evidence: Evidence, scorer: str) -> Iterator[Counter[str]]:
    """For each of the scorer's entries, how many epochs of each sample have a value."""
    columns = [column for column in evidence.layout.columns if column.scorer == scorer]
    whole = ((r, r.values[scorer]) for r in evidence.records if r.values.get(scorer) is not None)
    for cells in map(evidence.cells, columns) if columns else [whole]:
        yield Counter(record.id for record, value in cells if not is_unscored(value))
