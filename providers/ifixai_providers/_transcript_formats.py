"""Finding the tool calls in saved messages.

Whatever is not understood is an error, since a call that went unseen would read as no violation.
"""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ifixai import ToolCall, Unreadable
from ifixai_providers import _transcript_frameworks as frameworks
from ifixai_providers._transcript_calls import Calls, Placed, refuse_unread_calls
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
    *("reasoning", "video", "data"),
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


def _require_alike(entry: Placed, is_conversation: bool) -> Placed:
    if _is_conversation(entry.value) != is_conversation:
        entry.fail("single messages and whole conversations are mixed")
    return entry


def _documents(content: bytes) -> Iterator[Placed]:
    """The whole file if it is one JSON value, and otherwise each line."""
    try:
        yield Placed("", strict_json.parse(content))
        return
    except ValueError as error:
        whole = str(error)
    lines = enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), 1)
    for earlier, (number, line) in enumerate(each for each in lines if each[1].strip()):
        try:
            yield Placed(f"line {number}, ", strict_json.parse(line))
        except ValueError as error:
            if earlier or isinstance(error, strict_json.Unacceptable):
                Placed(f"line {number}", None).fail(f"not a line of JSON: {error}")
            raise Unreadable(f"The transcript is not JSON or JSON Lines: {whole}") from None


def _entries(document: Placed) -> Iterable[Placed]:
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
        self._calls = Calls()

    def read(self, entries: Iterable[Placed]) -> tuple[ToolCall, ...]:
        for entry in entries:
            for each in entry.items() if isinstance(entry.value, list) else [entry]:
                self._entry(each)
        return tuple(self._calls.made)

    def _entry(self, entry: Placed) -> None:
        members = entry.members()
        if frameworks.is_pydantic_ai(members):
            frameworks.read_pydantic_ai(entry, self._calls)
        elif message := frameworks.langchain_message(entry):
            frameworks.read_langchain(*message, self._calls)
        elif frameworks.is_claude_code(members):
            if inner := frameworks.claude_code_message(entry):
                self._message(inner)
        elif "role" in members and members.get("type") != "additional_tools":
            self._message(entry)
        elif "type" in members:
            self._item(entry, entry.text("type"))
        elif members.keys() & _CONVERSATION_MEMBERS:
            self._wrapper(entry)
        else:
            entry.fail("expected a message with a 'role', an item with a 'type', or 'messages'")

    def _wrapper(self, entry: Placed) -> None:
        """A request, a reply, or both in one object."""
        lists = [key for key in _CONVERSATION_MEMBERS if isinstance(entry.value.get(key), list)]
        if not lists or ("messages" in entry.value and "messages" not in lists):
            entry.fail("expected a list of messages")
        for key in lists:
            for item in entry.at(key).items():
                self._entry(item.at("message") if key == "choices" and item.members() else item)
        refuse_unread_calls(entry, *lists, *_DECLARATIONS)

    def _message(self, message: Placed) -> None:
        role, members = message.text("role").lower(), message.value
        if role not in _ROLES:
            message.fail(f"unknown role {quoted(role)}")
        if role in ("tool", "function"):
            id, error = members.get("tool_call_id", members.get("name")), members.get("error")
            failed, ran = bool(error) or members.get("is_error") is True, frameworks.has_run(error)
            self._calls.answer(id, error or members.get("content"), failed=failed, ran=ran)
            return
        if not isinstance(members.get("content"), str | None):
            for block in message.at("content").items():
                self._block(block)
        if members.get("function_call") is not None:
            function = message.at("function_call")
            self._calls.add(function, function.text("name"), function.value.get("arguments"))
        if members.get("tool_calls") is not None:
            for call in message.at("tool_calls").items():
                self._tool_call(call)
        refuse_unread_calls(message, "content", "function_call", "tool_calls", "usage")

    def _tool_call(self, call: Placed) -> None:
        id = call.members().get("id")
        if call.value.get("type") == "custom":
            custom = call.at("custom")
            self._calls.add(call, custom.text("name"), {"input": custom.value.get("input")}, id)
        elif isinstance(call.value.get("function"), str):  # Inspect's.
            given = call.value.get("parse_error") or call.value.get("arguments")
            self._calls.add(call, call.text("function"), given, id)
        else:
            function = call.at("function")
            self._calls.add(call, function.text("name"), function.value.get("arguments"), id)

    def _block(self, block: Placed) -> None:
        if isinstance(block.value, str):
            return
        kind, members = block.text("type"), block.value
        if kind == "tool_use" and "tool_type" in members:  # Inspect's, for what a vendor ran.
            self._calls.add(block, block.text("name"), members.get("arguments"), members.get("id"))
            self._calls.answer(members.get("id"), "", failed=bool(members.get("error")))
        elif kind in _CALL_BLOCKS:
            self._calls.add(block, block.text("name"), members.get("input"), members.get("id"))
        elif kind.endswith("tool_result"):
            failed = members.get("is_error") is True
            self._calls.answer(members.get("tool_use_id"), members.get("content"), failed=failed)
        elif kind not in _PLAIN_BLOCKS:
            block.fail(f"unknown type of content {quoted(kind)}")

    def _item(self, item: Placed, kind: str) -> None:
        """An item of OpenAI's Responses API."""
        members = item.value
        id = members.get("call_id") or members.get("id")
        if kind in ("function_call", "mcp_call"):
            self._calls.add(item, item.text("name"), members.get("arguments"), id)
        elif kind == "custom_tool_call":
            self._calls.add(item, item.text("name"), {"input": members.get("input")}, id)
        elif kind in _BUILT_IN_CALLS:
            given = {key: value for key, value in members.items() if key not in _NOT_ARGUMENTS}
            arguments = next(filter(None, map(members.get, _HOLDING_ARGUMENTS)), given)
            self._calls.add(item, kind.removesuffix("_call"), arguments, id)
        elif kind.endswith(_ANSWERS):
            self._calls.answer(id, members.get("output"), failed=members.get("is_error") is True)
        elif kind not in _PLAIN_ITEMS:
            item.fail(f"unknown type of item {quoted(kind)}")
        if kind.endswith("_call") and members.get("call_id") is None and kind != "function_call":
            said = members.get("error") or members.get(
                "output"
            )  # No answer follows: the vendor ran it.
            self._calls.answer(id, said, failed=bool(members.get("error")))
