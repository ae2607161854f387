"""What every format shares."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, Inspected, Measure, Result, Waiver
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
        (["out/r.json#openai/a", "out/r.json#openai/b"], "out/"),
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


def eval_set():
    """One task on four models, as Inspect names its logs. The first two were cut off."""
    logs = [
        replace(log(f"sums_{n}.eval"), details={"task": "sums", "model": f"acme/m{n}"})
        for n in range(4)
    ]
    cuts = zip(logs, (10, 10, 0, 0), strict=True)
    return run_of(logs, [r for each, cut in cuts for r in reports.log_results(each.name, cut)])


@pytest.mark.parametrize("name", ["console", "markdown", "html"])
def test_a_finding_in_an_eval_set_names_the_model(name):
    text = render(name, eval_set())
    assert "sums_0.eval (acme/m0)" in text[text.index("10 replies were cut off") :]
    assert "acme/m3" in text


def test_the_console_names_each_of_a_few_logs_that_share_a_finding():
    assert "In:  sums_0.eval (acme/m0)\n            sums_1.eval (acme/m1)" in render(
        "console", eval_set()
    )


def test_scores_that_stand_together_have_the_same_decimals():
    measures = {"a": reports.headline(0.8, 0.8, 0.8, 0), "b": reports.headline(2 / 3, 0.5, 1, 9)}
    results = [result(reports.RANGE, name, measures=(m,)) for name, m in measures.items()]
    headlines = [s.headline for s in Overview(run_of([log("a"), log("b")], results)).standings]
    shown = [(headline.score, headline.range) for headline in headlines]
    assert shown == [("0.667", "0.500 to 1.000"), ("0.800", "none doubtful")]


@pytest.mark.parametrize(
    ("name", "mark"),
    [("console", "waived: OUT001"), ("markdown", "waived: OUT001"), ("html", "OUT001 (waived)")],
)
def test_a_subject_that_passes_on_a_waiver_shows_it(name, mark):
    results = [result(CUT, "a", FAIL, "Cut.", waiver="known"), result(CUT, "b")]
    assert mark in render(name, run_of([log("a"), log("b")], results))


def test_a_log_that_was_not_read_is_not_said_to_report_a_number():
    results = [result(CUT, "gone", FAIL, "the file does not exist")]
    view = Overview(run_of([Inspected("gone", "log")], results))
    assert view.meaning == "1 check failed. 1 log could not be read."


def test_an_unused_waiver_names_a_subject_that_it_missed():
    waivers = [
        Waiver("OUT001", ("typo*",), "Known."),
        Waiver("DAT001", ("*",), "Stale.", {"task": ("a", "b")}),
    ]
    (note,) = Overview(reports.one_log(unused_waivers=waivers)).notes
    assert note.items == [
        "OUT001 for typo*: Known. (OUT001 still counts for run.eval.)",
        "DAT001 for *, task a or b: Stale.",
    ]


def test_what_was_left_out_stands_beside_the_verdict():
    assert Overview(reports.one_log(left_out=["STA001"])).scope().endswith("1 check left out")
