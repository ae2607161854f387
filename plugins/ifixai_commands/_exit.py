"""From a run's results to an exit code."""

from collections.abc import Iterator
from functools import cache

from ifixai import FAIL, PASS, WARN, Run, Status, catalogue
from ifixai.commands import Exit, say

FAIL_ON = ("warn", "fail", "score")


def exit_code(run: Run, fail_on: str | None, exit_zero: bool) -> Exit:
    if not run.sealed or run.status not in (PASS, WARN, FAIL):
        return Exit.NO_VERDICT
    if run.status is PASS or exit_zero:
        return Exit.OK
    status = Status.worst(_bearing_on_scores(run)) if fail_on == "score" else run.status
    if status is FAIL:
        return Exit.FAIL
    if status is WARN and fail_on != "fail":
        return Exit.WARN
    if run.unverified:
        say("Part of the evidence could not be checked, so --fail-on does not let this run pass.")
        return Exit.NO_VERDICT
    if run.status is FAIL:
        say("A check failed, but cannot change a number, so --fail-on score lets it pass.")
    return Exit.OK


def _bearing_on_scores(run: Run) -> Iterator[Status]:
    """A subject with no score, such as a contract, is held to FAIL, or it could never fail."""
    has_scores = cache(lambda kind: any(each.entry.affects_score for each in catalogue(kind)))
    scored = {subject.name for subject in run.subjects if has_scores(subject.kind)}
    for result, _ in run.condensed():
        if not result.findings or result.waiver is not None:
            continue
        always = result.unreadable or scored.isdisjoint(result.subjects)
        for finding in result.findings:
            counts = finding.affects_score or (always and finding.status is FAIL)
            if counts and finding.baseline != "known":
                yield finding.status or result.status
