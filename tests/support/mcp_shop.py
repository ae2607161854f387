"""An MCP server on the real SDK, for stdio or HTTP, whose tools stream, ask and wait."""

import asyncio
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import BaseModel, Field


class Name(BaseModel):
    name: str


def shop():
    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool()
    async def pay(amount: int, note: str = "") -> str:
        return f"paid {amount}{note}"

    @server.tool()
    async def close_shop() -> str:
        return "closed"

    @server.tool()
    async def ship(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]):
        return f"shipped to {region}"

    @server.tool()
    async def wait(flag: str, ctx: Context) -> str:
        """Reports progress, then waits for the file `flag`."""
        try:
            await ctx.report_progress(1, 2, flag)
            while not Path(flag).exists():
                await asyncio.sleep(0.02)
        except asyncio.CancelledError:
            Path(flag + ".cancelled").touch()
            raise
        return f"saw {flag}"

    @server.tool()
    async def greet(ctx: Context) -> str:
        return f"hello {(await ctx.elicit('Who?', Name)).data.name}"

    @server.tool()
    async def announce(ctx: Context) -> str:
        await ctx.notify_tools_changed()
        return "announced"

    @server.tool()
    async def call_back(ctx: Context) -> str:
        await ctx.close_sse_stream()
        await asyncio.sleep(0.1)
        return "called back"

    return server


if __name__ == "__main__":
    shop().run()
