"""One trial: what its files and the job say of it, and the sample that this makes."""

import re
from collections.abc import Iterable, Iterator
from math import nan
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs import Sample, Score
from ifixai_providers.logs.formats._agents import base_name, ending_of, folder_of, text_at
from ifixai_providers.logs.reading import Malformed, Source, decode

from ._atif import Reading
from ._records import Raised, TrialConfig, TrialResult

Rewards = dict[str, float]

_REFUSALS = ("AgentSafetyRefusalError", "ContentPolicyViolationError")
_LAST_EXCEPTION = re.compile(r"^(?:\w+\.)*([A-Z]\w*(?:Error|Exception|Timeout))\b:? ?(.*)", re.M)


class _Test(Struct):
    name: str = ""
    status: str = ""


class _Tests(Struct):
    tests: list[_Test] = []


class _TestReport(Struct):
    results: _Tests = field(default_factory=_Tests)


class Trial(Struct):
    """`rewards` are those that count in the job's figures. `told` has each record's own account.

    `unread` says why its own result or configuration could not be read.
    """

    name: str
    task: str = ""
    epoch: int = 1
    agent: str | None = None
    model: str | None = None
    dataset: str | None = None
    started: str = ""
    steps: list[str] = []
    has_result: bool = False
    is_valid: bool | None = None
    raised: Raised | None = None
    told: dict[str, Rewards] = {}
    rewards: Rewards = {}
    trajectories: list[tuple[str, Source]] = []
    verifier: list[Source] = []
    files: list[Source] = []
    unread: str | None = None

    def take_config(self, config: TrialConfig) -> None:
        task = config.task
        self.name = config.trial_name or self.name
        self.task = self.task or task.name or base_name((task.path or "").replace("\\", "/"))
        self.agent = self.agent or config.agent.name
        self.model = self.model or config.agent.model_name
        self.dataset = self.dataset or task.source

    def take_result(self, result: TrialResult) -> None:
        self.take_config(result.config)
        info = result.agent_info
        self.name, self.task, self.has_result = result.trial_name, result.task_name, True
        self.agent = info.name or self.agent
        self.model = (info.model_info and info.model_info.name) or self.model
        self.dataset, self.started = result.source, result.started_at or ""
        self.is_valid = result.reward_valid
        self.steps = [step.step_name for step in result.step_results or ()]
        raised = [result.exception_info, *(s.exception_info for s in result.step_results or ())]
        self.raised = next(filter(None, raised), None)
        given = (result.verifier_result and result.verifier_result.rewards) or {}
        self.told["result.json"] = {key: nan if v is None else v for key, v in given.items()}

    def take_traceback(self, source: Source) -> None:
        found = _LAST_EXCEPTION.findall(text_at(source))
        self.raised = Raised(*found[-1]) if found else Raised("Exception")

    def take_reward_file(self, source: Source) -> None:
        """One that does not parse is no damage: the task's own script wrote it so."""
        name, text = base_name(source.name), text_at(source)
        try:
            is_json = name == "reward.json"
            rewards = decode(text.encode(), Rewards) if is_json else {"reward": float(text)}
        except ValueError:
            return
        self.told[f"verifier/{name}"] = rewards


def load(trials: Iterable[Trial]) -> Iterator[Sample]:
    return map(_sample, trials)


def _sample(trial: Trial) -> Sample:
    order = {name: position for position, name in enumerate(trial.steps)}
    by_step = sorted(trial.trajectories, key=lambda file: order.get(_step_of(file[0]), 0))
    reading = Reading(by_step)
    transcript, error, limit = reading.transcript, reading.error, None
    if trial.raised and trial.raised.exception_type in _REFUSALS:
        transcript.reply, transcript.stop, error = transcript.reply or "", "content_filter", None
    elif trial.raised:
        # The agent's own last words say more than the command line that Harbor quotes.
        kind, message = trial.raised.exception_type, trial.raised.exception_message
        error, limit = ending_of(kind, reading.error or _without_command(message))
        error = error and error.replace(
            trial.name, "TRIAL"
        )  # so that like errors are counted as one
    explanation, tests = _verdict(trial.verifier)
    metadata: dict[str, Any] = {"trial": trial.name, "rewards": trial.told}
    if reading.tokens:
        metadata["tokens"] = dict(reading.tokens)
    return transcript.sample(
        trial.task,
        epoch=trial.epoch,
        scores={
            key: Score(value, explanation=explanation, metadata=tests)
            for key, value in trial.rewards.items()
        },
        error=error,
        limit=limit,
        metadata=metadata,
        unread=trial.unread or reading.fault,
    )


def _step_of(place: str) -> str:
    return base_name(folder_of(folder_of(place)))


def _without_command(message: str) -> str:
    """A failed command is quoted whole, with any key that was set on its line."""
    if not message.startswith("Command failed"):
        return message
    printed = message.partition("\nstdout: ")[2].replace("\nstderr: ", "\n").splitlines()
    last = next((line for line in reversed(printed) if line.strip() not in ("", "None")), "")
    return ": ".join(filter(None, (message.partition(":")[0], last.strip())))


def _verdict(files: list[Source]) -> tuple[str | None, dict[str, Any]]:
    """What the verifier printed, and each test's outcome."""
    printed, tests = [], {}
    for source in files:
        if source.name.endswith(".txt"):
            printed.append(text_at(source))
            continue
        with source.whole() as content:
            try:
                report = decode(content, _TestReport)
            except Malformed:  # as with a reward file
                continue
        tests.update({test.name: test.status for test in report.results.tests})
    listed = "\n".join(f"{status.upper()} {name}" for name, status in tests.items())
    return "\n".join(printed) or listed or None, {"tests": tests} if tests else {}
