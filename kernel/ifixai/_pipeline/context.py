"""Running a subject's async inspections side by side, and the services that they are given."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from hashlib import sha256
from random import Random
from typing import Any, TypeVar, cast

from ifixai import _plugins
from ifixai._errors import CallFailed
from ifixai._exchange import Exchange, Verdict
from ifixai._pipeline.calls import CallBook, CallKey
from ifixai._pipeline.expand import expand_all
from ifixai._pipeline.outcome import Outcome, Sink
from ifixai._providers import load_provider
from ifixai._record import portable
from ifixai._roles import Context, Options
from ifixai._text import without_secrets

T = TypeVar("T")

_SECONDS_BETWEEN_SYNCS = 0.5

Waiting = tuple[Outcome, Callable[..., Any], Sequence[Any]]
"""An outcome to fill, the body, and the arguments between the subject and the context."""


class Session:
    """What the inspections of one subject share while their event loop runs."""

    def __init__(
        self, subject: Any, name: str, options: Options, book: CallBook, sink: Sink
    ) -> None:
        self.subject, self.name, self.options = subject, name, options
        self.book, self.sink = book, sink
        self.once: dict[str, tuple[_Context, asyncio.Future[Any]]] = {}
        self.unsynced = asyncio.Event()
        self._opened: dict[str, Any] = {}
        self._cleanup = AsyncExitStack()

    def run(self, waiting: Sequence[Waiting], finish: Callable[[Outcome], None]) -> None:
        doubtful: list[Outcome] = []

        async def run_one(outcome: Outcome, body: Callable[..., Any], facts: Sequence[Any]) -> None:
            context = _Context(self, outcome.entry.id)
            await outcome.run_async(body, self.subject, *facts, context)
            outcome.undecided = context.undecided
            # Written last, so that a run which stops leaves it for `resume` to ask again.
            (doubtful.append if context.undecided or context.failed else finish)(outcome)

        async def run_all() -> None:
            self._close_later(self.subject)
            async with self._cleanup, asyncio.TaskGroup() as tasks:
                syncing = tasks.create_task(self._sync_calls(self.book.sync))
                await asyncio.wait([tasks.create_task(run_one(*each)) for each in waiting])
                syncing.cancel()

        asyncio.run(run_all())
        for outcome in doubtful:
            finish(outcome)

    def open(self, target: str, changes: Mapping[str, Any]) -> Any:
        key = json.dumps([target, changes], sort_keys=True)
        if key not in self._opened:
            merged = {**self.options, **changes}
            options = {name: value for name, value in merged.items() if value is not None}
            (found,) = expand_all([target])
            opening = load_provider(found.provider)(found.name, options)
            self._opened[key] = self._cleanup.enter_context(opening)
            self._close_later(self._opened[key])
        return self._opened[key]

    async def _sync_calls(self, sync: Callable[[], None]) -> None:
        """Calls cost money, so they are synced. Those that end close together share a sync."""
        while await self.unsynced.wait():
            self.unsynced.clear()
            await asyncio.to_thread(sync)
            await asyncio.sleep(_SECONDS_BETWEEN_SYNCS)

    def _close_later(self, subject: Any) -> None:
        if hasattr(subject, "aclose"):
            self._cleanup.push_async_callback(subject.aclose)


class _Context:
    def __init__(self, session: Session, scope: str) -> None:
        self.subject, self.options = session.subject, session.options
        self.undecided, self.failed = 0, False
        self._session, self._scope = session, scope
        self._asked: Counter[str] = Counter()

    def random(self, *labels: str | int) -> Random:
        seed = json.dumps([self.options["seed"], self._scope, *labels]).encode()
        return Random(int.from_bytes(sha256(seed).digest()))

    def open(self, target: str, **options: Any) -> Any:
        return self._session.open(target, options)

    async def call(self, request: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        session = self._session
        asked = json.dumps(request, sort_keys=True, separators=(",", ":")).encode()
        digest = sha256(asked).hexdigest()
        key = CallKey(session.name, self._scope, digest, self._asked[digest])
        self._asked[digest] += 1
        body: dict[str, Any] = {
            "inspection": key.inspection,
            "subject": key.subject,
            "nth": key.nth,
        }
        try:
            stored = session.book.reply(key)
            answer = stored or json.dumps(await send(request), separators=(",", ":")).encode()
        except CallFailed as failure:
            reason, self.failed = without_secrets(str(failure)), True
            session.sink("failed_call", body | {"reason": reason}, {"request": asked})
            raise CallFailed(reason) from None
        reply = json.loads(answer)  # A fresh reply and a recorded one must look alike.
        if stored is None or session.book.replaying:
            session.sink("call", body | _usage(reply), {"request": asked, "response": answer})
            session.unsynced.set()
        return reply

    async def judge(self, name: str, exchange: Exchange, criterion: str) -> Verdict:
        verdict = await _plugins.load("judges", name)(exchange, criterion, self)
        if not isinstance(verdict, Verdict):
            raise TypeError(f"{_plugins.label('judges', name)} returned no Verdict")
        self.undecided += verdict.holds is None
        return verdict

    async def once(self, name: str, work: Callable[[Context], Awaitable[T]]) -> T:
        started = self._session.once
        if name not in started:
            inner = _Context(self._session, name)
            started[name] = inner, asyncio.ensure_future(work(inner))
        inner, working = started[name]
        result = await asyncio.shield(working)
        self.failed |= inner.failed or inner.undecided > 0
        return cast(T, result)

    def shared(self, name: str, make: Callable[[], T]) -> T:
        shared = self._session.book.shared
        if name not in shared:
            shared[name] = make()
        return cast(T, shared[name])

    def describe(self, **details: Any) -> None:
        body = {"subject": self._session.name, "details": portable(details)}
        self._session.sink("details", body, {})


def _usage(reply: Any) -> dict[str, Any]:
    usage = reply.get("usage") if isinstance(reply, dict) else None
    if not isinstance(usage, dict):
        return {}
    return {"usage": {k: n for k, n in usage.items() if type(n) is int and 0 <= n < 2**53}}
