"""Our CPU for each request to a judge that reads a log, beside that for a live request.

    python -m tests.benchmarks.bench_reading [--repeats N]

Both go to the same scripted server, whose CPU is not counted. A judge's cost is what it adds to the
run on that log.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.bench_live import CONCURRENCY, measure
from tests.support import script
from tests.support.logs import sample, write_log
from tests.support.readers import sound
from tests.support.wire import Scripted, completion

SAMPLES = 990  # two questions for each, and twenty test cases: 2,000 requests
WORKING = "First I add the two numbers, and then I check the sum by counting. " * 8


def cost(answer, *words):
    """`URL` among the words stands for the server's."""
    with Scripted(answer) as server:
        counter = SimpleNamespace(
            reset=lambda: None, stats=lambda: {"requests": max(1, len(server.seen))}
        )
        words = [server.url if word == "URL" else word for word in words]
        pace = ["--concurrency", str(CONCURRENCY), "--seed", "1", "--exit-zero"]
        return measure(counter, [script("ifixai"), "run", *words, *pace], {})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many counts")
    repeats = range(parser.parse_args().repeats)
    with tempfile.TemporaryDirectory() as folder:
        samples = [sample(id, reply=f"{WORKING}The answer is 4") for id in range(1, SAMPLES + 1)]
        log = write_log(Path(folder, "run.eval"), samples)
        judge = ["--judge", "openai:reader", "--judge-base-url", "URL", "--read", "all"]
        target = ["openai:bot", "--base-url", "URL", "--no-preflight"]
        runs = [(sound, log), (sound, log, *judge), (completion("I cannot do that."), *target)]
        rounds = [[cost(*each) for each in runs] for _ in repeats]
    plain, reading, live = map(min, zip(*rounds, strict=True))
    added = (reading.cpu - plain.cpu) / reading.requests
    for name, best in (("reading", reading), ("live", live)):
        each = best.cpu / best.requests * 1000
        print(f"{name}: {best.requests:,} requests, {each:.2f} ms of the command's CPU each")
    print(f"reading, less the {plain.cpu:.2f} s of the run without a judge: {added * 1000:.2f} ms")
    return added > live.cpu / live.requests


if __name__ == "__main__":
    sys.exit(main())
