"""What a header declares: its scorers, and how each reported number was made from their scores."""

import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from math import nan
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import Entry, Header, Metric, ScorerSpec

from ._arithmetic import METRICS

TEXT_MATCHERS = ("match", "includes")
SPLIT = "split"

_BUILT_IN = "inspect_ai/"
_NUMERIC = frozenset({*METRICS, "ci", "ci_wilson"})
_SPREAD = re.compile(r"stderr|^(?:std|var|ci)(?:_|$)")
_JUDGE_NAME = re.compile(r"model_graded|(?:^|[_/])(?:llm|judge)(?:_|$)", re.IGNORECASE)
_SAMPLING_KEYS = (
    "temperature",
    "seed",
    "top_p",
    "top_k",
    "max_tokens",
    "reasoning_effort",
    "effort",
    "reasoning_tokens",
)


class Stored(Struct):
    """A reported metric. `kind` is the built-in metric behind it, or None for a custom one.

    Under `grouped`, `kind` and `params` are the inner metric's, `grouping` holds the parameters
    of `grouped` itself, and `name` names the group.
    """

    label: str
    name: str
    value: float
    kind: str | None
    params: dict[str, Any]
    grouping: dict[str, Any] | None = None

    @property
    def cluster(self) -> str | None:
        return str(self.params["cluster"]) if "cluster" in self.params else None

    @property
    def is_spread(self) -> bool:
        return _SPREAD.search(self.kind or self.label) is not None

    @property
    def is_of_one_group(self) -> bool:
        return self.grouping is not None and self.name != self.grouping.get("all_label", "all")

    @property
    def covers_all(self) -> bool:
        """Whether it is taken over all the samples, and not over a group or a mean of groups."""
        return self.grouping is None or (
            self.grouping.get("all", "samples") == "samples"
            and self.name == self.grouping.get("all_label", "all")
        )


class Column(Struct, eq=False):
    """An entry of the results, with the place of its values among a sample's scores.

    `key` is set when they are members of a dictionary. Without a `reducer`, each epoch is a row.
    """

    where: str
    entry: Entry
    key: str | None
    reducer: str | None
    metrics: list[Stored]

    @classmethod
    def bare(cls, scorer: str) -> "Column":
        """For the values of a scorer that reports nothing."""
        return cls("results", Entry(scorer), None, "mean", [])

    @property
    def lead(self) -> Stored:
        """The metric that readers take for the score. There must be some."""
        by_rank = min(self.metrics, key=lambda metric: (metric.is_spread, metric.is_of_one_group))
        return self.metric("accuracy") or by_rank

    @property
    def scorer(self) -> str:
        return self.entry.scorer

    @property
    def title(self) -> str:
        return self.scorer if self.key is None else f"{self.scorer}.{self.key}"

    @property
    def numeric(self) -> list[Stored]:
        return [metric for metric in self.metrics if metric.kind in _NUMERIC]

    def metric(self, *kinds: str) -> Stored | None:
        """The first built-in metric of one of these kinds that covers all the samples."""
        return next((m for m in self.metrics if m.kind in kinds and m.covers_all), None)

    def pick(self, value: Any) -> Any:
        """The entry's part of a score's value. Null is unscored, like NaN."""
        if self.key is not None and isinstance(value, dict):
            value = value.get(self.key)
        return nan if value is None else value


class Layout:
    """`labels` are the keys of a sample's metadata by which metrics group, cluster or split."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.specs = _specs_by_key(header.eval.scorers or [])
        reported = [entry.scorer for entry in header.entries]
        # Scoring a log that was run without scoring declares its scorer a second time.
        ran = [spec for key, spec in self.specs.items() if key in reported]
        declared = [key for key, spec in self.specs.items() if key in reported or spec not in ran]
        self.scorers = list(dict.fromkeys([*declared, *reported]))
        self.columns = [self._column(index, entry) for index, entry in enumerate(header.entries)]
        metrics = [metric for column in self.columns for metric in column.numeric]
        clusters = {metric.cluster for metric in metrics if metric.cluster is not None}
        groups = {str(metric.grouping.get("group_key")) for metric in metrics if metric.grouping}
        self.splits = {e.scorer: e.split for e in header.entries if e.split is not None}
        self.labels = sorted(clusters | groups | ({SPLIT} if self.splits else set()))
        self.cluster_key, self.group_key = min(clusters, default=None), min(groups, default=None)
        self._kinds = {key: spec.name.removeprefix(_BUILT_IN) for key, spec in self.specs.items()}

    def kind(self, scorer: str) -> str:
        """The function behind a scorer's key: `match` for `match1`."""
        return self._kinds.get(scorer) or scorer.rstrip("0123456789")

    def options(self, scorer: str) -> dict[str, Any]:
        return self.specs[scorer].options if scorer in self.specs else {}

    def is_named_as_judge(self, scorer: str) -> bool:
        return any(map(_JUDGE_NAME.search, (scorer, self.kind(scorer))))

    def declared_judges(self, scorer: str) -> list[str]:
        params = [entry.params for entry in self.header.entries if entry.scorer == scorer]
        sources = [self.options(scorer), *params]
        for source in sources:
            if models := _model_names(source.get("model")):
                return models
        if self.kind(scorer) not in ("model_graded_qa", "model_graded_fact"):
            return []
        role = next((s["model_role"] for s in sources if "model_role" in s), "grader")
        role = role.get("name") if isinstance(role, dict) else role
        return _model_names(self.header.eval.model_roles.get(str(role)))

    def declares_numeric(self, scorer: str) -> bool:
        """Whether a scorer's whole value was to feed a numeric metric, had the run finished."""
        return any(
            glob is None and name.startswith(_BUILT_IN) and _short(name) in _NUMERIC
            for declared in self._declarations(scorer)[:1]
            for glob, name in declared
        )

    def _declarations(self, scorer: str) -> list[list[tuple[str | None, str]]]:
        spec = self.specs.get(scorer)
        sources = (self.header.eval.metrics, spec.metrics if spec else None)
        return [declared for source in sources if (declared := list(_declared(source)))]

    def _column(self, index: int, entry: Entry) -> Column:
        declarations = self._declarations(entry.scorer)
        globs = {glob for declared in declarations[:1] for glob, _ in declared}
        # A dictionary's key can be the scorer's own name.
        keyed = entry.name != entry.scorer or (bool(globs and entry.metrics) and None not in globs)
        key = entry.name if keyed else None
        names = [[name for glob, name in d if _covers(glob, key)] for d in declarations]
        seen: Counter[str] = Counter()
        metrics = []
        for label, metric in entry.metrics.items():
            function = _function(label, metric)
            built_in = _is_built_in(function, seen[function], names)
            metrics.append(_stored(label, metric, function if built_in else None))
            seen[function] += 1
        unreduced = self.header.eval.config.get("epochs_reducer") == []
        reducer = entry.reducer or (None if unreduced else "mean")
        return Column(f"results.scores[{index}]", entry, key, reducer, metrics)


@lru_cache(maxsize=4)
def layout_of(header: Header) -> Layout:
    return Layout(header)


def sampling_settings(header: Header) -> dict[str, Any]:
    return {key: header.settings[key] for key in _SAMPLING_KEYS if key in header.settings}


def selection_size(header: Header) -> int | None:
    """How many samples were chosen to run, if the header tells."""
    run = header.eval
    if (ids := run.dataset.sample_ids) is not None:
        return len(ids)
    return None if run.config.keys() & {"limit", "sample_id"} else run.dataset.samples


def surplus_records(header: Header, records: int) -> int | None:
    """How many more records there are than the results count, if they give a count."""
    results = header.results
    if results is None or results.total_samples is None:
        return None
    return records - (results.total_samples - len(results.stops))


def why_unverifiable(header: Header, records: int) -> str | None:
    """Some harnesses keep samples apart from their figures, and people publish only a part."""
    if header.harness.name == "inspect" or header.eval.config.get("log_samples") is not False:
        return None
    absent = -(surplus_records(header, records) or 0)
    held = f"{records:,} of its {records + absent:,}" if absent > 0 else "the scores of only some"
    return f"the headline cannot be verified: the files hold {held} samples"


def _specs_by_key(specs: list[ScorerSpec]) -> dict[str, ScorerSpec]:
    keyed: dict[str, ScorerSpec] = {}
    repeats: Counter[str] = Counter()
    for spec in specs:
        key = name = spec.score_name or _short(spec.name)
        while key in keyed:
            repeats[name] += 1
            key = f"{name}{repeats[name]}"
        keyed[key] = spec
    return keyed


def _short(name: str) -> str:
    """A registered name without its package."""
    return name.split("/", 1)[-1]


def _model_names(model: Any) -> list[str]:
    models = model if isinstance(model, list) else [model]
    names = [item.get("model") if isinstance(item, dict) else item for item in models]
    return sorted({name for name in names if name and isinstance(name, str)})


def _declared(metrics: Any, glob: str | None = None) -> Iterator[tuple[str | None, str]]:
    """Each declared metric's name, with the pattern of the dictionary keys that it is for."""
    if isinstance(metrics, list):
        for item in metrics:
            yield from _declared(item, glob)
    elif isinstance(metrics, dict) and isinstance(metrics.get("name"), str):
        yield glob, metrics["name"]
    elif isinstance(metrics, dict):
        for pattern, items in metrics.items():
            yield from _declared(items, pattern)


def _covers(glob: str | None, key: str | None) -> bool:
    return glob == key or (glob is not None and key is not None and fnmatchcase(key, glob))


def _function(label: str, metric: Metric) -> str:
    # Older logs do not say which function gave a metric that has several values.
    if metric.group is None and {"metric", "group_key"} <= metric.params.keys():
        return "grouped"
    return metric.group or (metric.name or label).removeprefix(_BUILT_IN)


def _is_built_in(function: str, position: int, declarations: list[list[str]]) -> bool:
    """A user's metric can share a built-in's name. Namesakes are stored in the order declared."""
    for names in declarations:
        if namesakes := [name for name in names if name.removeprefix(_BUILT_IN) == function]:
            return namesakes[min(position, len(namesakes) - 1)].startswith(_BUILT_IN)
    return not declarations


def _stored(label: str, metric: Metric, kind: str | None) -> Stored:
    value = nan if metric.value is None else metric.value
    params = _set_params(metric.params)
    inner = params.get("metric")
    if kind == "grouped" and isinstance(inner, dict):
        kind = str(inner.get("name")).removeprefix(_BUILT_IN)
        return Stored(label, metric.name, value, kind, _set_params(inner.get("params")), params)
    return Stored(label, metric.name, value, kind, params)


def _set_params(params: Any) -> dict[str, Any]:
    items = params.items() if isinstance(params, dict) else ()
    return {name: value for name, value in items if value is not None}
