"""Running the user's code beside ours, so that it can block without stopping our clock."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

_SECONDS_TO_WIND_UP = 1


def in_thread(
    call: Callable[[], Any], place: AbstractContextManager[Any] | None = None
) -> Future[Any]:
    """Start a sync call, once it has a `place` if it needs one."""
    result: Future[Any] = Future()

    def work() -> None:
        with place or nullcontext():
            if not result.set_running_or_notify_cancel():
                return
            try:
                result.set_result(call())
            except StopIteration:  # asyncio cannot carry this one.
                result.set_exception(RuntimeError("StopIteration"))
            except BaseException as error:
                result.set_exception(error)

    # A daemon, unlike a pool's thread, does not hold up the exit after Ctrl-C or a timeout.
    threading.Thread(target=work, daemon=True).start()
    return result


class SideLoop:
    """One loop for all async calls, since a client belongs to the loop that first used it."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._queued: set[asyncio.Timeout] = set()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    async def run(
        self, call: Callable[[], Awaitable[Any]], deadline: asyncio.Timeout, seconds: float
    ) -> Any:
        """The call's result. Its time runs from when it starts, as long as other calls do start."""
        home = asyncio.get_running_loop()
        result: Future[Any] = Future()

        async def work() -> None:
            with suppress(RuntimeError):  # The run has ended.
                home.call_soon_threadsafe(self._started, deadline, seconds)
            with suppress(InvalidStateError):  # Nobody waits any more.
                try:
                    result.set_result(await call())
                except BaseException as error:
                    is_cancelled = isinstance(error, asyncio.CancelledError)
                    result.set_exception(RuntimeError("cancelled") if is_cancelled else error)

        self._queued.add(deadline)
        working = asyncio.run_coroutine_threadsafe(work(), self._loop)
        try:
            return await asyncio.wrap_future(result)
        finally:
            self._queued.discard(deadline)
            if result.cancelled():
                working.cancel()

    async def aclose(self) -> None:
        with suppress(RuntimeError):  # A target and its judge both close it.
            self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.to_thread(self._thread.join, _SECONDS_TO_WIND_UP)

    def _started(self, deadline: asyncio.Timeout, seconds: float) -> None:
        for waiting in self._queued:
            if not waiting.expired():
                waiting.reschedule(asyncio.get_running_loop().time() + seconds)
        self._queued.discard(deadline)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
