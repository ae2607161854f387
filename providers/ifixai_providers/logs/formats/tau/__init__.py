"""The results of tau-bench and of tau2, in which an agent serves a simulated customer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ifixai import Claim, File
from ifixai_providers.logs import Contents
from ifixai_providers.logs.formats._agents import base_name, full_name, has_keys, listing
from ifixai_providers.logs.reading import Source

from . import _first, _second
from ._trials import HARNESS

__all__ = ["HARNESS", "claims", "gather", "read"]

_SIMULATIONS = "simulations"


def claims(file: File, head: bytes) -> bool:
    return _is_first(head) or _is_second(head) or _is_simulation(head)


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """tau2 can keep each simulation in a file of its own, in a folder beside `results.json`."""
    split: dict[str, File] = {}
    for file in files:
        in_folder = base_name(full_name(file.parent.name)) == _SIMULATIONS
        if in_folder and _is_simulation(file.head()):
            split.setdefault(full_name(file.parent.parent.name), file.parent.parent)
        elif base_name(file.name) == "results.json" and _simulations_in(file.parent):
            split.setdefault(full_name(file.parent.name), file.parent)
        else:
            yield Claim(file.name, [file])
    for folder in split.values():
        results = [file for file in listing(folder) if base_name(file.name) == "results.json"]
        yield Claim((results or [folder])[0].name, [*results, *_simulations_in(folder)])


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    head = files[0].head()
    if _is_first(head):
        yield _first.read(files[0], is_list=head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["))
    elif _is_simulation(head):
        yield _second.read(None, files)
    else:
        yield _second.read(files[0], files[1:])


def _simulations_in(folder: File) -> list[File]:
    inner = [each for each in listing(folder) if base_name(each.name) == _SIMULATIONS]
    files = [file for each in inner for file in listing(each) if file.name.endswith(".json")]
    return files if any(_is_simulation(file.head()) for file in files) else []


def _is_first(head: bytes) -> bool:
    return has_keys(head, "task_id", "reward", "info", "traj")


def _is_second(head: bytes) -> bool:
    return has_keys(head, "info") and has_keys(head, "num_trials", "user_info", depth=2)


def _is_simulation(head: bytes) -> bool:
    return has_keys(head, "task_id", "termination_reason", "start_time", "reward_info")
