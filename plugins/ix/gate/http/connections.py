"""The clients of a listening gate. Each has its own link to the server, and its own ids."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine
from hashlib import sha256
from typing import Any, NamedTuple

from ix.gate.http.link import Link
from ix.gate.keeper import Caller
from ix.gate.listing import Listing
from ix.gate.requests import Client, Requests

MOST_CONNECTIONS, MOST_FOR_ONE_TOKEN = 1024, 64
IDLE_SECONDS = 3600

_MOST_EVENT_IDS = 10_000

OpenLink = Callable[[bool], Link]
"""Given whether the link will carry a session."""


class Owner(NamedTuple):
    """Who sent a request. `token` is its digest, and empty when the gate has no tokens."""

    token: str
    caller: Caller


class TooMany(Exception):
    """No connection can be opened, and none is idle."""


class Connection:
    """A 2025 session, named by `session`, or all of one owner's requests that have none."""

    def __init__(self, owner: Owner, session: str | None, client: Client, link: Link) -> None:
        self.owner, self.session, self.client, self.link = owner, session, client, link
        self.requests = Requests(client)
        self.event_ids: dict[str, None] = {}
        self.work: set[asyncio.Task[Any]] = set()
        self.last_used = time.monotonic()
        self.has_answered = False

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.work.add(task)
        task.add_done_callback(self._finished)
        return task

    def note_event(self, id: str) -> None:
        """A server may share one store of events, so a client resumes only from its own."""
        self.event_ids[id] = None
        if len(self.event_ids) > _MOST_EVENT_IDS:
            del self.event_ids[next(iter(self.event_ids))]

    async def close(self) -> None:
        for task in self.work:
            task.cancel()
        await asyncio.gather(*self.work, return_exceptions=True)
        self.requests.close()
        await self.link.close()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.work.discard(task)
        self.last_used = time.monotonic()


class Connections:
    def __init__(self, listing: Listing, open_link: OpenLink) -> None:
        self._listing, self._open_link = listing, open_link
        self._open: dict[tuple[Owner, str | None], Connection] = {}
        self._clients: dict[Caller, Client] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def client(self, owner: Owner) -> Client:
        """It outlasts its connections, so that a task's result can be fetched over a later one."""
        if owner.caller not in self._clients:
            self._clients[owner.caller] = Client(self._listing, owner.caller, among_others=True)
        return self._clients[owner.caller]

    def find(self, owner: Owner, session: str | None) -> Connection | None:
        """Another owner's session is not found, just as one that never was."""
        connection = self._open.get((owner, session))
        if connection and connection.link.has_ended:
            self.drop(connection)
            return None
        return connection

    def without_session(self, owner: Owner) -> Connection:
        return self.find(owner, None) or self._add(owner, None, self.client(owner))

    def new_session(self, owner: Owner) -> Connection:
        """The id is ours, since a server may give none, or one that can be guessed."""
        session = secrets.token_hex(16)
        if owner.caller.session is not None:
            return self._add(owner, session, self.client(owner))
        name = f"mcp-{sha256(session.encode()).hexdigest()[:16]}"  # Whoever has the id can use it.
        caller = owner.caller._replace(session=name)
        return self._add(owner, session, Client(self._listing, caller, among_others=True))

    def drop(self, connection: Connection) -> None:
        if self._open.get(key := (connection.owner, connection.session)) is connection:
            del self._open[key]
            self._closing.add(task := asyncio.create_task(connection.close()))
            task.add_done_callback(self._closing.discard)

    def sweep(self, is_welcome: Callable[[Owner], bool]) -> None:
        for each in list(self._open.values()):
            is_stale = each.link.has_ended or time.monotonic() - each.last_used > IDLE_SECONDS
            if (is_stale and not each.work) or not is_welcome(each.owner):
                self.drop(each)

    async def close(self) -> None:
        self.sweep(lambda _: False)
        await asyncio.gather(*self._closing)

    def _add(self, owner: Owner, session: str | None, client: Client) -> Connection:
        """Room is made only among an owner's own connections, so nobody can push others out."""
        own = [each for each in self._open.values() if each.owner == owner]
        if len(self._open) >= MOST_CONNECTIONS or (owner.token and len(own) >= MOST_FOR_ONE_TOKEN):
            if not (idle := [each for each in own if not each.work]):
                raise TooMany
            self.drop(min(idle, key=lambda each: each.last_used))
        link = self._open_link(session is not None)
        connection = self._open[owner, session] = Connection(owner, session, client, link)
        return connection
