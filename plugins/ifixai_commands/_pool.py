"""The built-in executor: processes on this machine."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing import get_context, parent_process
from threading import Thread, active_count
from typing import Any, NoReturn, TypeVar

from ifixai.commands import say

T = TypeVar("T")

_JOBS_AHEAD_PER_WORKER = 8
_SECONDS_OF_A_LONG_JOB = 1


class LocalPool:
    def __init__(self, processes: int, prepare: Callable[[], None]) -> None:
        self.processes, self._prepare = processes, prepare
        self._pool: ProcessPoolExecutor | None = None

    def fork_now(self) -> None:
        """Save the workers their imports. A fork copies memory, so call this before a key is read.

        Where forking is unsafe, and after a worker has died, workers are spawned on demand.
        """
        if sys.platform == "linux" and active_count() == 1:
            self._pool = self._start("fork")
            self._pool.submit(int)  # The first job starts them all.

    def map(self, function: Callable[[Any], T], jobs: Iterable[Any]) -> Iterator[T | Exception]:
        """The first jobs start at once, so the caller may do other work before it collects."""
        waiting = iter(jobs)
        running: deque[tuple[Any, Future[T]]] = deque()

        def top_up() -> None:
            room = self.processes * _JOBS_AHEAD_PER_WORKER - len(running)
            running.extend((job, self._submit(function, job)) for job in islice(waiting, room))

        def collect() -> Iterator[T | Exception]:
            try:
                while running:
                    if isinstance(running[0][1].exception(), BrokenProcessPool):
                        self.close()
                        while running:
                            yield self._retry_alone(function, *running.popleft())
                    else:
                        yield _outcome(running.popleft()[1])
                    top_up()
            finally:
                for _, future in running:
                    future.cancel()

        top_up()
        return collect()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _retry_alone(
        self, function: Callable[[Any], T], job: Any, lost: Future[T]
    ) -> T | Exception:
        """One dead worker fails every job in the pool. Alone, only the guilty one fails again."""
        if not isinstance(lost.exception(), BrokenProcessPool):
            return _outcome(lost)
        outcome = _outcome(self._submit(function, job))
        if not isinstance(outcome, BrokenProcessPool):
            return outcome
        self.close()
        return ChildProcessError("the process died twice on this job; it may be out of memory")

    def _submit(self, function: Callable[[Any], T], job: Any) -> Future[T]:
        self._pool = self._pool or self._start("spawn")
        try:
            return self._pool.submit(_do, function, job)
        except BrokenProcessPool as error:
            failed: Future[T] = Future()
            failed.set_exception(error)
            return failed

    def _start(self, method: str) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            self.processes, get_context(method), _start_worker, (self._prepare,)
        )


def _outcome(future: Future[T]) -> T | Exception:
    try:
        return future.result()
    except Exception as error:
        return error


def _do(function: Callable[[Any], T], job: Any) -> T:
    """On Ctrl-C, a worker that has long been on one job says where, before it ends."""
    started = time.monotonic()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return function(job)
    except KeyboardInterrupt as interrupt:
        notes = dict.fromkeys(getattr(interrupt, "__notes__", ()))
        if notes and time.monotonic() - started > _SECONDS_OF_A_LONG_JOB:
            say(" ".join(["A worker was interrupted.", *notes]))
        _leave()
    finally:
        signal.signal(signal.SIGINT, _leave)


def _leave(*signalled: object) -> NoReturn:
    time.sleep(0.3)  # The first worker to end takes the others with it, so let them speak.
    os._exit(1)


def _start_worker(prepare: Callable[[], None]) -> None:
    prepare()
    signal.signal(signal.SIGINT, _leave)
    sys.stdout = sys.stderr  # A plugin's print must not land in a report.
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
