"""HELM's statistics. Nothing in a run says which of them are scores, or which is the main one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from ifixai_providers.logs.formats._text import elements
from ifixai_providers.logs.reading import Outline, Source

from ._records import Identity, InstanceStats, Prediction, Stat

T = TypeVar("T")
OfTrial = tuple[str, str, int, dict[str, tuple[float, int]]]
"""A split, an id, the number of a trial, and each statistic's mean with its weight."""

_BOOKKEEPING = re.compile(
    r"(?:num|finish_reason|training|inference)_.*|batch_size|prompt_truncated|predicted_index"
    r"|max_prob|logprob.*"
)
_OF_THE_PROMPT = ("perplexity", "bits_per_byte")
_SECONDARY = ("exact_match", "prefix", "@", "bleu", "rouge")
_MAIN_FIRST = ("final_number_exact_match", "f1_score", "quasi_exact_match")


def stored(source: Source) -> dict[str, dict[str, float | None]]:
    """The statistics of the instances as they were written, with no perturbation."""
    found: dict[str, dict[str, float | None]] = defaultdict(dict)
    for stat in source.json(list[Stat]):
        if stat.name.perturbation is None and stat.count:
            found[stat.name.part][stat.name.name] = stat.mean
    return found


def per_instance(source: Source) -> Iterator[OfTrial]:
    """An instance and trial has an entry for each metric class."""
    for entry in _items(source, InstanceStats):
        if entry.perturbation is None and entry.stats:
            means: dict[str, list[tuple[float, int]]] = defaultdict(list)
            for stat in entry.stats:
                is_kept = stat.name.name == "predicted_index" or is_score(stat.name.name)
                if is_kept and stat.count and stat.mean is not None:
                    means[stat.name.name].append((stat.mean, stat.count))
            merged = {key: _merged(parts) for key, parts in means.items()}
            yield entry.stats[0].name.part, entry.instance_id, entry.train_trial_index, merged


def displayed(predictions: Source, instances: Source) -> Iterator[OfTrial]:
    """The files behind HELM's web pages, which have only the statistics that those show."""
    splits = {instance.id: instance.part for instance in _items(instances, Identity)}
    for each in _items(predictions, Prediction):
        if each.perturbation is None and each.instance_id in splits:
            values = {name: (value, 1) for name, value in each.stats.items() if is_score(name)}
            yield splits[each.instance_id], each.instance_id, each.train_trial_index, values


def _items(source: Source, shape: type[T]) -> Iterator[T]:
    with source.open() as file:
        outline = Outline(file)
        spans = elements(outline, "it")
        outline.finish()
    return source.json_at(spans, shape)


def _merged(parts: list[tuple[float, int]]) -> tuple[float, int]:
    weight = sum(count for _, count in parts)
    return parts[0] if len(parts) == 1 else (sum(v * n for v, n in parts) / weight, weight)


def is_score(name: str) -> bool:
    return not _BOOKKEEPING.fullmatch(name)


def is_worth_showing(name: str, method: str) -> bool:
    return is_score(name) and (name not in _OF_THE_PROMPT or method == "language_modeling")


def main_first(names: list[str], method: str) -> list[str]:
    """The order in which HELM's leaderboards usually prefer them."""

    def rank(name: str) -> tuple[int, int]:
        if name == "exact_match" and "multiple_choice" in method:
            return 0, 0
        if name in _MAIN_FIRST:
            return 2, _MAIN_FIRST.index(name)
        return (3, 0) if any(word in name for word in _SECONDARY) else (1, 0)

    return sorted(names, key=rank)
