"""Did the run finish, and is its record whole?"""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from ifixai import FAIL, WARN, Finding, NotChecked, Unreadable, Unverified, inspection
from ifixai_providers.logs import Has, Log, Sample

from ._blame import Blame, Fact
from ._evidence import Evidence, Findings, require, why_unread
from ._findings import about_ids
from ._layout import Column, surplus_records, why_unverifiable
from ._recompute import what_if
from ._rules import header_rule, log_rule, rule
from ._signs import had_a_mishap, only_in_samples
from ._wording import clip, in_order, listed, plural, some_ids

FAMILY = "Run integrity"


@inspection("RUN000", worst=FAIL, scan=attrgetter("unread"), needs_items=False, affects_score=True)
def log_is_readable(log: Log, unread: list[str]) -> Findings:
    """The log can be read.

    If only one trial's file is damaged, this check fails and the other trials are still audited.

    Why: nothing can be said for a score whose file is missing, cut short or damaged.
    Fix: fetch or copy the file again. If the run was killed while writing, run it again. A chat
    transcript is no log: name it `transcript:FILE`.
    """
    # The kernel fails this check when the provider, a part or a check raises Unreadable.
    if unread:
        raise Unreadable(why_unread(unread))
    yield from ()


@header_rule("RUN001", FAIL, needs={Has.STATUS})
def run_finished(log: Log) -> Iterator[Finding]:
    """The run finished.

    A failure when it ended in an error, and a warning when it was cancelled or has not ended.

    Why: the samples that finish first are the quick ones, so a partial run is a biased one.
    Fix: finish it with `inspect eval-retry`, and audit the new log.
    """
    status, error = log.header.status, log.header.error
    if status == "error":
        cause = f": {clip(error.message)}" if error and error.message else ""
        cause = "" if log.options.get("no_excerpts") else cause
        yield Finding(f"The run ended in an error{cause}", "status")
    elif status == "started":
        yield Finding("The run has not ended: it is still going, or it crashed", "status", WARN)
    elif status != "success":
        yield Finding(f"The run's status is {clip(status)}", "status", WARN)


@header_rule("RUN002", WARN, needs={Has.STATUS, Has.COUNTS})
def success_has_content(log: Log) -> Iterator[Finding]:
    """A successful run has results and samples.

    Why: a log that claims success but has lost its results or its samples offers nothing to check
    the claim against.
    Fix: find the complete log. If scoring was put off, run `inspect score`.
    """
    header = log.header
    if header.status != "success":
        return
    if header.results is None:
        yield Finding("The run claims success but has no results", "results")
    elif (total := header.results.total_samples or 0) > 0:
        logged = header.eval.config.get("log_samples") is not False
        if logged and not log.records and not log.header_only:
            message = f"The results count {plural(total, 'sample')}, but the log holds none"
            yield Finding(message, "samples", data={"count": total})


@log_rule("RUN003", FAIL)
def none_counted_twice(evidence: Evidence) -> Findings:
    """No sample is counted twice.

    A sample that was run again and replaced its earlier record is in order.

    Why: a repeated record gives one sample double weight, and hides one that may be missing.
    Fix: give each sample its own id, do not merge logs by hand, and rerun.
    """
    if twice := evidence.duplicated:
        yield from (record.blame() for id in twice for record in evidence.by_id[id])
        opening = f"{plural(len(twice), 'sample')} had two records for one epoch"
        yield about_ids(evidence, twice, opening, "")
    repeats, results = evidence.log.repeats, evidence.header.results
    members = len(evidence.records) + sum(repeats.values()) - len(repeats)
    if repeats and results and results.total_samples == members:
        yield Finding(
            f"The results count {members:,} samples, but only {len(evidence.records):,} are "
            f"distinct: the archive repeats {listed(map(clip, sorted(repeats)))}",
            "results.total_samples",
            data={"count": len(repeats)},
        )


@log_rule("RUN004", FAIL, needs={Has.COUNTS})
def records_match_counts(evidence: Evidence) -> Findings:
    """The log holds the samples that its results count.

    A failure when records are missing, and a warning when there are more than were counted. A
    result of lm-eval, HELM or promptfoo that lacks some samples is not wrong, but cannot pass.

    Why: the metrics cannot be checked against samples that are not there, and the missing ones
    may be the ones that went badly.
    Fix: find the complete log, or finish the run with `inspect eval-retry`.
    """
    held = len(evidence.records)
    if why := why_unverifiable(evidence.header, held):
        raise Unverified(why)
    surplus = surplus_records(evidence.header, held)
    if surplus is None:
        raise NotChecked("the log has no results")
    if not surplus:
        return
    message = f"The results count {plural(held - surplus, 'sample')}, but the log holds {held:,}"
    absent = in_order(
        id
        for id in evidence.header.eval.dataset.sample_ids or ()
        if len(evidence.by_id.get(id, ())) < evidence.header.epochs - evidence.stops[id]
    )
    yield Finding(
        f"{message} (missing: {some_ids(absent)})" if absent else message,
        "samples",
        FAIL if surplus < 0 else WARN,
        {"count": abs(surplus), "ids": absent[:100]},
    )


@only_in_samples(had_a_mishap)
def _why_invalid(sample: Sample) -> str | None:
    return None if sample.invalidation is None else clip(sample.invalidation.reason or "")


@log_rule(
    "RUN006",
    WARN,
    scan=_why_invalid,
    needs={Has.EDITS},
    needs_samples=False,
    fault="got marked invalid",
    field="invalidation",
    doubt="marked invalid",
    phrase="samples that were marked invalid",
)
def nothing_invalidated(evidence: Evidence, marked: list[Fact[str]]) -> Findings:
    """Nothing was marked invalid.

    Why: somebody has already judged this work unsound, and the stored metrics still include it.
    Fix: rerun the invalidated samples with `inspect eval-retry`.
    """
    if marked:
        yield from (fact.blame(fact.value) for fact in marked)
    elif evidence.header.invalidated:
        yield Finding("The log is marked as invalidated", "invalidated")


def _both_sides(evidence: Evidence, blames: list[Blame]) -> str:
    retried = {(blame.id, blame.epoch) for blame in blames}

    def average(side: bool) -> str:
        def only(column: Column) -> Iterator[tuple[str, Any]]:
            cells = evidence.cells(column)
            return ((r.id, value) for r, value in cells if ((r.id, r.epoch) in retried) == side)

        return what_if(evidence, None, only, any_scale=True)

    these, others = average(True), average(False)
    return these and f"{these} on these" + (others and f", {others} on the others")


@rule(
    "RUN007",
    WARN,
    needs={Has.RETRIES},
    fault="finished only on a retry",
    field="error_retries",
    effect=_both_sides,
)
@only_in_samples(had_a_mishap)
def no_extra_tries(sample: Sample) -> str | None:
    """No sample got extra tries.

    A sample that raised an error and finished on a later try is reported, with its first error.
    HTTP retries inside one model call are not.

    Why: when a bad reply is what raised the error, a retry is a second chance that the other
    samples did not get.
    Fix: read the errors under `error_retries`. If the model caused them, score those as wrong.
    """
    retries = sample.error_retries
    return clip(retries[0].message) if retries and sample.error is None else None


def _answered_by(sample: Sample) -> tuple[str | None, str | None] | None:
    """The model that replied, and the one that the sample fell back to."""
    output = sample.output
    fallback = output.fallback or (sample.model_fallbacks[0] if sample.model_fallbacks else None)
    served = output.model if sample.error is None and output.choices else None
    # When a provider rejects a request, Inspect makes up the reply, under the requested name.
    rejected = served and output.choices[0].stop_reason in ("model_length", "content_filter")
    if served and rejected and sample.header.eval.model.endswith(served):
        served = None
    if fallback is None:
        return (served, None) if served else None
    return served or None, str(fallback.get("fallback_model", ""))


@log_rule("RUN008", WARN, scan=_answered_by, needs={Has.SERVED}, field="output.model")
def one_model_answered(
    evidence: Evidence, facts: list[Fact[tuple[str | None, str | None]]]
) -> Findings:
    """One model answered.

    It cannot see a change of model behind a name that stays the same.

    Why: after a fallback, or when an alias moves during a run, the score belongs to a mixture of
    models and not to the one that the log names.
    Fix: pin a dated model, turn fallbacks off, and rerun these samples.
    """
    require(facts, "no sample names the model that replied")
    answers = Counter([fact.value for fact in facts])
    first_choice = {served for served, fallback in answers if served and fallback is None}
    if len(first_choice) < 2:
        for fact in facts:
            if (fallback := fact.value[1]) is not None:
                yield fact.blame(clip(fallback), fault="fell back to another model")
        return
    counts = Counter([fact.value[0] for fact in facts])
    usual = min(first_choice, key=lambda model: (-counts[model], model))
    fault = f"came from another model than {clip(usual)}"
    for fact in facts:
        if fact.value != (usual, None):
            yield fact.blame(clip(fact.value[0] or ""), fault=fault)
