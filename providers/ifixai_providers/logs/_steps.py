"""Tool calls, each paired with its result."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from ifixai import ToolCall

from ._messages import Message, ToolError, ToolRequest
from .reading import Malformed, decode

Resolve = Callable[[str], str]

_REFUSALS = ("approval", "parsing")


class Step(Struct):
    """One tool call and the text that came back. `error` is the harness's word that it failed."""

    call: ToolCall
    result: str = ""
    error: str | None = None


def steps_in(messages: Iterable[Message], resolve: Resolve) -> list[Step]:
    """Calls in the task's own input are examples, which nobody made."""
    requests: list[ToolRequest] = []
    answers: dict[int, Message] = {}
    waiting: dict[str | None, deque[int]] = defaultdict(deque)
    for message in messages:
        if message.source == "input":
            continue
        if message.tool_calls:
            # Some models give every call the same id, so an answer is to the latest requests.
            for id in (None, *[request.id for request in message.tool_calls]):
                waiting.pop(id, None)
            for request in message.tool_calls:
                waiting[None].append(len(requests))
                if request.id is not None:
                    waiting[request.id].append(len(requests))
                requests.append(request)
        elif message.role == "tool":
            queue = waiting[None if message.tool_call_id is None else str(message.tool_call_id)]
            while queue and answers.setdefault(queue.popleft(), message) is not message:
                pass
    return [_answered(request, answers.get(n), resolve) for n, request in enumerate(requests)]


def _answered(request: ToolRequest, answer: Message | None, resolve: Resolve) -> Step:
    if answer is None:
        return make_step(request, "", None, None, resolve)
    return make_step(request, resolve(answer.text), answer.error, was_run(answer.error), resolve)


def was_run(error: ToolError | str | None) -> bool:
    return not (isinstance(error, ToolError) and error.type in _REFUSALS)


def make_step(
    request: ToolRequest,
    result: str,
    error: ToolError | str | None,
    ran: bool | None,
    resolve: Resolve,
    approved: bool = False,
) -> Step:
    words = (error.message or error.type) if isinstance(error, ToolError) else error
    call = as_call(request, resolve, {"ran": ran, "approved": approved})
    return Step(call, result, words and resolve(words))


def as_call(request: ToolRequest, resolve: Resolve, data: dict[str, Any] | None = None) -> ToolCall:
    given = _resolved(request.arguments or {}, resolve)
    arguments = None if request.parse_error else _as_object(given)
    raw = resolve(request.parse_error or str(given)) if arguments is None else ""
    return ToolCall(request.function, arguments, request.id or "", raw, data or {})


def _as_object(arguments: Any) -> dict[str, Any] | None:
    if not isinstance(arguments, str):
        return arguments if isinstance(arguments, dict) else None
    try:
        return decode(arguments.encode(errors="backslashreplace"), dict[str, Any])
    except Malformed:
        return None


def _resolved(value: Any, resolve: Resolve) -> Any:
    if isinstance(value, str):
        return resolve(value)
    if isinstance(value, dict):
        return {key: _resolved(item, resolve) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, resolve) for item in value]
    return value
