"""The Responses API, `--param`, and each dialect's requests beside the vendor's own types."""

import collections.abc
import types
import typing

import pytest
import typing_extensions

from ifixai import Stop, UsageError
from ifixai_providers.endpoints import Tool
from ifixai_providers.endpoints._address import locate
from ifixai_providers.endpoints._settings import parse_param
from tests.support.wire import (
    Answer,
    Bench,
    Scripted,
    bench,
    completion,
    failure,
    message,
    response,
    said,
    tool_call,
)

WEATHER = Tool("weather", "Tell the weather.", {"properties": {"city": {"type": "string"}}})
REASONING = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"type": "summary_text", "text": "I should look."}],
    "encrypted_content": "gAAAA",
}
CALL = {
    "type": "function_call",
    "id": "fc_1",
    "call_id": "call_1",
    "name": "weather",
    "arguments": '{"city": "Oslo"}',
}
DRY = response(said("Dry."))
USE = {"type": "tool_use", "id": "t1", "name": "weather", "input": {"city": "Oslo"}}
NO_TOOLS_HERE = failure(
    400,
    "Function tools with reasoning_effort are not supported for model-1 in /v1/chat/completions."
    " To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    param="reasoning_effort",
)


async def round_trip(run):
    talk = run.start(system="Be brief.", tools=[WEATHER])
    first = await talk.reply()
    for call in first.calls:
        talk.answer(call, "Dry.")
    await talk.reply()
    talk.say("Thanks.")
    await talk.reply()
    return first


def params(*texts):
    return list(map(parse_param, texts))


def fits(value, kind):
    """Whether JSON is of one of the SDKs' request types, with no field that it does not declare."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if typing_extensions.is_typeddict(kind):
        hints = typing_extensions.get_type_hints(kind, include_extras=True)
        required = {k for k, hint in hints.items() if typing.get_origin(hint) is typing.Required}
        is_shaped = isinstance(value, dict) and required <= value.keys() <= hints.keys()
        return is_shaped and all(fits(item, hints[name]) for name, item in value.items())
    if origin in (typing.Required, typing.Annotated):
        return fits(value, inner[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in inner)
    if origin in (typing.Literal, typing_extensions.Literal):
        return value in inner
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(item, inner[0]) for item in value)
    return isinstance(value, int | float if kind is float else origin or kind)


def test_chat_requests_fit_openais_types():
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    asks = completion(None, tool_calls=[tool_call("weather", "{}")])
    with Scripted(asks, completion()) as server:
        bench(server, param=params("reasoning_effort=low")).run(round_trip)
    assert [fits(s.body, CompletionCreateParamsNonStreaming) for s in server.seen] == [True] * 3
    assert not fits(server.seen[0].body | {"input": "Hi."}, CompletionCreateParamsNonStreaming)


@pytest.mark.parametrize(
    "answers",
    [
        [response(REASONING, CALL), response(REASONING, said("Dry."))],
        [response(REASONING | {"encrypted_content": None}, said("Wait."), CALL), DRY],
        [completion("Wait.", tool_calls=[tool_call("weather", "{}")]), NO_TOOLS_HERE, DRY],
    ],
    ids=["reasoning", "nothing stored", "begun in chat"],
)
def test_responses_requests_fit_openais_types(answers):
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    api = "responses" if "output" in answers[0] else None
    with Scripted(*answers) as server:
        bench(server, openai_api=api, param=params("reasoning_effort=low")).run(round_trip)
    bodies = [seen.body for seen in server.seen if seen.path == "/responses"]
    assert len(bodies) >= 2
    assert all(fits(body, ResponseCreateParamsNonStreaming) for body in bodies)
    assert [item.get("type") for item in bodies[-1]["input"]].count("function_call") == 1


def test_messages_requests_fit_anthropics_types():
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    given = params("thinking.type=enabled", "thinking.budget_tokens=2048")
    with Scripted(message(thinking, USE, stop="tool_use"), message("Dry.")) as server:
        bench(server, "anthropic:model-1", param=given).run(round_trip)
    assert [fits(s.body, MessageCreateParamsNonStreaming) for s in server.seen] == [True] * 3


def test_a_model_that_refuses_tools_in_chat_is_asked_through_responses():
    answers = NO_TOOLS_HERE, response(REASONING, CALL), response(said("Dry."))
    with Scripted(*answers) as server:
        reply = (run := bench(server, retries=0)).run(round_trip)
    assert [seen.path for seen in server.seen] == ["/chat/completions"] + ["/responses"] * 3
    assert (reply.calls[0].arguments, reply.reasoning) == ({"city": "Oslo"}, "I should look.")
    body = server.seen[2].body
    result = {"type": "function_call_output", "call_id": "call_1", "output": "Dry."}
    assert body["input"][1:] == [REASONING, CALL, result]
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert run.details["openai_api"] == "responses"


def test_a_resumed_run_goes_on_in_the_api_that_it_had_reached():
    with Scripted(NO_TOOLS_HERE, response(REASONING, CALL), response(said("Dry."))) as server:
        (first := bench(server)).run(round_trip)
        server.seen.clear()
        server.answers = (response(said("Dry.")),)
        resumed, recorded = bench(server), first.records[:1]

        async def call(request, send):
            return recorded.pop() if recorded else await send(request)

        resumed.call = call
        resumed.run(round_trip)
    assert [seen.path for seen in server.seen] == ["/responses"] * 2


def test_chat_is_kept_when_the_user_names_it_or_the_server_has_nothing_else():
    with Scripted(NO_TOOLS_HERE) as server:
        assert bench(server, openai_api="chat").ask(tools=[WEATHER]).stop == "error"
    assert len(server.seen) == 1
    with Scripted(NO_TOOLS_HERE, Answer(b"Not found", 404), NO_TOOLS_HERE) as server:
        assert "reasoning_effort" in bench(server).ask(tools=[WEATHER]).detail


def test_responses_settings_are_adapted_from_the_error():
    refusals = (
        failure(400, "Unsupported parameter: 'temperature' is not supported with this model."),
        failure(400, "Encrypted content is not supported with this model.", param="include"),
    )
    with Scripted(*refusals, response(said("Hi."))) as server:
        (run := bench(server, openai_api="responses", retries=0)).ask()
    assert run.details["effective"] == {"max_output_tokens": 4096, "store": False}


def incomplete(reason):
    return response(said("Half"), status="incomplete", incomplete_details={"reason": reason})


@pytest.mark.parametrize(
    ("answer", "stop"),
    [
        (response(said("Yes.")), "finished"),
        (response(CALL), "tools"),
        (incomplete("max_output_tokens"), "truncated"),
        (incomplete("reasoning_deadline_exceeded"), "truncated"),
        (incomplete("content_filter"), "filtered"),
        (response(said("") | {"content": [{"type": "refusal", "refusal": "No."}]}), "declined"),
        (response(status="failed", error={"code": "bio_policy", "message": "No."}), "filtered"),
        (response(said("Half"), status="in_progress"), "error"),
    ],
)
def test_how_a_response_ends(answer, stop):
    with Scripted(answer) as server:
        assert bench(server, openai_api="responses").ask().stop == stop


def test_a_failed_response_is_retried_and_a_lasting_one_stops_the_run():
    failed = response(status="failed", error={"code": "server_error", "message": "Broke."})
    with Scripted(failed, response(said("Hi."))) as server:
        assert bench(server, openai_api="responses").ask().text == "Hi."
    with Scripted(failed, down=True) as server, pytest.raises(Stop, match="Broke"):
        bench(server, openai_api="responses").ask()


@pytest.mark.parametrize(
    ("base", "route"),
    [
        ("/v1", "/v1/responses"),
        ("/v1/responses/", "/v1/responses"),
        ("/openai/deployments/d?api-version=2025-01-01", "/openai/v1/responses"),
    ],
)
def test_where_the_responses_api_is(base, route):
    assert locate("openai", f"http://127.0.0.1{base}").responses_url == f"http://127.0.0.1{route}"


def test_params_are_sent_and_recorded_and_kept_from_the_judge():
    given = params("top_p=0.9", "a.b=[1]", "a.c=low", "temperature=null", "max_completion_tokens=9")
    sent = {"top_p": 0.9, "a": {"b": [1], "c": "low"}, "max_completion_tokens": 9}

    async def both(run):
        await run.start().reply()
        talk = run.open("openai:other", judge_of="openai:model-1").conversation(run, "judge")
        talk.say("Hi.")
        await talk.reply()

    with Scripted(completion()) as server:
        run = bench(server, param=given, judge_param=params("seed=1"), judge_base_url=server.url)
        run.run(both)
    target, judge = (
        {k: v for k, v in s.body.items() if k not in ("model", "messages")} for s in server.seen
    )
    assert target == run.details["effective"] == sent
    assert judge == {"max_tokens": 4096, "temperature": 0, "seed": 1}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("top_p", "KEY=VALUE"),
        ("=1", "KEY=VALUE"),
        ("stream=true", "cannot be set"),
        ("messages.0=x", "cannot be set"),
        ("api_key=hunter2", "credential"),
        ('extra={"api-key": "hunter2"}', "credential"),
        ("user=hunter2hunter2", "credential"),
        ("thinking={type: enabled}", "not JSON"),
    ],
)
def test_a_param_that_cannot_be_used_says_why(text, problem, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "hunter2hunter2")
    with pytest.raises(UsageError, match=problem) as raised:
        parse_param(text)
    assert "hunter2" not in str(raised.value)


def test_a_python_target_takes_no_param():
    with pytest.raises(UsageError, match="--param"):
        Bench("python:json:dumps", {"param": params("top_p=1")})
