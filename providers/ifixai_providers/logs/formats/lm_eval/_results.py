"""The file of figures. Its `model_args` and `metadata` can hold keys, so little is taken."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from math import fsum, isfinite
from typing import Any, NamedTuple

from msgspec import Struct, field

from ifixai_providers.logs.formats._agents import Count, shown_settings
from ifixai_providers.logs.formats._text import public_name
from ifixai_providers.logs.reading import Incidental

from ._aggregations import DEFAULTS

NO_FILTER = "none"

_NO_METRICS = ("alias", "name", "sample_len", "sample_count", "samples", "bypass", " ")
_MODEL_KEYS = ("peft", "delta", "pretrained", "model", "path", "engine")
_FUNCTION = re.compile(r"(?:def |<function )(\w+)")
_IFEVAL = "agg_inst_level_acc"
_LAST_DATE = 2**35


class _Filter(Struct):
    name: str = NO_FILTER


class Task(Struct, Incidental):
    output_type: str = ""
    metric_list: list[dict[str, Any]] = []
    filter_list: list[_Filter] | str = []
    generation_kwargs: dict[str, Any] = {}
    process_results: Any = None
    doc_to_choice: Any = None
    num_fewshot: Count | None = None
    fewshot_delimiter: str = "\n\n"

    def aggregation(self, metric: str) -> str:
        """A function of the task's own is stored as its source, and may have any name."""
        listed = (each for each in self.metric_list if _name_of(each.get("metric")) == metric)
        given = next(listed, {}).get("aggregation")
        if given is None:
            return DEFAULTS.get(metric, "")
        return _IFEVAL if _name_of(given) == _IFEVAL else str(given)


class _Size(Struct):
    original: Count | None = None
    effective: float | None = None


class _Config(Struct, Incidental):
    model: Any = None
    model_args: Any = None
    gen_kwargs: Any = None
    limit: float | None = None
    random_seed: int | None = None
    torch_seed: int | None = None


class Figure(NamedTuple):
    metric: str
    filter: str
    value: float | None
    stderr: float | None

    @property
    def scorer(self) -> str:
        return scorer_name(self.metric, self.filter)


class Results(Struct):
    results: dict[str, dict[str, Any]]
    groups: dict[str, Any] = {}
    group_subtasks: dict[str, list[str]] = {}
    configs: dict[str, Task] = {}
    versions: dict[str, Any] = {}
    sizes: dict[str, _Size] = field(default_factory=dict, name="n-samples")
    config: _Config = field(default_factory=_Config)
    date: Any = None
    model_name: str | None = None
    task_hashes: dict[str, str] = {}

    @property
    def tasks(self) -> list[str]:
        """Groups have figures too, and no rows."""
        groups = {*self.groups, *(name for name, parts in self.group_subtasks.items() if parts)}
        return [
            name
            for name in self.results
            if name in self.configs or (name not in groups and self.figures(name))
        ]

    @property
    def model(self) -> str:
        given = _arguments(self.config.model_args)
        names = (self.model_name, *map(given.get, _MODEL_KEYS), self.config.model)
        # With no model among its arguments, lm-eval makes up a name of eight random characters.
        if not given.keys() & {*_MODEL_KEYS} and re.fullmatch("[a-z0-9]{8}", self.model_name or ""):
            names = names[1:]
        name = next((name for name in names if name and isinstance(name, str)), "")
        return public_name(name.partition(",")[0])

    @property
    def created(self) -> str | None:
        is_time = isinstance(self.date, int | float) and 0 < self.date < _LAST_DATE
        return datetime.fromtimestamp(self.date, UTC).isoformat() if is_time else None

    def figures(self, name: str) -> list[Figure]:
        """Keys are "metric,filter", or before version 0.4 the metric alone."""
        stored, found = self.results.get(name, {}), []
        for key, value in stored.items():
            metric, comma, filter = key.partition(",")
            # A task's own aggregation may give a breakdown, and people add notes.
            is_note = isinstance(value, str) and not comma and _number(value) is None
            is_other = is_note or isinstance(value, dict | list)
            if not (is_other or metric in _NO_METRICS or metric.endswith("_stderr")):
                stderr = _number(stored.get(f"{metric}_stderr{comma}{filter}"))
                found.append(Figure(metric, filter or NO_FILTER, _number(value), stderr))
        return found

    def size(self, task: str) -> int | None:
        """How many documents the figures cover, as the file states it."""
        sizes = (
            self.results.get(task, {}).get("sample_len"),
            self.sizes.get(task, _Size()).effective,
        )
        numbers = (number for size in sizes if (number := _number(size)) is not None)
        return next((int(number) for number in numbers if 1 <= number < 2**53), None)

    def settings(self, task: Task) -> dict[str, Any]:
        given = task.generation_kwargs | _arguments(self.config.gen_kwargs)
        most = given.get("max_gen_toks", given.get("max_new_tokens", given.get("max_tokens")))
        seed = self.config.torch_seed if self.config.random_seed is not None else None
        greedy = {"temperature": 0} if given.get("do_sample") is False else {}
        settings = shown_settings({"seed": seed} | greedy | given | {"max_tokens": most})
        until = given.get("until")
        stops = [s for s in (until if isinstance(until, list) else [until]) if isinstance(s, str)]
        return settings | ({"stop_seqs": stops} if stops else {})

    def group_figures(self) -> Iterator[dict[str, Any]]:
        """Each figure of a group, with the means that its members' figures allow."""
        tasks = set(self.tasks)
        for group in (name for name in self.results if name not in tasks):
            leaves = self._leaves(group)
            for figure in self.figures(group):
                parts = [
                    (own.value, self.size(name))
                    for name in leaves
                    for own in self.figures(name)
                    if own.scorer == figure.scorer and own.value is not None
                ]
                means = _means(parts) + self._mean_of_members(group, figure.scorer)
                yield {
                    "name": f"{group}/{figure.scorer}",
                    "value": figure.value,
                    "n": sum(size or 0 for _, size in parts),
                    # Versions differ in how they weigh a metric that only some members have.
                    "means": means if len(parts) == len(leaves) else [],
                }

    def _leaves(self, group: str) -> list[str]:
        found = dict.fromkeys(self.group_subtasks.get(group, ()))
        for name in (pending := list(found)):
            new = [each for each in self.group_subtasks.get(name, ()) if each not in found]
            found |= dict.fromkeys(new)
            pending += new
        return [name for name in found if not self.group_subtasks.get(name)]

    def _mean_of_members(self, group: str, scorer: str) -> list[float]:
        figures = (own for name in self.group_subtasks.get(group, ()) for own in self.figures(name))
        return _means(
            [(f.value, None) for f in figures if f.scorer == scorer and f.value is not None]
        )


def scorer_name(metric: str, filter: str) -> str:
    return metric if filter == NO_FILTER else f"{metric},{filter}"


def _name_of(given: Any) -> str:
    function = _FUNCTION.match(str(given))
    return function[1] if function else str(given)


def _means(parts: list[tuple[float, int | None]]) -> list[float]:
    """The plain mean, and the one by size. The file does not say which a group uses."""
    if not parts or not all(abs(value) < 1e100 for value, _ in parts):
        return []
    means = [fsum(value for value, _ in parts) / len(parts)]
    sized = [(value, size) for value, size in parts if size]
    if len(sized) == len(parts):
        means.append(fsum(value * size for value, size in sized) / sum(size for _, size in sized))
    return means


def implied_size(figure: Figure) -> int | None:
    """The number of rows behind a mean of zeros and ones, which its standard error gives away."""
    share, error = figure.value, figure.stderr
    if share is None or error is None or not (0 < share < 1 and 1e-6 < error < 1):
        return None
    size = share * (1 - share) / error**2 + 1
    is_whole = all(abs(each - round(each)) < 1e-6 for each in (size, size * share))
    return round(size) if isfinite(size) and is_whole else None


def _number(value: Any) -> float | None:
    """Some versions write numpy's numbers as text, and "N/A" for none."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def _arguments(given: Any) -> dict[str, Any]:
    """A dictionary, or "a=1,b=2" as on the command line."""
    if not isinstance(given, str):
        return given if isinstance(given, dict) else {}
    pairs = (part.strip().partition("=") for part in given.split(","))
    words = {"true": True, "false": False}
    return {
        key: words.get(text.lower(), text) if (number := _number(text)) is None else number
        for key, _, text in pairs
    }
