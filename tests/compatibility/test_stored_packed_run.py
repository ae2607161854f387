"""A stored run with a claim, a baseline and the records of large runs. Never regenerate it."""

from collections import Counter
from pathlib import Path

from ifixai import read_run

STORED = Path(__file__).with_name("stored") / "packed-run"


def test_it_opens_whole():
    run = read_run(STORED)
    assert (run.status, run.sealed, run.unverified, len(run.baseline)) == ("FAIL", True, True, 64)
    assert {tuple(subject.files) for subject in run.subjects} == {("room/a.txt", "room/b.md")}
    assert Counter((result.status, result.baseline) for result in run.results) == {
        ("PASS", None): 24,
        ("NOT_CHECKED", None): 1,
        ("WARN", "known"): 1,
        ("FAIL", "new"): 1,
    }
    assert run.results[-1].subjects == tuple(subject.name for subject in run.subjects)
    assert run.unused_waivers[0].details == {"task": ("sums",)}
