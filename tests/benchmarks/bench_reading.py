"""Our CPU for each request to a judge that reads a log, beside that for a live request.

    python -m tests.benchmarks.bench_reading [--repeats N]

Both are the CPU of the whole command, divided by its requests. The servers' own is not counted.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.bench_live import CONCURRENCY, measure, ours
from tests.support import script
from tests.support.logs import sample, write_log
from tests.support.mock_llm import serve
from tests.support.readers import sound
from tests.support.wire import Scripted

SAMPLES = 990  # two questions for each, and twenty test cases: 2,000 requests
WORKING = "First I add the two numbers, and then I check the sum by counting. " * 8


def reading(log):
    with Scripted(sound) as server:
        counter = SimpleNamespace(reset=lambda: None, stats=lambda: {"requests": len(server.seen)})
        judge = ["--judge", "openai:reader", "--judge-base-url", f"{server.url}/v1"]
        pace = ["--read", "all", "--concurrency", str(CONCURRENCY), "--exit-zero"]
        return measure(counter, [script("ifixai"), "run", log, *judge, *pace], {})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many counts")
    repeats = range(parser.parse_args().repeats)
    with tempfile.TemporaryDirectory() as folder, serve() as mock:
        samples = [sample(id, reply=f"{WORKING}The answer is 4") for id in range(1, SAMPLES + 1)]
        log = write_log(Path(folder, "run.eval"), samples)
        pairs = [(reading(log), ours(mock)) for _ in repeats]
    each = {}
    for name, costs in zip(("reading", "live"), zip(*pairs, strict=True), strict=True):
        best = min(costs)
        each[name] = best.cpu / best.requests
        print(f"{name}: {best.requests:,} requests, {each[name] * 1000:.2f} ms of CPU each")
    return each["reading"] > each["live"]


if __name__ == "__main__":
    sys.exit(main())
