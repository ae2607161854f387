"""Which logs are meant to be compared. A task's name alone does not tell: names are reused."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import pairwise
from math import inf
from typing import Any

from ifixai_providers.logs import Log

Summaries = Mapping[str, Mapping[str, Any]]

_MOST_DAYS_APART = 7


def identity(log: Log) -> dict[str, Any]:
    """The part of a log's summary that `related` reads."""
    run = log.header.eval
    try:
        day = date.fromisoformat((run.created or "")[:10]).toordinal()
    except ValueError:
        day = None
    dataset = f"{run.dataset.name or ''}:{run.dataset.samples or ''}"
    return {"task": run.task, "kin": [log.harness.name, dataset, day]}


def related(summaries: Summaries) -> Iterator[tuple[str, list[str]]]:
    """Groups of two or more logs of one task and harness, each as the task and the logs' names.

    Logs in one folder belong together. Those in different folders do when they name the same
    dataset and were made within a week of each other. A large run's summaries are on disk, so
    none is kept here.
    """
    tasks: dict[str, list[str]] = {}
    for name, summary in summaries.items():
        harness = summary["kin"][0] if "kin" in summary else "inspect"
        tasks.setdefault(f"{harness}\n{summary['task']}", []).append(name)
    for key, names in tasks.items():
        for group in _groups(summaries, names):
            if len(group) > 1:
                yield key.partition("\n")[2], group


def _folder(name: str) -> str:
    return name.replace("\\", "/").partition("#")[0].rpartition("/")[0]


def _groups(summaries: Summaries, names: list[str]) -> list[list[str]]:
    leaders = {folder: folder for folder in map(_folder, names)}
    # A run that release 1.0 began noted no dataset or day, and goes by the task alone, as it did.
    if len(leaders) == 1 or any("kin" not in summaries[name] for name in names):
        return [names]

    def leader(folder: str) -> str:
        while leaders[folder] != folder:
            leaders[folder] = leaders[leaders[folder]]
            folder = leaders[folder]
        return folder

    kin = ((summaries[name]["kin"], _folder(name)) for name in names)
    runs = sorted({(dataset, day or inf, folder) for (_, dataset, day), folder in kin})
    for (dataset, day, folder), (next_dataset, next_day, next_folder) in pairwise(runs):
        if dataset == next_dataset and (next_day == inf or next_day - day <= _MOST_DAYS_APART):
            leaders[leader(next_folder)] = leader(folder)
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(leader(_folder(name)), []).append(name)
    return list(groups.values())
