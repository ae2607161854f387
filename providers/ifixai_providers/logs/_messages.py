"""A conversation and a model's output."""

from typing import Any

from msgspec import Struct, field

_REASONING = "reasoning"
_TEXT = "text"


class Content(Struct, gc=False):
    """One part of a message. Media is a URL, or a reference that is equal for equal data."""

    type: str = _TEXT
    text: str = ""
    image: str | None = None
    audio: str | None = None
    video: str | None = None
    document: str | None = None


class ToolError(Struct, gc=False):
    type: str = "unknown"
    message: str = ""


class ToolRequest(Struct, gc=False):
    """A tool that a message asks for. `Sample.tool_calls()` adds arguments and outcome."""

    id: str | None = None
    function: str = ""


class Message(Struct, gc=False):
    """One message. `source` is "input" or "generate"; `error` belongs to the role "tool"."""

    role: str = ""
    content: str | list[Content] = ""
    source: str | None = None
    tool_calls: list[ToolRequest] | None = None
    error: ToolError | None = None
    _tool_error: None = field(default=None, name="tool_error")  # see `upgrade_sample`

    @property
    def text(self) -> str:
        """The text, without reasoning or media."""
        content = self.content
        if isinstance(content, str):
            return content
        return "\n".join(part.text for part in content if part.type == _TEXT)

    @property
    def media(self) -> list[Content]:
        """The parts that are neither text nor reasoning."""
        content = self.content
        if isinstance(content, str):
            return []
        return [part for part in content if part.type not in (_TEXT, _REASONING)]


class Choice(Struct, gc=False):
    message: Message = field(default_factory=Message)
    stop_reason: str = "unknown"


class Output(Struct, gc=False):
    """What a model returned. Older logs have no `completion`: prefer `text`."""

    model: str | None = None
    choices: list[Choice] = []
    completion: str | None = None
    fallback: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        return self.completion or (self.choices[0].message.text if self.choices else "")
