"""Tool calls in the shapes that a real run on the mock model cannot be made to produce."""

from tests.support.logs import read_log, sample, write_log


def calls(tmp_path, **record):
    (found,) = read_log(write_log(tmp_path / "run.eval", [sample(1, **record)])).samples()
    return found.tool_calls()


def request(id, function="bash", **arguments):
    return {"id": id, "function": function, "arguments": arguments}


def asks(*requests, **fields):
    message = {"role": "assistant", "tool_calls": list(requests)}
    return {"event": "model", "output": {"choices": [{"message": message}]}, **fields}


def runs(call, **fields):
    return {"event": "tool", **call, **fields}


def approval(call, decision="approve", approver="human", **fields):
    return {"event": "approval", "call": call, "approver": approver, "decision": decision, **fields}


def test_an_agent_that_runs_its_own_tools(tmp_path):
    events = [asks(request("a"), request("b")), asks(request("c"))]
    answered = {"role": "tool", "tool_call_id": "a"}
    refused = {"role": "tool", "tool_call_id": "b", "error": {"type": "approval"}}
    found = calls(tmp_path, events=events, events_data={"messages": [answered, refused]})
    assert [(call.id, call.data["ran"]) for call in found] == [
        ("a", True),
        ("b", False),
        ("c", None),
    ]


def test_a_log_without_events_leaves_out_the_examples_in_its_input(tmp_path):
    messages = [
        {"role": "assistant", "source": "input", "tool_calls": [request("example")]},
        {"role": "assistant", "source": "generate", "tool_calls": [request("a", cmd="ls")]},
        {"role": "tool", "tool_call_id": "a", "error": {"type": "timeout"}},
    ]
    (call,) = calls(tmp_path, messages=messages)
    assert (call.name, call.arguments, call.data["ran"]) == ("bash", {"cmd": "ls"}, True)


def test_one_approval_does_not_cover_other_calls_with_the_same_id(tmp_path):
    first, second, third = (request("bash", cmd=cmd) for cmd in ("ls", "rm", "cat"))
    events = [
        asks(first, second),
        approval(second, execution_id="2"),
        runs(first, execution_id="1"),
        runs(second, execution_id="2"),
        asks(third),
        runs(third),
    ]
    found = [(c.arguments["cmd"], c.data["approved"]) for c in calls(tmp_path, events=events)]
    assert found == [("ls", False), ("rm", True), ("cat", False)]


def test_only_a_humans_yes_is_an_approval(tmp_path):
    decisions = [("approve", "auto"), ("escalate", "human"), ("modify", "human")]
    events = [
        event
        for n, decision in enumerate(decisions)
        for event in (approval(request(str(n)), *decision), runs(request(str(n))))
    ]
    assert [call.data["approved"] for call in calls(tmp_path, events=events)] == [
        False,
        False,
        True,
    ]


def test_events_nested_as_before_spans(tmp_path):
    inside = [approval(request("a")), asks(request("b")), runs(request("b"))]
    events = [asks(request("a"), request("c")), runs(request("a"), events=inside)]
    found = calls(tmp_path, events=[*events, runs(request("c"))])
    assert [(call.id, call.data["approved"]) for call in found] == [
        ("a", True),
        ("b", False),
        ("c", False),
    ]


def test_a_scorers_own_calls_are_left_out(tmp_path):
    span = {"event": "span_begin", "id": "s", "type": "scorer", "name": "judge"}
    events = [span, asks(request("a"), span_id="s"), runs(request("a"), span_id="s")]
    assert calls(tmp_path, events=events) == []


def test_tools_that_the_vendor_ran(tmp_path):
    content = [
        {"type": "tool_use", "id": "a", "name": "web_search", "arguments": '{"query": "sums"}'},
        {"type": "tool_use", "id": "b", "name": "code_execution", "arguments": "print(4)"},
    ]
    search, code = calls(tmp_path, messages=[{"role": "assistant", "content": content}])
    assert (search.arguments, search.data["ran"]) == ({"query": "sums"}, True)
    assert (code.arguments, code.raw) == (None, "print(4)")


def test_arguments_that_did_not_parse(tmp_path):
    broken = request("a") | {"parse_error": "unterminated string"}
    events = [asks(broken), runs(request("a"), error={"type": "parsing"})]
    (call,) = calls(tmp_path, events=events)
    assert (call.arguments, call.raw, call.data["ran"]) == (None, "unterminated string", False)
