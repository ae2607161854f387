"""The connections to one server: bytes out, bytes back, at a pace that both sides can keep."""

import asyncio
import ssl
import time
import urllib.request
from collections.abc import Awaitable, Callable, Mapping

import httpx

from ifixai import CallFailed, UsageError, __version__

from ._address import Address
from ._record import MAX_REPLY, TOO_LARGE

CONNECT_TIMEOUT = 10
# Requests that leave together come back together, and then each waits while all are handled.
SPACING = 0.002
_LONG_WAIT = 1

_HEADERS = {
    "accept": "application/json",
    "accept-encoding": "identity",
    "content-type": "application/json",
    "user-agent": f"ifixai/{__version__}",
}


class Line:
    """Uses httpx's transports, not its client: we want no cookies and no redirects, and the
    client would add a third to the cost of a request."""

    def __init__(self, address: Address, headers: Mapping[str, str]) -> None:
        try:
            self._url = httpx.URL(address.url)
            self._responses_url = httpx.URL(address.responses_url)
        except httpx.InvalidURL as error:
            raise UsageError(f"{address.url} is not a URL: {error}") from None
        self._headers = httpx.Headers({**_HEADERS, **headers})
        self._proxy = None if address.is_loopback else _proxy_for(self._url)
        # Loading the certificates costs as much as forty requests, so it is done once, for TLS.
        secure = self._url.scheme == "https"
        self._tls = (
            httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._idle: list[httpx.AsyncHTTPTransport] = []
        self._next_turn = self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def wait_for_turn(self, sleep: Callable[[float], Awaitable[None]]) -> None:
        turn = max(time.monotonic(), self._next_turn)
        self._next_turn = turn + SPACING
        while (wait := max(turn, self._paused_until) - time.monotonic()) > 0:
            await (sleep if wait > _LONG_WAIT else asyncio.sleep)(wait)

    async def post(self, body: bytes, *, responses: bool) -> tuple[httpx.Response, bytes]:
        limits = {"timeout": {"connect": CONNECT_TIMEOUT}}
        url = self._responses_url if responses else self._url
        request = httpx.Request("POST", url, headers=self._headers, content=body, extensions=limits)
        # One transport for each request in flight: a shared pool scans all its connections twice
        # for every request.
        transport = self._idle.pop() if self._idle else self._new_transport()
        try:
            response = await transport.handle_async_request(request)
            return response, await _read(response)
        finally:
            self._idle.append(transport)

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        return httpx.AsyncHTTPTransport(verify=self._tls, proxy=self._proxy)


async def _read(response: httpx.Response) -> bytes:
    content = bytearray()
    try:
        # Raw, so that a small compressed body cannot grow past the cap.
        async for chunk in response.aiter_raw():
            content += chunk
            if len(content) > MAX_REPLY:
                raise CallFailed(TOO_LARGE)
    finally:
        await response.aclose()
    return bytes(content)


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    try:
        return httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx.InvalidURL):
        raise UsageError(f"the proxy variable for {url.scheme} is not a usable URL") from None
