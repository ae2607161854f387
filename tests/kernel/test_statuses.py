"""PASS has to be earned: one test for each way an inspection can end."""

import pytest

from ifixai import Status, audit
from tests.support.toy import command, records, statuses, toy

HEALTHY = '''
@inspection("OK001", worst=FAIL)
def fine(subject):
    """Fine."""
    yield from ()
'''


def result_of(site, body, settings="", lines=("a", "b", "c"), head="def check(subject)"):
    source = f'@inspection("TOY001", {settings or "worst=FAIL"})\n{head}:\n    """Title."""\n'
    site.pack(HEALTHY + source + "".join(f"    {line}\n" for line in body.split("; ")))
    run = audit([toy("a.toy", *lines)])
    assert statuses(run)["OK001"] == "PASS", "the other results are kept"
    (result,) = (result for result in run.results if result.inspection == "TOY001")
    assert run.status == Status.worst(r.status for r in run.results)
    return result


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ("yield from ()", "PASS", None),
        ("yield Measure('m', 1.0, 3)", "PASS", None),
        ("yield Finding('x')", "FAIL", None),
        ("yield Finding('x', status=WARN)", "WARN", None),
        ("yield Finding('x', status=WARN); yield Finding('y')", "FAIL", None),
        ("yield Finding('x', status=ERROR)", "FAIL", None),
        ("yield Finding('a note', status=PASS)", "PASS", None),
        ("yield Finding('skipped', status=NOT_CHECKED)", "NOT_CHECKED", "skipped"),
        ("raise NotChecked('no data'); yield", "NOT_CHECKED", "no data"),
        (
            "yield Finding('note', status=PASS); raise NotChecked('no data')",
            "NOT_CHECKED",
            "no data",
        ),
        ("yield Finding('x', status=WARN); raise NotChecked('no data')", "WARN", None),
        (
            "yield 1 / 0",
            "ERROR",
            "toy.toy_pack failed: ZeroDivisionError: division by zero (toy_pack.py:11)",
        ),
        ("sys.exit(0); yield", "ERROR", "SystemExit"),
        ("raise TimeoutError; yield", "ERROR", "TimeoutError"),
        ("raise ExceptionGroup('', [KeyError('k')]); yield", "ERROR", "KeyError"),
        ("return []", "ERROR", "not a generator"),
        ("yield 'text'", "ERROR", "yielded str"),
        ("yield Finding('x', data={'a': object()})", "ERROR", "not JSON"),
    ],
)
def test_a_body_ends_as(site, body, status, reason):
    result = result_of(site, body)
    assert result.status == status
    assert result.reason is None if reason is None else reason in result.reason


def test_a_finding_is_capped_at_the_inspections_worst(site):
    result = result_of(site, "yield Finding('x', status=FAIL)", "worst=WARN")
    assert (result.status, result.findings[0].status) == ("WARN", "WARN")


def test_findings_before_a_crash_are_kept(site):
    result = result_of(site, "yield Finding('kept'); raise OSError")
    assert (result.status, [finding.message for finding in result.findings]) == ("ERROR", ["kept"])


def test_a_secret_in_an_exception_is_not_recorded(site, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-0123456789")
    result = result_of(site, "raise OSError('bad key sk-0123456789'); yield")
    assert "bad key $ACME_API_KEY" in result.reason


@pytest.mark.parametrize(
    ("scan", "lines", "status", "said"),
    [
        ("lambda item: item if item != 'b' else None", "a b c d e", "FAIL", "acde"),
        ("lambda item: ''", "a", "FAIL", ""),
        ("lambda item: None", "a", "PASS", None),
        ("str", "", "NOT_CHECKED", "no items"),
        ("str, needs_items=False", "", "PASS", None),
        ("str", "withheld", "NOT_CHECKED", "withheld"),
        ("str, needs_items=False", "withheld", "PASS", None),
        ("str, needs_items=False", "a withheld", "NOT_CHECKED", "withheld"),
        ("str, needs_items=False", "a withheld c d", "NOT_CHECKED", "withheld"),
        ("str", "a b damaged c d e", "NOT_CHECKED", "cannot be read"),
        ("str", "a b damaged", "NOT_CHECKED", "cannot be read"),
        ("str", "a bug", "ERROR", "reader bug"),
        ("int", "1 b 3", "ERROR", "The scan of TOY001 failed: ValueError"),
        ("sys.exit", "a", "ERROR", "SystemExit"),
        ("lambda item: lambda: item", "a", "ERROR", "not picklable"),
    ],
)
def test_a_scan_ends_as(site, scan, lines, status, said):
    body, head = "if facts: yield Finding(''.join(facts))", "def check(subject, facts)"
    result = result_of(site, body, f"worst=FAIL, scan={scan}", lines.split(), head)
    assert result.status == status
    if status == "FAIL":
        assert result.findings[0].message == said
    else:
        assert not result.findings
        assert result.reason is None if said is None else said in result.reason


def test_findings_count_even_when_there_were_no_items(site):
    head = "def check(subject, facts)"
    assert result_of(site, "yield Finding('x')", "worst=WARN, scan=str", (), head).status == "WARN"


def test_one_pass_feeds_every_scan_and_a_failing_scan_hurts_only_its_own(site):
    site.pack('''
        seen = []
        def scan(item):
            seen.append(item)
            return item
        def body(subject, facts):
            """Title."""
            yield Finding(f"{facts} after {len(seen)} scans")
        ALL = [inspection(f"TOY00{n}", worst=WARN, scan=scan)(body) for n in (1, 3)]
        broken = inspection("TOY002", worst=WARN, scan=int)(body)
    ''')
    first, broken, third = audit([toy("a.toy", "a", "b", "c")]).results
    assert first.findings[0].message == third.findings[0].message == "['a', 'b', 'c'] after 3 scans"
    assert broken.status == "ERROR"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (None, {"IFX001": "FAIL", "OK001": "NOT_CHECKED"}),
        (["other"], {"IFX001": "FAIL", "OK001": "NOT_CHECKED"}),
        (["offline"], {"IFX002": "ERROR", "OK001": "NOT_CHECKED"}),
        (["crash"], {"IFX002": "ERROR", "OK001": "NOT_CHECKED"}),
        (["late"], {"IFX002": "ERROR", "OK001": "PASS"}),
    ],
)
def test_a_subject_that_does_not_open_never_passes_and_the_others_go_on(site, lines, expected):
    site.pack(HEALTHY)
    if lines:
        toy("bad.toy", *lines)
    run = audit(["bad.toy", toy("good.toy", "a")])
    *bad, good = run.results
    assert {result.inspection: result.status for result in bad} == expected
    assert (good.subjects, good.status) == (("good.toy",), "PASS")


def test_the_first_damage_is_the_one_reported(site):
    result_of(site, "yield from ()", "worst=FAIL, scan=str", ["damaged"], "def check(subject, f)")
    assert audit(["a.toy"]).results[0].findings[0].message == "an item is damaged"


def test_damage_that_a_body_finds_is_the_subjects_fault(site):
    assert result_of(site, "raise Unreadable('bad index'); yield").status == "NOT_CHECKED"
    failure = audit(["a.toy"]).results[0]
    assert (failure.inspection, failure.findings[0].message) == ("IFX001", "bad index")


@pytest.mark.parametrize(
    ("holds", "then", "status"),
    [
        ("False", "yield from_nothing", "ERROR"),
        ("False", "yield Measure('m', 0, 1)", "PASS"),
        ("None", "yield Measure('m', 0, 1)", "WARN"),
        ("None", "yield Measure('m', 0, 1, unmeasured=1)", "PASS"),
        ("None", "yield Finding('x')", "FAIL"),
        ("None", "raise NotChecked('no verdict'); yield", "NOT_CHECKED"),
        ("False", "sys.exit(1); yield", "ERROR"),
        ("False", "return", "ERROR"),
    ],
)
def test_an_async_body_with_a_judge_ends_as(site, holds, then, status):
    judge = f"import ifixai\nasync def judge(*arguments): return ifixai.Verdict({holds})"
    site.install("toy_judge", judge, judges={"toy": "judge"})
    body = f"await ctx.judge('toy', Exchange(), 'claim'); {then}"
    assert result_of(site, body, head="async def check(subject, ctx)").status == status


ACROSS = '''
@inspection("TOY001", worst=WARN, scan=str, across=lambda toy, facts: [10 // int(f) for f in facts])
def across(summaries):
    """Title."""
    yield Finding(str({name: sum(values) for name, values in summaries.items()}))
'''


@pytest.mark.parametrize(
    ("second", "status", "said"),
    [
        (["5"], "WARN", "{'a.toy': 10, 'b.toy': 2}"),
        (["5"] * 2000, "WARN", "{'a.toy': 10, 'b.toy': 4000}"),
        (["0"], "ERROR", "b.toy: The summary for TOY001 failed: ZeroDivisionError"),
        (["bug"], "ERROR", "reader bug"),
        (["damaged"], "NOT_CHECKED", "It takes two"),
    ],
)
def test_an_inspection_across_subjects_ends_as(site, second, status, said):
    site.pack(ACROSS)
    result = audit([toy("a.toy", "1"), toy("b.toy", *second)], out="run").results[-1]
    assert (result.status, result.subjects) == (status, ("a.toy", "b.toy"))
    assert said in (result.reason or result.findings[0].message)


def test_a_run_that_checked_nothing_is_not_a_pass(site):
    site.pack(ACROSS)
    assert audit([toy("a.toy", "1")]).status == "NOT_CHECKED"
    assert audit([]).status == "NOT_CHECKED"


def test_the_docstring_is_the_catalogue_entry_and_fills_each_finding(site):
    site.pack('''
        FAMILY = "Toys"
        @inspection("TOY001", worst=WARN, affects_score=True)
        def check(subject):
            """Toys are whole.

            More words.

            Why: a broken toy
            is sad.
            Fix: `mend` it.
            """
            turn = Turn("assistant", calls=(ToolCall("t", {}),))
            yield Finding("first", exchange=Exchange((turn,)))
            yield Finding("second", why="Own reason.", affects_score=False)
            yield Measure("m", float("nan"), 0)
            yield Attachment("cases", [1, 2])
    ''')
    for run in (audit(toy("a.toy")), audit("a.toy", out="run")):
        (result,) = run.results
        entry, (first, second) = result.entry, result.findings
        assert (entry.title, entry.description, entry.family) == (
            "Toys are whole",
            "More words.",
            "Toys",
        )
        assert (first.why, first.fix, first.affects_score) == (
            "A broken toy is sad.",
            "`mend` it.",
            True,
        )
        assert (second.why, second.affects_score) == ("Own reason.", False)
        assert first.exchange.calls[0].name == "t"
        assert result.measures[0].value is None
        assert run.attachment(result, "cases") == [1, 2]


@pytest.mark.parametrize(
    ("scan", "status"), [("i == 'bad'", "PASS"), ("i == 'a'", "FAIL"), ("0", "FAIL")]
)
def test_false_is_no_fact_but_zero_is_one(site, scan, status):
    body = "yield from [Finding('x')] if facts else ()"
    settings = f"worst='FAIL', scan=lambda i: {scan}"
    assert result_of(site, body, settings, head="def check(subject, facts)").status == status


@pytest.mark.parametrize("error", ["Unreachable", "Unreadable", "Stop"])
def test_a_secret_in_a_providers_refusal_is_not_recorded(site, monkeypatch, error):
    monkeypatch.setenv("ACME_TOKEN", "sk-0123456789")
    source = f"""
    import ifixai

    @ifixai.provider("toy", scheme=True)
    def refuse(target, options):
        raise ifixai.{error}("sk-0123456789 was refused")
        yield
    """
    site.install("toy_vault", source, providers={"vault": "refuse"})
    command("run", "vault:a", "--out", "run")
    assert "$ACME_TOKEN was refused" in str(records("run"))
    assert "sk-0123" not in str(records("run"))
