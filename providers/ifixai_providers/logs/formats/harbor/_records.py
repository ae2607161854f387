"""The fields of Harbor's records that are read. Nothing else leaves a file: some hold API keys."""

from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs.formats._agents import Count
from ifixai_providers.logs.reading import Incidental


class Evaluation(Struct):
    """A job's figures for one agent, model and dataset."""

    metrics: list[dict[str, Any]] = []
    pass_at_k: dict[str, float | None] = {}
    reward_stats: dict[str, dict[str, list[str]]] = {}
    exception_stats: dict[str, list[str]] = {}


class Stats(Struct):
    evals: dict[str, Evaluation] = {}


class Task(Struct, Incidental):
    path: str | None = None
    name: str | None = None
    source: str | None = None


class Agent(Struct, Incidental):
    name: str | None = None
    model_name: str | None = None


class TrialConfig(Struct, Incidental):
    trial_name: str | None = None
    task: Task = field(default_factory=Task)
    agent: Agent = field(default_factory=Agent)


class _Model(Struct, Incidental):
    name: str | None = None


class _AgentInfo(Struct, Incidental):
    name: str | None = None
    model_info: _Model | None = None


class _Verdict(Struct):
    """Some writers give one `reward` in place of the dictionary."""

    rewards: dict[str, float | None] | None = None
    reward: float | None = None

    def __post_init__(self) -> None:
        if self.rewards is None and self.reward is not None:
            self.rewards = {"reward": self.reward}


class Raised(Struct):
    exception_type: str
    exception_message: str = ""


class _StepResult(Struct):
    step_name: str = ""
    exception_info: Raised | None = None


class TrialResult(Struct):
    """`reward_valid` came with 0.26."""

    trial_name: str
    task_name: str
    source: str | None = None
    config: TrialConfig = field(default_factory=TrialConfig)
    agent_info: _AgentInfo = field(default_factory=_AgentInfo)
    verifier_result: _Verdict | None = None
    exception_info: Raised | None = None
    step_results: list[_StepResult] | None = None
    reward_valid: bool | None = None
    started_at: str | None = None


class JobResult(Struct):
    """`schema_version` came with 0.26. A job that has not ended has a null `finished_at`."""

    n_total_trials: Count
    stats: Stats
    schema_version: int | None = None
    started_at: str | None = None
    finished_at: str | None = "not recorded"


class _Dataset(Struct, Incidental):
    version: str | None = None
    n_tasks: int | None = None
    task_names: list[str] | None = None
    exclude_task_names: list[str] | None = None

    @property
    def is_filtered(self) -> bool:
        return bool(self.n_tasks or self.task_names or self.exclude_task_names)


class _Metric(Struct):
    type: str = "mean"


class JobConfig(Struct, Incidental):
    n_attempts: Count | None = None
    timeout_multiplier: float | None = None
    agent_timeout_multiplier: float | None = None
    metrics: list[_Metric] = []
    agents: list[Agent] = []
    datasets: list[_Dataset] = []

    @property
    def agent_time(self) -> float | None:
        """How many times a task's own time limit the agent was given."""
        return self.agent_timeout_multiplier or self.timeout_multiplier
