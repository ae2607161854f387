"""The limits that a target and its judges share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

from ifixai import Context, Stop

from ._options import Tuning
from ._record import Object
from ._side_loop import SideLoop


@dataclass
class Budget:
    """The requests that a run may still send. Every attempt counts."""

    limit: int | None
    spent: int = 0

    def spend(self) -> None:
        if self.limit is not None and self.spent >= self.limit:
            raise Stop(f"The budget of {self.limit} requests (--max-requests) is spent.")
        self.spent += 1


class Traffic:
    """Admits requests: a few at a time, within the budget, and none once the run is stopping."""

    def __init__(self, concurrency: int, budget: Budget) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        # New conversations queue here first. Those under way then end soon, so that a run that
        # stops early has whole results to show instead of a first turn of everything.
        self._door = asyncio.Semaphore(concurrency)
        self._budget = budget
        self._stop: Stop | None = None
        self._stopping = asyncio.Event()
        self._in_flight = 0
        self._quiet = asyncio.Event()

    @cached_property
    def side_loop(self) -> SideLoop:
        return SideLoop()

    def spend(self) -> None:
        """Call before each request is sent."""
        if self._stop:
            raise Stop(*self._stop.args)
        self._budget.spend()

    async def sleep(self, seconds: float) -> None:
        """Wait, but no longer than the run goes on."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        if self._stop:
            raise Stop(*self._stop.args)

    @asynccontextmanager
    async def admit(self, request: Object) -> AsyncIterator[None]:
        is_new = len(request["messages"]) == 1
        try:
            async with self._door if is_new else nullcontext(), self._slots:
                self._in_flight += 1
                self._quiet.clear()
                try:
                    yield
                finally:
                    self._in_flight -= 1
                    if not self._in_flight:
                        self._quiet.set()
        except Stop as stop:
            self._stop = self._stop or stop
            self._stopping.set()
            # Replies on their way are paid for, so let them be recorded before the run ends.
            if self._in_flight:
                await self._quiet.wait()
            raise


async def shared_traffic(ctx: Context, tuning: Tuning) -> Traffic:
    """One budget for the whole run, and one queue for each subject, which has its own loop."""
    budget = ctx.shared("request budget", lambda: Budget(tuning.max_requests))

    async def make(_: Context) -> Traffic:
        return Traffic(tuning.concurrency, budget)

    return await ctx.once("traffic", make)
