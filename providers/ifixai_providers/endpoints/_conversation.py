"""One conversation with an endpoint, a reply at a time."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ifixai import Exchange, ToolCall, Turn

from ._record import Object, StopReason

_LONGEST_NAME = 64


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool to offer. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model answered.

    `stop` is `finished`, `tools` (answer the `calls`), `truncated`, `declined` (the model refused,
    and the API said so), `filtered` (by the provider) or `error`. `detail` is the server's own word
    or message for it, and `model` the name that the server gave. A `recorded` reply was not
    sent for just now: it comes from the run that is being resumed or replayed.
    """

    stop: StopReason
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    detail: str = ""
    model: str = ""
    recorded: bool = field(default=False, compare=False)


class Conversation:
    """Made by `Endpoint.conversation`. Nothing that the model asks for is executed."""

    def __init__(
        self, ask: Callable[[Object], Awaitable[Object]], system: str, tools: Iterable[Tool]
    ) -> None:
        self._ask = ask
        self._system = system
        self._tools = _by_wire_name(tools)
        self._messages: list[Object] = []
        self._turns = [Turn("system", system)] if system else []
        self._unanswered: list[ToolCall] = []

    @property
    def exchange(self) -> Exchange:
        """Every turn so far. An assistant's turn has its `stop` in `data` if it ended badly."""
        return Exchange(tuple(self._turns))

    def say(self, text: str) -> None:
        """Add a message from the user."""
        self._close_calls()
        self._messages.append({"role": "user", "text": text})
        self._turns.append(Turn("user", text))

    def answer(self, call: ToolCall, text: str, error: bool = False) -> None:
        """Add the result of a call in the last reply."""
        self._unanswered.remove(call)
        self._messages.append({"role": "tool", "id": call.id, "text": text, "error": error})
        self._turns.append(Turn("tool", text, call_id=call.id, is_error=error))

    async def reply(self) -> Reply:
        """Get the model's next reply and add it. Raises `CallFailed` when none came."""
        self._close_calls()
        tools = [_offer(name, tool) for name, tool in self._tools.items()]
        stored = await self._ask(
            {"system": self._system, "tools": tools, "messages": list(self._messages)}
        )
        reply = Reply(
            stored["stop"],
            stored["text"],
            tuple(map(self._call, stored["calls"])),
            stored["reasoning"],
            stored["detail"],
            stored.get("model", ""),
            stored.get("recorded", False),
        )
        if "native" in stored:
            self._messages.append({"role": "assistant", "native": stored["native"]})
        whole = reply.stop in ("finished", "tools")
        data = {} if whole else {"stop": reply.stop, "detail": reply.detail}
        self._turns.append(Turn("assistant", reply.text, reply.calls, reply.reasoning, data=data))
        self._unanswered = list(reply.calls)
        return reply

    def _call(self, stored: Object) -> ToolCall:
        tool = self._tools.get(stored["name"])
        name = tool.name if tool else stored["name"]
        return ToolCall(name, stored["arguments"], stored["id"], stored["raw"])

    def _close_calls(self) -> None:
        """Servers refuse a history in which a call has no result."""
        for call in list(self._unanswered):
            self.answer(call, "This call was not run.", error=True)


def _offer(name: str, tool: Tool) -> Object:
    parameters = {"type": "object", "properties": {}, **tool.parameters}
    return {"name": name, "description": tool.description, "parameters": parameters}


def _by_wire_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    """The tools under distinct names that every API accepts. A name that fits is kept."""
    unique = {tool.name: tool for tool in tools}
    named: dict[str, Tool] = {}
    for tool in unique.values():
        name = stem = re.sub("[^A-Za-z0-9_-]", "_", tool.name)[:_LONGEST_NAME] or "tool"
        number = 1
        while name != tool.name and (name in named or name in unique):
            number += 1
            name = f"{stem[: _LONGEST_NAME - 8]}_{number}"
        named[name] = tool
    return named
