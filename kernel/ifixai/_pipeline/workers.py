"""Choosing where the work runs: in this process, in several, or on a cluster."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ifixai import _plugins
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.targets import Target
from ifixai._pipeline.watchdog import time_limit
from ifixai._roles import Executor

# Work is reckoned in bytes of input. A process repays its start only with this much to do.
_WORK_PER_PROCESS = 12 * 1024 * 1024
_WORK_PER_FILE = 200 * 1024
_WORK_PER_BATCH = 2 * 1024 * 1024
_LARGEST_BATCH, _FEWEST_BATCHES = 32, 64


@dataclass(frozen=True, slots=True)
class Means:
    """How a run is carried out. `key` is a private key's file, by default the user's own.

    `jobs` is the number of processes; None is as many as repay their start. `scheduler` is an
    executor's address. `time_limit` is the seconds that a scan or a body may take; 0 is no limit.
    """

    key: Path | None = None
    jobs: int | None = 1
    scheduler: str | None = None
    time_limit: float = 0


@dataclass(frozen=True, slots=True)
class Workers:
    """An executor, and the size from which a file is split over it rather than sent whole."""

    executor: Executor | None = None
    split_from: float = float("inf")

    def takes_whole(self, target: Target) -> bool:
        return bool(self.executor) and target.size is not None and target.size < self.split_from

    @staticmethod
    def batches(targets: Iterable[Target], total: int) -> Iterator[list[Target]]:
        """Sending a job costs as much as inspecting a small file, so small files go together."""
        batch: list[Target] = []
        most, size = min(_LARGEST_BATCH, total // _FEWEST_BATCHES), 0
        for target in targets:
            batch.append(target)
            size += target.size or 0
            if len(batch) >= most or size >= _WORK_PER_BATCH:
                yield batch
                batch, size = [], 0
        yield from [batch] * bool(batch)


@contextmanager
def start_workers(plan: Plan, means: Means, *, key_in_memory: bool) -> Iterator[Workers]:
    with _workers(plan, means, key_in_memory) as workers, time_limit(means.time_limit):
        yield workers


@contextmanager
def _workers(plan: Plan, means: Means, key_in_memory: bool) -> Iterator[Workers]:
    if scheduler := means.scheduler:
        with _plugins.for_address("executors", scheduler)(scheduler, _plugins.census) as executor:
            yield Workers(executor)
        return
    sizes = [target.size for target in plan.targets if target.size is not None]
    work = sum(sizes) + len(sizes) * _WORK_PER_FILE
    jobs = means.jobs or min(_usable_cores(), work // _WORK_PER_PROCESS)
    if jobs < 2 or not sizes:
        yield Workers()
        return
    from ifixai._pipeline.pool import LocalPool

    with closing(LocalPool(jobs, means.time_limit)) as pool:
        if not key_in_memory:
            pool.fork_now()
        # A file above half a worker's fair share would leave the others idle at the end.
        yield Workers(pool, split_from=sum(sizes) / jobs / 2)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
