"""The Anthropic messages format."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from ._record import Object, read_calls, read_usage, record, stop_reason
from ._scrub import Scrubber

_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class _Block(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    text: Any = None
    thinking: Any = None
    id: Any = None
    name: Any = ""
    input: Any = ""


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    stop_details: Any = None
    model: str | None = None
    usage: Any = None


def write(request: Object) -> Object:
    body: Object = {"messages": _write_messages(request["messages"])}
    if request["system"]:
        body["system"] = request["system"]
    if request["tools"]:
        body["tools"] = [
            {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
            for t in request["tools"]
        ]
    return body


def _write_messages(messages: list[Object]) -> list[Object]:
    written: list[Object] = []
    previous = None
    for message in messages:
        role = message["role"]
        if role == "user":
            written.append({"role": "user", "content": message["text"]})
        elif role == "tool":
            if previous != "tool":
                written.append({"role": "user", "content": []})
            written[-1]["content"].append(_write_result(message))
        elif message["native"]:  # The API refuses an assistant message with no content.
            written.append({"role": "assistant", "content": message["native"]})
        previous = role
    return written


def _write_result(message: Object) -> Object:
    return {
        "type": "tool_result",
        "tool_use_id": message["id"],
        "content": message["text"],
        "is_error": message["error"],
    }


def read(body: Any, request: Object, scrubber: Scrubber) -> Object:
    message = _Message.model_validate(body)
    blocks = message.content
    calls = read_calls(
        ((block.id, str(block.name), block.input) for block in blocks if block.type == "tool_use"),
        request,
        scrubber,
    )
    return record(
        stop_reason(message.stop_reason),
        message.stop_reason,
        "".join(_string(block.text) for block in blocks if block.type == "text"),
        "\n".join(_string(block.thinking) for block in blocks if block.type == "thinking"),
        calls,
        native=_native(blocks, calls),
        model=message.model,
        stop_details=message.stop_details,
        usage=read_usage(message.usage, _INPUTS, ("output_tokens",)),
    )


def _string(text: Any) -> str:
    if not isinstance(text, str):
        raise ValueError("a text or thinking block holds no text")
    return text


def _native(blocks: list[_Block], calls: list[Object]) -> list[Object]:
    """The blocks as received, less what the API would refuse to be sent back."""
    remaining = iter(calls)
    native = []
    for block in blocks:
        fields = block.model_dump(exclude_unset=True)
        if block.type == "tool_use":
            call = next(remaining)
            fields.update(id=call["id"], input=call["arguments"] or {})
        if block.type != "text" or block.text.strip():
            native.append(fields)
    return native
