"""Faults of lm-evaluation-harness's runs."""

import re
from collections.abc import Iterator

from ifixai import WARN, Finding, Measure
from ifixai_providers.logs import Log, Sample

from ._arithmetic import agree
from ._blame import Fact, When
from ._evidence import Evidence, Findings, require
from ._layout import Column, layout_of
from ._rules import header_rule, log_rule
from ._wording import clip, figure, finite, listed

FAMILY = "lm-eval"

_HARNESS = "lm-eval"
_OVER_SEVERAL_TRIES = re.compile(r"@|maj|vote|pass.?at")
_NARROW_GAP, _WIDE_GAP = 0.05, 0.2
_BY_LIKELIHOOD = When(
    lambda sample: "tie" in sample.metadata, "the task is no multiple choice by log-likelihood"
)


@header_rule("LME001", WARN, harness=_HARNESS)
def filters_agree(log: Log) -> Iterator[Finding]:
    """A task's filters agree.

    It is a warning when one metric differs between filters by 20 points, or by 5 points and more
    than its error bar. A filter that votes over several replies is meant to differ, and is left
    out.

    Why: the replies are the same, so the gap is all in how the answer was extracted. Either number
    can be quoted as the score.
    Fix: read the replies that only one filter accepts, and name the filter beside the score. A chat
    model often needs `--apply_chat_template` and `--fewshot_as_multiturn` to follow the format.
    """
    by_metric: dict[str, list[Column]] = {}
    for column in layout_of(log.header).columns:
        metric, _, filter = column.scorer.partition(",")
        if 0 <= column.lead.value <= 1 and not _OVER_SEVERAL_TRIES.search(filter):
            by_metric.setdefault(metric, []).append(column)
    several = {metric: columns for metric, columns in by_metric.items() if len(columns) > 1}
    require(several, "no rate is reported under two filters")
    for metric, columns in several.items():
        values = {each.scorer.partition(",")[2] or "none": each.lead.value for each in columns}
        gap = max(values.values()) - min(values.values())
        errors = [bar.value for each in columns if (bar := each.metric("stderr"))]
        if gap >= _WIDE_GAP or (gap >= _NARROW_GAP and gap > 1.96 * max(errors, default=0)):
            shown = listed(f"{figure(value)} by {clip(name)}" for name, value in values.items())
            message = f"{clip(metric)} depends on the filter: the same replies score {shown}"
            yield Finding(message, "results", data={"metric": metric, "filters": values})


def _tie(sample: Sample) -> str | None:
    return sample.metadata["tie"] if len(set(sample.choices)) > 1 else None


@log_rule(
    "LME002",
    WARN,
    scan=_tie,
    harness=_HARNESS,
    when=_BY_LIKELIHOOD,
    fault="have log-likelihoods that do not tell the options apart",
    field="output",
    doubt="questions whose options are tied",
    explains=("KEY004",),
)
def likelihoods_differ(evidence: Evidence, ties: list[Fact[str]]) -> Findings:
    """The options' log-likelihoods tell them apart.

    It looks for values that are not numbers, and for values that are all equal in a fifth of the
    questions; at low precision a few ties are usual. It cannot see values that are wrong but
    differ.

    Why: lm-eval then takes the first option, and counts it as the model's answer. Usually the
    server returned no real log-probabilities, or the numbers overflowed.
    Fix: check that the server supports `echo` with `logprobs`, or try `dtype=float32` in
    `--model_args`.
    """
    are_many = len(ties) >= max(3, len(evidence.records) / 5)
    yield from (tie.blame(tie.value) for tie in ties if are_many or tie.value != "all equal")


@header_rule("LME003", WARN, harness=_HARNESS)
def groups_follow(log: Log) -> Iterator[Finding | Measure]:
    """A group's score follows from its tasks' scores.

    Each figure of a group is a measure, given with the run's first task. It must be the plain mean
    of its members, or their mean by size. It cannot see which of the two was meant, or check a
    file that does not list a group's members.

    Why: the group's score is the one that is quoted, and no sample stands directly behind it.
    Fix: find out whether the file was edited, or the group's `aggregate_metric_list` has a function
    of its own.
    """
    figures = log.header.eval.metadata["groups"]
    for each in figures:
        value, means = each["value"], each["means"]
        if value is None:
            continue
        yield Measure(each["name"], finite(value), each["n"])
        if means and not any(agree(value, mean) for mean in means):
            given = " or ".join(dict.fromkeys(map(figure, means)))
            message = (
                f"{clip(each['name'])} is stored as {figure(value)}, but its tasks give {given}"
            )
            yield Finding(message, "results", data={"stored": finite(value), "means": means})
    require(any(each["means"] for each in figures), "no group's members are listed with this task")
