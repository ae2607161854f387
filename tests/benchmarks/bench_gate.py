"""What a decision and the gate cost: python -m tests.benchmarks.bench_gate"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from ifixai.keys import PrivateKey
from ifixai.manifest import sign_line
from ix.policy.decision import decide
from tests.support.gate import ECHO_SERVER, SEND_MAIL, Gate, Site, contract, request

MATCHING = """\
approver release_lead key "KEY"
capability mcp__fs__write is storage
allow mcp__fs__* when within(args.path, "/repo")
deny mcp__fs__write when glob(path(args.path), "*/.git/*")
deny @storage when called("mcp__fs__read", glob(path(prev.args.path), "*/.env"))
deny mcp__fs__write when len(args.text) > 10000 or count("mcp__fs__write") >= 50
require human_approval for *write when args.mode not in ["create", "append"]
"""
OTHERS = ["allow tool{n} when args.n < {n}", "deny group{n}__* when has(args.x)", "allow *__get{n}"]
CALLS = 5050


def cpu_microseconds(*jobs):
    """The median for each job, taking turns so that all meet the same load."""
    rounds = []
    for _ in range(15):
        rounds.append([])
        for job in jobs:
            start = time.process_time()
            for _ in range(500):
                job()
            rounds[-1].append((time.process_time() - start) / 500 * 1e6)
    return [median(column) for column in zip(*rounds, strict=True)]


def one_decision():
    enforced = contract(MATCHING + "\n".join(OTHERS[n % 3].format(n=n) for n in range(95)))
    call = enforced.call(
        "mcp__fs__write", {"path": "/repo/src/a.py", "text": "x", "mode": "create"}
    )
    rules, history = enforced.rules, enforced.policy.history()
    history.add(enforced.call("mcp__fs__read", {"path": "/repo/src/a.py"}))
    assert (len(list(rules)), len(rules.matching(call.tool))) == (100, 5)
    assert decide(rules, history, call).verdict == "allow"
    key, record = PrivateKey.generate(), {"seq": 1, "prev": "0" * 64, "body": {"text": "x" * 330}}
    deciding, signing = cpu_microseconds(
        lambda: decide(rules, history, call),
        lambda: [sign_line(record, key, "application/vnd.ifixai.record.v1+json") for _ in range(2)],
    )
    row("One decision over 100 rules, 5 matching (CPU)", deciding)
    row("Signing two manifest records (CPU)", signing)
    print(f"  ratio {deciding / signing:.2f} (target: at most 1)")


def round_trip(process, number):
    """Reads of new paths take turns with mail, whose rule asks about all of them."""
    call = SEND_MAIL if number % 2 else ("mcp__fs__read", {"path": f"/repo/{number}.py"})
    line = json.dumps(request(number, *call)).encode() + b"\n"
    start = time.perf_counter()
    process.stdin.write(line)
    process.stdin.flush()
    reply = process.stdout.readline()
    elapsed = (time.perf_counter() - start) * 1e6
    assert "pid" in json.loads(reply)["result"]
    return elapsed


def through_the_gate(folder):
    """A young gate, an old one and a direct connection take turns, to meet the same load."""
    os.environ["IFIXAI_HOME"] = str(folder)
    site, pipes = (
        Site(folder / "old"),
        dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )
    with (
        Gate(Site(folder / "young")) as young,
        Gate(site) as old,
        subprocess.Popen([*ECHO_SERVER, folder / "direct.jsonl"], **pipes) as server,
    ):
        starts = {old.process: CALLS - 100, young.process: 50, server: 50}
        for process, start in starts.items():
            for number in range(start):
                round_trip(process, number)
        turns = [[round_trip(each, at + n) for each, at in starts.items()] for n in range(100)]
    late, early, direct = map(median, zip(*turns, strict=True))
    row("Calls around the 100th", early)
    row("Calls around the 5,000th", late)
    print(f"  ratio {late / early:.2f} (target: at most 2)")
    row("A call over a direct connection", direct)
    row("Delay that the gate adds, with two receipts", early - direct)
    start = time.process_time()
    assert site.verify().status == 0
    row("ix verify, for each call (CPU)", (time.process_time() - start) / CALLS * 1e6)


def row(name, microseconds):
    print(f"{name:50}{microseconds:8.0f} us")


if __name__ == "__main__":
    one_decision()
    with tempfile.TemporaryDirectory() as scratch:
        through_the_gate(Path(scratch))
