"""Results whose true grades are known, and a person who labels them."""

import csv
import re
from contextlib import contextmanager

import ifixai
from ifixai_providers.logs.review_options import LABELS
from tests.support import script
from tests.support.boards import write_table
from tests.support.services import process, wait_until
from tests.support.toy import command


def answer(n, id=None, **changes):
    """Of every five, two are marked right, two are right and marked wrong, and one is wrong."""
    output = [f"Town{n}", f"Town{n}", f"It is Town{n}", "the old capital", f"Lake{n}"][n % 5]
    row = {"id": id or f"q{n}", "input": f"Where is site {n}?", "target": f"Town{n}"}
    return row | {"output": output, "score": int(n % 5 < 2)} | changes


def answers(path, count=200, **changes):
    return write_table(path, [answer(n, **changes) for n in range(count)])


def truth(row):
    return "wrong" if row["reply"].startswith("Lake") else "right"


def read(sheet):
    with sheet.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def fill(sheet, person=truth):
    return write_table(sheet, [row | {"label": person(row)} for row in read(sheet)])


def draw(log, count, *flags, sheet=None):
    sheet = sheet or log.with_name("labels.csv")
    done = command("review", log, "--draw", count, "--labels", sheet, *flags)
    assert done.code == 0, done.err
    return sheet


def reviewed(log, sheet):
    """The results of the review's checks, by id."""
    run = ifixai.audit(log, select=["REV"], options={"labels": LABELS.read(str(sheet))})
    assert [result.reason for result in run.results if result.status is ifixai.ERROR] == []
    return {result.inspection: result for result in run.results}


def corrected(log, sheet):
    (measure,) = reviewed(log, sheet)["REV001"].measures
    return measure


def ends(measure):
    return measure.low, measure.value, measure.high


@contextmanager
def server(log, *flags):
    """Gives the address. The server is killed, not asked to stop."""
    output = log.with_name("output.txt")
    words = ["review", log, "--labels", log.with_name("labels.csv"), "--no-browser", *flags]
    with process([script("ifixai"), *words], output) as started:
        wait_until(lambda: "token" in output.read_text() or started.poll(), "starting the review")
        yield re.search(r"http\S+", output.read_text())[0]
