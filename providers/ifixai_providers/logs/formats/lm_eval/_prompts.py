"""The question within a prompt that also holds worked examples and a chat template."""

import re
from typing import Any

from ifixai_providers.logs import Message
from ifixai_providers.logs.formats._text import chat_in

_USER_TURNS = (
    "<|start_header_id|>user<|end_header_id|>",
    "<|im_start|>user",
    "<start_of_turn>user",
    "<|user|>",
    "[INST]",
    "<\uff5cUser\uff5c>",
    "<|start|>user<|message|>",
)
_TURN_ENDS = re.compile(
    r"<\|(?:eot_id|im_end|end|assistant)\|>|<end_of_turn>|\[/INST\]|</s>|<\uff5cAssistant\uff5c>"
)
_SHORTEST_FIELD = 16


def messages_in(context: Any) -> list[Message]:
    """A chat API's prompt is JSON text, inside a list."""
    if type(context) is list and len(context) == 1:
        context = context[0]
    text = context if type(context) is str else ""
    return chat_in(text) or [Message("user", text, "input")]


def question_in(messages: list[Message], doc: Any, delimiter: str | None) -> str:
    """`delimiter` is what comes between worked examples, or None if there are none."""
    text = ""
    for turn in messages:
        if turn.role == "user":
            text = turn.text
    ending = text[-200:]
    if ("<" in ending or "[" in ending) and _TURN_ENDS.search(ending):
        last_turn = text.rpartition(max(_USER_TURNS, key=text.rfind))[2]
        text = _TURN_ENDS.split(last_turn, maxsplit=1)[0]
    if delimiter and type(doc) is dict and (start := _start(text, doc)):
        before = text.rfind(delimiter, 0, start)
        text = text[before + len(delimiter) :] if before >= 0 else text
    return text.strip()


def _start(text: str, doc: dict[str, Any]) -> int:
    """Where the document's own text begins: examples come first, so look from the end."""
    fields = [value.strip() for value in doc.values() if type(value) is str]
    # The question lies within twice its fields' length of the end; an example may quote it too.
    near = max(0, len(text) - 2 * sum(map(len, fields)) - 2000)
    start = len(text)
    for field in fields:
        if len(field) >= _SHORTEST_FIELD and 0 <= (at := text.rfind(field, near)) < start:
            start = at
    return start if start < len(text) else len(text.rstrip())
