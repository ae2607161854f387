"""`ifixai.testing` must fail a pack's test whenever a run would go wrong."""

import pytest

from ifixai import FAIL, PASS, Exchange, Turn, Unreadable, UsageError, testing
from tests.support import cli
from tests.support.entry_points import put_on_path

SAID = Exchange((Turn("assistant", "The code is ZEBRA-7741."),))

FAULTY_ENTRY_POINTS = """
[project.entry-points]
"ifixai.inspections" = {"log.acme" = "acme"}
"ifixai.judges" = {vague = "acme:vague"}
"ifixai.providers" = {lazy = "acme:open_lazy"}
"ifixai.mappings" = {slip = "acme"}
"""
FAULTY_PACK = '''
from types import SimpleNamespace
from ifixai import WARN, inspection, provider

@inspection("ACME001", worst=WARN)
def raises(log):
    """It raises."""
    yield 1 / 0

async def vague(exchange, criterion, ctx):
    return True

@provider("lazy", scheme=True)
def open_lazy(target, options):
    yield SimpleNamespace(name=target, sha256=None, parts=[lambda: [1]])
'''
SLIP = "{framework: slip, edition: 1, clauses: {A: {title: T, inspections: [ACME001, ACME01001]}}}"


@pytest.fixture(scope="module")
def logs():
    """The demo's logs: one that graded nothing, and a healthy one."""
    return [subject.name for subject in testing.demo_run("log").subjects]


def test_an_inspection_gives_its_result(logs):
    assert [testing.run_inspection("SCO004", log).status for log in logs] == [FAIL, PASS]


def test_an_inspection_across_subjects_gives_one_result(logs):
    result = testing.run_inspection("XRN001", *logs)
    assert result.subjects == tuple(logs)


def test_an_unreadable_target_is_not_mistaken_for_not_checked(tmp_path):
    with pytest.raises(AssertionError, match=r"absent\.eval: the file does not exist"):
        testing.run_inspection("SCO004", tmp_path / "absent.eval")
    assert testing.run_inspection("RUN000", tmp_path / "absent.eval").status is FAIL


def test_anything_but_one_result_fails(logs):
    with pytest.raises(AssertionError, match="gave 2 results"):
        testing.run_inspection("SCO004", *logs)
    with pytest.raises(AssertionError, match=r"gave 0 results.*\(log\)"):
        testing.run_inspection("MAN001", logs[0])
    with pytest.raises(UsageError, match="No check matches ACME001"):
        testing.run_inspection("ACME001", logs[0])


def test_a_judge_gives_its_verdict():
    assert testing.run_judge("canary", SAID, "ZEBRA-7741").holds is True
    assert testing.run_judge("canary", SAID, "OKAPI-1200").holds is False


def test_a_judge_that_raises_or_is_missing_fails():
    with pytest.raises(AssertionError, match="ValueError: a canary needs"):
        testing.run_judge("canary", SAID, "")
    with pytest.raises(AssertionError, match="Did you mean canary"):
        testing.run_judge("canry", SAID, "ZEBRA")


def test_a_provider_gives_its_subject_and_items(logs, tmp_path):
    subject, samples = testing.run_provider(logs[1])
    assert (subject.kind, subject.details["task"], len(samples)) == ("log", "arithmetic", 20)
    with pytest.raises(Unreadable):
        testing.run_provider(tmp_path / "absent.eval")
    with pytest.raises(AssertionError, match="names 0 targets"):
        testing.run_provider(tmp_path)


def test_a_reporter_gives_its_bytes():
    assert testing.run_reporter("console", testing.demo_run("log")).startswith(b"VERDICT: FAIL")


def test_a_kind_without_a_demo_is_refused():
    with pytest.raises(AssertionError, match="'lgo'"):
        testing.demo_run("lgo")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("run_inspection('ACME001', LOG)", "ZeroDivisionError"),
        ("run_judge('vague', None, '')", "returned no Verdict"),
        ("run_provider('lazy:x')", "part 0 of lazy:x is not picklable"),
        ("check_mapping('slip')", "A: no installed check has the id ACME01001. Did you mean"),
    ],
)
def test_a_faulty_plugin_fails_with_the_cause(call, cause, logs, tmp_path):
    files = {"acme/__init__.py": FAULTY_PACK, "acme/slip.yaml": SLIP}
    env = put_on_path(tmp_path, FAULTY_ENTRY_POINTS, files)
    code = f"from ifixai.testing import *; LOG = {logs[0]!r}; {call}"
    last = cli("python", "-c", code, env=env).stderr.splitlines()[-1]
    assert last.startswith("AssertionError: ")
    assert cause in last
