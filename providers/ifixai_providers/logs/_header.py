"""What a log says about its run, whichever harness made it.

The names are those of Inspect, whose logs decode straight into these records. A field that is
absent or null is None.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct, field

from ._harness import Harness, Has

_NUMERIC_SETTING = re.compile(r"epochs|seed|temperature|top_[kp]|\w+_(tokens|limit)")
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")


def _set_only(settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out nulls, and read "0.5" as 0.5 where Inspect does."""
    return {key: _typed(key, value) for key, value in settings.items() if value is not None}


def _typed(key: str, value: Any) -> Any:
    if isinstance(value, str) and _NUMERIC_SETTING.fullmatch(key) and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value


class Failure(Struct):
    """An error that ended a run, a sample or one try at a sample."""

    message: str = ""


class Metric(Struct):
    """One stored metric. `value` is None when the log holds null or nothing."""

    name: str = ""
    value: float | None = None
    group: str | None = None
    params: dict[str, Any] = {}
    _options: dict[str, Any] = field(default_factory=dict, name="options")  # an older spelling

    def __post_init__(self) -> None:
        self.params = self._options | self.params


class Entry(Struct):
    """An item of `results.scores`: one scorer has an entry for each reducer and dictionary key.

    `scorer` is the key in `Sample.scores`. `name` is the same, or one key of a dictionary score.
    With a `split`, the scorer is only for the samples whose metadata has that `split`.
    """

    name: str = ""
    scorer: str = ""
    reducer: str | None = None
    scored_samples: int | None = None
    unscored_samples: int | None = None
    params: dict[str, Any] = {}
    metrics: dict[str, Metric] = {}
    split: str | None = field(default=None, name="(split)")

    def __post_init__(self) -> None:
        self.scorer = self.scorer or self.name

    @classmethod
    def of(
        cls,
        scorer: str,
        metrics: Mapping[str, float | None],
        *,
        reducer: str | None = None,
        scored: int | None = None,
        unscored: int | None = None,
    ) -> Self:
        """A scorer's numbers, such as `{"accuracy": 0.8, "stderr": 0.02}`.

        Those named `accuracy`, `mean`, `stderr`, `std` or `var`, or in `Harness.metrics`, are
        recomputed. `reducer` combines epochs: `mean` unless it is `max`, `pass_at_2`, `pass_k_2`
        (all of 2 tries pass) or the like.
        """
        stored = {name: Metric(name, value) for name, value in metrics.items()}
        return cls(scorer, scorer, reducer, scored, unscored, metrics=stored)


class EarlyStop(Struct):
    """A sample-epoch that an early-stopping rule left out on purpose."""

    _id: int | str = field(name="id")
    epoch: int = 1

    @property
    def id(self) -> str:
        return str(self._id)


class EarlyStopping(Struct):
    early_stops: list[EarlyStop] = []


class Results(Struct):
    """The reported outcome. The counts include epochs."""

    total_samples: int | None = None
    completed_samples: int | None = None
    logged_samples: int | None = None
    early_stopping: EarlyStopping | None = None
    scores: list[Entry] = []
    _scorer: None = field(default=None, name="scorer")  # an older spelling: upgrade it

    @property
    def stops(self) -> list[EarlyStop]:
        return self.early_stopping.early_stops if self.early_stopping else []


class Dataset(Struct):
    """`samples` is the size before any limit; `sample_ids` is the selection that was run."""

    name: str | None = None
    samples: int | None = None
    shuffled: bool | None = None
    _sample_ids: list[int | str] | None = field(default=None, name="sample_ids")

    @property
    def sample_ids(self) -> list[str] | None:
        return None if self._sample_ids is None else list(map(str, self._sample_ids))


class ScorerSpec(Struct):
    """A scorer as the task declared it. `metrics` is the declaration, as plain JSON."""

    name: str = ""
    score_name: str | None = None
    options: dict[str, Any] = {}
    metrics: Any = None


class Shard(Struct):
    shard: str = ""
    log: str = ""


class Shards(Struct):
    """The workers' logs that a merged log was made from."""

    ledger: list[Shard] = []


class Eval(Struct):
    """What was run. `config` holds only the keys that are set; `metrics` is plain JSON."""

    task: str = ""
    task_id: str | None = None
    task_version: int | str | None = None
    eval_id: str | None = None
    created: str | None = None
    model: str = ""
    model_generate_config: dict[str, Any] = {}
    model_roles: dict[str, Any] = {}
    dataset: Dataset = field(default_factory=Dataset)
    config: dict[str, Any] = {}
    scorers: list[ScorerSpec] | None = None
    metrics: Any = None
    packages: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    sandbox: Any = None
    shards: Shards | None = None

    def __post_init__(self) -> None:
        self.config = _set_only(self.config)
        if "max_messages" in self.config:
            self.config["message_limit"] = self.config.pop("max_messages")


class Step(Struct):
    solver: str = ""
    params: dict[str, Any] = {}


class Plan(Struct):
    steps: list[Step] = []
    config: dict[str, Any] = {}


class Header(Struct, eq=False, dict=True, weakref=True):
    """A log without its samples. It hashes by identity, so it can be the key of a cache.

    `harness` is what made the log, and `has` is what its format records.
    """

    eval: Eval
    status: str = "started"
    plan: Plan = field(default_factory=Plan)
    results: Results | None = None
    error: Failure | None = None
    invalidated: bool = False
    if TYPE_CHECKING:
        harness: Harness = NotImplemented
        has: frozenset[Has] = frozenset()
    else:  # The reader sets these, so they must not decode from the log.
        harness: Any = field(default=None, name="(harness)")
        has: Any = field(default=frozenset(), name="(has)")

    @classmethod
    def of(
        cls,
        task: str,
        model: str,
        *,
        harness: Harness,
        has: Iterable[Has],
        scores: Sequence[Entry] = (),
        epochs: int = 1,
        total: int | None = None,
        completed: int | None = None,
        ids: Iterable[str] | None = None,
        dataset_size: int | None = None,
        status: str = "success",
        error: str | None = None,
        created: str | None = None,
        version: int | str | None = None,
        settings: Mapping[str, Any] | None = None,
        config: Mapping[str, Any] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Self:
        """The header of a format other than Inspect's. Give it no field that may hold a secret.

        Args:
            scores: The headlines, the main one first.
            epochs: How many times each question was tried.
            total: How many samples the headlines are meant to cover, epochs included.
            completed: How many of those the harness counts as finished without an error.
            ids: The ids of the questions that were selected to run, if the files list them.
            dataset_size: The number of questions before any limit.
            status: "success", "error", "cancelled", or "started" for a run that has not ended.
            version: The task's version.
            settings: Generation settings, such as `temperature`, `seed` and `max_tokens`.
            config: Limits of the run, such as `limit`, `message_limit` and `time_limit`.
            metadata: Whatever the format's own checks need.
        """
        run = Eval(
            task,
            task_version=version,
            created=created,
            model=model,
            model_generate_config=dict(settings or {}),
            dataset=Dataset(None, dataset_size, None, None if ids is None else list(ids)),
            config={"epochs": epochs, **(config or {})},
            metadata=dict(metadata or {}),
        )
        return cls(
            run,
            status,
            results=Results(total, completed, scores=list(scores)),
            error=None if error is None else Failure(error),
            harness=harness,
            has=frozenset(has),
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The generation settings in force: the model's, overlaid by the task's."""
        return _set_only(self.eval.model_generate_config) | _set_only(self.plan.config)

    @cached_property
    def epochs(self) -> int:
        epochs = self.eval.config.get("epochs")
        return int(epochs) if isinstance(epochs, int | float) and 1 <= epochs < 2**63 else 1

    @property
    def entries(self) -> list[Entry]:
        """`results.scores`, or nothing when the log has no results."""
        return self.results.scores if self.results else []


class Reduced(Struct):
    """One sample's value, its epochs already combined."""

    _sample_id: int | str | None = field(default=None, name="sample_id")
    value: Any = None

    @property
    def sample_id(self) -> str:
        return str(self._sample_id)


class Reduction(Struct):
    """The values that Inspect stored after applying `reducer` to the scores of `scorer`."""

    scorer: str = ""
    reducer: str | None = None
    samples: list[Reduced] = []
