"""What a log says about its run. Names are Inspect's; a field that is absent or null is None."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct, field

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
    """

    name: str = ""
    scorer: str = ""
    reducer: str | None = None
    scored_samples: int | None = None
    unscored_samples: int | None = None
    params: dict[str, Any] = {}
    metrics: dict[str, Metric] = {}

    def __post_init__(self) -> None:
        self.scorer = self.scorer or self.name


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
    """A log without its samples. It hashes by identity, so it can be the key of a cache."""

    eval: Eval
    status: str = "started"
    plan: Plan = field(default_factory=Plan)
    results: Results | None = None
    error: Failure | None = None
    invalidated: bool = False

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
