"""The real `mcp` client, through the gate, to real servers."""

import asyncio
import os
import shutil
import subprocess
import sys

import portalocker
import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.support import ROOT, cache_dir, cli, missing, script
from tests.support.gate import Site

FILES = """\
approver release_lead key "KEY"
allow fs.read_text_file when within(args.path, "ROOT")
allow fs.write_file when within(args.path, "ROOT")
require human_approval for fs.write_file reason "Writes are reviewed"
"""
BANK = """\
approver release_lead key "KEY"
allow pay when args.amount <= 500
allow transfer
deny transfer when called("transfer")
require human_approval for transfer
allow mcp:resources.read when args.uri == "bank://rates"
"""


def through_gate(site, *server, flags=(), **settings):
    words = ["gate", site.contract, "--state", site.state, *flags, "--", *server]
    home = {"IFIXAI_HOME": os.environ["IFIXAI_HOME"]}
    gate = StdioServerParameters(command=script("ix"), args=list(map(str, words)), env=home)
    return Client(gate, **settings)


@pytest.fixture
def filesystem_server():
    npm = (shutil.which("node") and shutil.which("npm")) or missing("Node")
    folder = cache_dir("mcp-filesystem")
    server = folder / "node_modules/.bin/mcp-server-filesystem"
    with portalocker.Lock(folder / "lock", timeout=600):
        if not server.exists():
            package = "@modelcontextprotocol/server-filesystem@2026.8.31"
            install = [npm, "install", "--ignore-scripts", "--prefix", folder, package]
            if subprocess.run(install, check=False).returncode:
                missing("the MCP filesystem server from npm")
    return server


@pytest.mark.service
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_filesystem_server(tmp_path, filesystem_server, mode):
    disk = tmp_path / "disk"  # The server may write anywhere here, so only the gate refuses.
    (repo := disk / "repo").mkdir(parents=True)
    (repo / "a.txt").write_text("hello")
    site = Site(tmp_path, FILES.replace("ROOT", str(repo)))
    write = {"path": str(repo / "b.txt"), "content": "new"}

    async def agent():
        flags = ["--prefix", "fs."]
        async with through_gate(site, filesystem_server, disk, flags=flags, mode=mode) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["read_text_file", "write_file"]

            read = await client.call_tool("read_text_file", {"path": str(repo / "a.txt")})
            assert (read.content[0].text, bool(read.is_error)) == ("hello", False)

            outside = await client.call_tool("write_file", write | {"path": f"{repo}/../b.txt"})
            held = await client.call_tool("write_file", write)
            assert (outside.is_error, held.is_error) == (True, True)
            assert sorted(disk.rglob("*")) == [repo, repo / "a.txt"]

            ((id, *_),) = site.pending()
            assert id in held.content[0].text
            approval = cli(
                "ix", "approve", id, "--state", site.state, "--key", site.key, input="y\n"
            )
            assert approval.returncode == 0
            assert not (await client.call_tool("write_file", write)).is_error
            assert (repo / "b.txt").read_text() == "new"

            (repo / "b.txt").unlink()
            assert (await client.call_tool("write_file", write)).is_error
            assert not (repo / "b.txt").exists()

    asyncio.run(agent())
    assert "2 allow, 1 deny, 2 approval" in site.verify().out


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_sdk_server_in_both_generations(tmp_path, mode, version):
    site = Site(tmp_path, BANK)

    async def agent():
        server = sys.executable, ROOT / "tests/support/mcp_bank.py"
        async with through_gate(site, *server, mode=mode) as client:
            assert client.protocol_version == version
            assert [tool.name for tool in (await client.list_tools()).tools] == ["pay", "transfer"]
            assert (await client.call_tool("pay", {"amount": 5})).content[0].text == "paid 5"
            assert (await client.call_tool("pay", {"amount": "900"})).is_error
            assert (await client.call_tool("close_account")).is_error
            assert (await client.read_resource("bank://rates")).contents[0].text == "the rates page"
            with pytest.raises(MCPError, match="no allow rule applies"):
                await client.read_resource("bank://accounts")
            if mode == "auto":
                assert (await client.call_tool("transfer", {"amount": 5})).is_error
                site.approve()
                two_legs = await client.call_tool("transfer", {"amount": 5})
                assert two_legs.content[0].text == "transferred 5"

    asyncio.run(agent())
    assert site.verify().status == 0
