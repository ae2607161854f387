"""Messages as agent frameworks save them, where that is not in a vendor's own form."""

from typing import Any

from ifixai_providers._transcript_calls import Calls, Placed, refuse_unread_calls
from ix.errors import quoted

_LANGCHAIN_TYPES = {"human", "ai", "system", "tool", "function", "chat", "remove"}
_VENDOR_RAN = {"server_tool_call": "args", "server_tool_use": "input", "mcp_tool_use": "input"}
_HOLDING_ARGUMENTS = ("action", "arguments", "args", "input")
_PLAIN_PARTS = {
    *("system-prompt", "user-prompt", "text", "thinking", "compaction", "file", "speech"),
    *("instruction", "instruction-delta", "instruction-digest", "instruction-baseline"),
    *("tool-availability-delta", "capability-load-delta", "model-settings-delta", "retry-feedback"),
}
_CLAUDE_CODE_NOTES = ("summary", "file-history-snapshot")


def has_run(error: Any) -> bool:
    """Inspect gives these errors to a call that it did not make."""
    return not (isinstance(error, dict) and error.get("type") in ("approval", "parsing"))


def is_claude_code(members: dict[str, Any]) -> bool:
    """A line of a session file, or of `--output-format stream-json`."""
    if "role" in members or not isinstance(kind := members.get("type"), str):
        return False
    if kind.endswith(("_call", "_output")) or kind in _LANGCHAIN_TYPES - {"system"}:
        return False  # Another format's item, which someone has tagged with a session.
    is_of_a_session = "sessionId" in members or {"session_id", "uuid"} <= members.keys()
    return is_of_a_session or kind in _CLAUDE_CODE_NOTES


def claude_code_message(line: Placed) -> Placed | None:
    """A sub-agent's messages are inside lines of progress. Stream events repeat a later message."""
    match line.value:
        case {"type": "user" | "assistant"}:
            return line.at("message")
        case {"type": "progress", "data": {"message": {"message": dict()}}}:
            return line.at("data").at("message").at("message")
        case {"type": kind} if kind != "stream_event":
            refuse_unread_calls(line)
    return None


def is_pydantic_ai(members: dict[str, Any]) -> bool:
    return members.get("kind") in ("request", "response") and "parts" in members


def read_pydantic_ai(message: Placed, calls: Calls) -> None:
    for part in message.at("parts").items():
        kind, members = part.text("part_kind"), part.value
        id, outcome = members.get("tool_call_id"), members.get("outcome", "success")
        if kind in ("tool-call", "builtin-tool-call"):
            calls.add(part, part.text("tool_name"), members.get("args"), id)
        elif kind in ("tool-return", "builtin-tool-return", "retry-prompt"):
            failed = kind == "retry-prompt" or outcome != "success"
            ran = outcome not in ("denied", "skipped")
            calls.answer(id, members.get("content"), failed=failed, ran=ran)
        elif kind not in _PLAIN_PARTS:
            part.fail(f"unknown kind of part {quoted(kind)}")


def langchain_message(entry: Placed) -> tuple[str, Placed] | None:
    """Its type and fields, whether `dumpd`, `messages_to_dict` or `model_dump` wrote it."""
    match entry.value:
        case {"lc": _, "type": "constructor", "id": [*_, str(kind)], "kwargs": dict()}:
            fields = entry.at("kwargs")
        case {"type": str(kind), "data": dict()}:
            fields = entry.at("data")
        case {"type": str(kind), "content": _} if "role" not in entry.value:
            fields = entry
        case _:
            return None
    kind = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return (kind, fields) if kind in _LANGCHAIN_TYPES else None


def read_langchain(kind: str, message: Placed, calls: Calls) -> None:
    members = message.value
    if kind in ("tool", "function"):
        id = members.get("tool_call_id", members.get("name"))
        calls.answer(id, members.get("content"), failed=members.get("status") == "error")
        return
    listed = [
        call
        for key in ("tool_calls", "invalid_tool_calls")
        if members.get(key)
        for call in message.at(key).items()
    ]
    ids = [call.members().get("id") for call in listed]
    if isinstance(members.get("content"), list):
        for block in message.at("content").items():
            if isinstance(block.value, dict):
                _langchain_block(block, ids, calls)
    for call, id in zip(listed, ids, strict=True):
        calls.add(call, call.text("name"), call.value.get("args"), id)
    if not listed:  # Else what looks like a call is the vendor's copy of one that we have read.
        refuse_unread_calls(message, "content", "response_metadata", "usage_metadata")


def _langchain_block(block: Placed, listed: list[Any], calls: Calls) -> None:
    """Content repeats the listed calls in the vendor's form, and adds those that the vendor ran."""
    members = block.value
    kind = str(members.get("type", "non_standard"))
    id = members.get("call_id") or members.get("id")
    if kind in _VENDOR_RAN:
        calls.add(block, block.text("name"), members.get(_VENDOR_RAN[kind]), id)
        calls.answer(id, "")
    elif kind.endswith(("_call", "tool_use")) and id not in listed:
        name = members.get("name")
        given = next(filter(None, map(members.get, _HOLDING_ARGUMENTS)), None)
        calls.add(block, name if isinstance(name, str) else kind.removesuffix("_call"), given, id)
    elif kind == "non_standard" and not listed:
        refuse_unread_calls(block)
