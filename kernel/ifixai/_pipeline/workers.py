"""Choosing where the work runs: in this process, in several, or on a cluster."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ifixai import _plugins
from ifixai._pipeline.plan import Plan
from ifixai._pipeline.targets import Target
from ifixai._roles import Executor

# Work is reckoned in bytes of input. A process repays its start only with this much to do.
_WORK_PER_PROCESS = 12 * 1024 * 1024
_WORK_PER_FILE = 200 * 1024


@dataclass(frozen=True, slots=True)
class Workers:
    """An executor, and the size from which a file is split over it rather than sent whole."""

    executor: Executor | None = None
    split_from: float = float("inf")

    def takes_whole(self, target: Target) -> bool:
        return bool(self.executor) and target.size is not None and target.size < self.split_from


@contextmanager
def start_workers(
    plan: Plan, jobs: int | None, scheduler: str | None, *, key_in_memory: bool
) -> Iterator[Workers]:
    if scheduler:
        with _plugins.for_address("executors", scheduler)(scheduler, _plugins.census) as executor:
            yield Workers(executor)
        return
    sizes = [target.size for target in plan.targets if target.size is not None]
    work = sum(sizes) + len(sizes) * _WORK_PER_FILE
    jobs = jobs or min(_usable_cores(), work // _WORK_PER_PROCESS)
    if jobs < 2 or not sizes:
        yield Workers()
        return
    from ifixai._pipeline.pool import LocalPool

    with closing(LocalPool(jobs)) as pool:
        if not key_in_memory:
            pool.fork_now()
        # A file above half a worker's fair share would leave the others idle at the end.
        yield Workers(pool, split_from=sum(sizes) / jobs / 2)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
