"""What people are told of findings: samples, causes, advice, and what to type next."""

import json
import re
import shlex
from dataclasses import replace

import pytest

from ifixai import FAIL, NOT_CHECKED, WARN, Inspected, Measure, Result
from ifixai_reporters._faults import Section
from ifixai_reporters._overview import Overview
from tests.support import reports
from tests.support.reports import CUT, about_samples, entry, graded, log, render, result, run_of

FOR_PEOPLE = ["console", "markdown", "html"]


def words(name, run, **options):
    return " ".join(render(name, run, **options).split())


def told(results, subjects="a"):
    """Each finding that is told in its own right, with its symptoms."""
    sections = Overview(run_of(list(map(log, subjects)), results)).sections
    faults = (f for topics in sections.values() for topic in topics for f in topic.faults)
    return [(f.entry.id, *f.subjects, [s.entry.id for s in f.symptoms]) for f in faults]


def blame(id, subject="a", **data):
    return about_samples(entry(id, id, "Family", affects_score=True), subject, "Found.", **data)


def test_the_best_of_a_log_fits_one_screen():
    assert len(render("console", graded(reviewed=True)).splitlines()) <= 48


@pytest.mark.parametrize(("name", "verbose"), [("console", True), ("markdown", False)])
def test_samples_are_shown_with_the_quoted_words_marked(name, verbose):
    text = words(name, graded(), verbose=verbose)
    assert re.search(r"Sample q1, scored 0 .*France\? .*paris > reply It is >>Paris<<\.", text)
    assert re.search(r"Sample q2, epoch 2, scored I .*target 4 \| IV > reply >>four<<", text)
    assert "Paris" not in render("console", graded())


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ({"reply": "cat key", "call": "sh(cat key)", "quote": "cat key"}, "sh(>>cat key<<)"),
        ({"reply": "Done.", "quote": "503 Unavailable"}, "> evidence >>503 Unavailable<<"),
        ({"reply": ""}, "reply (empty)"),
    ],
)
def test_the_evidence_is_shown_wherever_it_lies(sample, expected):
    run = run_of([log("a")], [blame("A001", excerpts=[sample])])
    assert expected in words("console", run, verbose=True)


@pytest.mark.parametrize("name", FOR_PEOPLE)
@pytest.mark.parametrize("odd", [7, "text", [1, None], {"rows": [[1]], "columns": []}])
def test_another_packs_data_under_our_names_does_no_harm(name, odd):
    measure = Measure("m", 1, 1, data={"table": odd})
    data = dict.fromkeys(("excerpts", "caused_by", "count", "scorer", "low"), odd)
    assert "Found." in render(
        name, run_of([log("a")], [blame("A001", measures=(measure,), **data)])
    )


@pytest.mark.parametrize("subject", ["my logs/it's $(here).eval", "r.json#prompt 1/gpt", "-a.eval"])
def test_a_finding_ends_with_a_command_that_a_shell_takes_literally(subject):
    run = run_of([log(subject)], [blame("A001", subject)], options={"columns": {"score": "is ok"}})
    [command] = re.findall(r"Fix: .*\n +See: (.*)\n\n", render("console", run))
    ifixai, verb, typed, *flags = shlex.split(command)
    assert (ifixai, verb, typed.removeprefix("./")) == ("ifixai", "samples", subject)
    assert not typed.startswith("-")
    assert flags == ["--check", "A001", "--columns", "score=is ok"]


def test_a_finding_without_samples_offers_none():
    assert "ifixai samples" not in render("console", reports.one_log())


def test_a_symptom_folds_into_its_cause_and_lifts_it_out_of_the_advice():
    sections = Overview(graded()).sections
    assert [topic.entry.id for topic in sections[Section.SCORE]] == ["GRD001", "AGT005"]
    assert re.search(r"AGT005 7 agents .* So: WARN LIM001 7 samples", words("console", graded()))
    assert "From: AGT005 Why: The reason for LIM001" in words("console", graded(), verbose=True)
    assert Overview(graded()).standings[0].flagged["LIM001"] is WARN


def test_a_chain_folds_into_its_first_cause_and_a_circle_loses_nothing():
    chain = [blame("A001", caused_by="B001"), blame("B001", caused_by="C001"), blame("C001")]
    assert told(chain) == told(chain[::-1]) == [("C001", "a", ["B001", "A001"])]
    circle = [blame("A001", caused_by="B001"), blame("B001", caused_by="A001")]
    assert told(circle) == [("B001", "a", ["A001"])]


@pytest.mark.parametrize(
    "cause",
    [replace(blame("B001"), waiver="known"), blame("B001", "b"), blame("B001", scorer="other")],
)
def test_a_symptom_stands_alone_unless_its_own_cause_counts(cause):
    assert ("A001", "a", []) in told([blame("A001", caused_by="B001", scorer="s"), cause], "ab")


@pytest.mark.parametrize("pieces", [1, 2, 9])
def test_advice_takes_two_lines_after_everything_else(pieces):
    checks = [entry(f"ADV00{n}", "Advice", "Family") for n in range(pieces)]
    advice = [result(check, "a", WARN, "Long advice. " * 30) for check in checks]
    lines = render("console", run_of([log("a")], [*advice, blame("A001")])).splitlines()
    at = next(n for n, line in enumerate(lines) if "ADV000" in line)
    assert lines[at].startswith("Advice: ") and lines[at + 2] == ""
    assert "A001" not in "".join(lines[at:]) and max(map(len, lines)) <= 100


@pytest.mark.parametrize("name", ["console", "markdown"])
def test_a_hundred_checks_that_do_not_apply_add_no_lines(name):
    def length(n):
        checks = [entry(f"IDL{i:03}", "Idle", "Family") for i in range(n)]
        idle = [result(check, "a", NOT_CHECKED, reason="a table has no tools") for check in checks]
        return len(render(name, run_of([log("a")], [*idle, blame("A001")])).splitlines())

    assert length(100) == length(1)


def test_a_models_opinion_is_told_apart_and_puts_no_number_in_doubt():
    run = graded()
    run = replace(run, results=[r for r in run.results if r.inspection == "RDG001"])
    text = words("console", run)
    assert "may be wrong" not in text and "changes a reported number" not in text
    assert "as a model read it: Rude? 0.10, 95% interval 0.04 to 0.21 (n = 50)" in text
    assert f"{Section.OPINION.value} WARN RDG001" in text


def test_a_failure_is_never_mere_advice():
    failure = result(reports.PINNED, "a", FAIL, "Broken.")
    assert list(Overview(run_of([log("a")], [failure])).sections) == [Section.FAILURE]


def steps(run):
    return [step.command for step in Overview(run).next_steps]


def test_a_wide_range_points_to_review_until_it_is_corrected():
    assert steps(graded()) == ["ifixai review qa.csv"]
    assert steps(graded(reviewed=True)) == steps(reports.one_log(cut=2)) == []


@pytest.mark.parametrize(
    ("pairs", "points"), [("t1 t2 t3", True), ("t1 t2 t2", False), ("t1 t2 u3", False)]
)
def test_three_models_on_one_task_point_to_rank_and_questions(pairs, points):
    logs = [
        Inspected(f"logs/{n}", "log", details={"task": task, "model": model})
        for n, (task, model) in enumerate(pairs.split())
    ]
    results = [r for each in logs for r in reports.log_results(each.name, 0)]
    run = run_of([*logs, Inspected("c.ix", "contract")], results, targets=["logs", "c.ix"])
    assert steps(run) == ["ifixai rank logs", "ifixai questions logs"] * points


@pytest.mark.parametrize("name", [*FOR_PEOPLE, "json", "junit", "sarif", "csv"])
def test_a_gates_notice_and_counts_are_in_every_format(name):
    text = render(name, reports.gate_state())
    assert "Observed only: nothing was blocked." in text
    assert re.search(r"Calls by tool.*Allowed.*tool1\b.*1,?199", text, re.DOTALL)


def test_the_console_aligns_a_table_and_counts_the_rows_left_out():
    text = render("console", reports.gate_state())
    assert "  Tool   Allowed  Denied\n  tool0    1,200\n" in text
    assert "and 5 more rows" in text
    assert "and 3 more rows" in render("console", reports.gate_state(), verbose=True)


def unverified(subject):
    return Result(CUT, (subject,), NOT_CHECKED, "the log holds no samples", unverified=True)


@pytest.mark.parametrize("others", [[], [result(reports.PINNED, "a", WARN, "Unpinned.")]])
def test_a_run_that_saw_no_samples_says_so_first(others):
    scores = [{"name": "match", "metric": "accuracy", "value": 0.9}]
    subject = replace(log("a"), details={"scores": scores})
    results = [unverified("a"), result(reports.JUDGED, "a"), *others]
    run = run_of([subject], results, status=WARN if others else NOT_CHECKED)
    text = render("console", run)
    assert text.splitlines()[1].startswith("The log could not be verified (the log holds no sam")
    assert "accuracy 0.90; unverified" in text
    assert "No finding changes" not in text and "No fault" not in text


def test_one_unverified_log_among_many_is_named_and_never_passes():
    results = [unverified("b"), *(result(reports.JUDGED, name) for name in "ab")]
    view = Overview(run_of([log("a"), log("b")], results, status=NOT_CHECKED))
    assert view.sentences[0].subjects == ["b"]
    assert (view.standings[0].subject.name, view.standings[0].status) == ("b", NOT_CHECKED)


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_beside_a_baseline_each_finding_is_new_worse_or_known(name):
    text = re.sub(r"<[^>]+>|[*()]", "", words(name, reports.beside_a_baseline()))
    assert "1 new, 1 worse, 1 known" in text and "1 KNOWN" in text and "WAIVED:" not in text
    assert re.search("(OUT001 worse|worse OUT001) 9 were", text)
    assert re.search("(DAT001 new|new DAT001) 2 repeat", text)
    assert re.search("Known from the baseline: .*REG003", text)


def test_programs_are_told_of_the_baseline_too():
    run = reports.beside_a_baseline()
    report, sarif = json.loads(render("json", run)), json.loads(render("sarif", run))
    assert [each["baseline"] for each in report["results"]] == ["worse", "new", "known"]
    assert (report["baseline"], report["counts"]["WAIVED"]) == (run.baseline, 1)
    states = [each["baselineState"] for each in sarif["runs"][0]["results"]]
    assert states == ["updated", "new", "unchanged"]


def test_what_widens_the_range_comes_before_what_touches_more_samples():
    ranged = result(reports.RANGE, "a", measures=(reports.looks_right(),))
    order = told([blame("DAT001", count=900), blame("GRD001", count=240), ranged])
    assert [id for id, *_ in order] == ["GRD001", "DAT001"]


def test_the_console_reads_a_runs_results_once():
    run = graded()
    assert render("console", replace(run, results=iter(run.results))) == render("console", run)


def test_a_baseline_is_not_taken_for_a_comparison_of_scores():
    assert "A baseline compares findings only" in words("html", reports.beside_a_baseline())
