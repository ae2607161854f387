"""A conversation, and the calls to a model that it came from."""

import json
from collections.abc import Sequence
from typing import Any, Self

from msgspec import Raw, Struct, field

from ifixai import Unreadable

from .reading import Malformed, decode

_REASONING = "reasoning"
_TEXT = "text"


class Content(Struct, gc=False):
    """One part of a message. Media is a URL, or a reference that is equal for equal data."""

    type: str = _TEXT
    text: str = ""
    reasoning: str = ""
    image: str | None = None
    audio: str | None = None
    video: str | None = None
    document: str | None = None


class ToolError(Struct, gc=False):
    type: str = "unknown"
    message: str = ""


class ToolRequest(Struct, gc=False):
    """A tool that a message asks for. `arguments` is a dictionary, or JSON text of one."""

    id: str | None = None
    function: str = ""
    arguments: Any = None
    parse_error: str | None = None


class Message(Struct, gc=False):
    """One message. `source` is "input" or "generate".

    A message of the role "tool" answers the request `tool_call_id`, or without one the oldest
    request that has no answer yet. It may have an `error`.
    """

    role: str = ""
    content: str | list[Content] = ""
    source: str | None = None
    tool_calls: list[ToolRequest] | None = None
    error: ToolError | None = None
    tool_call_id: Any = None
    # Typed None, so that Inspect's older spelling fails to decode and is upgraded.
    _tool_error: None = field(default=None, name="tool_error")

    @property
    def text(self) -> str:
        """The text, without reasoning or media."""
        content = self.content
        if isinstance(content, str):
            return content
        return "\n".join(part.text for part in content if part.type == _TEXT)

    @property
    def reasoning(self) -> str:
        parts = () if isinstance(self.content, str) else self.content
        return "\n".join(part.reasoning for part in parts if part.type == _REASONING)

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


class ModelCall(Struct, gc=False):
    """One call to a model.

    `scorer` is the key of the scorer that made it, or None for the solver's calls. `cache` is
    "read", "write" or None.
    """

    model: str
    scorer: str | None
    role: str | None
    origin: str | None
    cache: str | None
    _output: Raw
    _prompt: list[Message] | int = 0  # or where the format's own kind of sample will find it

    @classmethod
    def of(
        cls,
        model: str,
        *,
        prompt: Sequence[Message] = (),
        reply: str = "",
        scorer: str | None = None,
    ) -> Self:
        """A call that a format records, such as a judge's. Give it to `Sample.of`."""
        output = Raw(json.dumps({"completion": reply}))
        return cls(model, scorer, None, None, None, output, list(prompt))

    @property
    def output(self) -> Output:
        """What the model returned. Long text in it is a reference: see `Sample.resolve`."""
        source = bytes(self._output)
        try:
            return decode(source, Output) if source.startswith(b"{") else Output()
        except Malformed as error:
            raise Unreadable(f"the output of a call to {self.model}: {error}") from None
