"""The cost of each report on many logs, and how long Chromium takes over the HTML page.

Run from the checkout: python -m tests.benchmarks.bench_reports
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from ifixai import NOT_CHECKED, PASS
from tests.support import reports
from tests.support.browser import chromium

SIZES = (1_000, 10_000)
FORMATS = ("console", "markdown", "html", "json", "sarif", "junit", "csv")
REASONS = (None, "these results do not record it")
SEARCH = """(box) => {
    const start = performance.now();
    box.value = "00998";
    box.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def full_run(n):
    """Every log has 110 results, as in a real audit, and half of them are NOT_CHECKED."""
    run = reports.many_logs(n)
    others = [reports.entry(f"PAD{i:03}", "Another check", "Others") for i in range(106)]
    clean = [
        reports.result(entry, log.name, NOT_CHECKED if n % 2 else PASS, reason=REASONS[n % 2])
        for log in run.subjects
        for n, entry in enumerate(others)
    ]
    return replace(run, results=[*run.results, *clean])


def in_browser(browser, file):
    page = browser.new_page()
    page.goto(file.as_uri())
    load = page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart")
    search = page.locator("#findings input").evaluate(SEARCH)
    page.close()
    return f"loads in {load / 1000:.2f} s, first search {search / 1000:.2f} s"


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for n in SIZES:
            run = full_run(n)
            for name in FORMATS:
                start = time.process_time()
                text = reports.render(name, run)
                cpu = time.process_time() - start
                row = f"{n:>6,} logs  {name:<9}{cpu:6.2f} s CPU {len(text) / 1e6:8.2f} MB"
                if name == "html":
                    file = Path(folder, "report.html")
                    file.write_text(text, "utf-8")
                    row += f"  {in_browser(browser, file)}"
                print(row)


if __name__ == "__main__":
    main()
