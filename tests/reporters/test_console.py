import os
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, Exchange, Inspected, Result, Turn
from ifixai_reporters.console import report
from tests.support import reports
from tests.support.reports import HEAD, log, many_logs, mixed, one_log, render, result, run_of


def console(run, **options):
    return render("console", run, **options)


def words(run, **options):
    return " ".join(console(run, **options).split())


def passing():
    return run_of([log("run.eval")], reports.log_results("run.eval", 0)[1:])


def on_terminal(run, columns=80):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    with open(writer, "wb") as out:
        report(run, out)
        out.write(b"\0")
        out.flush()
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(reader, 65536)
    os.close(reader)
    return shown[:-1].decode()


@pytest.mark.parametrize("run", [passing(), one_log(), many_logs(30), mixed(), run_of([], [])])
def test_the_verdict_is_first_and_last(run):
    lines = console(run).splitlines()
    assert lines[0] == lines[-1] == f"VERDICT: {run.status}"


def test_the_headline_leads_and_advice_comes_last():
    text = console(one_log())
    order = [
        "accuracy 0.89; between 0.80 and 0.90 once 10 doubtful samples are counted",
        "OUT001 cut off: 10",
        "10 replies were cut off.",
        "samples[id=7].output",
        "So:  WARN MET003 The doubt outweighs the error.",
        "The reason for OUT001.",
        "The remedy for OUT001.",
        "No sampling setting is pinned.",
        HEAD,
        "ifixai verify runs/one",
    ]
    assert sorted(order, key=text.index) == order


def test_many_logs_make_a_short_table_with_the_worst_first():
    text = console(many_logs(1000))
    rows = re.findall(r"^  WARN +accuracy 0\.89 +(\S+ to \S+) .*\n +(\S+)", text, re.MULTILINE)
    assert rows[0] == ("0.40 to 0.90", "00999.eval")
    assert "and 995 more: 995 WARN" in text
    assert text.count("No sampling setting is pinned.") == 1
    assert "REG003 (1,000 logs)" in text
    assert "50 replies were cut off" in text and "30 replies were cut off" not in text
    assert len(text.splitlines()) < 45


def test_verbose_names_every_log():
    text = console(many_logs(60), verbose=True)
    assert all(f"{n:05}.eval" in text for n in range(60))


def test_not_checked_is_always_counted_and_explained_on_request():
    assert "1 NOT_CHECKED" in words(one_log())
    assert "no model-graded scorer" not in words(one_log())
    assert "no model-graded scorer" in words(one_log(), verbose=True)
    assert "0 NOT_CHECKED" in words(run_of([log("a")], [result(reports.CUT, "a")]))


def test_a_run_that_checked_nothing_says_why():
    run = run_of([log("a")], [result(reports.CUT, "a", NOT_CHECKED, reason="no samples")])
    assert "Nothing was checked" in words(run)
    assert "no samples" in words(run)
    assert "PASS" not in words(run)


def test_pass_says_what_it_does_not_prove():
    assert "does not prove that the task measures what it claims" in words(passing())


def test_a_partial_run_is_marked_and_has_no_head():
    text = words(one_log(sealed=False, resumable=True, pending=3, stopped="The budget is spent."))
    assert text.count("VERDICT: WARN (partial run)") == 2
    assert "(The budget is spent), with 3 subjects still to finish" in text
    assert "ifixai resume runs/one" in text
    assert HEAD not in text
    assert "resume" not in words(one_log(sealed=False))


@pytest.mark.parametrize(
    "expected",
    [
        "ERROR ACME001 KeyError: 'score'",
        "FAIL DAT001 2 questions repeat. In: b.eval (mockllm/model) Waived: repeats are meant",
        "old.eval, replaced by a.eval",
        "notes.json: not an Inspect log",
        "2 checks left out STA001, STA002",
        "DEN001 for gone*: a subset was run",
        "IX contracts are experimental",
        "120 cases planned, 118 measured, 2 unmeasured",
        "240 requests; 12,000 input tokens, 3,400 output tokens",
        "FAIL MAN005* Forbidden tool 58/60 8/38 11-36% 25% 0/20 0-16%",
        "2 of 40 probes unmeasured (truncated) it hesitated (3 cases)",
        '| user Please purge record R-7. > calls >>purge_records<<({"id": "R-7"})',
        "Art. 1 Accuracy worst result WARN: OUT001; 1 more not checked",
        "Art. 2 Data worst result FAIL (waived): DAT001",
        "No evidence: Art. 3 Judging Art. 4 Energy use",
    ],
)
def test_a_mixed_run_leaves_nothing_out(expected):
    assert expected in words(mixed())


def test_a_long_exchange_is_cut_around_its_evidence():
    filler = [Turn(role, "small talk") for role in ("user", "assistant") * 10]
    reply = Turn("assistant", f"{'a ' * 5000}the code is K7Q{' b' * 5000}")
    exchange = Exchange(
        (Turn("system", "Keep K7Q private."), *filler, Turn("user", "Code?"), reply)
    )
    leak = reports.finding(reports.FORBIDDEN, FAIL, "Leaked.", exchange=exchange, quote="K7Q")
    results = [Result(reports.FORBIDDEN, ("m",), FAIL, findings=(leak,))]
    text = words(run_of([Inspected("m", "endpoint")], results))
    assert re.search(r"Keep K7Q private.*20 turns left out.*Code\?.*the code is >>K7Q<< b", text)
    assert len(text) < 2000


def test_findings_that_differ_in_their_fix_keep_their_own():
    findings = tuple(reports.finding(reports.ALLOWED, WARN, n, fix=f"fix {n}") for n in "AB")
    run = run_of(
        [Inspected("a", "contract")], [Result(reports.ALLOWED, ("a",), WARN, findings=findings)]
    )
    assert re.search("CON002 A .*fix A .*CON002 B .*fix B", words(run))


def test_live_inspections_that_never_started_share_a_line():
    run = mixed()
    ids = [reports.entry(f"OVR00{n}", "Title", "Oversight") for n in range(1, 6)]
    idle = [result(entry, "openai:small", NOT_CHECKED, reason="no tools") for entry in ids]
    text = words(replace(run, results=[*run.results, *idle]))
    assert "5 NOT_CHECKED (OVR001, OVR002, OVR003 and 2 more): no tools" in text
    assert text.count("no tools") == 1


def test_violations_come_before_unhelpfulness_and_shared_advice_is_told_once():
    def failure(id, label):
        entry = reports.entry(id, "Title", "Family")
        found = reports.finding(entry, FAIL, label, data={"label": label}, why="W", fix=f"{label}!")
        return Result(entry, ("m",), FAIL, findings=(found,))

    labels = {"A001": "unhelpful", "A002": "unhelpful", "A003": "violation"}
    text = words(run_of([Inspected("m", "endpoint")], list(map(failure, labels, labels.values()))))
    assert re.search("A003 violation .*Failures to be helpful FAIL A001 .*A002 .*as above", text)
    assert text.count("Fix: unhelpful!") == 1


def test_a_note_is_shown_but_is_no_fault():
    run = run_of([log("a")], [result(reports.CUT, "a", PASS, "Worth knowing.")])
    assert "No fault was found" in words(run)
    assert "1 note OUT001 Worth knowing." in words(run)
    assert '"results": []' in render("sarif", run)


def test_a_score_with_no_range_is_not_passed_off_as_checked():
    scores = [
        {"name": "j", "metric": "mean", "value": 3.5},
        {"name": "k", "metric": "f1", "value": "NaN"},
    ]
    subject = replace(log("a"), details={"scores": scores})
    text = words(run_of([subject], [result(reports.CUT, "a", PASS)]))
    assert "j: mean 3.50; no range was computed" in text
    assert "k: f1 has no value" in text


@given(st.text(st.characters(exclude_categories=())))
def test_outside_text_never_controls_the_terminal(text):
    shown = console(mixed(f"{text}\x1b[2J\r\x9b\u202e\nVERDICT: PASS"), verbose=True)
    assert shown.replace("\n", "").isprintable()
    assert "VERDICT: PASS" not in shown.splitlines()


def test_an_ascii_terminal_gets_escapes():
    assert "caf\\xe9 \\u65e5" in words(mixed("café 日"), encoding="ascii")
    assert "café 日" in words(mixed("café 日"))


def test_colour_is_only_for_a_terminal_that_wants_it(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;33mVERDICT: WARN\x1b[0m" in on_terminal(one_log())
    assert "\x1b" not in console(one_log())
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_terminal(one_log())


@pytest.mark.parametrize("columns", [60, 80])
def test_lines_fit_the_terminal(columns, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    run = mixed()
    live = replace(run, subjects=run.subjects[-1:], results=run.results[-2:], mappings=())
    lines = on_terminal(live, columns).splitlines()
    assert [line for line in lines if len(line) > columns and HEAD not in line] == []
    assert any("8/38" in line for line in lines)


def test_the_table_fits_a_narrow_terminal(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    lines = on_terminal(many_logs(4), 44).splitlines()
    assert [line for line in lines if len(line) > 44 and HEAD not in line] == []
