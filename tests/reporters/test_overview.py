"""What every format shares."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, Inspected, Measure, Result
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import decimals, percent
from tests.support import reports
from tests.support.reports import CUT, PINNED, log, mixed, render, result, run_of

UNSIGNED = ["console", "json", "html", "markdown", "junit", "sarif", "csv"]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((0.89, 0.8, 0.9), ["0.89", "0.80", "0.90"]),
        ((2 / 3,), ["0.667"]),
        ((0.1 + 0.2, 0.3), ["0.30", "0.30"]),
        ((0.9999,), ["0.9999"]),
        ((0.5, 0.5, 0.50004), ["0.50000", "0.50000", "0.50004"]),
        ((1e300,), ["1e+300"]),
    ],
)
def test_scores_have_the_decimals_they_need(values, shown):
    assert decimals(*values) == shown


@given(st.integers(0, 100_000))
def test_a_rate_is_never_rounded_to_none_or_all(events):
    shown = float(percent(events / 100_000)[:-1])
    assert (shown == 0, shown == 100) == (events == 0, events == 100_000)
    assert abs(shown - events / 1000) <= 0.5


def test_subjects_stand_worst_first():
    results = [
        result(CUT, "sound"),
        result(CUT, "unknown", NOT_CHECKED, reason="no samples"),
        result(PINNED, "advised", WARN, "Unpinned."),
        result(CUT, "skewed", WARN, "Cut."),
        result(CUT, "waived", FAIL, "Cut.", waiver="known"),
        result(CUT, "wrong", FAIL, "Cut."),
    ]
    view = Overview(run_of([log(r.subjects[0]) for r in results], results))
    assert [(s.subject.name, s.status) for s in view.standings] == [
        ("wrong", FAIL),
        ("skewed", WARN),
        ("advised", WARN),
        ("unknown", NOT_CHECKED),
        ("sound", PASS),
        ("waived", PASS),
    ]


def test_no_subject_passes_in_a_partial_run():
    view = Overview(run_of([log("a")], [result(CUT, "a")], sealed=False, status=NOT_CHECKED))
    assert view.standings[0].status is NOT_CHECKED


def test_a_finding_across_subjects_blames_only_those_it_names():
    differ = reports.finding(PINNED, WARN, "Seeds differ.", subjects=("a", "b"))
    across = Result(PINNED, ("a", "b", "c"), WARN, findings=(differ,))
    view = Overview(run_of(list(map(log, "abc")), [*(result(CUT, n) for n in "abc"), across]))
    assert {s.subject.name: s.status for s in view.standings} == {"a": WARN, "b": WARN, "c": PASS}


def test_the_score_most_in_doubt_stands_for_its_log():
    measures = (reports.headline(0.5, 0.5, 0.5, 0), reports.headline(0.7, 0.2, 0.7, 50, name="j"))
    view = Overview(run_of([log("a")], [result(reports.RANGE, "a", measures=measures)]))
    assert view.standings[0].headline.name == "j"


@pytest.mark.parametrize(
    ("names", "root"),
    [
        (["logs/a/x.eval", "logs/ab/x.eval"], "logs/"),
        (["s3://bucket/a.eval", "s3://bucket/b.eval"], "s3://bucket/"),
        (["logs/a.eval", "other.eval"], ""),
        (["logs/a.eval"], ""),
    ],
)
def test_names_lose_only_the_folder_that_all_share(names, root):
    assert Overview(run_of(list(map(log, names)), [])).root == root


def test_only_a_finding_that_counts_puts_a_number_in_doubt():
    advice = result(PINNED, "a", WARN, "Unpinned.")
    cut = result(CUT, "a", WARN, "Cut.")
    assert "may be wrong" in Overview(run_of([log("a")], [advice, cut])).meaning
    assert "may be wrong" not in Overview(run_of([log("a")], [advice])).meaning
    assert "may be wrong" not in Overview(run_of([log("a")], [replace(cut, waiver="ok")])).meaning


@pytest.mark.parametrize("name", ["console", "html"])
def test_another_packs_measure_is_not_mistaken_for_a_rate(name):
    counted = result(CUT, "m", measures=(Measure("violations", 3, 10),))
    text = render(name, run_of([Inspected("m", "endpoint")], [counted]), verbose=True)
    assert "violations 3.00 (n = 10)" in text


@pytest.mark.parametrize("name", UNSIGNED)
def test_no_report_claims_that_a_clause_is_met(name):
    text = render(name, mixed(), verbose=True).lower()
    assert not re.findall(r"\b(?:met|meets|compli[ae]\w+|certif\w+|satisf\w+)\b", text)


@pytest.mark.parametrize("name", UNSIGNED)
def test_every_report_marks_a_partial_run(name):
    def marked(run):
        return any(mark in render(name, run) for mark in ("stopped early", '"sealed": false'))

    assert marked(replace(mixed(), sealed=False))
    assert not marked(mixed())


@pytest.mark.parametrize("name", UNSIGNED)
def test_a_run_made_in_memory_and_an_empty_one_can_be_reported(name):
    assert "runs/one" not in render(name, replace(mixed(), folder=None, head="", key=""))
    assert "Nothing was checked" in render(name, run_of([], []))


def test_the_usual_reports_import_no_heavy_library():
    code = "import sys, ifixai_reporters.console, ifixai_reporters.json; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "pydantic", "jsonschema", "yaml", "asyncio", "httpx"} & set(loaded)
