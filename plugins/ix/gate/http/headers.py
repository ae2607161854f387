"""Headers that repeat parts of a message, so that a proxy can route it without reading it."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ix.gate.messages import TOOL_CALL, Message, Rejected, params_of
from ix.gate.tasks import ABOUT_ONE_TASK

SESSION, VERSION, LAST_EVENT = "mcp-session-id", "mcp-protocol-version", "last-event-id"
METHOD, NAME, PARAM = "mcp-method", "mcp-name", "mcp-param-"
HEADER_MISMATCH = -32020
FIELD_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")

_PASSED_ON = {VERSION, METHOD, NAME, LAST_EVENT, "traceparent", "tracestate"}
_NAMED_BY = {
    TOOL_CALL: "name",
    "prompts/get": "name",
    "resources/read": "uri",
    **dict.fromkeys(ABOUT_ONE_TASK, "taskId"),
}
_WRAPPED = re.compile(r"=\?base64\?(.*)\?=")


def stated_version(message: Message) -> str | None:
    """From 2026 on each request states its version, and there are no sessions."""
    match params_of(message):
        case {"_meta": {"io.modelcontextprotocol/protocolVersion": str(version)}}:
            return version if message.get("method") != "initialize" else None
    return None


def headers_for(message: Message, schemas: Mapping[str, Any]) -> dict[str, str]:
    """What a client would have sent with this message, had it spoken HTTP."""
    values = _repeated(message, schemas).items()
    return {name: _wrap(_as_text(value)) for name, value in values if value is not None}


def passed_on(headers: Mapping[str, str]) -> dict[str, str]:
    """Never the client's token or cookies."""
    return {k: v for k, v in headers.items() if k in _PASSED_ON or k.startswith(PARAM)}


def require_agreement(
    message: Message, headers: Mapping[str, str], schemas: Mapping[str, Any]
) -> None:
    """A router behind the gate must not see another call than the one judged. Raises `Rejected`."""
    are_required = "id" in message and stated_version(message) is not None
    for name, value in _repeated(message, schemas).items():
        if name in headers:
            agrees = value is not None and _agrees(_unwrap(headers[name]), value)
        else:
            is_optional = name == NAME and message["method"] in ABOUT_ONE_TASK
            agrees = value is None or is_optional or not are_required
        if not agrees:
            raise Rejected(HEADER_MISMATCH, f"The {name} header does not match the body", message)


def _repeated(message: Message, schemas: Mapping[str, Any]) -> dict[str, Any]:
    """The value that each header stands for, or None where it must be absent."""
    method, params = message.get("method"), params_of(message)
    values: dict[str, Any] = {METHOD: method}
    if version := stated_version(message):
        values[VERSION] = version
    if method in _NAMED_BY:
        values[NAME] = name if isinstance(name := params.get(_NAMED_BY[method]), str) else None
    if method == TOOL_CALL:
        values.update(_marked(schemas.get(values[NAME]), params.get("arguments")))
    return values


def _marked(schema: Any, arguments: Any) -> Iterator[tuple[str, Any]]:
    """The arguments that a tool's schema marks with `x-mcp-header`."""
    waiting = [(schema, arguments)]
    while waiting:
        schema, value = waiting.pop()
        if not isinstance(schema, dict):
            continue
        if isinstance(name := schema.get("x-mcp-header"), str) and FIELD_NAME.fullmatch(name):
            yield PARAM + name.lower(), None if isinstance(value, dict | list) else value
        if isinstance(properties := schema.get("properties"), dict):
            given = value if isinstance(value, dict) else {}
            waiting += [(inner, given.get(key)) for key, inner in properties.items()]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _agrees(header: str | None, value: Any) -> bool:
    if header is not None and type(value) in (int, float) and value == int(value):
        return re.sub(r"\.0+$", "", header) == str(int(value))
    return header == _as_text(value)


def _wrap(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip() and not _WRAPPED.match(text):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='surrogatepass')).decode()}?="


def _unwrap(header: str) -> str | None:
    if not (wrapped := _WRAPPED.fullmatch(header)):
        return header
    with suppress(ValueError):
        return base64.b64decode(wrapped[1], validate=True).decode()
    return None
