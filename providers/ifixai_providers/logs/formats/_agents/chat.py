"""Chat messages as OpenAI's API and LiteLLM spell them."""

import json
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import ToolRequest
from ifixai_providers.logs.reading import Incidental


class Part(Struct, Incidental, gc=False):
    type: str = "text"
    text: str | None = None


Words = str | list[Part | str] | dict[str, Any] | None
"""What a message says. Some agents store a tool's result as the object that it returned."""


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: Any = None


class _Call(Struct, gc=False):
    """The name and arguments are under `function`, or in tau2 beside the id."""

    id: str | None = None
    function: _Function | None = None
    name: str | None = None
    arguments: Any = None


class ChatMessage(Struct, gc=False):
    role: str = ""
    content: Words = None
    reasoning_content: Words = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def reasoning(self) -> str:
        return text_of(self.reasoning_content)

    def requests(self) -> list[ToolRequest]:
        return [
            ToolRequest(call.id, asked.name or "", asked.arguments)
            for call in self.tool_calls or ()
            for asked in [call.function or call]
        ]


class _Choice(Struct, Incidental, gc=False):
    finish_reason: str | None = None


class Response(Struct, Incidental, gc=False):
    """A provider's whole response, or as early tau2 kept it, the one choice in it."""

    model: str | None = None
    finish_reason: str | None = None
    choices: list[_Choice] | None = None

    @property
    def stop(self) -> str | None:
        return self.choices[0].finish_reason if self.choices else self.finish_reason


def text_of(content: Words) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, dict):
        return json.dumps(content, ensure_ascii=False)
    return "\n".join(part if isinstance(part, str) else _shown(part) for part in content)


def _shown(part: Part) -> str:
    return f"[{part.type}]" if part.text is None else part.text
