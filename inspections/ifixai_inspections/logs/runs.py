"""Did the run finish, and is its record whole?"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ifixai import FAIL, WARN, Finding, NotChecked, inspection
from ifixai_providers.logs import Log

from ._evidence import Evidence, Findings, about_ids, check, require
from ._layout import Column, surplus_records
from ._recompute import what_if
from ._scan import Record
from ._wording import clip, in_order, listed, plural, some_ids, tallied

FAMILY = "Run integrity"


@inspection("RUN000", worst=FAIL, scan=lambda sample: None, needs_items=False, affects_score=True)
def log_is_readable(log: Log, facts: list[None]) -> Findings:
    """The log can be read.

    Why: nothing can be said for a score whose file is missing, cut short or damaged.
    Fix: fetch or copy the file again. If the run was killed while writing, run it again. A chat
    transcript is no log: name it `transcript:FILE`.
    """
    # The kernel fails this check when the provider or a part raises Unreadable.
    yield from ()


@inspection("RUN001", worst=FAIL, affects_score=True)
def run_finished(log: Log) -> Findings:
    """The run finished.

    A failure when it ended in an error, and a warning when it was cancelled or has not ended.

    Why: the samples that finish first are the quick ones, so a partial run is a biased one.
    Fix: finish it with `inspect eval-retry`, and audit the new log.
    """
    status, error = log.header.status, log.header.error
    if status == "error":
        cause = f": {clip(error.message)}" if error and error.message else ""
        yield Finding(f"The run ended in an error{cause}", "status")
    elif status == "started":
        yield Finding("The run has not ended: it is still going, or it crashed", "status", WARN)
    elif status != "success":
        yield Finding(f"The run's status is {clip(status)}", "status", WARN)


@inspection("RUN002", worst=WARN, affects_score=True)
def success_has_content(log: Log) -> Findings:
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


@check("RUN003", FAIL)
def none_counted_twice(evidence: Evidence) -> Findings:
    """No sample is counted twice.

    A sample that was run again and replaced its earlier record is in order.

    Why: a repeated record gives one sample double weight, and hides one that may be missing.
    Fix: give each sample its own id, do not merge logs by hand, and rerun.
    """
    twice = [
        id
        for id, records in evidence.by_id.items()
        if len(records) > 1 and len({record.epoch for record in records}) < len(records)
    ]
    if twice:
        yield about_ids(twice, f"{plural(len(twice), 'sample')} had two records for one epoch", "")
    repeats, results = evidence.log.repeats, evidence.header.results
    members = len(evidence.records) + sum(repeats.values()) - len(repeats)
    if repeats and results and results.total_samples == members:
        yield Finding(
            f"The results count {members:,} samples, but only {len(evidence.records):,} are "
            f"distinct: the archive repeats {listed(map(clip, sorted(repeats)))}",
            "results.total_samples",
            data={"count": len(repeats)},
        )


@check("RUN004", FAIL)
def records_match_counts(evidence: Evidence) -> Findings:
    """The log holds the samples that its results count.

    A failure when records are missing, and a warning when there are more than were counted.

    Why: the metrics cannot be checked against samples that are not there, and the missing ones
    may be the ones that went badly.
    Fix: find the complete log, or finish the run with `inspect eval-retry`.
    """
    held = len(evidence.records)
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


@check("RUN006", WARN, needs_samples=False)
def nothing_invalidated(evidence: Evidence) -> Findings:
    """Nothing was marked invalid.

    Why: somebody has already judged this work unsound, and the stored metrics still include it.
    Fix: rerun the invalidated samples with `inspect eval-retry`.
    """
    if evidence.notes("RUN006"):
        yield from evidence.report("RUN006", "got marked invalid", "invalidation")
    elif evidence.header.invalidated:
        yield Finding("The log is marked as invalidated", "invalidated")


@check("RUN007", WARN)
def no_extra_tries(evidence: Evidence) -> Findings:
    """No sample got extra tries.

    A sample that raised an error and finished on a later try is reported, with its first error.
    HTTP retries inside one model call are not.

    Why: when a bad reply is what raised the error, a retry is a second chance that the other
    samples did not get.
    Fix: read the errors under `error_retries`. If the model caused them, score those as wrong.
    """

    def both_sides(records: list[Record], _: str | None) -> str:
        retried = set(records)

        def average(side: bool) -> str:
            def only(column: Column) -> Iterator[tuple[str, Any]]:
                return ((r.id, v) for r, v in evidence.cells(column) if (r in retried) == side)

            return what_if(evidence, None, only, ("accuracy", "mean"))

        these, others = average(True), average(False)
        return these and f"{these} on these" + (others and f", {others} on the others")

    yield from evidence.report("RUN007", "finished only on a retry", "error_retries", both_sides)


@check("RUN008", WARN)
def one_model_answered(evidence: Evidence) -> Findings:
    """One model answered.

    Why: after a fallback, or when an alias moves during a run, the score belongs to a mixture of
    models and not to the one that the log names.
    Fix: pin a dated model, turn fallbacks off, and rerun these samples.
    """
    served = Counter(record.served for record in evidence.records if record.served)
    fell_back = set(evidence.noted("RUN008"))
    require(served or fell_back, "no sample names the model that replied")
    first_choice = {r.served for r in evidence.records if r.served and r not in fell_back}
    if len(first_choice) < 2:
        yield from evidence.report("RUN008", "fell back to another model", "output.model")
        return
    usual = min(first_choice, key=lambda model: (-served[model], model))
    others = [r for r in evidence.records if r in fell_back or r.served not in (None, usual)]
    detail = tallied(clip(record.served or "") for record in others)
    fault = f"came from another model than {clip(usual)}"
    yield evidence.finding(others, fault, "output.model", detail=detail)
