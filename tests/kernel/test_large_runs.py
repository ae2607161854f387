"""Many subjects: packed records, results that stay out of memory, and jobs sent together."""

import json
import tracemalloc
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

import ifixai
from ifixai import _plugins, _readback, _shelf
from ifixai._pipeline import execute, workers
from tests.support import cli, shared
from tests.support.toy import command, records, toy

PACK = '''
@inspection("TOY001", worst=FAIL, scan=lambda item: item)
def items(subject, found):
    """Items are good."""
    if "die" in found:
        os._exit(1)
    yield Measure("items", len(found), len(found))
    yield from (Finding("bad") for item in found if item == "bad")

@inspection("TOY002", worst=WARN)
def never(subject):
    """It does not apply."""
    raise NotChecked("It has no wheels.")
    yield

@inspection("TOY003", worst=WARN)
def attached(subject):
    """It has a name."""
    yield Attachment("name", subject.name)

@inspection("TOY004", worst=WARN, across=lambda subject: subject.details["series"] or "none")
def one_series(series):
    """They are of one series."""
    yield Finding("mixed", subjects=tuple(n for n, each in series.items() if each != "none"))
'''

LONG_SUMMARIES = '''
SIZES = {"all/00.toy": 3000, "all/01.toy": 3001, "all/07.toy": 3000, "all/08.toy": 9000}

@inspection("TOY005", worst=WARN, across=lambda toy: "x" * SIZES.get(toy.name, 0) or None)
def sizes(summaries):
    """They are short."""
    yield Finding(", ".join(f"{name[4:]} {len(each)}" for name, each in summaries.items()))
'''


@pytest.fixture(autouse=True)
def folder(site):
    site.pack(PACK)
    lines = {1: ["bad"], 2: ["series"], 3: ["series"], 4: ["other"], 5: ["damaged"], 6: ["bug"]}
    for number in range(14):
        toy(f"all/{number:02}.toy", *lines.get(number, ["fine"]))


def seen(folder):
    run = ifixai.read_run(folder)
    return run.status, list(run.subjects), list(run.results), run.skipped


@pytest.fixture
def plain(monkeypatch):
    """The run with a record for each result."""
    with monkeypatch.context() as patch:
        patch.setattr(execute, "MOST_UNPACKED", 100)
        command("run", "all", "--out", "plain")
    assert not records("plain", "results")
    return seen("plain")


def few_are_many(monkeypatch):
    for module in (_readback, _shelf, execute):
        monkeypatch.setattr(module, "MANY", 3)


def test_packed_records_read_back_as_plain_ones_do(plain):
    command("run", "all", "--out", "packed")
    assert seen("packed") == plain
    assert records("packed", "results")[0]["body"] == {
        "subject": "all/00.toy",
        "pattern": 0,
        "passed": ["TOY001"],
        "not_checked": {"It has no wheels.": ["TOY002"]},
        "measures": {"TOY001": [{"name": "items", "value": 1, "n": 1, "low": None, "high": None}]},
    }
    assert records("packed", "results")[-1]["body"]["like"] == 0
    command("replay", "plain", "--out", "again")
    assert ifixai.read_run("again").results[-1].status == "PASS"


def test_a_very_large_run_reads_back_the_same_from_disk(plain, monkeypatch):
    few_are_many(monkeypatch)
    report = command("run", "all", "--out", "large", "--report", "json").json
    assert seen("large") == plain
    assert len(report["results"]) == len(plain[2])
    results = ifixai.read_run("large").results
    assert not isinstance(results, list)
    assert [results[at] for at in range(len(results))] == plain[2]
    assert (results[-1], results[2:9:3]) == (plain[2][-1], plain[2][2:9:3])
    condensed = list(ifixai.read_run("large").condensed())
    told = Counter((r.inspection, r.status, r.reason) for r, n in condensed for _ in range(n))
    assert told == Counter((r.inspection, r.status, r.reason) for r in plain[2])
    assert len(condensed) < len(plain[2])
    assert all((r, 1) in condensed for r in plain[2] if r.findings or r.measures)
    assert records("large", "result")[-1]["body"]["subjects"] == []
    schema = json.loads(command("schema", "record").out)
    for record in records("large"):
        jsonschema.validate(record, schema)


@pytest.mark.parametrize("reporter", ["console", "markdown", "html", "csv", "sarif", "junit"])
def test_a_report_is_the_same_whether_the_run_is_in_memory_or_on_disk(reporter, monkeypatch):
    command("run", "all", "--out", "run")
    expected = command("report", "run", "--report", reporter, "-v")
    few_are_many(monkeypatch)
    assert command("report", "run", "--report", reporter, "-v") == expected
    assert expected.code == 0


def test_the_independent_verifier_accepts_a_very_large_run(monkeypatch):
    few_are_many(monkeypatch)
    command("run", "all", "--out", "large")
    done = cli("python", shared("manifest/verify_manifest.py"), "large")
    assert json.loads(done.stdout)["status"] == "valid"


def test_a_packed_run_resumes_from_anywhere(plain):
    command("run", "all", "--out", "packed")
    manifest = Path("packed/manifest.jsonl")
    lines = manifest.read_bytes().splitlines(keepends=True)
    for kept in [*range(1, 32), len(lines) - 1]:
        manifest.write_bytes(b"".join(lines[:kept]))
        command("resume", "packed")
        assert seen("packed") == plain, kept


def test_a_very_large_run_resumes_from_anywhere(plain, monkeypatch):
    few_are_many(monkeypatch)
    test_a_packed_run_resumes_from_anywhere(plain)


def test_a_run_that_release_1_1_0_began_is_finished_by_a_later_one(plain, monkeypatch):
    monkeypatch.setattr(_plugins, "census", lambda: {"ifixai-kernel": "1.1.0"})
    command("run", "all", "--out", "old")
    manifest = Path("old/manifest.jsonl")
    manifest.write_bytes(b"".join(manifest.read_bytes().splitlines(keepends=True)[:20]))
    monkeypatch.setattr(_plugins, "census", lambda: {"ifixai-kernel": "1.2.0"})
    command("resume", "old")
    assert seen("old") == plain


def test_a_summary_gets_a_file_only_once_it_is_shared_or_large(site, monkeypatch):
    site.pack(LONG_SUMMARIES, module="toy_long")
    few_are_many(monkeypatch)
    command("run", "all", "--select", "TOY005", "--out", "run")
    filed = {r["body"]["subject"] for r in records("run", "summary") if r["blobs"]}
    assert filed == {"all/07.toy", "all/08.toy"}
    [finding] = ifixai.read_run("run").results[-1].findings
    assert finding.message == "00.toy 3000, 01.toy 3001, 07.toy 3000, 08.toy 9000"


def test_a_further_healthy_subject_takes_under_900_bytes(monkeypatch):
    """Through the whole command. At this size, that includes caches that are not yet full."""
    few_are_many(monkeypatch)

    def peak(count):
        for number in range(count):
            toy(f"{count}/{number}.toy", "fine")
        tracemalloc.start()
        try:
            command("run", count, "--ignore", "TOY003", "--jobs", 1, "--out", f"run-{count}")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, few, more = map(peak, (20, 300, 1300))
    assert (more - few) / 1000 < 900


def test_a_job_that_kills_its_worker_harms_no_other_in_its_batch(plain, monkeypatch):
    monkeypatch.setattr(workers, "_FEWEST_BATCHES", 3)
    toy("all/09.toy", "die")
    command("run", "all", "--out", "batched", "--jobs", "2")
    _, _, results, _ = seen("batched")
    assert [r.subjects for r in results if r.inspection == "IFX002"] == [("all/09.toy",)]

    def others(results):
        return [result for result in results if result.subjects != ("all/09.toy",)]

    assert others(results) == others(plain[2])
