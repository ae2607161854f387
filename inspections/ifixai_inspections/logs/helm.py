"""Faults of HELM's runs."""

from collections.abc import Iterator
from math import isfinite

from ifixai import WARN, Finding, Measure
from ifixai_providers.logs import Has, Log, Sample

from ._evidence import require
from ._rules import header_rule, rule
from ._wording import clip, finite

FAMILY = "HELM"

_HARNESS = "helm"


@rule(
    "HLM001",
    WARN,
    harness=_HARNESS,
    needs={Has.PROMPT},
    fault="had their prompt cut to fit the model's window",
    field="messages",
    doubt="prompts that were cut",
)
def prompts_are_whole(sample: Sample) -> bool:
    """Prompts were not cut.

    It cannot see worked examples that were dropped to make room, which HELM does first.

    Why: HELM cuts the end of a prompt that is too long, and the question is usually there. The
    reply is graded all the same.
    Fix: check `max_sequence_length` in `model_deployments.yaml`, or report these samples apart.
    """
    return bool(sample.metadata["prompt_truncated"])


@header_rule("HLM002", WARN, harness=_HARNESS, needs={Has.METRICS})
def other_statistics_are_finite(log: Log) -> Iterator[Finding | Measure]:
    """The run's other statistics are finite.

    Each statistic that is no score of every instance, such as a macro F1, is a measure here. So are
    the variants of exact match in a multiple-choice run. It cannot recompute them.

    Why: a leaderboard may be built on any of them, and shows a blank or a zero for one that is no
    number.
    Fix: look for a division by zero in the metric, such as a class with no instance.
    """
    figures = log.header.eval.metadata["figures"]
    require(figures, "the run stores no other statistic")
    for name, (value, size) in figures.items():
        yield Measure(name, None if value is None else finite(value), size)
        if value is not None and not isfinite(value):
            yield Finding(f"{clip(name)} is not a finite number", "stats.json")
