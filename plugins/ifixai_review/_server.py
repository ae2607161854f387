"""The page and its two requests, for one person on this machine."""

import json
import os
import secrets
import socket
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from threading import Thread
from typing import Annotated, Any, Literal

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from ifixai import Unreachable, Unreadable, UsageError
from ifixai.commands import say

from ._desk import Desk

_LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 1 << 16
_Word = Literal["right", "partial", "wrong", "bad", "skip", ""]
_Handler = Callable[[Request], Awaitable[Response]]


class _Change(msgspec.Struct, forbid_unknown_fields=True):
    ref: tuple[Annotated[int, msgspec.Meta(ge=0)], str, int]
    label: _Word
    was: _Word = ""
    note: Annotated[str, msgspec.Meta(max_length=4000)] = ""


def application(desk: Desk, token: str, port: int) -> Starlette:
    """The handlers do not yield while they use the desk, so requests take turns."""
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}
    nonce = secrets.token_urlsafe(16)
    headers = {
        "Content-Security-Policy": f"default-src 'none'; script-src 'nonce-{nonce}'; "
        f"style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'",
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }

    def guarded(handler: _Handler) -> _Handler:
        async def answer(request: Request) -> Response:
            host, given = request.headers.get("host"), request.query_params.get("token", "")
            if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
                response = _json({"error": "This page answers only to its own address."}, 403)
            elif not secrets.compare_digest(given.encode(), token.encode()):
                response = _json({"error": "Open the address that `ifixai review` printed."}, 403)
            else:
                try:
                    response = await handler(request)
                except (UsageError, Unreadable, Unreachable, OSError) as error:
                    response = _json({"error": str(error)}, 500)
            response.headers.update(headers)
            return response

        return answer

    async def page(request: Request) -> Response:
        return HTMLResponse(_page(nonce))

    async def state(request: Request) -> Response:
        return _json(desk.state())

    async def label(request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= _LARGEST_REQUEST:
            return _json({"error": "A label has a stated length of at most 64 KB."}, 413)
        try:
            change = msgspec.json.decode(await request.body(), type=_Change)
            return _json(desk.label(change.ref, change.label, change.note, change.was))
        except (msgspec.DecodeError, UnicodeError) as error:
            return _json({"error": f"That is no label: {error}"}, 400)
        except LookupError:
            return _json({"error": "That sample is not under review. Reload the page."}, 404)

    return Starlette(
        routes=[
            Route("/", guarded(page)),
            Route("/state", guarded(state)),
            Route("/label", guarded(label), methods=["POST"]),
        ]
    )


def _json(value: Any, status: int = 200) -> Response:
    """In ASCII, since a sample may hold half of a surrogate pair."""
    return Response(json.dumps(value), status, media_type="application/json")


def _page(nonce: str) -> str:
    html, css, script = (
        files("ifixai_review").joinpath("page", f"review.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    html = html.replace("<!--style-->", f'<style nonce="{nonce}">{css}</style>')
    return html.replace("<!--script-->", f'<script nonce="{nonce}">{script}</script>')


def serve(desk: Desk, port: int, *, browse: bool) -> None:
    """Until Ctrl-C."""
    desk.state()  # The first sample may take a pass over the log, and a fault is best told here.
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise UsageError(f"Cannot listen on port {port}: {reason}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    address = f"http://{_LOOPBACK}:{port}/?token={token}"
    config = uvicorn.Config(
        application(desk, token, port),
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    with listener, suppress(KeyboardInterrupt):
        say("Open this address. Each label is saved at once, so stop with Ctrl-C at any time.")
        print(address, flush=True)
        if browse:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])
