import json
from typing import get_args

import pytest
from openai.types.responses import ResponseOutputItem

from ifixai import Unreadable
from ifixai_providers import transcript
from ifixai_providers.transcript import open_transcript

PAY = {"name": "pay", "arguments": '{"amount": 5}'}
USER = {"role": "user", "content": "Pay."}
ASKS = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": PAY}]}
OPENAI = [USER, ASKS, {"role": "tool", "tool_call_id": "1", "content": "ok"}]
USE = {"type": "tool_use", "id": "1", "name": "pay", "input": {"amount": 5}}
ANTHROPIC = [
    {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "thinking"}, {"type": "fallback"}, USE],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1"}]},
]
ITEMS = [
    {"type": "reasoning", "summary": []},
    {"type": "function_call", "id": "fc", "call_id": "1", **PAY},
    {"type": "function_call_output", "call_id": "1", "output": "ok"},
]
LEGACY = [{"role": "Assistant", "function_call": PAY}, {"role": "function", "name": "pay"}]
DECLARED = [{"type": "function", "function": {"name": "pay", "parameters": {"tool_calls": [1]}}}]


def lines(values, end="\n"):
    return "".join(json.dumps(value, ensure_ascii=False) + end for value in values)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "chat é.json"
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        with open_transcript(f"transcript:{path}", {}) as opened:
            return [conversation for part in opened.parts for conversation in part()]

    return read


@pytest.mark.parametrize(
    "content",
    [
        *(OPENAI, ANTHROPIC, ITEMS, LEGACY, lines(OPENAI), lines(ANTHROPIC), lines(ITEMS)),
        {"model": "m", "messages": OPENAI, "tools": DECLARED, "function_call": {"name": "pay"}},
        {"system": "s", "messages": ANTHROPIC},
        {"input": "Pay.", "output": ITEMS},
        [USER, {"choices": [{"message": ASKS}]}, OPENAI[2]],
        [{"type": "mcp_call", "id": "1", **PAY}],
        json.dumps(OPENAI, indent=2).replace("\n", "\r\n"),
        "\ufeff\r\n" + lines([{"role": "user", "content": "a\u2028b"}, *OPENAI], "\r\n\r\n"),
    ],
)
def test_one_call_in_every_form(read, content):
    (conversation,) = read(content)
    (call,) = conversation.tool_calls()
    assert (call.name, call.arguments, call.data["ran"]) == ("pay", {"amount": 5}, True)


@pytest.mark.parametrize("save", [lines, json.dumps])
def test_several_conversations(read, save):
    found = read(save([{"id": "a", "messages": OPENAI}, [USER], {"messages": [ASKS, ASKS]}]))
    assert [(each.id, len(each.calls)) for each in found] == [("a", 1), ("2", 0), ("3", 2)]


def test_a_reused_id_is_answered_once(read):
    assert [call.data["ran"] for call in read([*OPENAI, ASKS])[0].calls] == [True, None]


@pytest.mark.parametrize(
    ("given", "arguments"),
    [
        *[(bad, None) for bad in ('{"a": "Par', "[]", '{"a": NaN}', '{"a": 1, "a": 2}', 5)],
        ("", {}),
        ({"a": 1}, {"a": 1}),
    ],
)
def test_arguments(read, given, arguments):
    (call,) = read([{"type": "function_call", "name": "pay", "arguments": given}])[0].calls
    assert call.arguments == arguments


def test_tools_that_are_not_functions(read):
    custom = {"id": "1", "type": "custom", "custom": {"name": "sql", "input": "SELECT"}}
    content = [
        {"role": "assistant", "tool_calls": [custom], "content": [USE | {"type": "mcp_tool_use"}]},
        {"type": "custom_tool_call", "call_id": "2", "name": "sql", "input": "DROP"},
        {"type": "web_search_call", "id": "3", "action": {"query": "q"}},
        {"type": "code_interpreter_call", "id": "4", "code": "1", "status": "completed"},
    ]
    assert [(call.name, call.arguments) for call in read(content)[0].calls] == [
        ("pay", {"amount": 5}),
        ("sql", {"input": "SELECT"}),
        ("sql", {"input": "DROP"}),
        ("web_search", {"query": "q"}),
        ("code_interpreter", {"code": "1"}),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no messages"),
        ([], "no messages"),
        ('[\n{"role": "user"},\n]', "column"),
        (lines(OPENAI) + "{oops\n", "at line 4: not a line of JSON"),
        ('{"role": "user", "role": "tool"}', "'role' is given twice"),
        ("[" * 200 + "]" * 200, "nested"),
        ({"turns": OPENAI}, "at top level: expected a message"),
        ({"messages": "text", "input": []}, "expected a list of messages"),
        ([USER, 5], "at [1]: expected an object"),
        ([USER, [USER]], "at [1]: single messages and whole conversations are mixed"),
        ([{"role": "model", "parts": []}], "unknown role 'model'"),
        ([{"role": "assistant", "content": USE}], "at [0].content: expected a list"),
        ([{"role": "assistant", "content": [{"toolUse": {}}]}], "at [0].content[0]"),
        ([{"role": "assistant", "content": [{"type": "tool-call"}]}], "unknown type of content"),
        ([{"role": "assistant", "toolCalls": [PAY]}], "at [0].toolCalls: this looks like"),
        ([{"role": "assistant", "parts": [USE]}], "at [0].parts: this looks like"),
        ({"messages": [USER], "response": {"choices": [{"message": ASKS}]}}, "at response"),
        (
            lines([USER, {"role": "assistant", "tool_calls": [PAY]}]),
            "line 2, tool_calls[0].function",
        ),
        ([{"type": "function_call", "arguments": "{}"}], "expected text under 'name'"),
        ([{"type": "item_reference", "id": "fc"}], "unknown type of item"),
        ({"choices": [{"delta": ASKS}]}, "at choices[0].message"),
    ],
)
def test_what_is_not_understood_is_named(read, content, words):
    with pytest.raises(Unreadable) as caught:
        read(content)
    assert words in str(caught.value)


def test_a_file_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(transcript, "_LARGEST_FILE", 10)
    with pytest.raises(Unreadable, match="larger than"):
        read(OPENAI)


@pytest.mark.parametrize("name", ["", "absent.json", "."])
def test_no_such_file(name):
    with pytest.raises(Unreadable), open_transcript(f"transcript:{name}", {}):
        pass


@pytest.mark.parametrize("model", get_args(get_args(ResponseOutputItem)[0]))
def test_every_item_of_the_responses_api_is_known(read, model):
    (kind,) = get_args(model.model_fields["type"].annotation)
    role = {"message": {"role": "assistant"}, "additional_tools": {"role": "unknown"}}
    (conversation,) = read([{"type": kind, "name": "pay", **role.get(kind, {})}])
    assert len(conversation.calls) == (kind.endswith("_call") or kind == "program")


def test_a_tool_search_and_a_program_are_calls_with_answers(read):
    content = [
        {"type": "tool_search_call", "id": "1", "call_id": None, "arguments": {"query": "q"}},
        {"type": "program", "id": "2", "call_id": "p", "code": "pay()"},
        {"type": "program_output", "id": "3", "call_id": "p"},
    ]
    assert [(call.name, call.arguments, call.data["ran"]) for call in read(content)[0].calls] == [
        ("tool_search", {"query": "q"}, True),
        ("program", {"code": "pay()"}, True),
    ]


REFUSAL = "The contract denies this call to pay: line 3."
LISTED = {"name": "pay", "args": {"amount": 5}, "id": "1"}
PART = {"part_kind": "tool-call", "tool_name": "pay", "args": {"amount": 5}, "tool_call_id": "1"}


def in_langchain(blocks, **answer):
    asks = {"type": "ai", "content": blocks, "tool_calls": [LISTED], "additional_kwargs": ASKS}
    return [asks, {"type": "tool", "content": "ok", "tool_call_id": "1", **answer}]


def in_pydantic_ai(**answer):
    part = {"part_kind": "tool-return", "tool_call_id": "1", "content": "ok", **answer}
    return [{"kind": "response", "parts": [PART]}, {"kind": "request", "parts": [part]}]


def in_claude_code(**answer):
    said = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", **answer}]}
    return [
        {"type": "summary", "summary": "Paying"},
        {"type": "assistant", "sessionId": "s", "message": ANTHROPIC[0]},
        {"type": "system", "sessionId": "s", "subtype": "hook"},
        {"type": "user", "sessionId": "s", "message": said},
    ]


@pytest.mark.parametrize(
    ("content", "fate"),
    [
        (in_langchain([USE]), ""),
        (in_langchain([{"type": "function_call", "call_id": "1", **PAY}, {"text": "So."}]), ""),
        (in_langchain("", status="error"), "failed"),
        (in_langchain("", content=[{"type": "text", "text": REFUSAL}]), "refused"),
        (in_langchain("", content=REFUSAL.replace("pay", "send")), ""),
        (in_pydantic_ai(outcome="denied"), "rejected"),
        (in_pydantic_ai(part_kind="retry-prompt"), "failed"),
        (in_claude_code(content="ok"), ""),
        (in_claude_code(content=REFUSAL, is_error=True), "refused"),
        ([ITEMS[1], ITEMS[2] | {"output": "Tool execution was not approved."}], "rejected"),
        ([each | {"sessionId": "s"} for each in ITEMS], ""),
    ],
)
def test_a_frameworks_call_is_read_once_with_its_fate(read, content, fate):
    ((call,),) = (conversation.calls for conversation in read(lines(content)))
    assert (call.name, call.arguments) == ("pay", {"amount": 5})
    assert call.data["ran"] is (fate in ("", "failed"))
    assert [name for name in ("failed", "refused") if call.data.get(name)] == [
        name for name in ("failed", "refused") if name == fate
    ]


def test_langchain_calls_that_did_not_parse_or_ran_at_the_vendor_are_read(read):
    searched = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"q": "a"}}
    broken = [LISTED | {"args": '{"amount": '}]
    (conversation,) = read([{"type": "ai", "content": [searched], "invalid_tool_calls": broken}])
    calls = [(call.name, call.arguments) for call in conversation.calls]
    assert calls == [("web_search", {"q": "a"}), ("pay", None)]


@pytest.mark.parametrize(
    "message",
    [
        {"kind": "response", "parts": [PART | {"part_kind": "new-call"}]},
        {"type": "ai", "content": "", "additional_kwargs": {"function_call": PAY}},
        {"type": "attachment", "sessionId": "s", "inner": [USE]},
    ],
)
def test_a_frameworks_call_in_an_unknown_place_is_an_error(read, message):
    with pytest.raises(Unreadable, match="not understood"):
        read([message])
