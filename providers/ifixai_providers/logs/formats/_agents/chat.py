"""Chat messages as OpenAI's API and LiteLLM spell them."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import ToolRequest


class Part(Struct, gc=False):
    type: str = "text"
    text: str | None = None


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
    content: str | list[Part | str] | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        return text_of(self.content)

    def requests(self) -> list[ToolRequest]:
        return [
            ToolRequest(call.id, asked.name or "", asked.arguments)
            for call in self.tool_calls or ()
            for asked in [call.function or call]
        ]


class _Choice(Struct, gc=False):
    finish_reason: str | None = None


class Response(Struct, gc=False):
    """A provider's whole response, or as early tau2 kept it, the one choice in it."""

    model: str | None = None
    finish_reason: str | None = None
    choices: list[_Choice] | None = None

    @property
    def stop(self) -> str | None:
        return self.choices[0].finish_reason if self.choices else self.finish_reason


def text_of(content: str | Sequence[Part | str] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join(part if isinstance(part, str) else _shown(part) for part in content)


def _shown(part: Part) -> str:
    return f"[{part.type}]" if part.text is None else part.text
