"""Who may speak to a listening gate, and what they must send."""

import ipaddress
from collections.abc import Collection, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.types import Receive, Scope

from ix.gate.http.connections import Owner
from ix.gate.http.tokens import Tokens, digest_of
from ix.gate.keeper import Caller
from ix.gate.oversize import END
from ix.strict_json import LONGEST_MESSAGE

PATH = "/mcp"

_SINGLE = ("mcp-", "authorization", "origin", "host", "last-event-id")


class TurnedAway(Exception):
    def __init__(self, status: int, problem: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(problem)
        self.status, self.headers = status, headers or {}


class Door:
    """Without `tokens`, everyone on this machine is `caller`."""

    def __init__(self, tokens: Tokens | None, caller: Caller, origins: Collection[str]) -> None:
        self._tokens, self._anyone = tokens, Owner("", caller)
        self._origins = {origin.lower().rstrip("/") for origin in origins}

    def admit(self, scope: Scope) -> tuple[Owner, dict[str, str]]:
        """The sender and headers of a request. Raises `TurnedAway`."""
        headers = _headers(scope)
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in self._origins and not _is_local(origin):
            raise TurnedAway(403, "This origin is not allowed")
        if scope["path"].rstrip("/") != PATH:
            raise TurnedAway(404, f"The gate is at {PATH}")
        owner = self._owner(headers)
        if scope["method"] not in ("POST", "GET", "DELETE"):
            raise TurnedAway(405, "Use POST, GET or DELETE", {"allow": "POST, GET, DELETE"})
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and kind != "application/json":
            raise TurnedAway(415, "Content-Type must be application/json")
        return owner, headers

    def is_welcome(self, owner: Owner) -> bool:
        return self._tokens is None or self._tokens.callers().get(owner.token) == owner.caller

    def _owner(self, headers: Mapping[str, str]) -> Owner:
        if self._tokens is None:
            if not _is_local("//" + headers.get("host", "")):
                raise TurnedAway(403, "A gate without tokens answers only to a loopback name")
            return self._anyone
        scheme, _, token = headers.get("authorization", "").partition(" ")
        digest = digest_of(token.strip())
        if scheme.lower() == "bearer" and (caller := self._tokens.callers().get(digest)):
            return Owner(digest, caller)
        problem = "Send a token of this gate's, as `Authorization: Bearer TOKEN`"
        raise TurnedAway(401, problem, {"www-authenticate": "Bearer"})


async def read_body(receive: Receive) -> bytes | None:
    """None if the client left. Of one that is too long, the middle is left out."""
    body, end = bytearray(), b""
    while (part := await receive())["type"] == "http.request":
        if len(body) <= LONGEST_MESSAGE + 1:
            body += part.get("body", b"")
        else:
            end = (end + part.get("body", b""))[-END:]
        if not part.get("more_body"):
            return bytes(body) + end
    return None


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def _is_local(url: str) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(url).hostname or "")
    return False


def _headers(scope: Scope) -> dict[str, str]:
    headers: dict[str, str] = {}
    for key, value in scope["headers"]:
        name = key.decode("latin-1")
        if name in headers and name.startswith(_SINGLE):
            raise TurnedAway(400, f"The {name} header is given twice")
        headers[name] = value.decode("latin-1")
    return headers
