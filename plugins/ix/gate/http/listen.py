"""Serving many clients on one port, until a signal says to stop."""

import asyncio
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from ix.errors import IXError
from ix.gate.http.app import App
from ix.gate.http.door import PATH, Door

SECONDS_TO_FINISH = 5

_SECONDS_BETWEEN_SWEEPS = 1
_SECONDS_TO_KEEP_ALIVE = 75  # Longer than clients do, so that none sends a call as we hang up.


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise IXError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{PATH}"


async def serve_until_signalled(app: App, door: Door, listener: socket.socket) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await serve(app, door, listener, stop)


async def serve(app: App, door: Door, listener: socket.socket, stop: asyncio.Event) -> None:
    """After `stop`, calls in flight get a few seconds, and the rest an error and its receipt."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http="h11",  # Else httptools is used if installed, and it takes headers of any size.
        lifespan="off",
        ws="none",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_SECONDS_TO_KEEP_ALIVE,
        timeout_graceful_shutdown=2 * SECONDS_TO_FINISH,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    while not (stop.is_set() or serving.done()):
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), _SECONDS_BETWEEN_SWEEPS)
        app.connections.sweep(door.is_welcome)
    server.should_exit = True
    if app.calls:
        await asyncio.wait(app.calls, timeout=SECONDS_TO_FINISH)
    await app.connections.close()
    await serving
    await app.connections.close()  # Any that were opened as the port closed.


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Its own handlers would end the process before the last receipts are written."""
        yield
