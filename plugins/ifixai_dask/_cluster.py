"""The executor. Dask itself reruns the jobs of a worker that dies."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from itertools import islice, takewhile
from typing import Any, TypeVar

import distributed
from distributed.comm.addressing import get_address_host

from ifixai import Stop, UsageError, diagnose
from ifixai_dask import _child

T = TypeVar("T")
Census = Callable[[], Mapping[str, str]]

_VERSION = version("distributed")
_JOBS_PER_THREAD = 8
# One exchange with the scheduler costs the client more than signing a few logs does.
_JOBS_PER_EXCHANGE = 32
_SECONDS_BETWEEN_LOOKS = 5
_SECONDS_WITHOUT_WORKERS = 120
_OTHER_VERSION = (
    "The Dask scheduler does not work with this client, which has distributed "
    f"{_VERSION}. Install that version on the scheduler and every worker."
)


@contextmanager
def open_client(address: str) -> Iterator[Any]:
    make_client: Any = distributed.Client
    with _dask_logs_as_diagnostics():
        try:
            get_address_host(address)  # refuses an unknown scheme
            client = make_client(address, set_as_default=False, name="ifixai")
        except (OSError, ValueError, RuntimeError) as error:
            raise UsageError(f"No Dask scheduler answers at {address}: {error}") from None
        except (TypeError, KeyError, AssertionError, ImportError) as error:
            raise UsageError(f"{_OTHER_VERSION} ({type(error).__name__}: {error})") from None
        with client:
            yield client


class _ToDiagnostics(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        diagnose("debug", "dask", message=self.format(record))


@contextmanager
def _dask_logs_as_diagnostics() -> Iterator[None]:
    """Dask prints a traceback for faults that the run reports in a sentence."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    before = {logger: (logger.handlers, logger.propagate) for logger in loggers}
    for logger in before:
        logger.handlers, logger.propagate = [_ToDiagnostics()], False
    try:
        yield
    finally:
        for logger in before:
            logger.handlers, logger.propagate = before[logger]


class Cluster:
    def __init__(self, client: Any, census: Census) -> None:
        self._client = client
        self._census = census
        self._plugins = census()
        self._threads = 0
        self._next_look = 0.0
        self._last_seen = time.monotonic()

    def require_same_plugins(self) -> None:
        """Refuse at once. Workers that join later are checked as they take a job."""
        try:
            self._client.run_on_scheduler(self._census)  # It unpickles each job, so needs ifixai.
        except Exception as error:
            raise UsageError(
                f"The Dask scheduler cannot run ifixai: {error}. It needs ifixai too, and "
                f"distributed {_VERSION} like this client."
            ) from None
        for worker, plugins in self._client.run(self._census, on_error="return").items():
            if isinstance(plugins, Exception):
                raise UsageError(f"Dask worker {worker} cannot run ifixai: {plugins}")
            if difference := _difference(self._plugins, plugins):
                raise UsageError(f"Dask worker {worker} {difference}")

    def map(self, function: Callable[[Any], T], jobs: Iterable[Any]) -> Iterator[T | Exception]:
        waiting = iter(jobs)
        running: deque[Any] = deque()
        try:
            while True:
                self._count_threads()
                room = _JOBS_PER_THREAD * max(1, self._threads) + _JOBS_PER_EXCHANGE - len(running)
                if batch := list(islice(waiting, max(0, room))):
                    running += self._submit(function, batch)
                if not running:
                    return
                yield from self._take_finished(running)
        except (CancelledError, OSError, distributed.client.ClosedClientError) as error:
            diagnose("debug", "dask", message=str(error))
            raise Stop("The connection to the Dask scheduler was lost.") from None

    def _submit(self, function: Callable[[Any], object], jobs: list[Any]) -> Any:
        tasks = [_Task(self._census, self._plugins, partial(function, job)) for job in jobs]
        return self._client.map(_Task.run, tasks, key="ifixai", pure=False)

    def _take_finished(self, running: deque[Any]) -> Iterator[Any]:
        """The outcomes of the next few jobs, or of as many of them as end in good time."""
        futures = list(islice(running, _JOBS_PER_EXCHANGE))
        with suppress(TimeoutError):
            futures[-1].exception(timeout=_SECONDS_BETWEEN_LOOKS)
        sound = list(takewhile(lambda future: future.status == "finished", futures))
        for outcome in self._fetch(sound or futures[:1]):
            running.popleft()
            yield outcome

    def _fetch(self, futures: list[Any]) -> Iterable[Any]:
        gather = partial(self._client.gather, futures, asynchronous=True)
        try:
            answers = self._client.sync(gather, callback_timeout=_SECONDS_BETWEEN_LOOKS)
        except TimeoutError:
            return self._fetch(futures[:1]) if futures[1:] else []
        except (CancelledError, OSError):
            raise
        except Exception as error:  # such as a job that killed every worker that it ran on
            if not isinstance(error, distributed.KilledWorker) and self._is_other_version():
                raise Stop(f"{_OTHER_VERSION} ({type(error).__name__}: {error})") from None
            return self._fetch(futures[:1]) if futures[1:] else [error]
        return map(pickle.loads, answers)

    def _is_other_version(self) -> bool:
        theirs = self._client.get_versions()["scheduler"]["packages"].get("distributed")
        return bool(theirs != _VERSION)

    def _count_threads(self) -> None:
        now = time.monotonic()
        if now < self._next_look:
            return
        self._next_look = now + _SECONDS_BETWEEN_LOOKS
        self._threads = sum(self._client.nthreads().values())
        if self._threads:
            self._last_seen = now
        elif now - self._last_seen > _SECONDS_WITHOUT_WORKERS:
            raise Stop(f"The Dask cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} s.")


class _Task:
    """One job. It and its answer travel as bytes, which Dask does not look into."""

    def __init__(self, census: Census, plugins: Mapping[str, str], call: Callable[[], Any]) -> None:
        self._census, self._plugins, self._call = census, plugins, pickle.dumps(call)

    def run(self) -> bytes:
        """A job's own exception is returned, so that those raised are all the cluster's."""
        if difference := _difference(self._plugins, _installed(self._census)):
            return pickle.dumps(Stop(f"A Dask worker that joined later {difference}."))
        return _child.run(self._call)


@cache
def _installed(census: Census) -> Mapping[str, str]:
    return census()


def _difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    differences = [
        f"{name} is {theirs.get(name, 'missing')} there and {ours.get(name, 'missing')} here"
        for name in sorted(ours.keys() | theirs.keys())
        if ours.get(name) != theirs.get(name)
    ]
    return f"has other plugins than this client: {'; '.join(differences)}" if differences else ""
