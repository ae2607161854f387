"""A job as one log for each agent, model and dataset, scored by the rules of its version."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import nan
from typing import Any

from ifixai_providers.logs import Contents, Entry, Has, Header, Metric
from ifixai_providers.logs.formats._agents import averaged, coverage, entry
from ifixai_providers.logs.reading import Malformed, Source

from ._folder import Folder
from ._harness import HARNESS
from ._records import Evaluation, JobConfig, Raised
from ._trial import Rewards, Trial, load

_IN_JOB = "the job's result.json"
_BY_AUTHORITY = ("result.json", "verifier/reward.json", "verifier/reward.txt", _IN_JOB)
_OF_TRAJECTORIES = {Has.INPUT, Has.PROMPT, Has.REPLY, Has.TOOLS, Has.SERVED}
_NO_DATASET = "adhoc"


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    folder = Folder(files)
    groups = _by_evaluation(folder)
    for key, trials in groups.items():
        yield _contents(folder, key, trials, is_whole_job=len(groups) == 1)


def _by_evaluation(folder: Folder) -> dict[str, list[Trial]]:
    """The job lists each trial's reward and exception, and so stands in for a lost folder."""
    evaluations = folder.job.stats.evals if folder.job else {}
    known = {trial.name: trial for trial in folder.trials}
    groups: dict[str, list[Trial]] = {key: [] for key in evaluations}
    listed = set()
    for key, evaluation in evaluations.items():
        for name, (rewards, exception) in _listed(evaluation).items():
            trial = known.get(name) or Trial(name)
            trial.told[_IN_JOB] = rewards
            if exception and not (trial.raised and trial.raised.exception_type != "Exception"):
                trial.raised = Raised(exception)
            groups[key].append(trial)
            listed.add(id(trial))
    for trial in folder.trials:
        is_under_way = not (trial.has_result or trial.told or trial.raised)
        if id(trial) not in listed and not (
            is_under_way and (folder.job or not trial.trajectories)
        ):
            groups.setdefault(_key(trial, list(evaluations)), []).append(trial)
    return groups or ({_NO_DATASET: []} if folder.job else {})


def _listed(evaluation: Evaluation) -> dict[str, tuple[Rewards, str | None]]:
    rewards: dict[str, Rewards] = defaultdict(dict)
    for key, by_value in evaluation.reward_stats.items():
        for value, names in by_value.items():
            for name in names:
                rewards[name][key] = _number(value, f"reward_stats.{key}")
    raised = {name: kind for kind, names in evaluation.exception_stats.items() for name in names}
    return {name: (rewards[name], raised.get(name)) for name in [*rewards, *raised]}


def _number(text: str, where: str) -> float:
    try:
        return nan if text in ("None", "null") else float(text)
    except ValueError:
        raise Malformed(f"{where} in {_IN_JOB} has a key that is not a number") from None


def _key(trial: Trial, stored: list[str]) -> str:
    """Older versions wrote a dash for each slash."""
    key = "__".join(filter(None, (trial.agent, trial.model, trial.dataset or _NO_DATASET)))
    alike = [each for each in stored if each.replace("/", "-") == key.replace("/", "-")]
    return alike[0] if alike else stored[0] if len(stored) == 1 and not trial.has_result else key


def _contents(folder: Folder, key: str, trials: list[Trial], *, is_whole_job: bool) -> Contents:
    job, config = folder.job, folder.config
    tasks = _by_task(trials)
    scorers = _settle_rewards(trials, drops_invalid=bool(job and job.schema_version))
    stored = job.stats.evals.get(key) if job else None
    entries = _stored(stored, scorers, config) if stored else []
    has = {Has.ERRORS, Has.LIMITS} | ({Has.STATUS} if job else set())
    has |= {Has.COUNTS} if job and job.finished_at else set()
    has |= {Has.METRICS} if entries else set()
    has |= _OF_TRAJECTORIES if any(trial.trajectories for trial in trials) else set()
    has |= {Has.EXPLANATIONS} if any(trial.verifier for trial in trials) else set()
    reducing = averaged([[trial for trial in tries if trial.rewards] for tries in tasks.values()])
    if any(label in HARNESS.metrics for each in entries for label in each.metrics):
        reducing = {"epochs_reducer": []}
    agent, model, dataset = _names(key, trials, config)
    attempts = max([config.n_attempts or 1, *map(len, tasks.values())])
    total = job.n_total_trials if job and is_whole_job else len(trials)
    header = Header.of(
        _title(dataset, list(tasks)),
        model or agent,
        harness=HARNESS,
        has=has,
        scores=entries or _computed(trials, scorers),
        epochs=attempts,
        total=total,
        status="started" if job and job.finished_at is None else "success",
        created=job.started_at if job else None,
        version=next((each.version for each in config.datasets), None),
        config=reducing | {"timeout_multiplier": config.agent_time},
        metadata={
            "agent": agent,
            "tasks": max(len(tasks), total // attempts),
            "is_configured": config != JobConfig(),
            "is_filtered": any(each.is_filtered for each in config.datasets),
        },
    )
    files = [*folder.files, *(source for trial in trials for source in trial.files)]
    ordered = [trial for tries in tasks.values() for trial in tries]
    keys = partial(list, [(trial.task, trial.epoch) for trial in ordered])
    notes = coverage([bool(trial.trajectories) for trial in trials], "trials")
    size = sum(source.size for source in files)
    return Contents(
        header, ordered, load, size=size, keys=keys, label=key, files=files, notes=notes
    )


def _by_task(trials: list[Trial]) -> dict[str, list[Trial]]:
    """Numbers the attempts too. A trial's name is its task's, cut short, with a random ending."""
    whole = {_stem(trial): trial.task for trial in trials if trial.task}
    whole |= {_stem(trial): trial.task for trial in trials if trial.has_result}
    tasks: dict[str, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (trial.started, trial.name)):
        trial.task = trial.task if trial.has_result else whole.get(_stem(trial), _stem(trial))
        tasks[trial.task].append(trial)
        trial.epoch = len(tasks[trial.task])
    return dict(sorted(tasks.items()))


def _stem(trial: Trial) -> str:
    task, _, ending = trial.name.rpartition("__")
    return task if task and ending.isalnum() else trial.name


def _settle_rewards(trials: list[Trial], *, drops_invalid: bool) -> list[str]:
    """Through 0.25 a trial with no reward counts as 0. From 0.26 it is left out."""
    counted = []
    for trial in trials:
        rewards = next((trial.told[name] for name in _BY_AUTHORITY if name in trial.told), {})
        if not trial.has_result and trial.told.get(_IN_JOB) == {}:
            rewards = {}  # Harbor did not accept what the verifier wrote
        is_left_out = trial.is_valid is False or (drops_invalid and not rewards)
        if not is_left_out and (rewards or trial.has_result or trial.raised):
            trial.rewards = rewards
            counted.append(trial)
    keys = sorted(
        {key for trial in counted for key in trial.rewards}, key=lambda k: (k != "reward", k)
    )
    for trial in counted:
        trial.rewards = {key: trial.rewards.get(key, 0.0) for key in keys or ["reward"]}
    return keys or ["reward"]


def _stored(evaluation: Evaluation, scorers: list[str], config: JobConfig) -> list[Entry]:
    """With several rewards, a metric's figures bear their names and not its own."""
    metrics: dict[str, dict[str, Metric]] = {scorer: {} for scorer in scorers}
    declared = [metric.type for metric in config.metrics] or ["mean"]
    for position, figures in enumerate(evaluation.metrics):
        by_reward = len(scorers) > 1 and figures.keys() == set(scorers)
        is_declared = len(declared) == len(evaluation.metrics)
        for name, value in figures.items():
            label = name
            if by_reward:
                label = declared[position] if is_declared else f"metric {position + 1}"
            is_known = (label == "mean" or label in HARNESS.metrics) and (
                by_reward or len(scorers) == 1
            )
            if isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 2**63):
                metric = Metric(label if is_known else f"the dataset's {label}", value)
                metrics[name if by_reward else scorers[0]][label] = metric
            elif is_known:
                raise Malformed(f"the metric {label} in {_IN_JOB} is not a number")
    entries = [Entry(scorer, scorer, metrics=own) for scorer, own in metrics.items() if own]
    for k, value in evaluation.pass_at_k.items():
        entries.append(entry(scorers[0], f"pass@{k}", value, f"pass_at_{k}"))
    return entries


def _computed(trials: list[Trial], scorers: list[str]) -> list[Entry]:
    counted = [trial.rewards for trial in trials if trial.rewards]
    return [
        entry(scorer, "mean", sum(rewards[scorer] for rewards in counted) / len(counted))
        for scorer in (scorers if counted else ())
    ]


def _names(key: str, trials: list[Trial], config: JobConfig) -> tuple[str, str | None, str]:
    agent, *middle = key.split("__")
    models = [
        *(trial.model for trial in trials),
        "__".join(middle[:-1]),
        *(each.model_name for each in config.agents if len(config.agents) == 1),
    ]
    return agent, next(filter(None, models), None), middle[-1] if middle else _NO_DATASET


def _title(dataset: str, tasks: list[str]) -> str:
    """Jobs without a dataset are runs of one thing only if they have the same tasks."""
    if dataset != _NO_DATASET or not tasks:
        return dataset
    return tasks[0] if len(tasks) == 1 else f"{tasks[0]} and {len(tasks) - 1:,} more"
