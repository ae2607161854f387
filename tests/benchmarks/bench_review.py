"""Time from a key press to the next sample on the review page, on a log of 20,000 samples.

python -m tests.benchmarks.bench_review
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from tests.support.browser import chromium
from tests.support.labels import answers, server
from tests.support.logs import sample, write_log

SAMPLES, LABELS, TARGET_MS = 20_000, 150, 100
PRESS = """key => new Promise(done => {
  const start = performance.now();
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => done(performance.now() - start));
  });
  observer.observe(document.getElementById("title"), { childList: true });
  document.dispatchEvent(new KeyboardEvent("keydown", { key }));
})"""


def eval_log(path):
    return write_log(path, [sample(id, "CI"[id % 2]) for id in range(1, SAMPLES + 1)])


def main():
    slowest = 0
    writers = {"run.eval": eval_log, "answers.csv": lambda path: answers(path, SAMPLES)}
    with chromium() as browser:
        for name, write in writers.items():
            with tempfile.TemporaryDirectory() as folder:
                log, began = write(Path(folder, name)), time.perf_counter()
                with server(log) as address:
                    start = time.perf_counter() - began
                    page = browser.new_page()
                    page.goto(address)
                    page.wait_for_selector("#sample")
                    times = [page.evaluate(PRESS, "rw"[n % 2]) for n in range(LABELS)]
            late = quantiles(times, n=20)[-1]
            slowest = max(slowest, late)
            print(
                f"{name}: starts in {start:.1f} s; median {median(times):.0f} ms, p95 {late:.0f} ms"
            )
    return slowest > TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
