"""Faults of the runs of tau-bench and tau2."""

from ifixai import WARN, Measure, Unverified
from ifixai_providers.logs import Sample

from ._evidence import Evidence, Findings
from ._findings import about_ids
from ._rules import log_rule, rule
from ._wording import plural

FAMILY = "tau-bench"

_HARNESS = "tau-bench"


@rule(
    "TAU001",
    WARN,
    harness=_HARNESS,
    fault="were scored 0 without being graded",
    field="limit",
    effect=lambda evidence, blames: (
        (rest := evidence.what_if(blames, None)) and f"{rest} without them"
    ),
    doubt="conversations that were never graded",
    direction="up",
    explains=("DEN004",),
)
def conversations_were_graded(sample: Sample) -> str | None:
    """Every conversation was graded.

    Why: a conversation that ends early gets 0 and nobody looks at the database, even if the
    agent had done all that was asked and the simulated user just kept talking.
    Fix: read how those conversations end. Raise tau2's `--max-steps`, or report them beside the
    score; tau-bench stops at 30 steps.
    """
    ending: str | None = sample.metadata["ungraded"]
    return ending


@log_rule("TAU002", WARN, harness=_HARNESS, explains=("DEN006",))
def trials_are_all_there(evidence: Evidence) -> Findings:
    """Every task has all its trials.

    pass^k, the chance that all of k tries pass, and pass@k, the chance that one does, are both
    measures of this check, so that neither is taken for the other. It cannot see tasks that
    were never selected, since the files do not give the size of the domain.

    Why: a run that was stopped leaves a file that looks whole. tau2 then averages over the quick
    tasks that ended first, and tau-bench counts each missing trial as a failure in pass^k.
    Fix: in tau2, run again with the same `--save-to`, which resumes. In tau-bench, run the missing
    tasks with `--task-ids`.
    """
    header, by_id = evidence.header, evidence.by_id
    for name, value in header.eval.metadata["chances"].items():
        yield Measure(name, value, len(by_id))
    tasks = header.eval.dataset.sample_ids or []
    absent = {id: header.epochs - len(by_id.get(id, ())) for id in tasks}
    if short := [id for id, count in absent.items() if count > 0]:
        missing = sum(absent[id] for id in short)
        planned = f"{plural(len(tasks), 'task')} x {plural(header.epochs, 'trial')}"
        opening = f"Of {planned}, the file lacks {plural(missing, 'conversation')}"
        yield about_ids(evidence, short, opening, "", count=missing)
    if not header.entries:
        raise Unverified("no conversation has a reward")
