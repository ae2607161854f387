"""The gate as an ASGI application."""

import asyncio
from collections.abc import Mapping

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ix.gate.http.connections import Connection, Connections, OpenLink, Owner, TooMany
from ix.gate.http.door import Door, TurnedAway, read_body
from ix.gate.http.events import Event
from ix.gate.http.headers import LAST_EVENT, SESSION, passed_on, require_agreement, stated_version
from ix.gate.http.link import carry
from ix.gate.lines import encode
from ix.gate.listing import Listing
from ix.gate.messages import (
    CANCELLED,
    INTERNAL_ERROR,
    INVALID_REQUEST,
    TOOL_CALL,
    Message,
    Rejected,
    TooLong,
    error_reply,
    request_id,
)
from ix.gate.requests import Answered, Requests

_STREAM_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
}


class App:
    """`calls` are the tool calls in flight."""

    def __init__(self, listing: Listing, door: Door, open_link: OpenLink) -> None:
        self._listing, self._door = listing, door
        self.connections = Connections(listing, open_link)
        self.calls: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(scope, receive, send)
        except TurnedAway as away:
            reply = error_reply(None, INVALID_REQUEST, str(away))
            response = _json(away.status, reply, away.headers)
        except TooMany:
            response = _json(503, error_reply(None, INTERNAL_ERROR, "Too many connections"))
        except Rejected as rejected:
            response = _json(413 if isinstance(rejected, TooLong) else 400, rejected.reply)
        except Answered as answered:
            response = _json(200, answered.reply) if answered.reply else Response(status_code=202)
        if response:
            await response(scope, receive, send)

    async def _respond(self, scope: Scope, receive: Receive, send: Send) -> Response | None:
        owner, headers = self._door.admit(scope)
        body = await read_body(receive)
        if body is None:
            return None
        known = self._session_of(owner, headers)
        if scope["method"] == "POST":
            await self._post(owner, known, body, headers, receive, send)
        elif known is None:
            raise TurnedAway(405, "Without a session, use POST", {"allow": "POST"})
        elif scope["method"] == "DELETE":
            self.connections.drop(known)
            return Response()
        elif LAST_EVENT in headers and headers[LAST_EVENT] not in known.event_ids:
            raise TurnedAway(400, "This session has had no such event")
        else:
            exchange = _Exchange(known, known.requests, None, send)
            await exchange.follow(known.start(exchange.carry(headers)), receive)
        return None

    def _session_of(self, owner: Owner, headers: Mapping[str, str]) -> Connection | None:
        if SESSION not in headers:
            return None
        if connection := self.connections.find(owner, headers[SESSION]):
            return connection
        raise TurnedAway(404, "Session not found")

    async def _post(
        self,
        owner: Owner,
        known: Connection | None,
        body: bytes,
        headers: dict[str, str],
        receive: Receive,
        send: Send,
    ) -> None:
        try:
            message = (known.client if known else self.connections.client(owner)).read(body)
        except TooLong as rejected:
            if known and rejected.for_server:
                known.start(_Exchange(known, known.requests, rejected.for_server).carry(headers))
            raise
        require_agreement(message, headers, self._listing.schemas)
        headers.pop(LAST_EVENT, None)
        method = message.get("method")
        if not known and method == CANCELLED:
            raise Answered(None)  # Its id could be anyone's. Such a client closes the stream.
        is_opening = not known and method == "initialize" and "id" in message
        opener = self.connections.new_session if is_opening else self.connections.without_session
        connection = known or opener(owner)
        is_new = not (connection.work or connection.has_answered)
        requests = connection.requests if connection.session else Requests(connection.client)
        requests.admit(message)
        exchange = _Exchange(connection, requests, message, send)
        work = connection.start(exchange.carry(headers))
        if method == TOOL_CALL:
            self.calls.add(work)
            work.add_done_callback(self.calls.discard)
        await exchange.follow(work, receive)
        if exchange.has_result:
            connection.has_answered = True
        elif is_opening or (is_new and method == "server/discover" and not connection.work):
            self.connections.drop(connection)  # Else a process would wait for nobody.


class _Exchange:
    """One admitted message, or a GET, and the HTTP reply to it."""

    def __init__(
        self,
        connection: Connection,
        requests: Requests,
        message: Message | None,
        send: Send | None = None,
    ) -> None:
        self._connection, self._requests, self._message = connection, requests, message
        self._id = request_id(message or {})
        self._send = send
        self._status, self._is_stream, self._can_resume = 502, False, False
        self._answer: Message | None = None
        self._why = "The call was cancelled, or its session ended"
        self.has_result = False

    async def follow(self, work: asyncio.Task[None], receive: Receive) -> None:
        """In 2025 a client that leaves has not cancelled, so we stay to sign the outcome."""
        left = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([work, left], return_when=asyncio.FIRST_COMPLETED)
            is_2026 = stated_version(self._message or {}) is not None
            is_notice = self._message is not None and self._id is None
            if not is_notice and (is_2026 or not self._requests.awaits(self._id)):
                work.cancel()
            if not work.done():
                await asyncio.wait([work])
        finally:
            left.cancel()
        await self._end()
        if not work.cancelled():
            work.result()

    async def carry(self, headers: Mapping[str, str]) -> None:
        link = self._connection.link
        self._why = await carry(link, self._requests, self._message, passed_on(headers), self)

    async def begin(self, status: int, is_stream: bool) -> None:
        self._status, self._is_stream = status, is_stream
        if is_stream:
            await self._start(status, _STREAM_HEADERS)

    async def put(self, event: Event) -> None:
        self.has_result |= any("result" in each for each in event.messages)
        if event.id and self._connection.session:
            self._connection.note_event(event.id)
            self._can_resume = True
        if self._is_stream:
            await self._write(event.to_bytes(), more=True)
        elif event.messages:
            self._answer = event.messages[0]

    async def _end(self) -> None:
        will_resume = self._can_resume and self._requests.awaits(self._id)
        failure = None if will_resume else self._requests.abandon(self._id, self._why)
        if self._is_stream:
            await self._write(Event([failure]).to_bytes() if failure else b"")
            return
        answer = failure or self._answer
        body = encode(answer) if answer else b""
        kind = {"content-type": "application/json"} if answer else {}
        status = 502 if failure and self._status < 400 else self._status
        await self._start(status, {**kind, "content-length": str(len(body))})
        await self._write(body)

    async def _start(self, status: int, headers: Mapping[str, str]) -> None:
        session = {SESSION: self._connection.session} if self._connection.session else {}
        raw = [(name.encode(), value.encode()) for name, value in {**headers, **session}.items()]
        if self._send:
            await self._send({"type": "http.response.start", "status": status, "headers": raw})

    async def _write(self, body: bytes, *, more: bool = False) -> None:
        if self._send:
            await self._send({"type": "http.response.body", "body": body, "more_body": more})


def _json(status: int, message: Message, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(message), status, headers, media_type="application/json")
