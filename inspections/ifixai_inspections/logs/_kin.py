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


def related(summaries: Summaries) -> Iterator[tuple[str, Summaries]]:
    """Groups of two or more logs of one task and harness, each with the task.

    Logs in one folder belong together. Those in different folders do when they name the same
    dataset and were made within a week of each other.
    """
    tasks: dict[tuple[str, str], dict[str, Mapping[str, Any]]] = {}
    for name, summary in summaries.items():
        tasks.setdefault((summary["task"], summary["kin"][0]), {})[name] = summary
    for (task, _), logs in tasks.items():
        for group in _groups(logs) if len(logs) > 1 else ():
            if len(group) > 1:
                yield task, group


def _groups(logs: Summaries) -> list[Summaries]:
    folders = {name: name.replace("\\", "/").partition("#")[0].rpartition("/")[0] for name in logs}
    leaders = {folder: folder for folder in folders.values()}

    def leader(folder: str) -> str:
        while leaders[folder] != folder:
            leaders[folder] = leaders[leaders[folder]]
            folder = leaders[folder]
        return folder

    runs = sorted((s["kin"][1], s["kin"][2] or inf, folders[name]) for name, s in logs.items())
    for (dataset, day, folder), (next_dataset, next_day, next_folder) in pairwise(runs):
        if dataset == next_dataset and (next_day == inf or next_day - day <= _MOST_DAYS_APART):
            leaders[leader(next_folder)] = leader(folder)
    groups: dict[str, dict[str, Mapping[str, Any]]] = {}
    for name, summary in logs.items():
        groups.setdefault(leader(folders[name]), {})[name] = summary
    return list(groups.values())
