"""Choosing where the work runs: in this process, in several, or on a cluster."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ifixai import Executor, plugins
from ifixai.commands import Workload

# Work is reckoned in bytes of input. A process repays its start only with this much to do.
_WORK_PER_PROCESS = 12 * 1024 * 1024
_WORK_PER_FILE = 200 * 1024


@contextmanager
def open_executor(
    jobs: int | None, scheduler: str | None, workload: Workload
) -> Iterator[Executor | None]:
    if scheduler:
        installed, scheme = plugins("executors"), scheduler.partition("://")[0].lower()
        connect = installed[scheme if scheme in installed else "dask"]
        with connect(scheduler, workload.census) as executor:
            yield executor
        return
    work = sum(workload.sizes) + len(workload.sizes) * _WORK_PER_FILE
    jobs = jobs or min(_usable_cores(), work // _WORK_PER_PROCESS)
    if jobs < 2 or not workload.sizes:
        yield None
        return
    from ifixai_commands._pool import LocalPool

    with closing(LocalPool(jobs, workload.prepare)) as pool:
        if workload.may_fork:
            pool.fork_now()
        yield pool


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
