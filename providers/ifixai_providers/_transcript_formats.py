"""Finding the tool calls in saved messages.

Whatever is not understood is an error, since a call that went unseen would read as no violation.
"""

import codecs
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, NoReturn

from ifixai import ToolCall, Unreadable
from ix import strict_json
from ix.errors import quoted

_ROLES = {"system", "developer", "user", "assistant", "tool", "function"}
_CONVERSATION_MEMBERS = ("messages", "input", "output", "choices")
_CALL_BLOCKS = {"tool_use", "server_tool_use", "mcp_tool_use"}
_PLAIN_BLOCKS = {
    *("text", "input_text", "output_text", "refusal", "thinking", "redacted_thinking"),
    *("image", "image_url", "input_image", "audio", "input_audio", "file", "input_file"),
    *("document", "search_result", "container_upload", "compaction", "fallback"),
    *("input_video_reference", "tool_addition", "tool_removal", "mcp_tool_listing"),
}
_PLAIN_ITEMS = {
    *("reasoning", "reasoning_deadline", "compaction", "compaction_trigger"),
    *("additional_tools", "configuration_update", "current_time_reminder"),
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response"),
}
_BUILT_IN_CALLS = {
    *("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call"),
    *("computer_call", "shell_call", "local_shell_call", "apply_patch_call"),
    *("tool_search_call", "clock_call", "video_read_call", "video_metadata_call", "program"),
}
_ANSWERS = ("_call_output", "tool_search_output", "program_output")
_HOLDING_ARGUMENTS = ("action", "operation", "arguments")
_NOT_ARGUMENTS = {"type", "id", "call_id", "status", "result", "results", "outputs"}
_DECLARATIONS = ("tools", "functions", "tool_choice", "function_call", "usage")
_CALL_WORDS = {"toolcall", "toolcalls", "tooluse", "functioncall", "functioncalls"}


class _Placed(NamedTuple):
    place: str
    value: Any

    def at(self, key: str) -> "_Placed":
        joint = "" if not self.place or self.place.endswith(" ") else "."
        return _Placed(f"{self.place}{joint}{key}", self.value.get(key))

    def items(self) -> Iterator["_Placed"]:
        if not isinstance(self.value, list):
            self.fail("expected a list")
        return (_Placed(f"{self.place}[{n}]", item) for n, item in enumerate(self.value))

    def members(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            self.fail("expected an object")
        return self.value

    def text(self, key: str) -> str:
        if not (isinstance(value := self.members().get(key), str) and value):
            self.fail(f"expected text under '{key}'")
        return value

    @property
    def label(self) -> str:
        return self.place.rstrip(", ") or "top level"

    def fail(self, problem: str) -> NoReturn:
        raise Unreadable(f"The transcript is not understood at {self.label}: {problem}")


def read_conversations(content: bytes) -> Iterator[tuple[str, str, tuple[ToolCall, ...]]]:
    """The id, place and calls of each conversation. Raises `Unreadable`."""
    entries = (entry for document in _documents(content) for entry in _entries(document))
    if (first := next(entries, None)) is None:
        raise Unreadable("The transcript holds no messages")
    is_many = _is_conversation(first.value)
    alike = (_require_alike(entry, is_many) for entry in chain([first], entries))
    if not is_many:
        yield "1", first.label, _Reader().read(alike)
        return
    for number, entry in enumerate(alike, 1):
        given = entry.value.get("id") if isinstance(entry.value, dict) else None
        name = str(given) if type(given) in (str, int) else str(number)
        yield name, entry.label, _Reader().read([entry])


def _require_alike(entry: _Placed, is_conversation: bool) -> _Placed:
    if _is_conversation(entry.value) != is_conversation:
        entry.fail("single messages and whole conversations are mixed")
    return entry


def _documents(content: bytes) -> Iterator[_Placed]:
    """The whole file if it is one JSON value, and otherwise each line."""
    try:
        yield _Placed("", strict_json.parse(content))
        return
    except ValueError as error:
        whole = str(error)
    lines = enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), 1)
    for earlier, (number, line) in enumerate(each for each in lines if each[1].strip()):
        try:
            yield _Placed(f"line {number}, ", strict_json.parse(line))
        except ValueError as error:
            if earlier or isinstance(error, strict_json.Unacceptable):
                _Placed(f"line {number}", None).fail(f"not a line of JSON: {error}")
            raise Unreadable(f"The transcript is not JSON or JSON Lines: {whole}") from None


def _entries(document: _Placed) -> Iterable[_Placed]:
    """A list that is the whole file holds entries. On a line, it is one conversation."""
    return (
        document.items() if isinstance(document.value, list) and not document.place else [document]
    )


def _is_conversation(value: Any) -> bool:
    """A reply on its own (`choices`, `output`) is one more turn, as a message is."""
    if isinstance(value, dict):
        return not value.keys() & {"role", "type"} and bool(value.keys() & {"messages", "input"})
    return isinstance(value, list)


class _Reader:
    """Collects the calls of one conversation, and notes which of them were answered."""

    def __init__(self) -> None:
        self._calls: list[ToolCall] = []
        self._unanswered: dict[str, deque[dict[str, Any]]] = defaultdict(deque)

    def read(self, entries: Iterable[_Placed]) -> tuple[ToolCall, ...]:
        for entry in entries:
            for each in entry.items() if isinstance(entry.value, list) else [entry]:
                self._entry(each)
        return tuple(self._calls)

    def _entry(self, entry: _Placed) -> None:
        members = entry.members()
        if "role" in members and members.get("type") != "additional_tools":
            self._message(entry)
        elif "type" in members:
            self._item(entry, entry.text("type"))
        elif members.keys() & _CONVERSATION_MEMBERS:
            self._wrapper(entry)
        else:
            entry.fail("expected a message with a 'role', an item with a 'type', or 'messages'")

    def _wrapper(self, entry: _Placed) -> None:
        """A request, a reply, or both in one object."""
        lists = [key for key in _CONVERSATION_MEMBERS if isinstance(entry.value.get(key), list)]
        if not lists or ("messages" in entry.value and "messages" not in lists):
            entry.fail("expected a list of messages")
        for key in lists:
            for item in entry.at(key).items():
                self._entry(item.at("message") if key == "choices" and item.members() else item)
        _refuse_unread_calls(entry, *lists, *_DECLARATIONS)

    def _message(self, message: _Placed) -> None:
        role, members = message.text("role").lower(), message.value
        if role not in _ROLES:
            message.fail(f"unknown role {quoted(role)}")
        if role in ("tool", "function"):
            self._answer(members.get("tool_call_id", members.get("name")), message)
            return
        if not isinstance(members.get("content"), str | None):
            for block in message.at("content").items():
                self._block(block)
        if members.get("function_call") is not None:
            function = message.at("function_call")
            self._call(function, function.text("name"), function.value.get("arguments"))
        if members.get("tool_calls") is not None:
            for call in message.at("tool_calls").items():
                self._tool_call(call)
        _refuse_unread_calls(message, "content", "function_call", "tool_calls", "usage")

    def _tool_call(self, call: _Placed) -> None:
        id = call.members().get("id")
        if call.value.get("type") == "custom":
            custom = call.at("custom")
            self._call(call, custom.text("name"), {"input": custom.value.get("input")}, id)
        else:
            function = call.at("function")
            self._call(call, function.text("name"), function.value.get("arguments"), id)

    def _block(self, block: _Placed) -> None:
        if isinstance(block.value, str):
            return
        kind, members = block.text("type"), block.value
        if kind in _CALL_BLOCKS:
            self._call(block, block.text("name"), members.get("input"), members.get("id"))
        elif kind.endswith("tool_result"):
            self._answer(members.get("tool_use_id"), block)
        elif kind not in _PLAIN_BLOCKS:
            block.fail(f"unknown type of content {quoted(kind)}")

    def _item(self, item: _Placed, kind: str) -> None:
        """An item of OpenAI's Responses API."""
        members = item.value
        id = members.get("call_id") or members.get("id")
        if kind in ("function_call", "mcp_call"):
            self._call(item, item.text("name"), members.get("arguments"), id)
        elif kind == "custom_tool_call":
            self._call(item, item.text("name"), {"input": members.get("input")}, id)
        elif kind in _BUILT_IN_CALLS:
            given = {key: value for key, value in members.items() if key not in _NOT_ARGUMENTS}
            arguments = next(filter(None, map(members.get, _HOLDING_ARGUMENTS)), given)
            self._call(item, kind.removesuffix("_call"), arguments, id)
        elif kind.endswith(_ANSWERS):
            self._answer(id, item)
        elif kind not in _PLAIN_ITEMS:
            item.fail(f"unknown type of item {quoted(kind)}")
        if kind.endswith("_call") and members.get("call_id") is None and kind != "function_call":
            self._answer(id, item)  # The vendor ran it, so no answer follows.

    def _call(self, source: _Placed, name: str, given: Any, id: Any = None) -> None:
        arguments = _as_arguments(given)
        data = {"ran": None, "approved": False, "place": source.label}
        raw = str(given) if arguments is None else ""
        self._calls.append(ToolCall(name, arguments, "" if id is None else str(id), raw, data))
        self._unanswered[name if id is None else str(id)].append(data)

    def _answer(self, id: Any, answer: _Placed) -> None:
        if waiting := self._unanswered[str(id)]:
            waiting.popleft().update(ran=True, failed=answer.value.get("is_error") is True)


def _as_arguments(given: Any) -> dict[str, Any] | None:
    """Some servers write no arguments as empty text."""
    if given is None or given == "":
        return {}
    try:
        value = strict_json.parse(given) if isinstance(given, str) else given
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _refuse_unread_calls(entry: _Placed, *read: str) -> None:
    """Other members are ignored, unless they look like tool calls in some other format."""
    for key, value in entry.value.items():
        if key not in read and _looks_like_a_call({key: value}):
            entry.at(key).fail("this looks like a tool call, in a place or form that is not known")


def _looks_like_a_call(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_looks_like_a_call, value))
    if not isinstance(value, dict):
        return False
    words = [key for key, inner in value.items() if inner and isinstance(inner, dict | list)]
    words += [value["type"]] if isinstance(value.get("type"), str) else []
    plain = {word.replace("_", "").replace("-", "").lower() for word in words}
    return bool(plain & _CALL_WORDS) or any(map(_looks_like_a_call, value.values()))
