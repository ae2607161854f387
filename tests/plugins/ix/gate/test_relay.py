import json

import pytest

from ix.gate.digests import result_digest
from tests.support.gate import Site, Wire, request

CONTRACT = """\
approver lead key "KEY"
allow echo when not has(args.options.mode)
allow maybe when false
allow banned
deny banned
allow held
require human_approval for held
allow once
deny once when called("once") or called("echo")
allow fs__*
allow mcp:* when not has(args.uri) or args.uri == "file:///open"
"""
CALL = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%b}'
PAUSE = {"resultType": "input_required", "requestState": "s1"}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, CONTRACT)


@pytest.fixture
def wire(site):
    return Wire(site)


def rpc(**members):
    return {"jsonrpc": "2.0", **members}


def with_arguments(arguments):
    return CALL % (b'{"name":"echo","arguments":%b}' % arguments)


BAD_LINES = {
    "not JSON": (b"{nope", -32700, None),
    "not UTF-8": (with_arguments(b'{"a":"\xff"}'), -32700, None),
    "NaN": (with_arguments(b'{"a":NaN}'), -32700, None),
    "infinity": (with_arguments(b'{"a":-Infinity}'), -32700, None),
    "an overflow": (with_arguments(b'{"a":1e999}'), -32700, None),
    "a huge integer": (with_arguments(b'{"a":%b}' % (b"9" * 4001)), -32700, None),
    "a call after CR": (b'{"method":"ping"}\r' + with_arguments(b"{}"), -32700, None),
    "a repeated name": (CALL % b'{"name":"echo","name":"banned"}', -32600, 1),
    "a repeated escaped key": (with_arguments(b'{"a":[{"b":1,"\\u0062":2}]}'), -32600, 1),
    "a repeated id": (b'{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}', -32600, None),
    "a broken response": (b'{"jsonrpc":"2.0","id":1,"result":{"a":1,"a":1}}', -32600, None),
    "Method beside method": (rpc(id=1, method="ping", Method="tools/call"), -32600, 1),
    "Method alone": (rpc(id=1, result={}, Method="tools/call"), -32600, None),
    "a long s in params": (rpc(id=1, method="tools/call") | {"paramſ": {}}, -32600, 1),
    "Name beside name": (CALL % b'{"name":"echo","Name":"banned"}', -32600, 1),
    "Arguments alone": (CALL % b'{"name":"echo","Arguments":{}}', -32600, 1),
    "twins in other params": (rpc(id=1, method="ping", params={"a": 1, "A": 1}), -32600, 1),
    "twin arguments": (with_arguments(b'{"a":1,"A":2}'), -32600, 1),
    "twins that a rule reads": (with_arguments(b'{"x":[{"y":{"mode":1,"MODE":2}}]}'), -32600, 1),
    "a batch": ([request(1, "echo"), request(2, "echo")], -32600, None),
    "an empty batch": ([], -32600, None),
    "a number": (7, -32600, None),
    "no version": ({"id": 1, "method": "ping"}, -32600, 1),
    "no method": (rpc(id=1), -32600, 1),
    "a list as method": (rpc(id=1, method=["tools/call"]), -32600, 1),
    "a NUL in the method": (rpc(id=1, method="tools/call\0"), -32600, 1),
    "a capital in the method": (rpc(id=1, method="Tools/call"), -32600, 1),
    "a null id": (request(None, "echo"), -32600, None),
    "a boolean id": (request(True, "echo"), -32600, None),
    "deep nesting": (with_arguments(b'{"a":%b}' % (b"[" * 98 + b"]" * 98)), -32600, 1),
    "endless nesting": (b"[" * 500_000 + b"]" * 500_000, -32600, None),
    "no params": (rpc(id=1, method="tools/call"), -32602, 1),
    "a list as params": (CALL % b'["echo"]', -32602, 1),
    "a number as name": (request(1, 5), -32602, 1),
    "an empty name": (request(1, ""), -32602, 1),
    "a control in the name": (request(1, "fs__a\0"), -32602, 1),
    "an endless name": (request(1, "fs__" * 300), -32602, 1),
    "text as arguments": (request(1, "echo", "{}"), -32602, 1),
    "a list as arguments": (request(1, "echo", []), -32602, 1),
}


@pytest.mark.parametrize(("line", "code", "id"), BAD_LINES.values(), ids=BAD_LINES)
def test_a_bad_line_gets_one_error_and_reaches_no_server(wire, line, code, id):
    (reply,), forwarded = wire.client(line)
    assert (reply["error"]["code"], reply["id"], forwarded) == (code, id, [])
    assert wire.verdict("echo") == "allow"


@pytest.mark.parametrize(
    "message",
    [
        rpc(id="a", method="server/discover", params={"_meta": {"version": "2026-07-28"}}),
        rpc(id=0, method="initialize", params={}),
        rpc(method="notifications/initialized"),
        rpc(id=1, result={"roots": []}),
        rpc(id=None, error={"code": -1, "message": "no"}),
        request(0, "echo", _meta={"progressToken": 1}),
        request(1.5, "echo", {"env": {"proxy": 1, "PROXY": 2}, "text": "é\u2028\r\ud800"}),
        request(1, "echo", {"a": json.loads("[" * 97 + "]" * 97)}),
    ],
)
def test_a_sound_message_goes_on_unchanged(wire, message):
    assert wire.client(message) == ([], [message])


def test_what_is_forwarded_is_written_afresh(wire):
    inner = json.dumps(request(2, "banned")).encode()
    line = b'\xef\xbb\xbf{"jsonrpc":"2.0","method":"note","params":\r%b\r}\r' % inner
    assert wire.client(line) == ([], [rpc(method="note", params=request(2, "banned"))])
    assert wire.client(b" \r") == ([], [])


def test_null_arguments_are_forwarded_as_they_were_judged(wire):
    assert wire.client(with_arguments(b"null")) == ([], [request(1, "echo", {})])


def test_a_refusal_is_a_result_that_the_model_can_read(wire):
    text = "The contract denies this call to banned: line 5."
    result = {
        "resultType": "complete",
        "isError": True,
        "content": [{"type": "text", "text": text}],
    }
    assert wire.client(request("x", "banned")) == ([rpc(id="x", result=result)], [])


def test_an_id_is_taken_until_it_is_answered(wire):
    assert wire.client(request(1, "echo"))[1]
    assert wire.server(rpc(id=1, method="roots/list")) == [rpc(id=1, method="roots/list")]
    (reply,), forwarded = wire.client(rpc(id=1, method="tools/list"))
    assert (reply["error"]["code"], forwarded) == (-32600, [])
    assert wire.client(request("1", "echo"))[1]
    wire.server(rpc(id=1, result={}))
    assert wire.client(request(1, "echo"))[1]


@pytest.mark.parametrize("params", [{"name": "once"}, {"name": 5}])
def test_a_call_with_no_id_is_dropped_and_recorded(site, wire, params):
    assert wire.client(rpc(method="tools/call", params=params)) == ([], [])
    assert [record["body"]["decision"] for record in site.records("decision")] == ["deny"]
    assert wire.verdict("once") == "allow"
    assert site.verify().status == 0


def test_resources_and_prompts_are_decided_without_the_prefix(site):
    wire = Wire(site, "fs__")
    opened = rpc(id=1, method="resources/read", params={"uri": "file:///open", "_meta": {}})
    assert wire.client(opened) == ([], [opened])
    (reply,), forwarded = wire.client(opened | {"id": 2, "params": {"uri": "file:///secret"}})
    assert (reply["error"]["code"], forwarded) == (-32602, [])
    assert wire.client(rpc(id=3, method="prompts/get", params={"name": "p"}))[1]
    tools = [record["body"]["tool"] for record in site.records("decision")]
    assert tools == ["mcp:resources.read", "mcp:resources.read", "mcp:prompts.get"]


@pytest.mark.parametrize(("prefix", "name"), [("", "mcp:x"), ("fs__", "mcp:x"), ("mcp", ":x")])
def test_a_real_tool_cannot_pose_as_a_method(site, prefix, name):
    assert Wire(site, prefix).verdict(name) == "deny"
    assert site.verify().status == 0


def listed(wire, names, **extra):
    wire.client(rpc(id=9, method="tools/list"))
    tools = [{"name": name} for name in names]
    (reply,) = wire.server(rpc(id=9.0, result={"tools": tools, **extra}))
    return reply["result"] | {"tools": [tool["name"] for tool in reply["result"]["tools"]]}


def test_the_list_hides_only_tools_that_can_never_be_called(site, wire):
    names = ["once", "banned", "maybe", "unknown", "mcp:x", None, "held", "echo"]
    wire.call("once")
    assert listed(wire, names) == {"tools": ["once", "maybe", "held", "echo"]}
    assert listed(Wire(site, "fs__"), ["unknown"]) == {"tools": ["unknown"]}


def test_an_emptied_page_keeps_its_cursor_and_becomes_private(wire):
    page = listed(wire, ["banned"], nextCursor="2", ttlMs=5, cacheScope="public")
    assert page == {"tools": [], "nextCursor": "2", "ttlMs": 5, "cacheScope": "private"}


def test_a_servers_array_is_split_and_each_part_matched_by_id(wire):
    wire.client(rpc(id=1, method="tools/list"))
    wire.client(request(2, "echo"))
    result = {"tools": [{"name": "banned"}]}
    assert wire.server([rpc(id=2, result=result), 5, rpc(id=1, result=result)]) == [
        rpc(id=2, result=result),
        rpc(id=1, result={"tools": []}),
    ]


@pytest.mark.parametrize("line", [b"Listening...", b'{"level": "info"}', b"\xff"])
def test_a_servers_chatter_goes_to_stderr(wire, capsys, line):
    assert wire.server(line) == []
    assert "not MCP" in capsys.readouterr().err


def test_open_requests_are_answered_when_the_server_is_gone(site, wire):
    wire.client(request(1, "echo"))
    assert wire.relay.close() == 1
    replies, forwarded = wire.client(request(2, "echo"))
    assert [(reply["id"], reply["error"]["code"]) for reply in replies] == [
        (1, -32603),
        (2, -32603),
    ]
    assert (forwarded, site.records("outcome")[0]["body"]["error"]) == ([], True)


def test_one_resend_continues_a_call_that_asked_for_input(site, wire):
    wire.call("once", result=PAUSE)
    assert wire.verdict("once", result=PAUSE | {"requestState": "s2"}, requestState="s1") == "allow"
    assert wire.verdict("once", requestState="s1") == "deny"
    assert Wire(site).verdict("once", requestState="s2") == "allow"
    assert wire.verdict("once", requestState="s2") == "deny"
    assert site.verify().status == 0


@pytest.mark.parametrize(
    "resend", [{}, {"requestState": "other"}, {"requestState": "s1", "args": {"more": 1}}]
)
def test_any_other_resend_is_a_new_call(wire, resend):
    wire.call("once", result=PAUSE)
    assert wire.verdict("once", **resend) == "deny"


def test_a_finished_call_cannot_be_continued(wire):
    wire.call("once", result={"resultType": "complete", "requestState": "s1"})
    assert wire.verdict("once", requestState="s1") == "deny"


def test_a_call_that_got_no_state_continues_with_its_answers(wire):
    wire.call("once", result={"resultType": "input_required", "inputRequests": {"q": {}}})
    assert wire.verdict("once") == "deny"
    assert wire.verdict("once", inputResponses={"q": {}}) == "allow"


def test_a_resend_faces_the_denies_again(site, wire):
    wire.call("once", result=PAUSE)
    wire.call("echo")
    assert wire.verdict("once", requestState="s1") == "deny"
    assert site.verify().status == 0


def test_a_resend_is_not_approved_twice(site, wire):
    wire.call("held")
    site.approve()
    wire.call("held", result=PAUSE)
    assert [wire.verdict("held", requestState="s1") for _ in range(2)] == ["allow", "approval"]
    assert site.verify().status == 0


def test_a_cancelled_call_gets_an_outcome_but_no_answer(site, wire):
    wire.client(request(1, "echo"))
    for params in ({"requestId": 1}, {"requestId": 2}, {"requestId": []}):
        cancel = rpc(method="notifications/cancelled", params=params)
        assert wire.client(cancel) == ([], [cancel])
    assert (wire.relay.close(), wire.to_client, len(site.records("outcome"))) == (0, [], 1)


def test_another_agent_cannot_continue_a_call_that_it_may_not_make(tmp_path):
    site = Site(tmp_path, "agent Payer { allow pay }\nagent Reader { allow read }")
    payer, reader = Wire(site, agent="Payer"), Wire(site, agent="Reader")
    payer.call("pay", result=PAUSE)
    assert reader.verdict("pay", requestState="s1") == "deny"
    assert payer.verdict("pay", requestState="s1") == "allow"
    assert "continues" in site.records("decision")[-1]["body"]
    assert site.verify().status == 0


@pytest.mark.parametrize(
    ("names", "warns"), [(["read"], True), (["read", "echo"], False), ([], False)]
)
def test_a_list_that_the_contract_empties_is_explained(wire, capsys, names, warns):
    wire.client(rpc(id=1, method="tools/list"))
    wire.server(rpc(id=1, result={"tools": [{"name": name} for name in names]}))
    assert ("such as 'read'; check its names, --prefix" in capsys.readouterr().err) == warns


LONG = "x" * 2**24


@pytest.mark.parametrize(
    "message",
    [
        request(7, "echo", {"id": 1, "text": LONG, "name": "other"}),
        {"method": "tools/call", "params": request(0, "echo", {"a": LONG})["params"], **rpc(id=7)},
        rpc(
            method="tools/call", params={"arguments": {"a": [LONG], "id": 1}, "name": "echo"}, id=7
        ),
    ],
    ids=["id first", "id last", "name last"],
)
def test_a_call_that_is_too_long_is_answered_by_its_id_and_recorded(site, wire, message):
    (reply,), forwarded = wire.client(message)
    assert (reply["id"], reply["error"]["code"], forwarded) == (7, -32600, [])
    (receipt,) = (record["body"] for record in site.records("decision"))
    assert (receipt["tool"], receipt["decision"]) == ("echo", "deny")
    assert "16 MiB" in receipt["refusal"]
    assert site.verify().status == 0


def test_an_answer_that_is_too_long_does_not_leave_the_server_waiting(wire):
    (reply,), (forwarded,) = wire.client(rpc(id=7, result={"text": LONG}))
    assert (reply["id"], forwarded["id"], forwarded["error"]["code"]) == (None, 7, -32603)


@pytest.mark.parametrize(
    "number",
    ["1e999", "-1E+999", "1e-999", "0.1234567890123456789012", "9" * 5000, "1e" + "9" * 30],
)
def test_a_servers_number_keeps_its_value(wire, number):
    wire.client(request(1, "echo"))
    line = f'{{"jsonrpc":"2.0","id":1,"result":{{"n":[{number},1.5,"1e999"]}}}}\n'.encode()
    wire.relay.from_server(line)
    assert wire.to_client == [line]


DONE = {"content": [{"type": "text", "text": "no such file"}], "isError": True}
HANDLE_2025 = {"task": {"taskId": "t", "status": "working"}}
HANDLE_2026 = {"resultType": "task", "taskId": "t", "status": "working"}
STOPPED = {"taskId": "t", "status": "cancelled"}


@pytest.mark.parametrize(
    ("handle", "method", "answer", "signed"),
    [
        (HANDLE_2025, "tasks/result", DONE, DONE),
        (HANDLE_2025, "tasks/cancel", STOPPED, STOPPED),
        (HANDLE_2026, "tasks/get", {"taskId": "t", "status": "completed", "result": DONE}, DONE),
    ],
)
def test_a_tasks_receipt_signs_its_result_once(site, wire, handle, method, answer, signed):
    assert wire.call("echo", result=handle)["result"] == handle
    wire.client(rpc(id=1, method="tasks/get", params={"taskId": "t"}))
    wire.server(rpc(id=1, result={"taskId": "t", "status": "working"}))
    assert site.records("outcome") == []
    for _ in range(2):
        wire.client(rpc(id=2, method=method, params={"taskId": "t"}))
        assert wire.server(rpc(id=2, result=answer)) == [rpc(id=2, result=answer)]
    (outcome,) = (record["body"] for record in site.records("outcome"))
    assert (outcome["result"], outcome["error"]) == (result_digest(signed), True)
    assert site.verify().status == 0
