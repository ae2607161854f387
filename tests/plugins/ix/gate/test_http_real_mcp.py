"""The real `mcp` client and server, with HTTP on one side of the gate or on both."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from mcp.server.streamable_http import EventMessage, EventStore
from mcp_types import ElicitResult

from ix.gate.digests import result_digest
from tests.support.gate import Site, ix
from tests.support.gate_http import (
    SHOP,
    listening,
    over_http,
    over_stdio,
    serving,
    token_for,
    until,
)
from tests.support.mcp_shop import shop

pytestmark = pytest.mark.service

CONTRACT = """\
approver lead key "KEY"
allow *
deny close_shop
deny pay when args.amount > 500
deny ship when called("pay", prev.args.amount == 13) reason "Unlucky"
require human_approval for pay when args.amount > 100
"""
YEARS = {"2026-07-28": "auto", "2025-11-25": "legacy"}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, CONTRACT)


@asynccontextmanager
async def connected(site, route, server_settings=None, **settings):
    async with AsyncExitStack() as stack:
        enter, server = stack.enter_async_context, SHOP
        if route.endswith("http"):
            server = await enter(serving(shop().streamable_http_app(**server_settings or {}), "on"))
        if route.startswith("stdio"):
            yield await enter(over_stdio(site, server, **settings))
        else:
            yield await enter(over_http(await enter(listening(site, server)), **settings))


async def said(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


@pytest.mark.parametrize("version", YEARS)
@pytest.mark.parametrize("route", ["http to http", "http to stdio", "stdio to http"])
def test_deciding_streaming_and_cancelling(site, route, version):
    async def name(context, params):
        return ElicitResult(action="accept", content={"name": "Ada"})

    async def decisions(client):
        assert "close_shop" not in [tool.name for tool in (await client.list_tools()).tools]
        assert await said(client, "pay", amount=5, note="\u2028é") == "paid 5\u2028é"
        assert await said(client, "ship", region="Zürich") == "shipped to Zürich"
        assert "denies" in await said(client, "pay", amount=900)
        held = await said(client, "pay", amount=250)
        assert site.approve() in held
        assert await said(client, "pay", amount=250) == "paid 250"

    async def streaming(client):
        flag = site.folder / "flag"

        async def release(*progress):  # The call ends only once its progress has come through.
            flag.touch()

        done = await client.call_tool("wait", {"flag": str(flag)}, progress_callback=release)
        assert done.content[0].text == f"saw {flag}"
        if version < "2026":
            assert await said(client, "greet") == "hello Ada"
        else:
            async with client.listen(tools_list_changed=True) as changes:
                await said(client, "announce")
                assert "Tools" in type(await anext(aiter(changes))).__name__

    async def cancelling(client):
        async def cancel(*progress):
            call.cancel()

        arguments = {"flag": str(site.folder / "never")}
        call = asyncio.create_task(client.call_tool("wait", arguments, progress_callback=cancel))
        await until((site.folder / "never.cancelled").exists)
        assert await said(client, "pay", amount=1) == "paid 1"

    async def agent():
        async with connected(site, route, mode=YEARS[version], elicitation_callback=name) as client:
            assert client.protocol_version == version
            for step in (decisions, streaming, cancelling):
                await step(client)

    asyncio.run(asyncio.wait_for(agent(), 200))
    assert "7 allow, 1 deny, 1 approval" in site.verify().out
    errors = [record["body"]["error"] for record in site.records("outcome")]
    assert sorted(errors) == [False] * 6 + [True]


class Events(EventStore):
    def __init__(self):
        self.kept = []

    async def store_event(self, stream_id, message):
        self.kept.append((stream_id, message))
        return str(len(self.kept))

    async def replay_events_after(self, last_event_id, send_callback):
        stream = self.kept[int(last_event_id) - 1][0]
        for number, (id, message) in enumerate(self.kept, 1):
            if number > int(last_event_id) and id == stream and message:
                await send_callback(EventMessage(message, str(number)))
        return stream


@pytest.mark.parametrize("route", ["http to http", "stdio to http"])
def test_an_answer_that_comes_on_a_resumed_stream_is_signed(site, route):
    async def agent():
        resumable = {"event_store": Events(), "retry_interval": 20}
        async with connected(site, route, resumable, mode="legacy") as client:
            return await client.call_tool("call_back")

    result = asyncio.run(asyncio.wait_for(agent(), 200))
    (outcome,) = (record["body"] for record in site.records("outcome"))
    sent = result.model_dump(by_alias=True, exclude_unset=True, exclude={"result_type"})
    assert (result.content[0].text, outcome["result"]) == ("called back", result_digest(sent))


def test_fifty_clients_share_no_history_approval_or_reply(site):
    """All use the same request ids, and make the same held call. Every fifth is approved."""
    tokens = [token_for(site, f"user{n}") for n in range(50)]
    everyone = asyncio.Barrier(50)

    async def user(url, n):
        mode = "legacy" if n % 2 else "auto"
        async with over_http(url, tokens[n], mode=mode) as client:
            await everyone.wait()
            amount = 13 if n % 3 == 0 else 1
            assert await said(client, "pay", amount=amount, note=f"/{n}") == f"paid {amount}/{n}"
            request = (await said(client, "pay", amount=250)).split("request ")[1][:32]
            if n % 5 == 0:
                flags = "--state", site.state, "--key", site.key, "--yes"
                assert ix("approve", request, *flags).status == 0
            await everyone.wait()
            await asyncio.sleep(0.2 * (n % 5 == 0))  # The others get the first try.
            assert (await said(client, "pay", amount=250) == "paid 250") == (n % 5 == 0)
        async with over_http(url, tokens[n], mode=mode) as again:
            await again.list_tools()
            assert ("Unlucky" in await said(again, "ship", region="x")) == (amount == 13)
        return request

    async def crowd():
        async with (
            serving(shop().streamable_http_app(), "on") as server,
            listening(site, server, tokens=True) as url,
        ):
            return await asyncio.gather(*(user(url, n) for n in range(50)))

    assert len(set(asyncio.run(asyncio.wait_for(crowd(), 400)))) == 50
    receipts = [record["body"] for record in site.records("decision")]
    assert sorted(each["user"] for each in receipts) == sorted([f"user{n}" for n in range(50)] * 4)
    assert site.verify().status == 0
    assert len(site.records("definition")) == 7  # The two years' forms of a tool are no change.


@pytest.mark.parametrize(("mode", "is_shared"), [("legacy", False), ("auto", True)])
def test_without_tokens_only_2025_clients_are_told_apart(site, mode, is_shared):
    async def agents():
        async with (
            serving(shop().streamable_http_app(stateless_http=True), "on") as server,
            listening(site, server) as url,
            over_http(url, mode=mode) as first,
            over_http(url, mode=mode) as second,
        ):
            await said(first, "pay", amount=13)
            return ["Unlucky" in await said(each, "ship", region="x") for each in (first, second)]

    assert asyncio.run(agents()) == [True, is_shared]
