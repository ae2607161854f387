"""A link from one client to the server, and carrying one message over it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from ix.gate.http.events import Event
from ix.gate.keeper import warn
from ix.gate.messages import Message, request_id
from ix.gate.requests import SERVER_GONE, Requests


class LinkFault(Exception):
    """The message is for the client. `detail` may name hosts or paths, so only we print it."""

    def __init__(self, problem: str, detail: str = "") -> None:
        super().__init__(problem)
        self.detail = detail


class Reply(NamedTuple):
    """An HTTP reply. One that is not a stream has at most one event."""

    status: int
    is_stream: bool
    events: AsyncIterator[Event]


class Link(Protocol):
    """`has_ended` once the server has dropped the session or exited."""

    has_ended: bool

    def send(
        self, message: Message | None, headers: Mapping[str, str]
    ) -> AbstractAsyncContextManager[Reply]:
        """POST a message, or GET the server's own stream. Raises `LinkFault`."""

    async def close(self) -> None: ...


class Sink(Protocol):
    """Where a reply goes."""

    async def begin(self, status: int, is_stream: bool) -> None: ...

    async def put(self, event: Event) -> None: ...


async def carry(
    link: Link, requests: Requests, message: Message | None, headers: Mapping[str, str], sink: Sink
) -> str:
    """Send an admitted message, and settle and hand on what comes back.

    Gives what to tell the client if its request turns out to have had no answer.
    """
    id = request_id(message or {})
    try:
        async with link.send(message, headers) as reply:
            await sink.begin(reply.status, reply.is_stream)
            async for event in reply.events:
                for each in event.messages:
                    if "error" in each and id is not None and not reply.is_stream:
                        each["id"] = id  # A server that refuses a POST may not have read its id.
                    requests.settle(each)
                await sink.put(event)
    except LinkFault as fault:
        warn(f"{fault}: {fault.detail}" if fault.detail else str(fault))
        return str(fault)
    if reply.status >= 400:
        return f"The MCP server answered with HTTP status {reply.status}"
    return SERVER_GONE


async def only(*events: Event) -> AsyncIterator[Event]:
    for event in events:
        yield event
