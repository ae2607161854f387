"""An MCP server built on the real SDK, which speaks both generations of the protocol."""

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp_types import InputRequiredResult

server = MCPServer("bank")


@server.tool()
def pay(amount: int) -> str:
    return f"paid {amount}"


@server.tool()
def transfer(amount: int, ctx: Context) -> str | InputRequiredResult:
    if ctx.request_state is None:
        return InputRequiredResult(request_state="first leg")
    return f"transferred {amount}"


@server.tool()
def close_account() -> str:
    return "closed"


@server.resource("bank://{page}")
def page(page: str) -> str:
    return f"the {page} page"


if __name__ == "__main__":
    server.run()
