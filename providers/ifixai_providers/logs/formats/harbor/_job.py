"""A job as one log for each agent, model and dataset, scored by the rules of its version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any

from ifixai import Unreadable
from ifixai_providers.logs import Contents, Has, Header
from ifixai_providers.logs.formats._agents import averaged, coverage
from ifixai_providers.logs.reading import Malformed, Source

from ._figures import IN_JOB, computed_figures, settle_rewards, stored_figures
from ._folder import Folder
from ._harness import HARNESS
from ._records import Evaluation, JobConfig, Raised
from ._trial import Rewards, Trial, load

_OF_TRAJECTORIES = {Has.INPUT, Has.PROMPT, Has.REPLY, Has.TOOLS, Has.SERVED}
_NO_DATASET = "adhoc"
_CUT_NAME = 30  # a name is cut at 32 characters, and loses any dashes at its end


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
            trial.told[IN_JOB] = rewards
            if exception and not (trial.raised and trial.raised.exception_type != "Exception"):
                trial.raised = Raised(exception)
            groups[key].append(trial)
            listed.add(id(trial))
    for trial in folder.trials:
        if trial.unread and id(trial) not in listed and not trial.has_result:
            raise Unreadable(trial.unread)  # nothing else says where it belongs, or what it scored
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
        raise Malformed(f"{where} in {IN_JOB} has a key that is not a number") from None


def _key(trial: Trial, stored: list[str]) -> str:
    """Older versions wrote a dash for each slash."""
    key = "__".join(filter(None, (trial.agent, trial.model, trial.dataset or _NO_DATASET)))
    alike = [each for each in stored if each.replace("/", "-") == key.replace("/", "-")]
    return alike[0] if alike else stored[0] if len(stored) == 1 and not trial.has_result else key


def _contents(folder: Folder, key: str, trials: list[Trial], *, is_whole_job: bool) -> Contents:
    job, config = folder.job, folder.config
    knows_tasks = _name_tasks(trials, config.n_attempts)
    tasks = _by_task(trials)
    scorers = settle_rewards(trials, drops_invalid=bool(job and job.schema_version))
    stored = job.stats.evals.get(key) if job else None
    entries = stored_figures(stored, scorers, config, knows_tasks=knows_tasks) if stored else []
    has = {Has.ERRORS, Has.LIMITS} | ({Has.STATUS} if job else set())
    total = job.n_total_trials if job and is_whole_job else len(trials)
    has |= {Has.COUNTS} if job and job.finished_at and len(trials) >= total else set()
    has |= {Has.METRICS} if entries else set()
    has |= _OF_TRAJECTORIES if any(trial.trajectories for trial in trials) else set()
    has |= {Has.EXPLANATIONS} if any(trial.verifier for trial in trials) else set()
    reducing = averaged([[trial for trial in tries if trial.rewards] for tries in tasks.values()])
    if any(label in HARNESS.metrics for each in entries for label in each.metrics):
        reducing = {"epochs_reducer": []}
    agent, model, dataset = _names(key, trials, config)
    attempts = max([config.n_attempts or 1, *map(len, tasks.values())]) if knows_tasks else 1
    on_record = sum(
        bool(trial.told.keys() - {IN_JOB} or (trial.files and not trial.told.get(IN_JOB)))
        for trial in trials
    )
    header = Header.of(
        _title(dataset, list(tasks)),
        model or agent,
        harness=HARNESS,
        has=has,
        scores=entries or computed_figures(trials, scorers),
        epochs=attempts,
        total=total,
        status="started" if job and job.finished_at is None else "success",
        created=job.started_at if job else None,
        version=next((each.version for each in config.datasets), None),
        config=reducing | {"timeout_multiplier": config.agent_time},
        metadata={
            "agent": agent,
            "trials": (on_record, max(total, len(trials))),
            "tasks": max(len(tasks), total // attempts),
            "is_configured": config != JobConfig(),
            "is_filtered": any(each.is_filtered for each in config.datasets),
        },
    )
    files = [*folder.files, *(source for trial in trials for source in trial.files)]
    ordered = [trial for tries in tasks.values() for trial in tries]
    keys = [(trial.task, trial.epoch) for trial in ordered].copy
    notes = coverage([bool(trial.trajectories) for trial in trials], "trials")
    size = sum(source.size for source in files)
    return Contents(
        header, ordered, load, size=size, keys=keys, label=key, files=files, notes=notes
    )


def _name_tasks(trials: list[Trial], attempts: int | None) -> bool:
    """A trial's name is its task's, cut short, with a random ending.

    False if long names that begin alike hide which task a trial tried. Each is then its own task.
    """
    whole = {_stem(trial): trial.task for trial in trials if trial.task}
    whole |= {_stem(trial): trial.task for trial in trials if trial.has_result}
    sizes = Counter(map(_stem, trials))
    usual = attempts or min(sizes.values(), default=1)
    nameless = [_stem(trial) for trial in trials if not trial.task]
    is_clear = all(len(stem) < _CUT_NAME or sizes[stem] <= usual for stem in nameless)
    for trial in trials:
        stem = _stem(trial)
        if not is_clear:
            trial.task = trial.name
        elif not (trial.has_result or (trial.task and sizes[stem] > usual)):
            trial.task = whole.get(stem, stem)
    return is_clear


def _by_task(trials: list[Trial]) -> dict[str, list[Trial]]:
    """Numbers the attempts too."""
    tasks: dict[str, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (trial.started, trial.name)):
        tasks[trial.task].append(trial)
        trial.epoch = len(tasks[trial.task])
    return dict(sorted(tasks.items()))


def _stem(trial: Trial) -> str:
    task, _, ending = trial.name.rpartition("__")
    return task if task and ending.isalnum() else trial.name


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
