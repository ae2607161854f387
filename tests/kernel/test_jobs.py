import os

import pytest

from ifixai import read_run
from tests.support import cli
from tests.support.toy import records, toy

PACK = '''
def scan(item):
    with open("pids", "a") as pids:
        print(os.getpid(), file=pids)
    if item == "die" or (item == "die-once" and not os.path.exists("died")):
        open("died", "w").close()
        os.kill(os.getpid(), 9)
    return item

@inspection("TOY001", worst=WARN, scan=lambda item: scan(item))
def each(subject, facts):
    """Title."""
    print("noise")
    yield Finding(" ".join(facts))

@inspection("TOY002", worst=WARN, scan=int, across=lambda subject, facts: sum(facts))
def across(sums):
    """Title."""
    yield Finding(str(sums))
'''


@pytest.fixture(autouse=True)
def pack(site):
    site.pack(PACK)


def run(out, *words):
    done = cli("ifixai", "run", *words, "--out", out, "--report", "json")
    assert "noise" not in done.stdout
    pids = set(open("pids").read().split())  # noqa: SIM115
    os.remove("pids")
    return read_run(out), pids


def test_results_and_their_order_do_not_depend_on_the_processes():
    for n in range(30):
        toy(f"all/{n:02}.toy", *map(str, range(300 if n == 12 else n % 4)))
    toy("all/side.toy", "other"), toy("all/bad.toy", "1", "2", "damaged")
    (alone, one), (spread, several) = run("one", "all"), run("three", "all", "--jobs", 3)
    assert len(one) == 1 and len(several) > 1
    assert (spread.results, spread.subjects) == (alone.results, alone.subjects)
    assert [r["body"] for r in records("three")[1:]] == [r["body"] for r in records("one")[1:]]


def test_one_large_file_is_split_and_its_facts_keep_their_order():
    items = list(map(str, range(500)))
    result, _ = run("run", toy("big.toy", *items), "--jobs", 2)
    assert result.results[0].findings[0].message.split() == items


@pytest.mark.parametrize(("item", "errors"), [("die-once", []), ("die", [("all/05.toy",)])])
def test_a_dead_worker_loses_no_other_result_and_records_none_twice(item, errors):
    for n in range(20):
        toy(f"all/{n:02}.toy", item if n == 5 else "plain")
    result, _ = run("run", "all", "--jobs", 2, "--select", "TOY001")
    assert [r.subjects for r in result.results if r.status == "ERROR"] == errors
    assert [r.status for r in result.results].count("WARN") == 20 - len(errors)


def test_a_worker_that_dies_on_a_part_is_an_error():
    result, _ = run("run", toy("big.toy", "1", "2", "die", "4"), "--jobs", 2)
    assert result.results[0].status == "ERROR" and "died" in result.results[0].reason


def test_a_fact_that_cannot_cross_processes_changes_no_result(site):
    site.pack(
        """
        @inspection("TOY003", worst=WARN, scan=lambda i: i if i != "2" else lambda: 0)
        def late(subject, facts):
            "Title."
            yield Finding(str(len(facts)))
    """,
        "toy_late",
    )
    result, _ = run("run", toy("big.toy", "1", "2", "3", "4"), "--jobs", 2)
    assert result.results[1].findings[0].message == "4"
