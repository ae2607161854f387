"""What each file of a job is, and which trial it belongs to."""

import re
from enum import Enum, auto

from ifixai_providers.logs.formats._agents import base_name, folder_of, full_name, has_keys

_ATIF = re.compile(rb'"schema_version"\s*:\s*"ATIF-v')
_VERDICTS = ("reward.txt", "reward.json", "ctrf.json", "test-stdout.txt")
_USUAL = ("result.json", "config.json", "trajectory.json")
_LEFTOVER = re.compile(r"(?P<name>__[A-Za-z0-9]{7})/(?:agent|verifier|artifacts|steps)/")
_SIDE = re.compile(r"\.(?:cont-\d+|summarization-[\w-]+)(?=\.json$)")


class Kind(Enum):
    JOB = auto()
    JOB_CONFIG = auto()
    TRIAL = auto()
    TRIAL_CONFIG = auto()
    TRAJECTORY = auto()


def kind_of(head: bytes) -> Kind | None:
    if _ATIF.search(head) and has_keys(head, "schema_version", "agent"):
        return Kind.TRAJECTORY
    if has_keys(head, "n_total_trials", "stats"):
        return Kind.JOB
    if has_keys(head, "trial_name", "task_name") and (
        b'"task_checksum"' in head or b'"verifier_result"' in head
    ):
        return Kind.TRIAL
    if has_keys(head, "trial_name", "task"):
        return Kind.TRIAL_CONFIG
    if has_keys(head, "job_name", "jobs_dir") or has_keys(head, "job_name", "agents"):
        return Kind.JOB_CONFIG
    return None


def is_brief_config(name: str, head: bytes) -> bool:
    """Some versions leave out all that is at its default. Such a file is known beside its job."""
    lists = ("agents", "datasets", "tasks")
    return base_name(name) == "config.json" and any(has_keys(head, key) for key in lists)


def trial_above(place: str) -> str | None:
    """The trial's folder, for a file that the agent or the verifier wrote."""
    folder, _, name = place.rpartition("/")
    if folder.endswith("/agent"):
        is_inside = name.endswith(".json") and "trajectory" in name
    else:
        is_inside = name in _VERDICTS and folder.endswith("/verifier")
    if not is_inside:
        return None
    trial = folder_of(folder)
    above = folder_of(trial)
    return folder_of(above) if above.endswith("/steps") else trial


def trial_around(place: str) -> str | None:
    """The trial's folder, for any file in it. Most are an agent's own logs, which are not read."""
    if trial := trial_above(place):
        return trial
    found = _LEFTOVER.search(place)
    return place[: found.end("name")] if found else None


def is_read(name: str) -> bool:
    place = full_name(name)
    return trial_above(place) is not None or not (
        place.endswith("/lock.json") or _LEFTOVER.search(place)
    )


def trial_of(place: str, kind: Kind) -> str | None:
    """The trial's folder, unless the file was taken out of it and given a name of its own."""
    is_usual = base_name(place) in _USUAL or base_name(main_trajectory(place)) in _USUAL
    in_trial = kind not in (Kind.JOB, Kind.JOB_CONFIG)
    return trial_above(place) or (folder_of(place) if is_usual and in_trial else None)


def main_trajectory(place: str) -> str:
    """The file that a continuation or a summary belongs to; of any other, itself."""
    return _SIDE.sub("", place)


def loose_trial(place: str) -> str:
    """What `a.trajectory.json` and `a.result.json` have in common."""
    folder, _, name = main_trajectory(place).rpartition("/")
    return f"{folder}/{re.sub(r'(?i)([._-](trajectory|result|config|atif))*[.]json$', '', name)}"
