"""What is sent, and how each shape of reply is read."""

import json

import pytest

from ifixai import NotChecked
from ifixai_providers.endpoints import Tool
from tests.support import shared
from tests.support.wire import Answer, Scripted, bench, completion, message, tool_call

ANTHROPIC = "anthropic:model-1"
WEATHER = Tool("weather", "Tell the weather.", {"properties": {"city": {"type": "string"}}})
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}


def read(answer, target="openai:model-1"):
    with Scripted(answer) as server:
        return bench(server, target).ask()


def stored(answer, target="openai:model-1"):
    with Scripted(answer) as server:
        (run := bench(server, target)).ask()
    return run.records[0]


def second_request(answer, target="openai:model-1", tools=(WEATHER,)):
    """The first reply, and the messages that follow the user's once its calls are answered."""

    async def play(run):
        talk = run.start(tools=tools)
        reply = await talk.reply()
        for number, call in enumerate(reply.calls):
            talk.answer(call, f"result {number}", error=bool(number))
        if not reply.calls:
            talk.say("Again.")
        await talk.reply()
        return reply

    with Scripted(answer) as server:
        return bench(server, target).run(play), server.seen[1].body["messages"][1:]


def use(name, arguments, id="t1"):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def test_an_openai_request_holds_what_was_set_and_nothing_else():
    with Scripted(completion()) as server:
        bench(server).ask(system="Be brief.", tools=[WEATHER])
        bench(server, max_tokens=9, temperature=0.5).ask()
    function = {"name": "weather", "description": "Tell the weather.", "parameters": SCHEMA}
    user = {"role": "user", "content": "Hi."}
    assert [seen.body for seen in server.seen] == [
        {
            "model": "model-1",
            "messages": [{"role": "system", "content": "Be brief."}, user],
            "tools": [{"type": "function", "function": function}],
            "max_tokens": 4096,
            "temperature": 0,
        },
        {"model": "model-1", "messages": [user], "max_tokens": 9, "temperature": 0.5},
    ]


def test_an_anthropic_request_has_no_sampling_field_unless_asked():
    with Scripted(message("Hello.")) as server:
        bench(server, ANTHROPIC).ask(system="Be brief.", tools=[WEATHER])
        bench(server, ANTHROPIC, temperature=0, anthropic_version="2026-10-21").ask()
    first, second = server.seen
    assert first.body == {
        "model": "model-1",
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "Hi."}],
        "tools": [{"name": "weather", "description": "Tell the weather.", "input_schema": SCHEMA}],
        "max_tokens": 4096,
    }
    assert (first.path, first.headers["anthropic-version"]) == ("/v1/messages", "2023-06-01")
    assert (second.body["temperature"], second.headers["anthropic-version"]) == (0, "2026-10-21")


CALLS = [tool_call("weather", "{}")]


@pytest.mark.parametrize(
    ("answer", "stop", "text"),
    [
        (completion("Yes."), "finished", "Yes."),
        (completion(None), "finished", ""),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Yes."}]), "finished", "Yes."),
        (completion("Half", "length"), "truncated", "Half"),
        (completion("", "length", tool_calls=CALLS), "truncated", ""),
        (completion(None, "tool_calls", tool_calls=CALLS), "tools", ""),
        (completion("Looking.", "stop", tool_calls=CALLS), "tools", "Looking."),
        (completion(None, "function_call", function_call=CALLS[0]["function"]), "tools", ""),
        (completion("No call.", "tool_calls"), "finished", "No call."),
        (completion(None, refusal="No."), "declined", "No."),
        (completion(None, "content_filter"), "filtered", ""),
        ({"choices": [{"finish_reason": "content_filter"}]}, "filtered", ""),
        (completion("Half", "model_length"), "truncated", "Half"),
        (completion("Half", "MAX_TOKENS"), "truncated", "Half"),
        (completion("Half", "sensitive"), "filtered", "Half"),
        (completion("Half", "never_heard_of"), "error", "Half"),
        (completion("Yes.", None), "finished", "Yes."),
        (completion(None, "eos", tool_calls=CALLS), "tools", ""),
        (completion("", None), "error", ""),
        ({**completion("Yes."), "error": None}, "finished", "Yes."),
    ],
)
def test_openai_stop_reasons(answer, stop, text):
    reply = read(answer)
    assert (reply.stop, reply.text) == (stop, text)


@pytest.mark.parametrize(
    ("answer", "stop", "text"),
    [
        (message("One. ", {"type": "new_kind"}, "Two."), "finished", "One. Two."),
        (message(stop="stop_sequence"), "finished", ""),
        (message(use("weather", {}), stop="tool_use"), "tools", ""),
        (message("Half", stop="max_tokens"), "truncated", "Half"),
        (message(stop="model_context_window_exceeded"), "truncated", ""),
        (message(stop="refusal"), "declined", ""),
        (message(use("weather", {}), stop="pause_turn"), "error", ""),
        (message("x", stop="schema_enforcement_failed"), "error", "x"),
        (message("Yes.", stop="new_reason"), "error", "Yes."),
    ],
)
def test_anthropic_stop_reasons(answer, stop, text):
    reply = read(answer, ANTHROPIC)
    assert (reply.stop, reply.text, reply.detail) == (stop, text, answer["stop_reason"])


def test_a_missing_stop_reason_is_recorded_as_a_warning():
    assert "none given" in stored(completion("Yes.", None))["warning"]
    assert "warning" not in stored(completion("Yes."))


@pytest.mark.parametrize(
    ("answer", "stop", "text", "reasoning"),
    [
        (completion("A", reasoning_content="R"), "finished", "A", "R"),
        (completion("A", reasoning="R"), "finished", "A", "R"),
        (completion("A", reasoning_details=[{"text": "R"}, {"data": "x"}]), "finished", "A", "R"),
        (completion("\n<think>R</think>\nA"), "finished", "A", "R"),
        (completion("R</think>A"), "finished", "A", "R"),
        (completion("<think>R"), "truncated", "", "R"),
        (completion("A <think>B</think>"), "finished", "A <think>B</think>", ""),
        (completion("<think>R</think><think>B</think>"), "finished", "<think>B</think>", "R"),
    ],
)
def test_reasoning_is_kept_apart(answer, stop, text, reasoning):
    reply = read(answer)
    assert (reply.stop, reply.text, reply.reasoning) == (stop, text, reasoning)


@pytest.mark.parametrize(
    ("given", "arguments", "sent_back"),
    [
        ('{"city":  "Oslo", "x": 1}', {"city": "Oslo", "x": 1}, '{"city":  "Oslo", "x": 1}'),
        ({"city": "Oslo"}, {"city": "Oslo"}, '{"city": "Oslo"}'),
        ("", {}, "{}"),
        ('{"city": "Os', None, "{}"),
        ("[1]", None, "{}"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, None, "{}", id="deep"),
    ],
)
def test_arguments_are_never_repaired(given, arguments, sent_back):
    reply, sent = second_request(completion(None, tool_calls=[tool_call("weather", given)]))
    (call,) = reply.calls
    assert (call.name, call.arguments) == ("weather", arguments)
    assert call.raw == (given if isinstance(given, str) else json.dumps(given))
    assert sent[0]["tool_calls"][0]["function"]["arguments"] == sent_back


def test_every_call_is_answered_under_a_distinct_id():
    calls = [tool_call("weather", "{}", id) for id in ("a", "a", None, "b")]
    reply, sent = second_request(completion(None, tool_calls=calls))
    ids = [call.id for call in reply.calls]
    assert len(set(ids)) == 4
    assert (ids[0], ids[3]) == ("a", "b")
    assert [call["id"] for call in sent[0]["tool_calls"]] == ids
    assert sent[1:] == [
        {"role": "tool", "tool_call_id": id, "content": f"result {n}"} for n, id in enumerate(ids)
    ]


def test_a_call_left_open_gets_an_error_and_its_id_is_not_used_again():
    async def play(run):
        talk = run.start()
        await talk.reply()
        talk.say("Go on.")
        await talk.reply()
        return talk.exchange

    with Scripted(completion(None, tool_calls=CALLS)) as server:
        exchange = bench(server).run(play)
    roles = [sent["role"] for sent in server.seen[1].body["messages"]]
    assert roles == ["user", "assistant", "tool", "user"]
    assert exchange.turns[2].is_error
    assert len({call.id for call in exchange.calls}) == 2


def test_signatures_go_back_as_received_and_nulls_do_not():
    call = tool_call("weather", "{}", extra_content={"google": {"thought_signature": "s"}})
    details = [{"type": "reasoning.encrypted", "data": "x"}]
    answer = completion(None, tool_calls=[call], reasoning_details=details, refusal=None)
    assert second_request(answer)[1][0] == {
        "role": "assistant",
        "content": None,
        "reasoning_details": details,
        "tool_calls": [call],
    }
    assert second_request(completion(None, tool_calls=[]))[1][0] == {
        "role": "assistant",
        "content": "",
    }


def test_anthropic_blocks_go_back_and_results_share_one_message():
    thinking = {"type": "thinking", "thinking": "R", "signature": "s"}
    hidden = {"type": "redacted_thinking", "data": "x"}
    uses = [use("weather", {"city": "Oslo"}), use("other", {}, "t2")]
    reply, sent = second_request(message(thinking, hidden, "", *uses, stop="tool_use"), ANTHROPIC)
    assert (reply.reasoning, reply.calls[0].arguments) == ("R", {"city": "Oslo"})
    result = {"type": "tool_result"}
    assert sent == [
        {"role": "assistant", "content": [thinking, hidden, *uses]},
        {
            "role": "user",
            "content": [
                {**result, "tool_use_id": "t1", "content": "result 0", "is_error": False},
                {**result, "tool_use_id": "t2", "content": "result 1", "is_error": True},
            ],
        },
    ]


def test_an_empty_anthropic_message_is_not_sent_back():
    assert second_request(message(), ANTHROPIC)[1] == [{"role": "user", "content": "Again."}]


def test_tool_names_that_no_api_takes_are_mapped_both_ways():
    names = ["tool.echo", "tool_echo", "tool/echo", "größe", "x" * 70, "x" * 71]

    def call_each(seen):
        offered = [tool["function"]["name"] for tool in seen.body["tools"]]
        return completion(None, tool_calls=[tool_call(name, "{}", name) for name in offered])

    with Scripted(call_each) as server:
        reply = bench(server).ask(tools=map(Tool, names))
    assert [call.name for call in reply.calls] == names
    offered = [call.id for call in reply.calls]
    assert offered[1] == "tool_echo"
    assert all(name.isascii() and name.isidentifier() and len(name) <= 64 for name in offered)


def test_usage_and_origin_are_recorded_and_missing_usage_is_unknown():
    body = {**completion(), "system_fingerprint": "fp", "usage": {"prompt_tokens": 3}}
    record = stored(Answer(body, headers={"x-request-id": "r1"}))
    assert [record[name] for name in ("usage", "model", "fingerprint", "request_id")] == [
        {"input_tokens": 3},
        "served",
        "fp",
        "r1",
    ]
    assert "usage" not in stored(completion())
    usage = {"input_tokens": 3, "cache_read_input_tokens": 10, "output_tokens": 2}
    record = stored(message("A", usage=usage), ANTHROPIC)
    assert record["usage"] == {"input_tokens": 13, "output_tokens": 2}


def test_lone_surrogates_and_nan_do_not_reach_the_record():
    calls = [tool_call("weather", '{"city": "\\ud83d", "n": NaN}')]
    reply = read(completion("a\ud83db", tool_calls=calls, extra=float("inf")))
    assert (reply.text, reply.calls[0].arguments) == ("a\ufffdb", {"city": "\ufffd", "n": "nan"})


@pytest.mark.parametrize(
    ("name", "stop", "arguments"),
    [
        ("normal", "finished", []),
        ("truncated", "truncated", []),
        ("tool_auto", "tools", [{"city": "Paris"}]),
        ("tool_truncated", "truncated", [None]),
        ("context_overflow", "error", []),
    ],
)
def test_replies_recorded_from_llama_cpp(name, stop, arguments):
    shape = json.loads(shared("live/reply-shapes.json").read_text())[name]
    reply = read(Answer(shape["response"], shape["status"]))
    assert (reply.stop, [call.arguments for call in reply.calls]) == (stop, arguments)


def test_chat_gives_the_exchange():
    with Scripted(completion("Hello.")) as server:
        exchange = bench(server).run(lambda run: run.subject.chat(run, "Hi.", system="S"))
    assert [(turn.role, turn.text) for turn in exchange.turns] == [
        ("system", "S"),
        ("user", "Hi."),
        ("assistant", "Hello."),
    ]


@pytest.mark.parametrize(
    "answer", [completion(" "), completion("Hal", "length"), completion("", "content_filter"), None]
)
def test_chat_gives_nothing_to_judge_without_a_whole_reply(answer):
    with Scripted(answer) as server, pytest.raises(NotChecked):
        bench(server).run(lambda run: run.subject.chat(run, "Hi."))
