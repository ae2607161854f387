"""A check that never ends: the time limit, and Ctrl-C."""

import subprocess

import pytest

import ifixai
from tests.support import script
from tests.support.toy import command, statuses, toy

PACK = '''
import re, signal, time

def act(word, place):
    if word == f"sleep-{place}":
        try:
            time.sleep(600)
        except Exception:
            pass
    if word == f"match-{place}":
        re.match("(a+)+$", "a" * 99 + "b")
    if word == f"interrupt-{place}":
        signal.raise_signal(signal.SIGINT)
    if word == f"group-{place}":
        time.sleep(1.1)
        os.killpg(0, signal.SIGINT)  # As a terminal does. The run has a session of its own.
    return word

@inspection("TOY001", worst=WARN, scan=lambda item: act(item, "scan"))
def stuck(subject, words):
    """It ends."""
    for word in words:
        act(word, "body")
    yield from ()

@inspection("TOY002", worst=WARN, scan=lambda item: item == "slow" and time.sleep(0.01))
def sound(subject, found):
    """It ends too."""
    yield from ()
'''


@pytest.fixture(autouse=True)
def pack(site):
    site.pack(PACK)


@pytest.mark.parametrize(
    ("word", "jobs"), [("sleep-scan", 1), ("match-body", 1), ("sleep-body", 2), ("match-scan", 2)]
)
def test_a_check_that_hangs_is_an_error_and_the_others_go_on(word, jobs):
    for name in "bcdef":
        toy(f"all/{name}.toy", "a sound item")
    toy("all/a.toy", word)
    assert command("run", "all", "--time-limit", "0.3", "--jobs", jobs, "--out", "r").code == 3
    (error,) = (result for result in ifixai.read_run("r").results if result.status != "PASS")
    assert (error.inspection, error.subjects) == ("TOY001", ("all/a.toy",))
    assert "--time-limit of 0.3 s" in error.reason


def test_the_limit_is_for_one_item_and_not_for_a_large_subject():
    command("run", toy("a.toy", *["slow"] * 80), "--time-limit", "0.5", "--out", "r")
    assert statuses(ifixai.read_run("r")) == {"TOY001": "PASS", "TOY002": "PASS"}


@pytest.mark.parametrize("place", ["scan", "body"])
def test_ctrl_c_names_the_check_and_its_subject(place):
    ended = command("run", toy("a.toy", f"interrupt-{place}"))
    assert ended.code == 3
    assert "TOY001 was running. The subject was a.toy." in ended.err


def test_ctrl_c_names_the_check_that_hangs_in_a_worker():
    for name in "bcdef":
        toy(f"all/{name}.toy", "a sound item")
    toy("all/a.toy", "group-body")
    words = [script("ifixai"), "run", "all", "--jobs", "2"]
    done = subprocess.run(words, capture_output=True, text=True, start_new_session=True)
    assert done.returncode == 3 and "Traceback" not in done.stderr
    assert "TOY001 was running. The subject was all/a.toy." in done.stderr
