"""Listening gates and HTTP servers on loopback, in this process's event loop."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import httpx2
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from ix.contract import read_contract
from ix.gate.http import listen
from ix.gate.http.app import App
from ix.gate.http.child import ChildLink
from ix.gate.http.door import Door
from ix.gate.http.remote import Remote
from ix.gate.http.tokens import Tokens, add_token
from ix.gate.keeper import Caller, Keeper
from ix.gate.listing import Listing
from tests.support import script

SHOP = [sys.executable, str(Path(__file__).with_name("mcp_shop.py"))]


@asynccontextmanager
async def serving(app, lifespan="off"):
    """Gives the URL of an ASGI application."""
    with listen.bind("127.0.0.1", 0) as listener:
        config = uvicorn.Config(
            app, lifespan=lifespan, log_level="critical", ws="none", timeout_graceful_shutdown=1
        )
        server = listen._Server(config)
        running = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield listen.url_of(listener)
        finally:
            server.should_exit = True
            await running


@asynccontextmanager
async def listening(site, server, *, tokens=False, credentials=None, **settings):
    """Gives the URL of a gate in front of `server`, which is a URL or a command."""
    remote = Remote(server, credentials or {}) if isinstance(server, str) else None

    def open_link(has_session):
        return remote.link() if remote else ChildLink(server, has_session=has_session)

    door = Door(Tokens(site.folder / "tokens") if tokens else None, Caller(), [])
    keeper = Keeper(read_contract(site.contract), site.state, None, **settings)
    with listen.bind("127.0.0.1", 0) as listener, closing(keeper):
        stop, app = asyncio.Event(), App(Listing(keeper, ""), door, open_link)
        running = asyncio.create_task(listen.serve(app, door, listener, stop))
        try:
            yield listen.url_of(listener)
        finally:
            stop.set()
            await running


def token_for(site, user, session=None):
    return add_token(site.folder / "tokens", user, session)


@asynccontextmanager
async def over_http(url, token=None, **settings):
    """The real client."""
    headers = {"authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, verify=False, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **settings) as client,
    ):
        yield client


def over_stdio(site, url, *flags, **settings):
    """The real client, and the real `ix gate --url`."""
    words = map(str, ["gate", site.contract, "--state", site.state, "--url", url, *flags])
    home = {"IFIXAI_HOME": os.environ["IFIXAI_HOME"]}
    return Client(StdioServerParameters(command=script("ix"), args=[*words], env=home), **settings)


async def until(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.01)
