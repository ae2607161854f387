"""Which logs of a folder have been replaced: by a retry, a recovery or a merge."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

Details = Mapping[str, Mapping[str, Any]]


def supersede(logs: Details) -> dict[str, str]:
    merged = _merged_shards(logs)
    retried = _retried(logs)
    return {early: merged.get(late, late) for early, late in retried.items()} | merged


def _retried(logs: Details) -> dict[str, str]:
    """A retry keeps the task's id. Attempts of the same age replace neither, except that
    `inspect log recover` gives an ending to a copy of a log that has none."""
    # Most logs are the only attempt, and a million of their keys would fill the memory.
    marks = [hash(details.get("task_id")) for details in logs.values()]
    repeated = {mark for mark, following in pairwise(sorted(marks)) if mark == following}
    attempts = defaultdict(list)
    for name in (name for name, mark in zip(logs, marks, strict=True) if mark in repeated):
        details = logs[name]
        if details.get("task_id") and (created := _moment(details.get("created"))):
            attempts[details["task_id"], details["task"], details["model"], _shard(name)].append(
                ((created, details.get("status") != "started"), name)
            )
    replaced: dict[str, str] = {}
    for group in attempts.values():
        newest, last = max(group)
        replaced |= {name: last for created, name in group if created < newest}
    return replaced


def _moment(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _shard(name: str) -> str:
    folder = name.replace("\\", "/").rpartition("/")[0]
    return folder if folder.rpartition("/")[0].endswith(".shards") else ""


def _merged_shards(logs: Details) -> dict[str, str]:
    """`NAME.eval` lists the files under `NAME.shards/` that went into it. Until it is
    complete they may hold more than it does."""
    shards = {plain: name for name in logs if ".shards/" in (plain := name.replace("\\", "/"))}
    replaced = {}
    for merged, details in logs.items() if shards else ():
        stem = merged.replace("\\", "/").rpartition(".")[0]
        for shard in details.get("shards", ()) if details.get("status") == "success" else ():
            if name := shards.get(f"{stem}.shards/{shard}"):
                replaced[name] = merged
    return replaced
