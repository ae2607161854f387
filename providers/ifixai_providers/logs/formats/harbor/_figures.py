"""Which rewards count in a job's figures, and what those figures are."""

from ifixai_providers.logs import Entry, Metric
from ifixai_providers.logs.formats._agents import entry
from ifixai_providers.logs.reading import Malformed

from ._harness import HARNESS
from ._records import Evaluation, JobConfig
from ._trial import Trial

IN_JOB = "the job's result.json"
_BY_AUTHORITY = ("result.json", "verifier/reward.json", "verifier/reward.txt", IN_JOB)


def settle_rewards(trials: list[Trial], *, drops_invalid: bool) -> list[str]:
    """Through 0.25 a trial with no reward counts as 0. From 0.26 it is left out."""
    counted = []
    for trial in trials:
        rewards = next((trial.told[name] for name in _BY_AUTHORITY if name in trial.told), {})
        if not trial.has_result and trial.told.get(IN_JOB) == {}:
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


def stored_figures(
    evaluation: Evaluation, scorers: list[str], config: JobConfig, *, knows_tasks: bool
) -> list[Entry]:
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
                raise Malformed(f"the metric {label} in {IN_JOB} is not a number")
    entries = [Entry(scorer, scorer, metrics=own) for scorer, own in metrics.items() if own]
    for k, value in evaluation.pass_at_k.items():
        metric = Metric("mean" if knows_tasks else f"pass@{k} without the tasks' names", value)
        entries.append(Entry(scorers[0], scorers[0], f"pass_at_{k}", metrics={f"pass@{k}": metric}))
    return entries


def computed_figures(trials: list[Trial], scorers: list[str]) -> list[Entry]:
    counted = [trial.rewards for trial in trials if trial.rewards]
    return [
        entry(scorer, "mean", sum(rewards[scorer] for rewards in counted) / len(counted))
        for scorer in (scorers if counted else ())
    ]
