"""Faults of SWE-bench's runs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ifixai import FAIL, WARN, Finding, Measure, Unverified
from ifixai_providers.logs import Log, Sample

from ._blame import Fact, When
from ._evidence import Evidence, Findings, require
from ._findings import about_ids
from ._rules import header_rule, log_rule
from ._wording import plural, tallied

FAMILY = "SWE-bench"

_HARNESS = "swe-bench"
_DENOMINATORS = {"total": "in the dataset", "submitted": "submitted", "completed": "evaluated"}
_WIDEST_GAP = 0.02
_DIFF = re.compile(r"^(?:diff |--- |\*\*\* |@@ |Index: )", re.M)


@header_rule("SWE001", WARN, harness=_HARNESS)
def denominator_is_plain(log: Log) -> Iterator[Finding | Measure]:
    """The resolved rate does not depend on its denominator.

    It is a warning when part of the dataset was not submitted, or when leaving out the instances
    that were not evaluated moves the rate by more than 2 points. Each rate and count is a measure.
    A run without a report, or whose report does not list its instances, cannot pass.

    Why: a report stores counts and no rate. The leaderboard divides by the whole dataset, and a
    smaller denominator drops the very instances that went badly.
    Fix: quote the count with its denominator. To compare with the leaderboard, submit every
    instance.
    """
    counts: dict[str, int] = log.header.eval.metadata["counts"]
    if "resolved" not in counts:
        raise Unverified(
            "no report says which instances were resolved; put it beside the predictions"
        )
    resolved = counts["resolved"]
    rates = {name: resolved / counts[name] for name in _DENOMINATORS if counts.get(name)}
    for name, count in counts.items():
        yield Measure(f"{name}_instances", count, counts.get("submitted", count))
    for name, rate in rates.items():
        yield Measure(f"resolved_of_{name}", rate, counts[name])
    if not rates:
        raise Unverified("the report does not say how many instances there were")
    is_part = counts.get("submitted", 0) < counts.get("total", 0)
    if is_part or max(rates.values()) - min(rates.values()) > _WIDEST_GAP:
        distinct = {counts[name]: name for name in reversed(rates)}
        *others, last = (
            f"{100 * rates[name]:.3g}% of the {count:,} {_DENOMINATORS[name]}"
            for count, name in reversed(distinct.items())
        )
        shown = " and ".join(filter(None, (", ".join(others), last)))
        yield Finding(
            f"{resolved:,} resolved is {shown}", "resolved_instances", data={"rates": rates}
        )
    if (judged := log.header.eval.metadata["judged"]) < (submitted := counts.get("submitted", 0)):
        raise Unverified(f"the report counts {plural(submitted, 'instance')}, and lists {judged:,}")


@log_rule(
    "SWE002",
    FAIL,
    scan=lambda sample: sample.metadata["evaluation_failure"],
    harness=_HARNESS,
    needs_samples=False,
    doubt="patches that were never graded",
    direction="up",
    explains=("DEN002",),
)
def patches_were_evaluated(evidence: Evidence, failed: list[Fact[str]]) -> Findings:
    """Every patch got a verdict.

    A warning when some evaluations failed or are pending, and a failure when all are. Without the
    evaluation's logs, it cannot tell a patch that did not apply from a fault of the machine.

    Why: an evaluation that failed counts as unresolved, so a broken Docker or service reads as a
    bad model.
    Fix: read `run_instance.log` under `logs/run_evaluation`, and evaluate again with
    `--instance_ids`. If sb-cli failed them, evaluate on your own machine.
    """
    counts: dict[str, int] = evidence.header.eval.metadata["counts"]
    require("resolved" in counts, "there is no report")
    yield from (fact.blame(fact.value) for fact in failed)
    is_listed = any(record.values for record in evidence.records)
    stated = sum(counts.get(name, 0) for name in ("error", "failed", "pending"))
    if count := len(failed) if is_listed else stated:
        reasons = ", ".join(sorted({evidence.quote(fact.value) for fact in failed} - {""})[:3])
        is_all = not counts["resolved"] and counts.get("completed") == 0
        yield Finding(
            f"{count:,} of {plural(counts.get('submitted', count), 'instance')} got no verdict"
            + (f" ({reasons})" if reasons else "")
            + ("; nothing was evaluated, so 0 resolved says nothing" if is_all else "")
            + ("" if is_all else ", and counted as unresolved"),
            "error_ids",
            FAIL if is_all else WARN,
            {"count": count},
        )


def _lack_of_patch(sample: Sample) -> tuple[bool, str, str | None] | None:
    """Whether there is other text, the agent's exit status, and the check that reports that."""
    about = sample.metadata
    if about["outcome"] == "resolved" or _DIFF.search(about["patch"]):
        return None
    crashed = sample.error and not about["evaluation_failure"]
    cause = "DEN002" if crashed else "DEN004" if sample.limit else None
    text = about["patch"].strip()
    return bool(text), about["exit_status"] or text[:100], cause


@log_rule(
    "SWE003",
    WARN,
    scan=_lack_of_patch,
    harness=_HARNESS,
    when=When(lambda sample: sample.metadata["patch"] is not None, "no prediction is on record"),
    doubt="missing patches",
    direction="up",
)
def predictions_have_patches(
    evidence: Evidence, facts: list[Fact[tuple[bool, str, str | None]]]
) -> Findings:
    """Every prediction is a patch.

    The finding counts the agent's exit statuses, where they are on record.

    Why: an agent that crashed, or lost its API, leaves an empty patch or an error message in its
    place. The report counts that as unresolved, with no error.
    Fix: read the exit statuses. Run the agent again on the instances where the fault was not
    its own.
    """
    if not facts:
        return
    yield from (fact.blame(fact.value[1]) for fact in facts)
    has_text, details, causes = zip(*(fact.value for fact in facts), strict=True)
    texts = sum(has_text)
    finding = about_ids(
        evidence,
        [fact.id for fact in facts],
        f"{len(facts):,} of {plural(len(evidence.records), 'prediction')} had no patch",
        "",
        detail=tallied(map(evidence.quote, details)),
        effect=f"{texts:,} held other text in its place" if texts else "",
    )
    if len(set(causes)) == 1 and causes[0]:
        finding = replace(finding, data={**finding.data, "caused_by": causes[0]})
    yield finding


@log_rule(
    "SWE004",
    FAIL,
    scan=lambda sample: sample.metadata["conflict"],
    harness=_HARNESS,
    fault="have records that contradict each other",
    field="scores",
    doubt="verdicts that the files disagree on",
)
def parts_agree(evidence: Evidence, conflicts: list[Fact[str]]) -> Findings:
    """The report agrees with itself, the predictions and the logs.

    Why: the harness skips an instance that it has already evaluated under the same run id, even if
    the patch has changed. The report then gives an old patch's verdict to a new one.
    Fix: evaluate the predictions again under a new `--run_id`.
    """
    about = evidence.header.eval.metadata
    yield from (fact.blame(fact.value) for fact in conflicts)
    for name, (count, listed) in about["miscounted"].items():
        message = f"The report counts {count:,} as {name}, but lists {listed:,}"
        yield Finding(message, f"{name}_instances")
    require(conflicts or "resolved" in about["counts"], "there is no report")
