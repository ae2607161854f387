"""The numbers that are made from several tries at each task."""

from collections.abc import Collection, Mapping, Sequence
from math import comb
from typing import Annotated, Any

from msgspec import Meta

from ifixai_providers.logs import Entry, Metric

Count = Annotated[int, Meta(ge=0, le=2**53)]

_NUMERIC_SETTINGS = ("temperature", "top_p", "top_k", "seed", "max_tokens")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def entry(scorer: str, label: str, value: float | None, reducer: str | None = None) -> Entry:
    """A mean of the scorer's values, under the harness's own name for it."""
    return Entry(scorer, scorer, reducer, metrics={label: Metric("mean", value)})


def averaged(tasks: Collection[Collection[object]]) -> dict[str, Any]:
    """The setting for a mean over tries. It is a mean over tasks too, if each has equally many."""
    return {"epochs_reducer": []} if len(set(map(len, tasks)) - {0}) > 1 else {}


def pass_all(tasks: Collection[Sequence[bool]], k: int) -> float:
    """pass^k: the chance that all of `k` tries at a task pass."""
    return sum(comb(sum(tries), k) / comb(len(tries), k) for tries in tasks) / len(tasks)


def pass_any(tasks: Collection[Sequence[bool]], k: int) -> float:
    """pass@k: the chance that at least one of `k` tries at a task passes."""
    return 1 - pass_all([[not passed for passed in tries] for tries in tasks], k)


def shown_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The sampling settings among a model's arguments, which can also hold its API key."""
    given = {key: arguments.get(key) for key in _NUMERIC_SETTINGS}
    shown = {key: value for key, value in given.items() if isinstance(value, int | float)}
    if arguments.get("reasoning_effort") in _EFFORTS:
        shown["reasoning_effort"] = arguments["reasoning_effort"]
    return shown
