"""Faults of Harbor's jobs, and of Terminal-Bench's runs."""

import re
from collections import Counter
from collections.abc import Iterator
from math import isclose, isnan

from ifixai import FAIL, WARN, Finding, Measure, Unverified
from ifixai_providers.logs import Has, Log, Sample

from ._blame import Blame, Fact, When
from ._evidence import Evidence, Findings, require
from ._rules import header_rule, log_rule, rule
from ._sample_facts import fails, passes
from ._wording import plural

FAMILY = "Harbor"

_BOTH = ("harbor", "terminal-bench")
_TESTS_RAN = re.compile(
    r"test session starts|\b\d+ (?:passed|failed|errors?)\b|^Ran \d+ test", re.M
)
_NO_RUNNER = re.compile(
    r"\b(?:uvx?|pytest): (?:command )?not found|No module named '?pytest\b"
    r"|\.local/bin/env: No such file"
)
_NO_NETWORK = re.compile(
    r"Could not resolve host|Temporary failure (?:in name resolution|resolving)"
    r"|error: (?:Failed to (?:fetch|download)|Request failed)|No space left on device"
)
_ENDING = 1500


@rule(
    "HRB001",
    WARN,
    harness=_BOTH,
    needs={Has.EXPLANATIONS},
    fault="failed because the verifier could not start its tests",
    field="{score}",
    effect=lambda evidence, blames: (
        (rest := evidence.what_if(blames, None)) and f"{rest} without them"
    ),
    doubt="trials whose tests never ran",
    direction="up",
    explains=("DEN002",),
)
def verifier_ran(sample: Sample) -> Blame | None:
    """The verifier ran its tests.

    It looks at the end of a failed trial's verifier output for a missing `uv` or `pytest`, a
    failed download or a full disk, where no test is on record. It cannot see whether the agent
    broke the machine first.

    Why: most test scripts install their runner first, and write a reward of 0 if anything fails.
    The trial then counts against the agent, and Harbor records no error.
    Fix: give the verifier its network, or put the runner in the image, and run those trials again.
    """
    for scorer in fails(sample):
        score = sample.scores[scorer]
        printed = score.explanation or ""
        if score.metadata.get("tests"):
            return None
        found = _NO_RUNNER.search(printed[-_ENDING:]) or _NO_NETWORK.search(printed[-_ENDING:])
        return Blame(found[0], quote=found[0]) if found and not _TESTS_RAN.search(printed) else None
    return None


def _accounts(sample: Sample) -> tuple[str, dict[str, int], bool]:
    """Two records of the trial that differ, its tokens, and whether it has two to compare."""
    told = {name: given for name, given in sample.metadata["rewards"].items() if given}
    if "verifier/reward.json" in told:
        told.pop("verifier/reward.txt", None)
    first, *others = told or [""]
    differing = (
        f"{first} has {told[first][key]:g} and {other} has {value:g}"
        for other in others
        for key, value in told[other].items()
        if key in told[first] and not _same(told[first][key], value)
    )
    return next(differing, ""), sample.metadata.get("tokens", {}), bool(others)


def _same(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=1e-9) or (isnan(one) and isnan(other))


@log_rule(
    "HRB002",
    FAIL,
    scan=_accounts,
    harness="harbor",
    fault="have different rewards in different files",
    field="scores",
    doubt="rewards that the files disagree on",
)
def rewards_agree(
    evidence: Evidence, facts: list[Fact[tuple[str, dict[str, int], bool]]]
) -> Findings:
    """A trial has the same reward in every file.

    The verifier's reward file, the trial's result and the job's list are compared. A job that
    lacks a trial's own record cannot pass, nor can trajectories without rewards.
     The tokens that the trajectories state, and the sums over their
    steps, are measures of this check.

    Why: Harbor copies the reward from one file to the next, so a difference means that one of them
    was edited, or comes from another run.
    Fix: find out which file was changed, and run those trials again.
    """
    tokens: Counter[str] = Counter()
    for fact in facts:
        difference, used, _ = fact.value
        tokens.update(used)
        if difference:
            yield fact.blame(difference)
    counted = sum(bool(fact.value[1]) for fact in facts)
    for name, total in tokens.items():
        yield Measure(name, total, counted, unmeasured=len(facts) - counted)
    if not any(record.values for record in evidence.records):
        raise Unverified("no trial has a reward, so there is no result to check")
    held, total = evidence.header.eval.metadata["trials"]
    if held < total:
        raise Unverified(
            f"the job counts {plural(total, 'trial')}, and {held:,} have their own record"
        )
    require(any(fact.value[2] for fact in facts), "each reward is in one file only")


@rule(
    "HRB003",
    WARN,
    harness=_BOTH,
    when=When(
        lambda sample: sample.header.eval.metadata.get("agent") in ("oracle", "nop"),
        "the agent is neither `oracle` nor `nop`",
    ),
    field="scores",
)
def baselines_hold(sample: Sample) -> Blame | None:
    """The reference solution passes, and doing nothing fails.

    It applies to runs of the agents `oracle` and `nop`.

    Why: a task that its own solution fails may be impossible, and one that passes untouched is a
    free point for every agent.
    Fix: repair those tasks' solutions or tests, or leave them out with `--exclude-task-name`.
    """
    if sample.header.eval.metadata["agent"] == "nop":
        is_free = sample.scores and len(passes(sample)) == len(sample.scores)
        return Blame(fault="pass though the agent did nothing") if is_free else None
    is_failed = sample.scores and not sample.error and len(fails(sample)) == len(sample.scores)
    return Blame(fault="fail with their own reference solution") if is_failed else None


@header_rule("HRB004", WARN, harness="harbor")
def job_is_plain(log: Log) -> Iterator[Finding]:
    """The job ran its whole dataset, under the tasks' own time limits.

    It reads the job's `config.json`. It cannot see tasks that were left out of a local folder.

    Why: a score on chosen tasks, or with more or less time, cannot be compared with published ones.
    Fix: run without `--n-tasks`, the task name filters and the timeout multipliers, or state them
    beside the score.
    """
    run = log.header.eval
    require(run.metadata.get("is_configured"), "the job's config.json is not there")
    if run.metadata.get("is_filtered"):
        tasks = plural(run.metadata["tasks"], "task")
        yield Finding(f"The job ran a selection from its dataset: {tasks}", "config.json, datasets")
    if (times := run.config.get("timeout_multiplier", 1)) != 1:
        message = f"The agent had {times:g} times the time that the tasks allow"
        yield Finding(message, "config.json, timeout_multiplier")
