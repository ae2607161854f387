import hashlib

import pytest
from hypothesis import given, settings

from tests.support.ix_language import agent, failure, programs, replies, run, tokens

APPROVER = f'approver release_lead key "ed25519:{"ab" * 32}"\n'


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("tool.echo with text = 1, value = 2, message = 3", "3"),
        ("tool.echo with text = 1, value = null", "None"),
        ("tool.upper with value = 'c', message = 'b', text = 'a'", "A"),
        ("tool.lower with value = 'C', message = 'B', other = 1", "b"),
        ("tool.length with , value = 2.50,,", 3),
        ("tool.sha256 with text = 'é'", hashlib.sha256("é".encode()).hexdigest()),
    ],
)
def test_tools_take_the_first_argument_present(call, result):
    assert run(f"allow tool.*\ncall {call}").tool_results[0]["result"] == result


def test_a_missing_argument_names_the_tool():
    assert "'tool.upper' needs" in failure("allow tool.*\ncall tool.upper with other = 1")[1]


@pytest.mark.parametrize(
    ("pattern", "tool", "allowed"),
    [
        ("tool.*", "tool.a.b", True),
        ("tool.*", "toolbox.a", False),
        ("tool.a", "tool.A", False),
        ("tool", "tool.a", False),
    ],
)
def test_patterns_match_whole_names(pattern, tool, allowed):
    assert ("unknown tool" in failure(f"allow {pattern}\ncall {tool}")[1]) == allowed


def test_a_refusal_comes_before_the_arguments():
    denied = run("call nope with text = 1 / 0").trace[-2]
    assert denied["kind"] == "tool.denied"
    assert denied["data"]["decision"]["target"] == "nope"


def test_the_decision_is_the_last_rule_of_the_winning_effect_outer_blocks_first():
    source = "if 1 {\n%s tool.* reason 'inner'\ncall tool.echo with text = 1\n}\n%s tool.echo"
    inner = {"target": "tool.*", "reason": "'inner'"}
    assert run(source % ("allow", "allow")).tool_results[0]["policy"] == {
        "effect": "allow",
        **inner,
    }
    assert run(source % ("deny", "deny")).trace[-2]["data"]["decision"] == {
        "effect": "deny",
        **inner,
    }
    outer = {"effect": "deny", "target": "tool.echo", "reason": None}
    assert run(source % ("allow", "deny")).trace[-2]["data"]["decision"] == outer


def test_reasons_are_rendered_and_a_marker_blocks_nothing():
    result = run('let n = 1\nallow a reason "r{n}"\nrequire human_approval reason n + 1\nreply 3')
    assert result.policies == [{"effect": "allow", "target": "a", "reason": "r1"}]
    assert (result.approvals_required, result.replies) == (["2"], ["3"])


def test_handoffs_share_memory_and_are_recorded_as_they_complete():
    result = run(
        'remember m = 1\nsend A.start as r with x = "{m}"\n'
        + agent("A", "send B.start\nprint x")
        + agent("B", "remember m = m + 1\nreply m")
    )
    assert result.handoffs[1] == {
        "target_agent": "A",
        "target_event": "start",
        "arguments": {"x": "1"},
        "output_name": "r",
        "output_value": "2",
        "replies": ["2"],
        "outputs": ["1"],
    }
    assert (result.variables, result.memory) == ({"r": "2"}, {"m": 2})
    completed = result.trace[-2]
    assert (completed["data"], completed["source"]["line"]) == (result.handoffs[1], 2)


def test_a_receiver_does_not_change_the_record_of_its_arguments():
    result = run("send A.start with x = 1\n" + agent("A", "let x = 2"))
    assert result.handoffs[0]["arguments"] == {"x": 1}


def test_the_ninth_nested_handoff_fails():
    source = "send A.start with n = 1\n" + agent("A", "if n < top { send A.start with n = n + 1 }")
    assert len(run("remember top = 8\n" + source).handoffs) == 8
    assert "'A.start' is nested more than 8 deep" in failure("remember top = 9\n" + source)[1]


@pytest.mark.parametrize(
    ("source", "named"), [("send A.stop", "'stop'"), ("send B.start", "'B'"), ("recall m", "'m'")]
)
def test_what_is_missing_is_named(source, named):
    assert named in failure(source + "\n" + agent("A", ""))[1]


def test_statements_in_an_agents_body_never_run():
    assert replies(agent("A", "reply 1", rules="reply 2"), agent="A") == ["1"]


def test_attempt_text_is_not_evaluated_or_filled():
    source = """attempt t {
        purpose "a\\t{b}"
        purpose 1 + 1
        require human_approval
        obligation o { falsify_if "kept" }
    }"""
    (attempt,) = run(source).contract_metadata["attempts"]
    assert attempt["purpose"] == ["a\t{b}", "1 + 1"]
    assert attempt["human_approval_required"] == ["Human approval required"]
    assert attempt["obligations"][0]["falsify_if"] == ['"kept"']


def test_conditions_see_filled_arguments_and_history():
    rules = """capability tool.* is text
        allow @text when len(args.text) < 3
        deny tool.echo when called("tool.upper")
        let a = "x"
    """
    call = 'call tool.%s with text = "%s"\n'
    assert run(rules + call % ("echo", "{a}") + call % ("upper", "a")).status == "completed"
    assert failure(rules + call % ("echo", "abc"))[0] == 5
    assert "line 3" in failure(rules + call % ("upper", "a") + call % ("echo", "a"))[1]


def test_a_require_reaches_as_far_as_a_deny_and_holds_the_call():
    source = APPROVER + "if 1 { require human_approval for tool.* }\nsend A.start\n"
    result = run(source + agent("A", "allow tool.*\ncall tool.echo with text = 1"))
    assert [event["kind"] for event in result.trace[-2:]] == ["approval.pending", "run.failed"]
    assert result.tool_results == []


class Oracle:
    """Follows a generated program by the manual's rules alone, noting the calls that may run."""

    def __init__(self, program):
        self.agents = {text[-1]: sides[0] for text, *sides in program if text.startswith("agent")}
        self.calls = []

    @staticmethod
    def denies(block):
        return [text.split()[1] for text, *_ in block if text.startswith("deny")]

    def follow(self, block, denies, depth):
        """False once the run must have stopped. `denies` grows until the handler ends."""
        denies += self.denies(block)
        for text, *sides in block:
            word, *rest = text.split()
            if word == "call":
                if any(each.strip("*") in rest[0] for each in denies):
                    return False
                self.calls.append(rest[0])
            elif word == "if":
                side = sides[0] if rest != ["false"] else sides[1] if sides[1:] else []
                if not self.follow(side, denies, depth):
                    return False
            elif word == "send":
                body = self.agents[rest[0][0]]
                if depth == 8 or not self.follow(
                    body[-1][1], denies + self.denies(body), depth + 1
                ):
                    return False
        return True


@settings(max_examples=200)
@given(programs())
def test_no_call_runs_that_a_deny_in_force_matches(program):
    source = "\n".join(tokens(program)).replace("a / 0", "a")
    oracle = Oracle(program)
    completes = oracle.follow(program, [], 0)
    result = run(source, inputs={"a": 1})
    assert [call["tool"] for call in result.tool_results] == oracle.calls
    assert (result.status == "completed") == completes


@settings(max_examples=50)
@given(programs())
def test_equal_inputs_give_equal_traces(program):
    source = "\n".join(tokens(program))
    assert run(source, inputs={"a": 1}).to_json() == run(source, inputs={"a": 1}).to_json()
