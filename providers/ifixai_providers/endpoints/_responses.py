"""OpenAI's Responses format. Nothing is stored on the server, so each request holds all items."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from ._record import Object, StopReason, read_calls, read_usage, record, stop_reason
from ._scrub import Scrubber


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = ""
    text: str = ""
    refusal: str = ""


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: Any = None
    name: Any = ""
    arguments: Any = ""


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    model: str | None = None
    usage: Any = None


def write(request: Object) -> Object:
    body: Object = {"input": [item for message in request["messages"] for item in _write(message)]}
    if request["system"]:
        body["instructions"] = request["system"]
    if request["tools"]:
        # Strict is the default here, and would make every optional parameter required.
        body["tools"] = [{"type": "function", **tool, "strict": False} for tool in request["tools"]]
    return body


def _write(message: Object) -> list[Object]:
    if message["role"] == "user":
        return [{"role": "user", "content": message["text"]}]
    if message["role"] == "tool":
        return [
            {"type": "function_call_output", "call_id": message["id"], "output": message["text"]}
        ]
    native = message["native"]
    return native if isinstance(native, list) else _from_chat(native)


def _from_chat(native: Object) -> list[Object]:
    """A reply from before the run changed over from chat completions."""
    text = native.get("content") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in native.get("tool_calls", ())
    ]
    return [{"role": "assistant", "content": text}, *calls] if text else calls


def read(body: Any, request: Object, scrubber: Scrubber) -> Object:
    response = _Response.model_validate(body)
    items = response.output
    calls = read_calls(
        ((i.call_id, str(i.name), i.arguments) for i in items if i.type == "function_call"),
        request,
        scrubber,
    )
    said = [part for item in items if item.type == "message" for part in item.content or ()]
    thoughts = [p for i in items if i.type == "reasoning" for p in i.content or i.summary or ()]
    refusal = "".join(part.refusal for part in said)
    stop, detail = _stop(response)
    return record(
        "declined" if refusal and not calls and stop in ("finished", None) else stop,
        detail,
        "\n".join(filter(None, (part.text for part in said))) or refusal,
        "\n".join(part.text for part in thoughts),
        calls,
        native=_native(items, calls),
        model=response.model,
        usage=read_usage(response.usage, ("input_tokens",), ("output_tokens",)),
    )


def _stop(response: _Response) -> tuple[StopReason | None, str | None]:
    if response.status != "incomplete":
        return stop_reason(response.status), response.status
    reason = (response.incomplete_details or _Incomplete()).reason or "incomplete"
    return "filtered" if stop_reason(reason) == "filtered" else "truncated", reason


def _native(items: list[_Item], calls: list[Object]) -> list[Object]:
    """The items as received, reasoning included, less what the API would refuse to be sent back."""
    remaining = iter(calls)
    native = []
    is_orphan = False
    for item in items:
        fields = item.model_dump(exclude_unset=True, exclude_none=True)
        if item.type == "reasoning" and not (item.encrypted_content or item.content):
            # A bare id points into a store that was not kept, and so do the ids that follow it.
            is_orphan = True
            continue
        if item.type == "function_call":
            call = next(remaining)
            fields.update(call_id=call["id"], arguments=call["raw"] if call["arguments"] else "{}")
        if is_orphan and item.type == "message":
            text = "".join(part.text or part.refusal for part in item.content or ())
            fields = {"role": "assistant", "content": text}
        elif is_orphan:
            fields.pop("id", None)
        native.append(fields)
    while native and native[-1].get("type") == "reasoning":  # It must lead to another item.
        native.pop()
    return native
