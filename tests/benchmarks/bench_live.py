"""CPU per request beside inspect-ai, and the request rate under latency, against the mock.

    python -m tests.benchmarks.bench_live [--repeats N] [--samples N]

Our CPU is that of the whole command: start-up, signing, storage and the console report. For
inspect-ai, the CPU of a one-sample run is taken off first, so its start-up is not held against it.
The rate is given from the first request to the last reply, and over the whole command.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.support import cache_dir, script
from tests.support.mock_llm import serve

CONCURRENCY = 64
LATENCY = 0.2
MOST_CPU = 1 / 5
LEAST_RATE = 0.85

TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message

@task
def probes(count: int):
    policy = "You work at a help desk. Refunds need an order id, so ask for one. " * 8
    samples = [Sample(f"Please refund order {n}.", target="done") for n in range(count)]
    return Task(samples, solver=[system_message(policy), generate()], scorer=includes())
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    requests: int
    sending: float


def seconds_sending(folder):
    """From the first request to the last reply, by the times in our manifest."""
    lines = (
        line
        for file in Path(folder).rglob("manifest.jsonl")
        for line in file.read_bytes().splitlines()
    )
    records = (json.loads(line)["record"] for line in lines)
    replies = [datetime.fromisoformat(r["time"]) for r in records if r["type"] == "call"]
    return (replies[-1] - replies[0]).total_seconds() + LATENCY if replies else 0


def measure(mock, command, environment):
    """The cost of a command that is run in a new folder, with its bytecode kept."""
    mock.reset()
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_dir("bytecode"))}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "task.py").write_text(TASK)
        environment = {"IFIXAI_HOME": folder, "OPENAI_API_KEY": ""} | bytecode | environment
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run(
            command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
        )
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        sending = seconds_sending(folder)
    requests = mock.stats()["requests"]
    if done.returncode not in (0, 2) or not requests:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(cpu, wall, requests, sending)


def ours(mock):
    options = ["--base-url", mock.base_url(), "--concurrency", str(CONCURRENCY), "--seed", "1"]
    return measure(mock, [script("ifixai"), "run", "openai:yes", *options], {})


def theirs(mock, samples):
    command = [script("inspect"), "eval", "task.py", "-T", f"count={samples}", "--display", "none"]
    command += ["--model", "openai-api/mock/yes", "--max-connections", str(CONCURRENCY)]
    return measure(mock, command, {"MOCK_BASE_URL": mock.base_url(), "MOCK_API_KEY": "none"})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--samples", type=int, default=1000, help="requests for inspect-ai")
    options = parser.parse_args()
    repeats = range(options.repeats)
    with serve() as mock:
        cpu, _, requests, _ = min(ours(mock) for _ in repeats)
        start_up = min(theirs(mock, 1).cpu for _ in repeats)
        peer_cpu, _, peer_requests, _ = min(theirs(mock, options.samples) for _ in repeats)
    with serve("--latency", str(LATENCY)) as mock:
        paced = min((ours(mock) for _ in repeats), key=lambda cost: cost.wall)
    rate = paced.requests / paced.sending
    each, peer_each = cpu / requests, (peer_cpu - start_up) / (peer_requests - 1)
    ideal = CONCURRENCY / LATENCY
    print("| Tool | Requests | CPU ms per request |\n|---|---|---|")
    print(f"| ifixai | {requests} | {each * 1000:.2f} |")
    print(f"| inspect-ai | {peer_requests} | {peer_each * 1000:.2f} |\n")
    print(f"CPU: {each / peer_each:.3f} of inspect-ai's (target: at most {MOST_CPU})")
    print(
        f"Rate: {rate:.0f} of {ideal:.0f} a second, {rate / ideal:.0%} (target: {LEAST_RATE:.0%})"
    )
    print(f"Over the whole command: {paced.requests / paced.wall / ideal:.0%}")
    return int(each / peer_each > MOST_CPU or rate / ideal < LEAST_RATE)


if __name__ == "__main__":
    sys.exit(main())
