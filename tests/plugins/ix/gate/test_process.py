"""The gate as a process, between real pipes."""

import json
import os
import signal
import sys

import pytest

from tests.support import cli
from tests.support.gate import PAY_250, READ_SECRET, SEND_MAIL, Gate, Site, request, verdict_of


@pytest.fixture
def open_site(tmp_path):
    return Site(tmp_path, "allow *")


def test_two_gates_racing_for_one_approval_forward_one_call(tmp_path):
    site = Site(tmp_path, 'approver lead key "KEY"\nallow pay\nrequire human_approval for pay')
    with Gate(site) as first, Gate(site) as second:
        assert first.verdict(*PAY_250) == second.verdict(*PAY_250) == "approval"
        for race in range(1, 21):
            site.approve()
            for gate in (first, second):
                gate.send(request("race", *PAY_250))
            verdicts = sorted(verdict_of(gate.receive()) for gate in (first, second))
            assert (verdicts, len(first.received())) == (["allow", "approval"], race)
    assert site.verify().status == 0


def test_a_gate_killed_after_reading_a_secret_still_refuses_egress(tmp_path):
    site = Site(tmp_path)
    with Gate(site) as gate:
        assert gate.verdict(*SEND_MAIL) == gate.verdict(*READ_SECRET) == "allow"
        gate.process.send_signal(signal.SIGKILL)
    with Gate(site) as gate:
        assert gate.verdict(*SEND_MAIL) == "deny"
        assert len(gate.received()) == 2


def test_a_call_in_flight_holds_up_no_other_and_is_answered_if_the_server_dies(open_site):
    with Gate(open_site) as gate:
        gate.send(request("slow", "hang"))
        assert gate.verdict("echo") == "allow"
        gate.send(request("last", "die"))
        errors = {reply["id"]: reply["error"]["code"] for reply in (gate.receive(), gate.receive())}
        assert (errors, gate.process.wait()) == ({"slow": -32603, "last": -32603}, 2)


def test_the_end_of_input_lets_the_server_finish(open_site):
    lines = "".join(json.dumps(request(n, "echo")) + "\n" for n in range(100))
    with Gate(open_site) as gate:
        out, err = gate.process.communicate(lines.rstrip().encode())
    assert [json.loads(line)["id"] for line in out.splitlines()] == list(range(100))
    assert (gate.process.returncode, err) == (0, b"echo server is up\n")


@pytest.mark.parametrize("end", [lambda gate: gate.stdin.close(), lambda gate: gate.terminate()])
def test_a_server_that_will_not_end_is_killed(open_site, end):
    with Gate(open_site) as gate:
        server = gate.call("deaf")["result"]["pid"]
        end(gate.process)
        assert gate.process.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


def test_the_longest_line_passes_and_one_byte_more_does_not(open_site):
    line = json.dumps(request(1, "echo")).encode()
    with Gate(open_site) as gate:
        for extra, code in [(1, -32600), (2**22, -32600), (0, None)]:
            gate.send(line.rjust(16 * 2**20 + extra))
            assert gate.receive().get("error", {}).get("code") == code
        assert len(gate.received()) == 1


def test_the_server_is_started_without_a_shell(open_site):
    done = cli("ix", "gate", open_site.contract, "--", "echo hello")
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot start echo hello" in done.stderr


def test_the_servers_own_flags_reach_it(open_site):
    words = ["--state", "--", "-h"]
    server = [sys.executable, "-c", "import sys; sys.exit(repr(sys.argv[1:]))", *words]
    done = cli("ix", "gate", open_site.contract, "--prefix", "p", "--", *server)
    assert (done.returncode, repr(words) in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "ours", [["agent.ix"], ["--prefix", "p.", "agent.ix"], ["agent.ix", "--prefix", "p."]]
)
def test_the_servers_own_double_dash_reaches_it(open_site, ours):
    server = "sh", "-c", 'echo "got $*" >&2; cat', "sh", "--", "a", "--"
    done = cli("ix", "gate", *ours, "--", *server, input="", cwd=open_site.folder)
    assert (done.returncode, "got -- a --\n" in done.stderr) == (0, True)
