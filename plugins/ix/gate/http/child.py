"""The link to a server that speaks stdio: a process for one client, made to answer like HTTP."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

from ix.gate.http.events import Event
from ix.gate.http.headers import stated_version
from ix.gate.http.link import LinkFault, Reply, only
from ix.gate.keeper import warn
from ix.gate.lines import LONGEST_SERVER_MESSAGE, encode, server_messages
from ix.gate.messages import CANCELLED, Id, Message, answered_id, is_id, params_of, request_id
from ix.gate.stdio import SECONDS_TO_TERMINATE

SECONDS_BETWEEN_SIGNS_OF_LIFE = 15
MOST_UNREAD_NOTIFICATIONS = 1000

_SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
_STATUS_OF_ERROR = {-32601: 404, -32020: 400, -32021: 400, -32022: 400}


class _Stream(asyncio.Queue[Message | None]):
    """The messages for one HTTP reply, then None. `id` and `progress` are the client's own."""

    def __init__(self, id: Id | None = None, progress: Any = None) -> None:
        super().__init__()
        self.id, self.progress = id, progress

    def add(self, message: Message) -> None:
        if "id" in message or self.qsize() < MOST_UNREAD_NOTIFICATIONS:
            self.put_nowait(message)

    async def next(self) -> Event | None:
        try:
            async with asyncio.timeout(SECONDS_BETWEEN_SIGNS_OF_LIFE):
                message = await self.get()
        except TimeoutError:
            return Event()
        return None if message is None else Event([message])

    async def starting_with(self, event: Event | None) -> AsyncIterator[Event]:
        while event is not None:
            yield event
            event = await self.next()


class ChildLink:
    """Without a session, requests that arrive apart may share an id, so we number them anew."""

    def __init__(self, command: Sequence[str], *, has_session: bool) -> None:
        self.has_ended = False
        self._command, self._has_session = command, has_session
        self._process: asyncio.subprocess.Process | None = None
        self._reading: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._numbers = count(1)
        self._open: dict[Id, _Stream] = {}
        self._unprompted = _Stream()
        self._listeners = 0

    @asynccontextmanager
    async def send(
        self, message: Message | None, headers: Mapping[str, str]
    ) -> AsyncIterator[Reply]:
        await self._start()
        if message is None:
            self._listeners += 1
            try:
                yield Reply(200, True, self._unprompted.starting_with(Event()))
            finally:
                self._listeners -= 1
        elif (id := request_id(message)) is None:
            self._write(message)
            cancelled: Any = params_of(message).get("requestId")
            if message.get("method") == CANCELLED and (stream := self._stream(cancelled)):
                self._open.pop(cancelled)
                stream.put_nowait(None)
            yield Reply(202, False, only())
        else:
            message, id, stream = self._opened(message, id)
            try:
                self._write(message)
                yield await _reply(stream, is_2026=stated_version(message) is not None)
            finally:
                if self._open.pop(id, None) and not self.has_ended:
                    self._write(
                        {"jsonrpc": "2.0", "method": CANCELLED, "params": {"requestId": id}}
                    )

    async def close(self) -> None:
        """Close its input, wait, terminate, kill."""
        async with self._starting:
            self._end()
        if not ((process := self._process) and process.stdin and self._reading):
            return
        process.stdin.close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), SECONDS_TO_TERMINATE)
            with suppress(ProcessLookupError, PermissionError):
                if process.returncode is None or not self._reading.done():
                    os.killpg(process.pid, number)
        await asyncio.wait([self._reading], timeout=SECONDS_TO_TERMINATE)

    async def _start(self) -> None:
        async with self._starting:
            if self.has_ended:
                raise LinkFault("The MCP server has ended")
            if self._process:
                return
            pipe = asyncio.subprocess.PIPE
            try:
                self._process = await asyncio.create_subprocess_exec(
                    *self._command,
                    stdin=pipe,
                    stdout=pipe,
                    limit=LONGEST_SERVER_MESSAGE,
                    process_group=0,
                )
            except OSError as error:
                raise LinkFault("The MCP server could not be started", str(error)) from None
            assert self._process.stdout
            self._reading = asyncio.create_task(self._read(self._process.stdout))

    def _write(self, message: Message) -> None:
        assert self._process and self._process.stdin
        if self._process.stdin.transport.get_write_buffer_size() > LONGEST_SERVER_MESSAGE:
            self._end()
            raise LinkFault("The MCP server has stopped reading")
        self._process.stdin.write(encode(message))

    def _opened(self, message: Message, id: Id) -> tuple[Message, Id, _Stream]:
        params = params_of(message)
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
        stream = _Stream(id, meta.get("progressToken"))
        if not self._has_session:
            id = next(self._numbers)
            message = message | {"id": id}
            if stream.progress is not None:
                message["params"] = params | {"_meta": meta | {"progressToken": id}}
        self._open[id] = stream
        return message, id, stream

    async def _read(self, output: asyncio.StreamReader) -> None:
        try:
            while line := await output.readline():
                for message in server_messages(line):
                    self._route(message)
        except ValueError:
            warn(f"the server wrote a line longer than {LONGEST_SERVER_MESSAGE >> 20} MiB")
        finally:
            if not self.has_ended:
                warn(f"a client's server ended with {len(self._open)} request(s) open")
            self._end()

    def _end(self) -> None:
        self.has_ended = True
        for stream in (*self._open.values(), *[self._unprompted] * self._listeners):
            stream.put_nowait(None)
        self._open.clear()

    def _route(self, message: Message) -> None:
        if "method" in message:
            if stream := self._stream_for(message):
                stream.add(message)
        elif (id := answered_id(message)) is not None and (stream := self._open.pop(id, None)):
            match message:
                case {"result": {"_meta": dict(meta)}} if _SUBSCRIPTION in meta:
                    meta[_SUBSCRIPTION] = stream.id
            stream.add(message | {"id": stream.id})
            stream.put_nowait(None)

    def _stream_for(self, message: Message) -> _Stream | None:
        """Over stdio only progress and subscriptions say which request a message belongs to."""
        params, streams = params_of(message), list(self._open.values())
        if self._has_session:
            token = params.get("progressToken")
            asked = [each for each in streams if token is not None and each.progress == token]
            if asked or len(streams) == 1 or not self._listeners:
                return (asked or streams or [self._unprompted])[-1]
            return self._unprompted
        match params:
            case {"_meta": dict(meta)} if _SUBSCRIPTION in meta:
                if stream := self._stream(meta[_SUBSCRIPTION]):
                    meta[_SUBSCRIPTION] = stream.id
            case {"progressToken": token}:
                if stream := self._stream(token):
                    params["progressToken"] = stream.progress
            case _:
                stream = streams[0] if len(streams) == 1 else None
        return stream

    def _stream(self, id: Any) -> _Stream | None:
        return self._open.get(id) if is_id(id) else None


async def _reply(stream: _Stream, *, is_2026: bool) -> Reply:
    """Plain JSON if the answer comes first, and soon. Otherwise a stream."""
    first = await stream.next()
    if not (first and first.messages and "method" not in (answer := first.messages[0])):
        return Reply(200, True, stream.starting_with(first))
    match answer:
        case {"error": {"code": int(code)}} if is_2026:
            return Reply(_STATUS_OF_ERROR.get(code, 200), False, only(first))
    return Reply(200, False, only(first))
