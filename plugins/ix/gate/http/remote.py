"""The link to a server that speaks streamable HTTP."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp  # Not httpx, which alone would take most of the time that the gate may add.

from ix.errors import IXError
from ix.gate.http.events import Event, read_events
from ix.gate.http.headers import SESSION, VERSION
from ix.gate.http.link import LinkFault, Reply, only
from ix.gate.lines import LONGEST_SERVER_MESSAGE, encode, server_messages
from ix.gate.messages import Message

SECONDS_TO_CONNECT, SECONDS_TO_LEAVE = 30, 2

_JSON, _STREAM = "application/json", "text/event-stream"
# Many servers drop an idle connection after 5 s, and a call that meets that cannot be sent again.
_SECONDS_TO_KEEP_ALIVE = 4
_FAULTS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)


class Remote:
    """A server's address, and the gate's own `credentials` for it, as headers."""

    def __init__(self, url: str, credentials: Mapping[str, str]) -> None:
        try:
            parts = urlsplit(url.strip())
            is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole:
            raise IXError("--url must start with http:// or https://, as in http://HOST:PORT/mcp")
        if "@" in parts.netloc:
            raise IXError("--url must hold no password, since others can read a command line")
        self.url, self.host, self.credentials = parts.geturl(), parts.netloc, credentials
        self.proxy = None if proxy_bypass(self.host) else getproxies().get(parts.scheme)

    def link(self) -> "RemoteLink":
        return RemoteLink(self)


class RemoteLink:
    """It has its own cookies, connections and session on the server."""

    def __init__(self, remote: Remote) -> None:
        self.has_ended = False
        self.session: str | None = None
        self._url, self._host = remote.url, remote.host
        self._version: str | None = None
        self._http = aiohttp.ClientSession(
            headers={"accept": f"{_JSON}, {_STREAM}", **remote.credentials},
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_SECONDS_TO_KEEP_ALIVE),
            cookie_jar=aiohttp.CookieJar(unsafe=True),  # Else an IP address may set none.
            timeout=aiohttp.ClientTimeout(total=None, connect=SECONDS_TO_CONNECT),
            proxy=remote.proxy,
        )

    @asynccontextmanager
    async def send(
        self, message: Message | None, headers: Mapping[str, str]
    ) -> AsyncIterator[Reply]:
        self._version = headers.get(VERSION, self._version)
        sent = self._with_session({**headers, **({"content-type": _JSON} if message else {})})
        method, content = ("POST", encode(message)) if message else ("GET", None)
        try:
            async with self._http.request(
                method, self._url, headers=sent, data=content, allow_redirects=False
            ) as got:
                if message and message.get("method") == "initialize":
                    self.session = got.headers.get(SESSION, self.session)
                elif message and got.status == 404 and self.session:
                    self.has_ended = True
                yield await _reply(got)
        except _FAULTS as error:
            detail = f"{self._host}: {getattr(error, 'strerror', None) or type(error).__name__}"
            raise LinkFault("The connection to the MCP server failed", detail) from None
        except OverflowError:
            limit = LONGEST_SERVER_MESSAGE >> 20
            raise LinkFault(f"The MCP server sent a message of over {limit} MiB") from None

    async def close(self) -> None:
        if self.session and not self.has_ended:
            headers = self._with_session({VERSION: self._version} if self._version else {})
            with suppress(*_FAULTS):
                async with asyncio.timeout(SECONDS_TO_LEAVE):
                    await self._http.delete(self._url, headers=headers, allow_redirects=False)
        self.has_ended = True
        await self._http.close()

    def _with_session(self, headers: Mapping[str, str]) -> dict[str, str]:
        named = {**headers, **({SESSION: self.session} if self.session else {})}
        return {name: value for name, value in named.items() if value.isprintable()}


async def _reply(response: aiohttp.ClientResponse) -> Reply:
    status, kind = response.status, response.headers.get("content-type", "").lower()
    if status in (401, 403):  # Passed on, it would tell the client that its own token is bad.
        detail = f"HTTP {status}; set IX_SERVER_TOKEN, or give --header-env"
        raise LinkFault("The MCP server refused the gate", detail)
    if 300 <= status < 400:
        target = response.headers.get("location", "").partition("?")[0]
        raise LinkFault("The MCP server has moved", f"give --url {target} if you trust it")
    if status == 200 and kind.startswith(_STREAM):
        return Reply(status, True, read_events(response.content.iter_any()))
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > LONGEST_SERVER_MESSAGE:
            raise OverflowError
    messages = server_messages(bytes(body)) if kind.startswith(_JSON) else []
    return Reply(status, len(messages) > 1, only(Event(messages)))
