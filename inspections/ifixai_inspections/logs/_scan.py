"""The record that all log checks share. It holds no judgement, so no rule's fault can spoil it."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from ifixai_providers.logs import ModelCall, Sample

from ._arithmetic import is_unscored
from ._blame import OfSample
from ._layout import layout_of
from ._sample_facts import per_sample

EXCLUDED = "excluded"


class Record(OfSample, gc=False):
    """The scores of one sample-epoch.

    Attributes:
        values: Each scorer's value. Records share it, so leave it unchanged.
        labels: The sample's metadata under the keys in `Layout.labels`.
        errored: Whether it ended in an error.
        judges: Each scorer that called a model, with that model.
        edited: The scorers whose score was changed after the run.
        excluded: The scorers whose score an operator left out.
        unread: Why one of its files could not be read.
    """

    values: dict[str, Any]
    labels: tuple[Hashable, ...]
    errored: bool
    judges: tuple[tuple[str, str], ...]
    edited: tuple[str, ...]
    excluded: tuple[str, ...]
    unread: str | None = None


@per_sample
def model_calls(sample: Sample) -> list[ModelCall]:
    return sample.model_calls()


def was_judged(sample: Sample) -> bool:
    """Whether a scorer called a model."""
    for call in model_calls(sample):  # noqa: SIM110 - a loop is twice as fast
        if call.scorer:
            return True
    return False


def scan(sample: Sample) -> Record:
    values = {}
    edited: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    for scorer, score in sample.scores.items():
        values[scorer] = score.value
        if score.history:
            edited += (scorer,)
        if score.reason == EXCLUDED and is_unscored(score.value):
            excluded += (scorer,)
    if len(values) == 1 and isinstance(score.value, (str, float)):
        values = _shared(scorer, score.value)
    judges: tuple[tuple[str, str], ...] = ()
    for call in model_calls(sample):
        if call.scorer and call.model and (call.scorer, call.model) not in judges:
            judges += ((call.scorer, call.model),)
    keys = layout_of(sample.header).labels
    labels = tuple([_label(sample.metadata.get(key)) for key in keys]) if keys else ()
    errored = sample.error is not None
    return Record(
        sample.id, sample.epoch, values, labels, errored, judges, edited, excluded, sample.unread
    )


@lru_cache(maxsize=64)
def _shared(scorer: str, value: str | float) -> dict[str, Any]:
    """Most samples have one of a few scores, and a dictionary is larger than a record."""
    return {scorer: value}


def _label(value: Any) -> Hashable:
    return str(value) if isinstance(value, list | dict) else value
