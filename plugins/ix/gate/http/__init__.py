"""The gate over MCP's streamable HTTP: towards a server (`--url`), and clients (`--listen`)."""
