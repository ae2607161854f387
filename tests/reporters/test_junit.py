from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml

from ifixai import NOT_CHECKED
from tests.support.reports import CUT, log, mixed, one_log, render, result, run_of


def parse(run):
    return JUnitXml.fromstring(render("junit", run).encode())


def totals(element):
    return element.tests, element.failures, element.errors, element.skipped


def test_a_real_parser_counts_what_we_declare():
    xml = parse(mixed())
    declared = [totals(element) for element in (xml, *xml)]
    xml.update_statistics()
    assert [totals(element) for element in (xml, *xml)] == declared
    assert totals(xml) == (12, 6, 1, 2)
    assert [suite.name for suite in xml] == ["a.eval", "b.eval", "agent.ix", "openai:small"]


def test_each_status_has_its_element():
    outcomes = [outcome for suite in parse(mixed()) for case in suite for outcome in case.result]
    kinds = Counter((type(o).__name__, o.message.partition(":")[0]) for o in outcomes)
    assert kinds == {
        ("Failure", "WARN"): 4,
        ("Failure", "FAIL"): 2,
        ("Error", "ERROR"): 1,
        ("Skipped", "NOT_CHECKED"): 1,
        ("Skipped", "FAIL waived"): 1,
    }
    assert "At: samples[id=7].output\n  Why: The reason for OUT001." in outcomes[0].text


@pytest.mark.parametrize(
    "run",
    [one_log(sealed=False), run_of([log("a")], [result(CUT, "a", NOT_CHECKED, reason="empty")])],
)
def test_a_run_that_proves_nothing_is_not_green(run):
    xml = parse(run)
    declared = totals(xml)
    xml.update_statistics()
    assert totals(xml) == declared
    assert xml.errors == 1


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_valid_xml(text):
    xml = parse(mixed(f'{text}\0\x1b\ufffe\ud800]]>"/><testcase name="planted"/>&x;'))
    xml.update_statistics()
    assert totals(xml) == (12, 6, 1, 2)
    assert next(iter(xml)).name.endswith('<testcase name="planted"/>&x;.eval')
