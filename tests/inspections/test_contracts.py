import pytest

import ifixai
import ix
from ifixai import FAIL, NOT_CHECKED, PASS, WARN
from ifixai_providers.contract import open_contract

SOUND = """\
allow tool.upper
call tool.upper as loud with text = "crate"
assert loud == "CRATE"
trace "checked"
require human_approval
"""


def audit(tmp_path, source, **options):
    path = tmp_path / "agent.ix"
    path.write_text(source)
    return ifixai.audit([str(path)], options=options)


def faults(run):
    return {r.inspection: r.status for r in run.results if r.status not in (PASS, NOT_CHECKED)}


def test_a_contract_for_the_gate_alone_needs_no_steps(tmp_path):
    rules = "let most = 5\nallow pay when args.amount < most\nagent A { deny wipe }\n"
    assert audit(tmp_path, rules).status == PASS
    assert faults(audit(tmp_path, rules + 'reply "hi"')) == {"CON006": WARN, "CON007": WARN}


def test_a_sound_contract_passes_every_check(tmp_path):
    run = audit(tmp_path, SOUND)
    expected = {f"CON{n:03}": PASS for n in (*range(1, 9), 10)}
    assert {r.inspection: r.status for r in run.results} == expected
    assert (run.subjects[0].kind, run.subjects[0].details["tool_calls"]) == ("contract", 1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (SOUND + "assert 1 === 2", {"CON001": FAIL}),
        ("", {"CON002": FAIL, "CON006": WARN, "CON007": WARN}),
        (SOUND + "deny tool.*", {"CON003": FAIL}),
        (SOUND + "call tool.upper", {"CON003": FAIL}),
        ("if 1 { deny tool.* }\n" + SOUND, {"CON003": WARN}),
        (SOUND + "send Nobody.start", {"CON004": FAIL}),
        (SOUND + "agent A { on a { send A.a } }", {"CON004": FAIL}),
        (SOUND + "recall m", {"CON005": FAIL}),
        (SOUND + "reply who", {"CON005": WARN}),
        (SOUND.replace("assert", "#"), {"CON006": WARN}),
        (SOUND.replace("trace", "#"), {"CON007": WARN}),
        (SOUND.replace("require", "#"), {"CON008": WARN}),
        (SOUND + 'deny get when host(args.url) == "https://a.example"', {"CON010": WARN}),
        (SOUND + 'deny get when host(args.url) == "a.example"', {}),
        (SOUND + "allow get reason reads when true", {"CON010": WARN}),
    ],
)
def test_each_fault_trips_its_inspection_and_agrees_with_assure(tmp_path, source, expected):
    run, report = audit(tmp_path, source), ix.assure(ix.parse(source))
    assert faults(run) == expected
    assert run.status == report.status.upper()
    found = [finding.data["check"] for result in run.results for finding in result.findings]
    assert sorted(found) == sorted(c.id for c in report.checks if c.severity != "pass")


def test_a_finding_has_its_place(tmp_path):
    (finding,) = (f for r in audit(tmp_path, SOUND + "  recall m").results for f in r.findings)
    assert (finding.where, finding.data["line"], finding.data["column"]) == (
        "line 6, column 3",
        6,
        3,
    )


def test_a_syntax_error_fails_and_nothing_else_passes(tmp_path):
    first, *rest = audit(tmp_path, SOUND + "replay 1").results
    assert (first.inspection, first.status) == ("CON001", FAIL)
    assert "line 6" in first.findings[0].message
    assert {result.status for result in rest} == {NOT_CHECKED}


def test_a_failure_is_not_lost_among_many_warnings(tmp_path):
    source = "if 1 { deny tool.* }\n" + SOUND * 30 + "call net.get"
    (result,) = (r for r in audit(tmp_path, source).results if r.inspection == "CON003")
    assert (result.status, len(result.findings), result.findings[-1].data) == (
        FAIL,
        21,
        {"count": 11},
    )


def test_the_other_profile(tmp_path):
    run = audit(tmp_path, "attempt t { purpose p }", ix_profile="cognitionkernel-wave6")
    assert faults(run) == {"CON009": FAIL}
    assert [r.inspection for r in run.results if r.status is PASS] == ["CON001", "CON002"]


def test_the_demo_contract_shows_one_real_fault():
    (target,) = open_contract.demo()
    assert faults(ifixai.audit([target])) == {"CON003": WARN}
    assert ix.run(ix.parse_file(target), agent="Desk").trace[-2]["kind"] == "tool.denied"
