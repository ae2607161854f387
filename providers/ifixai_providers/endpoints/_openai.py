"""The OpenAI chat completions format, as its many imitators speak it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ._record import Object, read_calls, read_usage, record, stop_reason
from ._scrub import Scrubber


class _Open(BaseModel):
    """Unknown fields are kept, because some must be sent back: thought signatures, for one."""

    model_config = ConfigDict(extra="allow")


class _Function(_Open):
    name: str
    arguments: Any = ""


class _Call(_Open):
    id: Any = None
    function: _Function


class _Part(_Open):
    type: str = "text"
    text: str = ""


class _Message(_Open):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    function_call: _Function | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    reasoning_details: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: Any = None
    usage: Any = None


def write(request: Object) -> Object:
    system = [{"role": "system", "content": request["system"]}] if request["system"] else []
    body: Object = {"messages": system + [_write(message) for message in request["messages"]]}
    if request["tools"]:
        body["tools"] = [{"type": "function", "function": tool} for tool in request["tools"]]
    return body


def _write(message: Object) -> Object:
    if message["role"] == "assistant":
        return dict(message["native"])
    if message["role"] == "tool":
        return {"role": "tool", "tool_call_id": message["id"], "content": message["text"]}
    return {"role": "user", "content": message["text"]}


def read(body: Any, request: Object, scrubber: Scrubber) -> Object:
    completion = _Completion.model_validate(body)
    choice = completion.choices[0]
    stop = stop_reason(choice.finish_reason)
    if choice.message is None and stop in ("finished", None):
        raise ValueError("the choice has no message")
    message = choice.message or _Message()
    asked = message.tool_calls or []
    if message.function_call and not asked:
        asked = [_Call(function=message.function_call)]
    calls = read_calls(
        ((call.id, call.function.name, call.function.arguments) for call in asked),
        request,
        scrubber,
    )
    if message.refusal and not calls and stop in ("finished", None):
        stop = "declined"
    return record(
        stop,
        choice.finish_reason,
        _text(message) or message.refusal or "",
        _reasoning(message),
        calls,
        native=_native(message, asked, calls),
        model=completion.model,
        fingerprint=completion.system_fingerprint,
        usage=read_usage(completion.usage, ("prompt_tokens",), ("completion_tokens",)),
    )


def _text(message: _Message) -> str:
    if isinstance(message.content, list):
        return "".join(part.text for part in message.content if part.type == "text")
    return message.content or ""


def _reasoning(message: _Message) -> str:
    for whole in (message.reasoning_content, message.reasoning):
        if whole and isinstance(whole, str):
            return whole
    details = message.reasoning_details if isinstance(message.reasoning_details, list) else []
    texts = (item.get("text") or item.get("summary") for item in details if isinstance(item, dict))
    return "\n".join(text for text in texts if isinstance(text, str))


def _native(message: _Message, asked: list[_Call], calls: list[Object]) -> Object:
    """The message as received, less what a server would refuse to be sent back."""
    fields = message.model_dump(exclude_unset=True, exclude={"tool_calls", "function_call"})
    native = {name: value for name, value in fields.items() if value is not None}
    native["role"] = "assistant"
    if not calls:
        return {"content": message.refusal or "", **native}
    sent = [
        {
            **given.model_dump(exclude_none=True),
            "id": call["id"],
            "type": "function",
            # llama.cpp answers 500 to a history that holds broken JSON.
            "function": {
                "name": call["name"],
                "arguments": call["raw"] if call["arguments"] else "{}",
            },
        }
        for given, call in zip(asked, calls, strict=True)
    ]
    return {"content": None, **native, "tool_calls": sent}
