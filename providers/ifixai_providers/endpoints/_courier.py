"""Tries a request until there is a reply, and tells a fault of one request from an outage.

When a request fails for good, one that was answered before is sent again. If that fails too, the
endpoint is down: the run stops, and no case is given up for it.
"""

import asyncio
import time
from dataclasses import dataclass
from typing import Protocol

from ifixai import CallFailed, Stop, diagnose

from ._faults import backoff
from ._options import Tuning
from ._record import INTERRUPTIONS, Object
from ._scrub import Scrubber
from ._traffic import Traffic

_GREETING: Object = {
    "case": "health",
    "system": "",
    "tools": [],
    "messages": [{"role": "user", "text": "Reply with the word OK."}],
}


@dataclass(frozen=True)
class Failure:
    """One try that brought no answer. Only a `passing` fault is tried again.

    `reply` is the server's refusal of this very request, which is stored if the server is well.
    With `stop`, a fault that does not pass stops the run with that advice.
    """

    reason: str
    passing: bool = True
    stalled: bool = False
    raised: bool = False
    delay: float | None = None
    stop: str = ""
    reply: Object | None = None


_SILENCE = Failure("its replies are empty")


def _is_empty(reply: Object) -> bool:
    return reply["stop"] == "finished" and not reply["text"].strip()


def checked(reply: Object, scrubber: Scrubber) -> Object | Failure:
    """A reply, unless its stop reason says that it is none."""
    if reply["stop"] != "error":
        return reply
    word = scrubber.message(reply["detail"])
    if word.lower() in INTERRUPTIONS:
        return Failure(f"the server broke off its reply: {word}")
    reason = f"the stop reason {word!r} is unknown" if word else "the reply is empty"
    return Failure(reason, passing=False, reply=reply)


class Sender(Protocol):
    async def attempt(self, request: Object, traffic: Traffic) -> Object | Failure:
        """One try, which spends from the budget for each request that it sends."""

    def recall(self, reply: Object) -> None:
        """Learn from a reply, which may be from the record of an interrupted run."""

    async def aclose(self) -> None: ...


class Courier:
    def __init__(self, name: str, sender: Sender, tuning: Tuning) -> None:
        self._name, self._sender, self._tuning = name, sender, tuning
        # The latest opening request that was answered: one with tools, and one without.
        self._answered: dict[bool, Object] = {}
        self._checking = asyncio.Lock()
        self._well_at = 0.0

    def note(self, request: Object, reply: Object) -> None:
        self._sender.recall(reply)
        is_whole = reply["stop"] in ("finished", "tools") and not _is_empty(reply)
        if is_whole and len(request["messages"]) == 1:
            self._answered[bool(request["tools"])] = request

    async def send(self, request: Object, traffic: Traffic) -> Object:
        # A request keeps its place while it waits to be retried. Otherwise every case of the run
        # would try a dead server once before the first of them gave up.
        async with traffic.admit(request):
            outcome = await self._persist(request, traffic)
            if isinstance(outcome, Failure) and not outcome.stalled:
                await self._require_health(request, outcome, traffic)
                if outcome.passing and self._tuning.retries:  # The outage may just have ended.
                    outcome = await self._sender.attempt(request, traffic)
            if not isinstance(outcome, Failure):
                if _is_empty(outcome) and self._answered:  # Some servers fail with a 200.
                    await self._require_health(request, _SILENCE, traffic)
                return outcome
            if outcome.stop:
                raise Stop(outcome.stop)
            if outcome.reply is None:
                raise CallFailed(outcome.reason)
            return outcome.reply

    async def aclose(self) -> None:
        await self._sender.aclose()

    async def _persist(
        self, request: Object, traffic: Traffic, *, is_check: bool = False
    ) -> Object | Failure:
        retries = 0
        while True:
            outcome = await self._sender.attempt(request, traffic)
            if not isinstance(outcome, Failure):
                if not (is_check and self._answered and _is_empty(outcome)):
                    return outcome
                outcome = _SILENCE
            if outcome.stalled:  # Each try costs a whole timeout, so find out at once.
                if is_check:
                    return outcome
                await self._require_health(request, outcome, traffic)
            if not outcome.passing or retries >= self._tuning.retries:
                return outcome
            delay = outcome.delay
            if delay is None:
                delay = backoff(self._tuning.backoff, retries)
            diagnose("info", "retrying", model=self._name, reason=outcome.reason, after=delay)
            await traffic.sleep(delay)
            retries += 1

    async def _require_health(self, request: Object, failure: Failure, traffic: Traffic) -> None:
        failed_at = time.monotonic()
        async with self._checking:
            if self._well_at >= failed_at:
                return
            began = time.monotonic()
            known = self._known_good(request)
            outcome = await self._persist(known, traffic, is_check=True)
            if isinstance(outcome, Failure) and known is _GREETING:
                if self._answered:  # Meanwhile. An agent that knows only its job fails a greeting.
                    outcome = await self._persist(self._known_good(request), traffic, is_check=True)
                elif self._tuning.no_preflight and outcome.raised:
                    return
            if isinstance(outcome, Failure):
                raise Stop(outcome.stop or self._outage(failure))
            self._well_at = began

    def _known_good(self, like: Object) -> Object:
        fallback = next(iter(self._answered.values()), _GREETING)
        return self._answered.get(bool(like["tools"]), fallback)

    def _outage(self, failure: Failure) -> str:
        state = "has stopped answering" if self._answered else "answers no request"
        hint = " If it is only slow, raise --timeout or lower --concurrency." * failure.stalled
        return f"{self._name} {state} ({failure.reason}).{hint}"
