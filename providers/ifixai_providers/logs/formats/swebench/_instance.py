"""One instance: what each part of the run says of it, and the sample that this makes."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from ifixai import Unreadable
from ifixai_providers.logs import Sample, Score
from ifixai_providers.logs.formats._agents import Transcript, text_at
from ifixai_providers.logs.reading import Source

from ._records import Details
from ._trajectories import Trajectory, ending, read_trajectory

SCORER = "resolved"
GRADED = ("resolved", "unresolved", "empty")

_NOT_APPLIED = ">>>>> Patch Apply Failed"
_MOST_TESTS = 20


class Instance(Struct):
    """`outcome` is one of `GRADED`, or else why the evaluation gave no verdict."""

    id: str
    outcome: str | None = None
    reason: str | None = None
    patch: str | None = None
    has_other_patch: bool = False
    exit_status: str | None = None
    details: Details | None = None
    trajectory: Source | None = None
    evaluated_patch: Source | None = None
    evaluation_log: Source | None = None
    unread: str | None = None


def load(instances: Iterable[Instance]) -> Iterator[Sample]:
    return map(_sample, instances)


def _sample(instance: Instance) -> Sample:
    transcript, status, message, patch = Transcript(), instance.exit_status, "", instance.patch
    unread = instance.unread
    if instance.trajectory:
        try:
            trajectory = read_trajectory(instance.trajectory)
        except Unreadable as fault:
            if instance.trajectory.is_alone:
                raise
            trajectory, unread = Trajectory(), unread or str(fault)
        transcript, info = trajectory.transcript(), trajectory.info
        status = info.exit_status or status
        # Before 2.0, mini-swe-agent submitted the message of the exception.
        message = (
            info.exception_str
            or ("" if "diff " in (info.submission or "") else info.submission)
            or ""
        )
        patch = info.submission if patch is None else patch
    error, limit = ending(status, message)
    outcome, explanation = instance.outcome, _test_results(instance.details)
    if outcome not in (None, *GRADED) and instance.evaluation_log:
        log = text_at(instance.evaluation_log)
        if _NOT_APPLIED in log:  # the harness calls this an error, but it is the patch's fault
            outcome, explanation = "unresolved", log[log.index(_NOT_APPLIED) :]
    failure = None if outcome in (None, *GRADED) else instance.reason or outcome
    scores = {}
    if outcome:
        scores[SCORER] = Score(float(outcome == "resolved"), patch, explanation)
    return transcript.sample(
        instance.id,
        scores=scores,
        error=error or (failure and f"the evaluation gave no verdict: {failure}"),
        limit=limit,
        unread=unread,
        metadata={
            "instance": instance.id,
            "patch": "" if patch is None and outcome == "empty" else patch,
            "exit_status": status,
            "outcome": outcome,
            "evaluation_failure": failure,
            "conflict": _conflict(instance),
        },
    )


def _test_results(details: Details | None) -> str | None:
    lines = []
    for group, tests in details.tests_status.items() if details else ():
        if tests.success or tests.failure:
            lines.append(f"{group}: {len(tests.success)} passed, {len(tests.failure)} failed")
            lines += [f"FAILED {name}" for name in tests.failure[:_MOST_TESTS]]
    return "\n".join(lines) or None


def _conflict(instance: Instance) -> str | None:
    """Where two records of the instance cannot both be true."""
    details, outcome, patch = instance.details, instance.outcome, instance.patch
    is_resolved = outcome == "resolved"
    if details and outcome in GRADED and details.resolved != is_resolved:
        return "its own report.json has the other verdict"
    needed = (
        [details.tests_status.get(g) for g in ("FAIL_TO_PASS", "PASS_TO_PASS")] if details else []
    )
    if is_resolved and any(tests and tests.failure for tests in needed):
        return "it is resolved, though a required test failed"
    if is_resolved and patch is not None and not patch.strip():
        return "it is resolved, though its prediction has no patch"
    if outcome == "empty" and patch and patch.strip():
        return "the report calls its patch empty, and the prediction has one"
    if patch and (evaluated := instance.evaluated_patch):
        with evaluated.whole() as content:
            if content.split() != patch.encode(errors="replace").split():
                return "the patch that was evaluated is not the prediction's"
    return "it has two predictions with different patches" if instance.has_other_patch else None
