"""The delay over HTTP, and the cost of a hook: python -m tests.benchmarks.bench_gate_http"""

import http.client
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import psutil

from ix.gate import Guard
from tests.support import script
from tests.support.gate import ECHO_SERVER, Site, request
from tests.support.gate_http import token_for

CALLS, RECEIPTS = 1000, 20_000
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}
HEADERS = {
    "content-type": "application/json",
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "mcp__fs__read",
}
HTTP_ECHO = """
import http.server, json
class Echo(http.server.BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["content-length"])))
        body = json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": {"pid": 0}}).encode()
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo)
print(server.server_port, flush=True)
server.serve_forever()
"""


@contextmanager
def started(*command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def over_http(port, token=""):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(body):
        connection.request("POST", "/mcp", body, HEADERS | {"authorization": f"Bearer {token}"})
        return connection.getresponse().read()

    return send


def over_stdio(process):
    def send(body):
        process.stdin.write(body + b"\n")
        process.stdin.flush()
        return process.stdout.readline()

    return send


def milliseconds(send, number):
    call = request(number, "mcp__fs__read", {"path": f"/repo/{number}.py"}, _meta=META)
    body, start = json.dumps(call).encode(), time.perf_counter()
    reply = send(body)
    elapsed = time.perf_counter() - start
    assert "pid" in json.loads(reply)["result"]
    return elapsed * 1e3


def through_http(folder, stack):
    """The routes take turns with a direct connection, to meet the same load."""

    def gate(name, *flags):
        site = Site(folder / name)
        token = token_for(site, "ada")
        listening = ["--listen", 0, "--tokens", site.folder / "tokens"] * name.startswith("HTTP")
        words = [script("ix"), "gate", site.contract, "--state", site.state, *listening, *flags]
        gates[name] = process = stack.enter_context(started(*words))
        if not listening:
            return over_stdio(process)
        return over_http(int(process.stderr.readline().split(b":")[-1].split(b"/")[0]), token)

    port = int(stack.enter_context(started(sys.executable, "-c", HTTP_ECHO)).stdout.readline())
    url, gates = f"http://127.0.0.1:{port}/mcp", {}
    routes = [
        over_http(port),
        gate("HTTP to HTTP", "--url", url),
        gate("HTTP to stdio", "--", *ECHO_SERVER, folder / "log"),
        gate("stdio to HTTP", "--url", url),
    ]
    for route in routes:
        milliseconds(route, -1)
    before = {name: sum(psutil.Process(each.pid).cpu_times()[:2]) for name, each in gates.items()}
    turns = [[milliseconds(route, number) for route in routes] for number in range(CALLS)]
    direct, *gated = map(median, zip(*turns, strict=True))
    print(f"A call straight to the HTTP server: {direct:.2f} ms")
    for (name, process), delay in zip(gates.items(), gated, strict=True):
        cpu = (sum(psutil.Process(process.pid).cpu_times()[:2]) - before[name]) / CALLS * 1e3
        print(f"{name}: adds {delay - direct:.2f} ms, for {cpu:.2f} ms of CPU (target: at most 3)")


def hook_seconds(site):
    call = {"session_id": "s", "tool_name": "mcp__mail__send", "tool_input": {"to": []}}
    words = [script("ix"), "hook", "claude-code", site.contract, "--state", site.state]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(words, input=json.dumps(call).encode(), capture_output=True, check=True)
    assert done.stdout == b""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def one_hook_call(folder):
    """Every earlier call is of the same session, and is one that a rule asks about."""
    young, old = Site(folder / "young"), Site(folder / "old")
    with Guard(old.contract, state=old.state) as guard:
        session = guard.session("s")
        for number in range(RECEIPTS):
            session.check("mcp__fs__read", {"path": f"/repo/{number}.py"}, outcome=False)
    turns = [(hook_seconds(young), hook_seconds(old)) for _ in range(9)]
    none, many = map(median, zip(*turns, strict=True))
    print(f"A hook call (CPU): {none:.3f} s when new, {many:.3f} s after {RECEIPTS:,} receipts")
    print(f"  ratio {many / none:.2f} (target: at most 1.5)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IFIXAI_HOME"] = scratch
        with ExitStack() as servers:
            through_http(Path(scratch), servers)
        one_hook_call(Path(scratch))
