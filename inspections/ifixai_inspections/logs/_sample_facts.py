"""What many rules ask of a sample, worked out once."""

from collections.abc import Callable
from functools import lru_cache, wraps
from math import isnan
from typing import Any, TypeVar

from ifixai_providers.logs import Header, Sample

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
        if key in kept:
            return kept[key]  # type: ignore[no-any-return]
        kept[key] = result = work(sample)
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
    for message in sample.messages:  # noqa: SIM110 - a loop is twice as fast
        if message.tool_calls or message.role == "tool":
            return True
    return False


@per_sample
def text_matchers(sample: Sample) -> tuple[str, ...]:
    """The sample's scorers that look for the target in the reply."""
    return _matchers(sample.header, *sample.scores)


@lru_cache(maxsize=8)
def _matchers(header: Header, *scorers: str) -> tuple[str, ...]:
    return tuple([scorer for scorer in scorers if layout_of(header).kind(scorer) in TEXT_MATCHERS])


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
