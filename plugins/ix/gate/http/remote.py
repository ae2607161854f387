"""The link to a server that speaks streamable HTTP."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import httpx

from ix.errors import IXError
from ix.gate.http.events import Event, read_events
from ix.gate.http.headers import SESSION, VERSION
from ix.gate.http.link import LinkFault, Reply, only
from ix.gate.lines import LONGEST_SERVER_MESSAGE, encode, server_messages
from ix.gate.messages import Message

SECONDS_TO_CONNECT, SECONDS_TO_LEAVE = 30, 2

_JSON, _STREAM = "application/json", "text/event-stream"
# Many servers drop an idle connection after 5 s, and a call that meets that cannot be sent again.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=8, keepalive_expiry=4)


class Remote:
    """A server's address, and the gate's own `credentials` for it, as headers."""

    def __init__(self, url: str, credentials: Mapping[str, str]) -> None:
        try:
            self.url = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise IXError(f"--url is not a URL: {error}") from None
        if self.url.scheme not in ("http", "https") or not self.url.host:
            raise IXError("--url must start with http:// or https://, as in http://HOST:PORT/mcp")
        if self.url.userinfo:
            raise IXError("--url must hold no password, since others can read a command line")
        self.credentials = credentials
        self.trust = httpx.create_ssl_context()

    def link(self) -> "RemoteLink":
        return RemoteLink(self)


class RemoteLink:
    """It has its own cookies, connections and session on the server."""

    def __init__(self, remote: Remote) -> None:
        self.has_ended = False
        self.session: str | None = None
        self._url = remote.url
        self._version: str | None = None
        self._http = httpx.AsyncClient(
            headers={"accept": f"{_JSON}, {_STREAM}", **remote.credentials},
            verify=remote.trust,
            timeout=httpx.Timeout(None, connect=SECONDS_TO_CONNECT),
            limits=_POOL,
        )

    @asynccontextmanager
    async def send(
        self, message: Message | None, headers: Mapping[str, str]
    ) -> AsyncIterator[Reply]:
        self._version = headers.get(VERSION, self._version)
        sent = self._with_session({**headers, **({"content-type": _JSON} if message else {})})
        method, content = ("POST", encode(message)) if message else ("GET", None)
        try:
            async with self._http.stream(method, self._url, headers=sent, content=content) as got:
                if message and message.get("method") == "initialize":
                    self.session = got.headers.get(SESSION, self.session)
                elif message and got.status_code == 404 and self.session:
                    self.has_ended = True
                yield await _reply(got)
        except httpx.HTTPError as error:
            detail = f"{self._url.host}: {error or type(error).__name__}"
            raise LinkFault("The connection to the MCP server failed", detail) from None
        except OverflowError:
            limit = LONGEST_SERVER_MESSAGE >> 20
            raise LinkFault(f"The MCP server sent a message of over {limit} MiB") from None

    async def close(self) -> None:
        if self.session and not self.has_ended:
            headers = self._with_session({VERSION: self._version} if self._version else {})
            with suppress(httpx.HTTPError):
                await self._http.delete(self._url, headers=headers, timeout=SECONDS_TO_LEAVE)
        self.has_ended = True
        await self._http.aclose()

    def _with_session(self, headers: Mapping[str, str]) -> dict[bytes, bytes]:
        named = {**headers, **({SESSION: self.session} if self.session else {})}
        return {name.encode(): value.encode("latin-1", "replace") for name, value in named.items()}


async def _reply(response: httpx.Response) -> Reply:
    status, kind = response.status_code, response.headers.get("content-type", "").lower()
    if status in (401, 403):  # Passed on, it would tell the client that its own token is bad.
        detail = f"HTTP {status}; set IX_SERVER_TOKEN, or give --header-env"
        raise LinkFault("The MCP server refused the gate", detail)
    if 300 <= status < 400:
        target = response.headers.get("location", "").partition("?")[0]
        raise LinkFault("The MCP server has moved", f"give --url {target} if you trust it")
    if status == 200 and kind.startswith(_STREAM):
        return Reply(status, True, read_events(response.aiter_bytes()))
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > LONGEST_SERVER_MESSAGE:
            raise OverflowError
    messages = server_messages(bytes(body)) if kind.startswith(_JSON) else []
    return Reply(status, len(messages) > 1, only(Event(messages)))
