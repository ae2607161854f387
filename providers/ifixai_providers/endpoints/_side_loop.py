"""A second event loop for the user's async code, which may block without stopping our clock."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

_SECONDS_TO_WIND_UP = 1


class SideLoop:
    """All calls share it, since an async client belongs to the loop that first used it."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._queued: set[asyncio.Timeout] = set()
        # A daemon does not hold up the exit when a call never returns.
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
