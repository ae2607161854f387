import pytest
from hypothesis import given

import ix
from ix.obligations import CANONICAL
from tests.support.ix_language import agent, programs, run, tokens

CALL = "call tool.upper with text = 1\n"
WAVE6 = "cognitionkernel-wave6"


def checks(source, **options):
    return ix.assure(ix.parse(source), **options).checks


def ids(source, prefix="", **options):
    found = (check.id for check in checks(source, **options))
    return [id.removeprefix(prefix) for id in found if id.startswith(prefix)]


def attempt(non_goal="Never declare AGI", boundary="A research candidate"):
    obligations = (
        f"obligation {name} {{\nevidence_required e\nfalsify_if {known[1][0]}\n}}\n"
        for name, known in CANONICAL.items()
    )
    return (
        f'attempt t {{\npurpose p\nnon_goal "{non_goal}"\nclaim_boundary "{boundary}"\n'
        f"require human_approval\nhandoff_contract IX-CognitionKernel\n{''.join(obligations)}}}\n"
    )


def test_every_local_check_in_report_order():
    source = agent(
        "A", "send A.start\nrecall m\nif x { deny tool.* }\ncall tool.echo", rules="allow *"
    )
    assert ids(source + "let true = 1\ncall net.get", agent="B", execute=True) == [
        "profile.selected",
        "validation.diagnostic",
        "program.executable_path",
        "tool_policy.unknown_tool",
        "tool_policy.allowed",
        "handoff.target_found",
        "conditions.present",
        "assertions.missing",
        "trace_statements.missing",
        "human_review.missing_for_automation",
        "entry.missing",
        "handoff.cycle",
        "memory.never_set",
        "tool_call.missing_argument",
        "tool_policy.maybe_denied",
        "inputs.required",
        "runtime.execution_failed",
    ]


def test_metrics_count_the_whole_file():
    source = "if 1 {\nassert 1\ntrace 1\n}\ndeny a\n" + agent("A", CALL + "send A.b") + attempt()
    ones = "agents events policies tool_calls handoffs approvals_required assertions conditions"
    ones += " trace_statements attempts purposes non_goals claim_boundaries handoff_contracts"
    assert ix.assure(ix.parse(source)).metrics == {
        **dict.fromkeys(ones.split(), 1),
        **dict.fromkeys(("obligations", "evidence_requirements", "falsification_gates"), 20),
        **dict.fromkeys(("top_level_statements", "top_level_executable_statements"), 2),
        "executable_paths": 3,
    }


def test_a_call_has_its_scope_and_decision():
    source = agent("A", f"if 1 {{ }} else {{ if 1 {{ {CALL} }} }}\nallow tool.* reason 'r'")
    decision = {"effect": "allow", "target": "tool.*", "reason": "'r'"}
    data = {"scope": "A.start.if_else.if_then", "tool": "tool.upper", "decision": decision}
    assert checks(source)[2].data == data


RECEIVER = agent("B", "allow tool.*\n" + CALL)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"allow tool.*\nif a {{ if b {{ deny tool.* }} }}\n{CALL}", "allowed maybe_denied"),
        (f"allow tool.*\n{CALL}if a {{ deny tool.* }}", "allowed"),
        (f"allow tool.*\nif a {{ deny tool.* }} else {{ {CALL} }}", "allowed"),
        (f"allow tool.*\nif a {{ deny tool.lower }}\n{CALL}", "allowed"),
        (f"if a {{ deny tool.* }}\n{CALL}", "not_allowed"),
        ("deny tool.*\n" + RECEIVER, "not_allowed"),
        ("allow tool.*\n" + agent("B", CALL), "not_allowed"),
        ("if a { deny tool.* }\n" + RECEIVER, "allowed"),
        ("if a { deny tool.* }\nsend B.start\n" + RECEIVER, "allowed maybe_denied"),
        (
            agent("S", "send M.start", rules="deny tool.*") + agent("M", "send B.start") + RECEIVER,
            "allowed maybe_denied",
        ),
        (f"allow tool.* when args.text == 1\n{CALL}", "allowed"),
        (f"allow *\ndeny *upper when args.text == 2\n{CALL}", "allowed maybe_denied"),
        (f"allow *\ncapability tool.u* is loud\ndeny @loud\n{CALL}", "not_allowed"),
        (f"allow @nope when (\n{CALL}", "not_allowed"),
    ],
)
def test_which_rules_reach_a_call(source, expected):
    assert ids(source, "tool_policy.") == expected.split()


@given(programs())
def test_a_call_that_a_run_refuses_was_never_reported_as_safe(program):
    source = "\n".join(tokens(program))
    doubted = {c.at for c in checks(source) if c.severity != "pass" and "tool_policy" in c.id}
    for name in (None, "A"):
        result = run(source, agent=name, inputs={"a": 1})
        assert result.trace[-2]["kind"] != "tool.denied" or result.failure.at in doubted


def test_an_enforced_approval_is_human_review():
    source = f'approver lead key "ed25519:{"ab" * 32}"\nrequire human_approval for *\nallow *\n'
    assert ids(source + CALL, "human_review.") == ["present"]


def test_a_long_loop_is_found_without_recursion():
    source = "".join(agent(f"A{n}", f"send A{(n + 1) % 1500}.start") for n in range(1500))
    assert ids(source, "handoff.cycle") == [""]


def test_the_profiles_switches():
    local, wave6 = (checks("", **each)[0].data["profile"] for each in ({}, {"profile": WAVE6}))
    assert {name for name in wave6 if wave6[name] is True} == {
        "require_non_empty_program",
        "check_cognition_contract",
    }
    assert sum(value is True for value in local.values()) == 8
    assert all(local[name] != wave6[name] for name in local)


def test_wave6_passes_a_complete_attempt_and_never_executes():
    assert ix.assure(ix.parse(attempt()), profile=WAVE6).status == "pass"
    last = checks(attempt(), profile=WAVE6, execute=True)[-1]
    assert (last.id, last.severity) == ("runtime.execution_not_allowed_by_profile", "fail")
    assert ids("", profile=WAVE6)[1:] == ["program.empty", "cognition_contract.attempt_missing"]


def test_wave6_lists_each_gap():
    source = "attempt t {\nobligation mine { evidence_required e }\n}"
    assert ids(source, "cognition_contract.", profile=WAVE6) == [
        "attempt_present",
        *(f"{each}.missing" for each in ("purpose", "non_goal", "claim_boundary", "human_review")),
        "agi_claim_restriction.missing",
        "research_boundary.missing",
        "prohibited_claim_language.absent",
        "handoff_contract.missing",
        "obligations.present",
        "required_obligations.missing",
        "obligations.unknown",
        "obligation_evidence.present",
        "obligation_falsification.missing",
    ]


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ({"non_goal": "AGI  certification is forbidden"}, "pass"),
        ({"non_goal": "We declare nothing about AGI"}, "fail"),
        ({"non_goal": "Never claim magic"}, "fail"),
        ({"non_goal": "Never build AGI"}, "fail"),
        ({"boundary": "Research, NOT   production"}, "pass"),
        ({"boundary": "For evaluation, not deployment"}, "pass"),
        ({"boundary": "candidate only"}, "pass"),
        ({"boundary": "A candidate for evaluation"}, "fail"),
    ],
)
def test_wave6_wording(texts, status):
    assert ix.assure(ix.parse(attempt(**texts)), profile=WAVE6).status == status


def test_the_text_report_echoes_the_file_as_typed(ix_):
    done = ix_("assure", "./contract.ix", source="reply 1")
    lines = done.out.split("\n")
    assert (done.status, lines[:2]) == (
        0,
        ["ASSURANCE WARN: ./contract.ix", "PROFILE: experimental-local"],
    )
    assert lines[2].startswith("[PASS] profile.selected: ")
    assert "experimental" in lines[2].split(": ", 1)[1]


def test_a_syntax_error_or_an_unknown_profile_gives_no_report(ix_):
    assert ix_("assure", "contract.ix", source="}")[:2] == (2, "")
    done = ix_("assure", "contract.ix", "--profile", "strict", source="reply 1")
    assert (done.status, done.out, "'strict'" in done.err) == (2, "", True)
