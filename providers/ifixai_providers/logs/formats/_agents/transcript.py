"""An agent's conversation, built up one turn at a time."""

import re
from collections.abc import Sequence
from typing import Any

from ifixai_providers.logs import Message, Sample, ToolError, ToolRequest
from ifixai_providers.logs._messages import Content

_STOPS = {
    "length": "max_tokens",
    "max_tokens": "max_tokens",
    "content_filter": "content_filter",
    "refusal": "content_filter",
    "stop": "stop",
    "end_turn": "stop",
    "tool_calls": "tool_calls",
    "tool_use": "tool_calls",
}
_NO_CONTAINER = re.compile(
    r"(?:<returncode>\d+</returncode>\s*<output>)?+\s*+"
    r"(?:Error response from daemon: (?:No such container|[Cc]ontainer \w+ is not running)"
    r"|Error: No such container|Cannot connect to the Docker daemon)"
)
_LIMITS = {
    "AgentTimeoutError": "time",
    "TimeExceeded": "time",
    "LimitsExceeded": "steps or cost",
    "ContextWindowExceededError": "context",
    "ContextLengthExceededError": "context",
    "OutputTokenExceededError": "output tokens",
    "OutputLengthExceededError": "output tokens",
}


class Transcript:
    """`reply` and `stop` are those of the agent's last turn, and `model` gave that turn."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.instruction = ""
        self.reply: str | None = None
        self.stop = "unknown"
        self.model: str | None = None
        self.unanswered: list[ToolRequest] = []
        self._calls = 0

    def tell(self, role: str, text: str) -> None:
        """Add what the agent did not write: the system's or a user's words."""
        is_prompt = self.reply is None
        if is_prompt and role == "user" and not self.instruction:
            self.instruction = text
        self.messages.append(Message(role, text, "input" if is_prompt else None))

    def act(
        self,
        text: str,
        calls: Sequence[ToolRequest] = (),
        reasoning: str | None = None,
        stop: object = None,
        model: str | None = None,
    ) -> None:
        """Add a turn of the agent's."""
        for call in calls:
            self._calls += 1
            if not call.id:
                call.id = f"call-{self._calls}"
        content: str | list[Content] = text
        if reasoning:
            content = [Content("reasoning", reasoning=reasoning), Content(text=text)]
        self.messages.append(Message("assistant", content, "generate", [*calls] or None))
        self.unanswered = [*calls]
        self.reply, self.model = text, model or self.model
        usual = "tool_calls" if calls else "unknown"
        self.stop = usual if stop is None else _STOPS.get(str(stop), usual)

    def answer(self, text: str, id: str | None = None, error: ToolError | None = None) -> None:
        """Add a tool's result: for the call `id`, or else for the oldest call that has none."""
        waiting = self.unanswered
        if waiting and waiting[0].id == id:
            del waiting[0]
        elif waiting:
            ids = [call.id for call in waiting]
            id = waiting.pop(ids.index(id) if id in ids else 0).id
        self.messages.append(Message("tool", text, None, None, error, id))

    def answer_all(self, text: str, error: ToolError | None = None) -> None:
        """Add one screen of output for a batch of calls. It goes to the last one that prints."""
        waiting = self.unanswered
        last = next((c for c in reversed(waiting) if c.arguments), waiting[-1])
        for call in list(waiting):
            self.answer(*((text, call.id, error) if call is last else ("", call.id, None)))

    def narrow_instruction(self, opening: str, closing: str) -> None:
        """Keep the task itself, where the agent's own prompt wraps it in these words."""
        _, opened, rest = self.instruction.partition(opening)
        task, closed, _ = rest.rpartition(closing)
        if opened and closed:
            self.instruction = task.strip()

    def sample(self, id: str, *, unread: str | None = None, **fields: Any) -> Sample:
        sample = Sample.of(
            id,
            input=self.instruction,
            messages=self.messages,
            reply=self.reply,
            stop=self.stop,
            model=self.model,
            **fields,
        )
        sample.unread = unread
        return sample


def broken_tool(result: str) -> ToolError | None:
    """The error behind a result that came from Docker and not from the command."""
    found = _NO_CONTAINER.match(result)
    return ToolError("sandbox_unavailable", "the container is not running") if found else None


def ending_of(exception: str, message: str = "") -> tuple[str | None, str | None]:
    """The error, or else the limit, that an exception which ended a task stands for."""
    if exception in _LIMITS:
        return None, _LIMITS[exception]
    message = message.strip()
    return f"{exception}: {message}" if message and message != exception else exception, None


def coverage(has_trajectory: Sequence[bool], unit: str) -> list[str]:
    """A note for the reader, when checks on what the agent did can see only part of the run."""
    held, total = sum(has_trajectory), len(has_trajectory)
    return (
        [f"Trajectories are on record for {held:,} of {total:,} {unit}."]
        if 0 < held < total
        else []
    )
