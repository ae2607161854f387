"""One client on our standard streams, and a server that speaks HTTP."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from ix.gate.http.events import Event
from ix.gate.http.headers import LAST_EVENT, VERSION, headers_for, stated_version
from ix.gate.http.link import carry
from ix.gate.http.remote import Remote
from ix.gate.keeper import Caller, Keeper, warn
from ix.gate.lines import encode
from ix.gate.messages import CANCELLED, Id, Message, answered_id, params_of, request_id
from ix.gate.relay import Relay
from ix.gate.stdio import SECONDS_TO_EXIT, client_lines, write_all

_MOST_FRUITLESS_RESUMPTIONS = 3
_MILLISECONDS_TO_RESUME, _FEWEST_MILLISECONDS = 1000, 50


class Bridge:
    def __init__(self, keeper: Keeper, prefix: str, caller: Caller, remote: Remote) -> None:
        self._relay = Relay(keeper, prefix, self._to_client, lambda _: None, caller)
        self._requests = self._relay.requests
        self._remote = remote
        self._version: str | None = None
        self._is_2026 = False
        self._calls: dict[Id, asyncio.Task[None]] = {}
        self._work: set[asyncio.Task[None]] = set()
        self._stop = asyncio.Event()
        self._writing = threading.Lock()

    async def run(self) -> int:
        """Relay until the client or the server's session ends, and give the exit status."""
        self._loop, self._link = asyncio.get_running_loop(), self._remote.link()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            self._loop.add_signal_handler(number, self._stop.set)
        threading.Thread(target=self._read_client, daemon=True).start()
        await self._stop.wait()
        status = 2 if self._link.has_ended else 0
        if status:
            warn("the server has ended the session")
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)
        self._relay.close()
        await self._link.close()
        return status

    def _read_client(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            try:
                for line in client_lines():
                    if message := self._relay.admitted(line):
                        asyncio.run_coroutine_threadsafe(self._send(message), self._loop).result()
                asyncio.run_coroutine_threadsafe(self._let_calls_finish(), self._loop).result()
            except Exception as error:
                if not self._stop.is_set():
                    warn(f"the gate is stopping: {error!r}")
            self._loop.call_soon_threadsafe(self._stop.set)

    async def _let_calls_finish(self) -> None:
        if self._calls:
            await asyncio.wait(self._calls.values(), timeout=SECONDS_TO_EXIT)

    async def _send(self, message: Message) -> None:
        """Requests overlap. The handshake and notifications keep their order."""
        method, id = message.get("method"), request_id(message)
        if method == "initialize" or stated_version(message):
            self._version = stated_version(message)
            self._is_2026 = self._version is not None
        if not (self._is_2026 and method == CANCELLED):
            task = self._start(self._exchange(message))
            if id is None or method == "initialize":
                await asyncio.wait([task], timeout=None if id is not None else SECONDS_TO_EXIT)
            else:
                self._calls[id] = task
        if method == CANCELLED:
            self._hang_up(params_of(message).get("requestId"))
        elif method == "notifications/initialized" and self._link.session:
            self._start(self._exchange(None))

    def _hang_up(self, cancelled: Any) -> None:
        """In 2026 this is the cancellation. In 2025 the server has been told by now."""
        for id in [id for id in self._calls if id == cancelled]:
            self._calls.pop(id).cancel()
            self._requests.abandon(id, "The call was cancelled")

    async def _exchange(self, message: Message | None) -> None:
        """A stream that breaks is resumed from its last event, while the server offers it."""
        sink = _Output(self, id := request_id(message or {}))
        why = await carry(self._link, self._requests, message, self._headers(message), sink)
        fruitless = 0
        while fruitless < _MOST_FRUITLESS_RESUMPTIONS and not self._link.has_ended:
            is_cut_short = id is not None and sink.last_id and not sink.is_answered
            if self._is_2026 or not (is_cut_short if message else sink.is_stream):
                break
            await asyncio.sleep(max(sink.retry, _FEWEST_MILLISECONDS) / 1000)
            sink.is_resumed, sink.was_reached = True, False
            resuming = self._headers(None) | ({LAST_EVENT: sink.last_id} if sink.last_id else {})
            with suppress(_Complete):
                why = await carry(self._link, self._requests, None, resuming, sink)
            fruitless = 0 if sink.was_reached else fruitless + 1
        if id is not None and self._calls.get(id) is asyncio.current_task():
            del self._calls[id]
        if not sink.is_answered and (failure := self._requests.abandon(id, why)):
            self._to_client(encode(failure))
        if self._link.has_ended:
            self._stop.set()

    def _headers(self, message: Message | None) -> dict[str, str]:
        version = {VERSION: self._version} if self._version else {}
        schemas = self._relay.client.listing.schemas
        return version | (headers_for(message, schemas) if message and self._is_2026 else {})

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._work.add(task := asyncio.create_task(work))
        task.add_done_callback(self._work.discard)
        return task

    def hand_on(self, message: Message) -> None:
        match message:
            case {"result": {"protocolVersion": str(version)}} if self._version is None:
                self._version = version
        self._to_client(encode(message))

    def _to_client(self, line: bytes) -> None:
        try:
            with self._writing:
                write_all(1, line)
        except OSError:
            self._loop.call_soon_threadsafe(self._stop.set)


class _Complete(Exception):
    """A resumed stream has brought its answer. The server may hold it open all the same."""


class _Output:
    """The reply to one message, over however many streams it takes."""

    def __init__(self, bridge: Bridge, id: Id | None) -> None:
        self._bridge, self._id = bridge, id
        self.last_id: str | None = None
        self.retry = _MILLISECONDS_TO_RESUME
        self.is_stream = self.is_resumed = self.was_reached = self.is_answered = False

    async def begin(self, status: int, is_stream: bool) -> None:
        self.is_stream |= is_stream
        self.was_reached = is_stream

    async def put(self, event: Event) -> None:
        self.last_id = event.id or self.last_id
        self.retry = self.retry if event.retry is None else event.retry
        for message in event.messages:
            id = answered_id(message)
            self.is_answered |= id is not None and id == self._id
            if id is not None or "method" in message:
                self._bridge.hand_on(message)
        if self.is_answered and self.is_resumed:
            raise _Complete
