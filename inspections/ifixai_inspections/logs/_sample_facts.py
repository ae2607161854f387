"""What many rules ask of a sample, worked out once."""

from collections.abc import Callable
from functools import wraps
from math import isnan
from typing import Any, TypeVar

from ifixai_providers.logs import Sample

from ._arithmetic import convert
from ._blame import When
from ._layout import TEXT_MATCHERS, layout_of

T = TypeVar("T")


def per_sample(work: Callable[[Sample], T]) -> Callable[[Sample], T]:
    """Keep a function's result on the sample, for the next rule that asks."""
    key = f"{work.__module__}.{work.__qualname__}@{id(work)}"

    @wraps(work)
    def cached(sample: Sample) -> T:
        kept = sample.__dict__
        if key not in kept:
            kept[key] = work(sample)
        result: T = kept[key]
        return result

    return cached


def number(value: Any) -> float | None:
    """A score's value as a number; None if it is unscored, a collection or an unknown label."""
    converted = convert(value)
    return None if converted is None or isnan(converted) else converted


@per_sample
def passes(sample: Sample) -> list[str]:
    """The scorers that gave the sample exactly 1, however they spell it."""
    return [scorer for scorer, score in sample.scores.items() if convert(score.value) == 1]


@per_sample
def fails(sample: Sample) -> list[str]:
    """The scorers that gave the sample exactly 0, however they spell it."""
    return [scorer for scorer, score in sample.scores.items() if convert(score.value) == 0]


@per_sample
def has_tool_messages(sample: Sample) -> bool:
    """Whether any message calls a tool or answers such a call."""
    return bool([1 for message in sample.messages if message.tool_calls or message.role == "tool"])


@per_sample
def text_matchers(sample: Sample) -> list[str]:
    """The sample's scorers that look for the target in the reply."""
    kind = layout_of(sample.header).kind
    return [scorer for scorer in sample.scores if kind(scorer) in TEXT_MATCHERS]


TEXT_MATCHED = When(text_matchers, "no scorer is match or includes")
HAS_SCORE = When(lambda sample: sample.scores, "no sample has a score")
SCORED = When(lambda sample: sample.error is None and sample.scores, "no sample has a score")
REPLIED = When(
    lambda sample: sample.error is None and sample.scores and sample.output.choices,
    "no scored sample has a reply",
)
USED_TOOLS = When(
    lambda sample: has_tool_messages(sample) and sample.error is None and sample.scores,
    "no scored sample calls a tool",
)
