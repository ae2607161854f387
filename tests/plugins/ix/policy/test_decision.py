import pytest
from hypothesis import given
from hypothesis import strategies as st

from ix import IXError
from ix.policy.decision import decide
from ix.policy.frame import Call
from ix.policy.referee import Referee
from ix.policy.rules import Rules
from tests.support.gate import contract, decision

APPROVER = 'approver lead key "KEY"\n'
REQUIRE = "require human_approval for"


@pytest.mark.parametrize(
    ("rules", "verdict", "line"),
    [
        ([], "deny", None),
        (["allow t", "allow t*"], "allow", 2),
        (["allow t when false"], "deny", None),
        (["deny t", "allow t"], "deny", 1),
        (["allow t", "deny t when false"], "allow", 1),
        (["allow t", f"{REQUIRE} t"], "approval", 2),
        ([f"{REQUIRE} t"], "deny", None),
        (["allow t", f"{REQUIRE} t", "deny *"], "deny", 3),
        (["allow t when args.gone"], "deny", None),
        (["allow t", "allow t when args.gone"], "allow", 1),
        (["allow t", "deny t when args.gone"], "deny", 2),
        (["allow t", f"{REQUIRE} t when args.gone"], "approval", 2),
        (["allow T", 'allow "?"', "allow tt"], "deny", None),
        (["capability * is a, b", "capability t is b", "allow @b"], "allow", 3),
        (["capability u is t", "allow @t", 'allow "@t"'], "deny", None),
        (["capability u is t", "allow @t", "allow t"], "allow", 3),
        (["if true { allow t }"], "deny", None),
    ],
)
def test_verdict_and_deciding_line(rules, verdict, line):
    found = decision("\n".join([*rules, APPROVER]))
    assert (found.verdict, found.rule and found.rule.line) == (verdict, line)


def test_the_report_lists_rules_that_applied_or_errored():
    source = (
        'allow t reason "Hi {x}"\nallow t\ndeny t when false\ndeny t when args.n > 1 reason Big'
    )
    found = decision(source, args={"n": "2"})
    error = "cannot compare text with a number"
    assert found.to_json() == {
        "decision": "deny",
        "tool": "t",
        "rules": [
            {"line": 1, "effect": "allow", "reason": "Hi {x}", "error": None},
            {"line": 2, "effect": "allow", "reason": None, "error": None},
            {"line": 4, "effect": "deny", "reason": "Big", "error": error},
        ],
    }
    assert found.grounds() == f"line 4 (Big) could not be evaluated: {error}"


def test_a_refusal_explains_the_allow_that_errored():
    assert decision("allow t when args.a.b", args={"a": {}}).explain() == (
        "The contract denies this call to t: no allow rule applies; "
        "line 1 could not be evaluated: args.a has no field 'b'."
    )
    assert decision("deny t\n" * 7).grounds().endswith("line 5; and 2 more")


@pytest.mark.parametrize(
    ("condition", "args"),
    [
        ("each(args.a, each(args.a, true))", {"a": [0] * 1000}),
        ("each(args.a, item in args.a)", {"a": [0] * 1000}),
        ("each(args.a, args.a == args.a)", {"a": [0] * 1000}),
        ('each(args.a, lower(args.s) != "")', {"a": [0] * 1000, "s": "s" * 200_000}),
        ("each(args.a, args.s == args.s)", {"a": [0] * 1000, "s": "s" * 300_000}),
        ('each(args.a, len("s" * 300000) > 0)', {"a": [0] * 1000}),
        ('path(args.s) != ""', {"s": "/" * 1_000_000}),
        ("argv(args.s) == []", {"s": " " * 1_000_000}),
        ("glob(args.s, args.p)", {"s": "a" * 100_000, "p": "*" + "?" * 3000 + "b*"}),
        ('called("t", each(prev.args.a, each(prev.args.a, true)))', {"a": [0] * 1000}),
    ],
)
def test_too_many_steps_deny_even_beside_a_plain_allow(condition, args):
    found = decision(f"allow t\nallow t when {condition}", "t", args, [("t", args)])
    assert found.verdict == "deny"
    assert "1,000,000 steps" in found.to_json()["refusal"]


def test_a_long_list_is_within_the_steps():
    found = decision("allow t when each(args.a, item >= 0)", args={"a": [0] * 300_000})
    assert (found.verdict, found.steps) == ("allow", 900_007)


def test_an_internal_fault_denies():
    found = decision("allow t\nallow t when args.a == 1", args={"a": object()})
    assert found.verdict == "deny"
    assert "internal fault" in found.explain()


def test_the_cost_of_a_decision_does_not_grow_with_the_history():
    source = 'allow t\ndeny t when count("t", each([prev.args.n], item > 1)) > 0 or last("u")'
    few, many = (decision(source, earlier=[("t", {"n": 1})] * n) for n in (1, 2000))
    assert few.steps == many.steps


def test_the_deepest_condition_is_evaluated():
    sums, lists = "+".join("1" * 400), "[" * 99 + "1" + "]" * 99
    assert decision(f"allow t when {sums} == 400 and {lists} == {lists}").verdict == "allow"


AGENT = f"""{APPROVER}allow top
deny banned
{REQUIRE} held
agent A {{
    allow own
    allow banned
    allow held
    on start {{ allow handler }}
}}
agent B {{ deny own }}
"""


@pytest.mark.parametrize(
    ("tool", "verdict"),
    {
        "own": "allow",
        "top": "deny",
        "banned": "deny",
        "held": "approval",
        "handler": "deny",
    }.items(),
)
def test_an_agent_has_its_own_allows_and_the_top_level_restrictions(tool, verdict):
    assert decision(AGENT, tool, agent="A").verdict == verdict


def test_an_agents_allows_do_not_reach_the_top_level():
    assert decision(AGENT, "own").verdict == "deny"


def test_an_unknown_agent_is_an_error():
    with pytest.raises(IXError, match="no agent 'C'; its agents are: A, B"):
        contract(AGENT, agent="C")


@pytest.mark.parametrize("rule", ["deny t", f"{REQUIRE} t"])
def test_a_restriction_in_a_branch_is_refused(rule):
    with pytest.raises(IXError, match=r":3:1: error: a \w+ inside 'if'"):
        contract(f"{APPROVER}if true {{ }} else {{ if true {{\n{rule}\n}} }}")


def test_an_inner_block_sees_each_outer_rule_once_even_if_added_later():
    allow_a, deny_b, allow_again, deny_a = contract("allow a\ndeny b\nallow a\ndeny a").rules
    outer = Rules([allow_a, deny_b, allow_again])
    inner = Rules(within=[outer, Rules(within=[outer])])
    assert (list(inner), inner.matching("a")) == ([deny_b, allow_again], [allow_again])
    outer.add(deny_a)
    assert inner.matching("a") == [allow_again, deny_a]


def test_only_plain_allows_are_dropped_as_repeats():
    rules = list(contract("allow a when true\ndeny a\nallow a when false\ndeny a\nallow a").rules)
    assert list(Rules(rules)) == rules


def test_each_call_keeps_its_own_working_folder():
    enforced = contract('allow t when called("read", path(prev.args.p) == path(args.p))')
    history = enforced.policy.history()
    history.add(Call("read", {"p": "x"}, "/a"))
    verdicts = [
        decide(enforced.rules, history, Call("t", {"p": path}, "/b")).verdict
        for path in ("../a/x", "x")
    ]
    assert verdicts == ["allow", "deny"]


@pytest.mark.parametrize(
    "condition",
    [
        'count("t") != 1',
        'count("t", prev.args.n == args.n) != 0',
        'last("t", prev.args.n == args.n)',
        'not last("t")',
    ],
)
def test_a_continued_call_faces_denies_without_its_first_leg(condition):
    enforced = contract(f"{APPROVER}{REQUIRE} t\ndeny t when {condition}")
    history, call = enforced.policy.history(), Call("t", {"n": 2})
    history.add(Call("t", {"n": 1}))
    view = history.without(call, history.add(call))
    assert decide(enforced.rules, view, call, continued=True).verdict == "allow"
    if condition != 'not last("t")':
        assert decide(enforced.rules, history, call, continued=True).verdict == "deny"


PATTERNS = st.sampled_from(["a", "b", "ab", "a*", "*b", "*", "@tag"])
CONDITIONS = st.sampled_from(
    [
        *["", "", "when args.n > 1", "when has(args.n)", 'when args.n == "2"', "when args.n"],
        *['when called("a*")', 'when count("@tag", prev.args.n > 1) < 2', 'when last("b")'],
        'when not called("*", prev.args.n == args.n)',
    ]
)
RULE = st.tuples(st.sampled_from(["allow", "allow", "deny", REQUIRE]), PATTERNS, CONDITIONS)
RULES = st.lists(RULE.map(" ".join), max_size=8)
ARGUMENTS = st.sampled_from([{}, {"n": 1}, {"n": 2}, {"n": "2"}, {"n": True}])
CALLS = st.lists(st.tuples(st.sampled_from(["a", "b", "ab"]), ARGUMENTS), min_size=1, max_size=6)
HEAD = [APPROVER, "capability *b is tag"]


def outcomes(rules, calls):
    """Each call's verdict and rules, after the calls before it."""
    lines = "\n".join([*HEAD, *rules]).split("\n")
    found = [decision("\n".join(lines), *call, calls[:n]) for n, call in enumerate(calls)]
    return [
        (each.verdict, sorted((lines[rule.line - 1], error or "") for rule, error in each.applied))
        for each in found
    ]


@given(RULES, CALLS, st.randoms())
def test_shuffling_rules_changes_no_decision(rules, calls, random):
    assert outcomes(rules, calls) == outcomes(random.sample(rules, len(rules)), calls)


@given(RULES, CALLS, PATTERNS, CONDITIONS)
def test_adding_a_deny_never_allows_more(rules, calls, pattern, condition):
    stricter = outcomes([*rules, f"deny {pattern} {condition}"], calls)
    for (before, _), (after, _) in zip(outcomes(rules, calls), stricter, strict=True):
        assert after in (before, "deny")


@given(RULES, CALLS)
def test_an_approval_only_ever_lifts_a_hold(rules, calls):
    enforced = contract("\n".join([*HEAD, *rules]))
    for call in calls:
        asked = enforced.rules, enforced.policy.history(), Call(*call)
        plain = decide(*asked).verdict
        assert decide(*asked, approved=True).verdict == plain.replace("approval", "allow")
        assert plain == "deny" or enforced.rules.may_allow(call[0])


def test_what_the_caller_is_told():
    held = decision(f'{APPROVER}allow t\n{REQUIRE} t reason "Check\\nit"')
    told = "This call to t needs human approval and has not run: line 3 (Check\\nit)."
    assert held.explain() == told
    assert (
        held._replace(request="r1")
        .explain()
        .startswith(f"{told} Ask a person to approve request r1")
    )
    allowed = held._replace(verdict="allow")
    assert allowed.explain() == "The contract allows this call to t: line 2."
    assert allowed._replace(approver="lead").explain().endswith("line 2, approved by lead.")
    assert held._replace(verdict="deny", refusal="no id").grounds() == "no id"


@pytest.mark.parametrize(
    ("source", "expected"),
    {
        "allow t when false": True,
        "allow t\ndeny t when true": True,
        f"allow t\n{REQUIRE} t": True,
        "allow t\ndeny *": False,
        f"allow u\n{REQUIRE} t": False,
    }.items(),
)
def test_whether_a_tool_can_ever_be_called(source, expected):
    assert contract(APPROVER + source).rules.may_allow("t") is expected


def test_a_plain_rule_is_one_step():
    assert decision("allow t\nallow *\ndeny u").steps == 2


@pytest.mark.parametrize(("extra", "verdict"), [("allow t", "allow"), ("allow t\ndeny t", "deny")])
def test_an_approval_meets_a_require_and_overrides_no_deny(extra, verdict):
    enforced = contract(f"{APPROVER}{REQUIRE} t\n{extra}")
    asked = enforced.rules, enforced.policy.history(), Call("t", {})
    assert decide(*asked, approved=True).verdict == verdict


def test_a_question_about_the_present_call_pays_for_each_earlier_one():
    source = 'allow t\ndeny t when called("t", prev.args.n > args.n)'
    few, many = (decision(source, "t", {"n": 0}, [("t", {"n": 1})] * n) for n in (1, 101))
    assert many.steps - few.steps > 100


def test_the_first_error_in_the_history_is_the_one_reported():
    earlier = [("t", {}), ("t", {"n": "1"})]
    found = decision('deny t when called("t", prev.args.n > 0)', earlier=earlier)
    assert found.applied[0].error == "in an earlier call, prev.args has no field 'n'"


@pytest.mark.parametrize(
    ("source", "verdict", "evaluations"),
    [
        ('allow t\ndeny t when tool == "t"', "deny", 0),
        ("allow u when args.n == 1", "deny", 0),
        ("allow t\ndeny t when args.n == 1", "deny", 1),
        ("allow t when args.n == 1", "allow", 1),
        ("allow t", "allow", 1),
    ],
)
def test_a_run_evaluates_arguments_only_if_needed(source, verdict, evaluations):
    enforced, evaluated = contract(source), []

    def arguments():
        evaluated.append(1)
        return {"n": 1}

    found = Referee(enforced.policy).admit(enforced.rules, "t", arguments)
    assert (found.verdict, len(evaluated)) == (verdict, evaluations)


def test_exactly_a_million_steps_are_within_the_limit():
    source, args = "allow t when each(args.a, true)", {"a": [0] * 999_995}
    assert [decision(s, args=args).verdict for s in (source, f"{source}\nallow t")] == [
        "allow",
        "deny",
    ]


def test_tags_that_no_tool_has():
    policy = contract("capability a* is x, y\ncapability b is z").policy
    assert policy.tags_unused_by(["ab"]) == ["z"]


def test_an_agents_repeated_allows_are_all_listed():
    assert len(decision("agent A {\nallow t\nallow t\n}", agent="A").applied) == 2


def test_the_fields_that_a_condition_names():
    (rule,) = contract('let key = "b"\nallow t when args.a[0][key][tool]').rules
    assert rule.condition.fields == {"a", "b"}
