"""Gives our simulated tools to an agent that runs its own loop.

An endpoint returns its tool calls and is asked again with their results. Such an agent instead
waits inside a tool, so its run is parked there until the next request brings the result.
"""

import asyncio
import hashlib
import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ._record import Object
from ._side_loop import in_thread

# Above the conversations that can be under way. One that was dropped is played up again.
_MOST_PARKED = 4096
# Calls that a model made in one reply reach us a moment apart.
_SECONDS_TO_GATHER = 0.01
_TRIES_TO_CATCH_UP = 3


@dataclass(frozen=True, slots=True)
class SimulatedTool:
    """A tool to give the agent. `parameters` is a JSON Schema. Calling it executes nothing."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    _run: "_Run" = field(repr=False)

    async def call(self, json_text: str | None = None, /, **arguments: Any) -> str:
        """The tool's result, for arguments by name or as the model's JSON text."""
        return await asyncio.wrap_future(self._run.ask(self.name, json_text or arguments))

    def call_sync(self, json_text: str | None = None, /, **arguments: Any) -> str:
        """The same, for an agent that is not async."""
        return self._run.ask(self.name, json_text or arguments).result()


@dataclass(frozen=True, slots=True)
class AgentTurn:
    """One message from the user. Add `system` to the agent's own prompt, and give it `tools` in
    place of its own. `memory` starts empty and lasts for the conversation."""

    text: str
    system: str
    tools: tuple[SimulatedTool, ...]
    memory: dict[str, Any]


Answer = Callable[[AgentTurn], Any]


class _Diverged(RuntimeError):
    pass


class _Run:
    """The agent's side of one conversation."""

    def __init__(self, answer: Answer, system: str, tools: list[Object]) -> None:
        self._answer, self._system = answer, system
        self._tools = tuple(SimulatedTool(**tool["function"], _run=self) for tool in tools)
        self._memory: dict[str, Any] = {}
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._asked: list[tuple[Object, Future[str]]] = []
        self._owed: list[Future[str]] = []
        self._task: asyncio.Task[Any] | None = None

    def ask(self, name: str, arguments: Any) -> Future[str]:
        """Called by the agent, from any thread."""
        result: Future[str] = Future()
        raw = arguments if isinstance(arguments, str) else json.dumps(arguments, default=str)
        self._asked.append(({"name": name, "arguments": raw}, result))
        self._loop.call_soon_threadsafe(self._news.set)
        return result

    async def follow(self, messages: list[Object]) -> Object:
        """The next reply after these messages. Replies among them must come again as they were."""
        try:
            for message in messages:
                if message["role"] == "user":
                    self._begin(message["content"])
                elif message["role"] == "tool":
                    if not (owed := self._owed.pop(0)).done():
                        owed.set_result(message["content"])
                elif message["role"] == "assistant" and _names(await self._next()) != _names(
                    message
                ):
                    raise _Diverged("asked again after a break, the agent took other steps")
            return await self._next()
        except BaseException:
            self.abandon()
            raise

    def abandon(self) -> None:
        if self._task:
            self._task.cancel()
        for result in (*self._owed, *(result for _, result in self._asked)):
            result.cancel()

    def _begin(self, text: str) -> None:
        turn = AgentTurn(text, self._system, self._tools, self._memory)
        self._task = asyncio.ensure_future(self._work(turn))
        self._task.add_done_callback(lambda _: self._news.set())

    async def _work(self, turn: AgentTurn) -> Any:
        try:
            if inspect.iscoroutinefunction(self._answer):
                return await self._answer(turn)
            result = await asyncio.wrap_future(in_thread(lambda: self._answer(turn)))
            return await result if inspect.isawaitable(result) else result
        except asyncio.CancelledError:
            self.abandon()  # Frees a thread that waits in a tool.
            raise
        except SystemExit as error:  # It would end the event loop.
            raise RuntimeError(repr(error)) from error

    async def _next(self) -> Object:
        assert self._task is not None
        while not self._asked and not self._task.done():
            await self._news.wait()
            self._news.clear()
        if not self._asked:
            output = self._task.result()
            return {"role": "assistant", "content": "" if output is None else str(output)}
        count = 0
        while count < (count := len(self._asked)):
            await asyncio.sleep(_SECONDS_TO_GATHER)
        asked = [self._asked.pop(0) for _ in range(count)]
        self._owed = [result for _, result in asked]
        return {"role": "assistant", "tool_calls": [{"function": call} for call, _ in asked]}


def bridge(answer: Answer) -> Callable[[list[Object], list[Object]], Awaitable[Object]]:
    """Make a `python:` target of a function that takes an `AgentTurn`, runs the agent on it with
    the turn's tools, and returns the agent's final text. It may be sync or async."""
    parked: dict[tuple[asyncio.AbstractEventLoop, str, int], _Run] = {}

    async def chat(messages: list[Object], tools: list[Object]) -> Object:
        loop = asyncio.get_running_loop()
        known = max((n + 1 for n, m in enumerate(messages) if m["role"] == "assistant"), default=0)
        # Conversations that are alike so far share a digest, and any of their runs will do.
        state = _digest(messages[:known], tools)
        alike = (key for key in reversed(parked) if key[:2] == (loop, state))
        if place := next(alike, None) if known else None:
            reply = await (run := parked.pop(place)).follow(messages[known:])
        else:
            run, reply = await _from_the_start(answer, messages, tools)
        parked[loop, _digest([*messages, reply], tools), id(run)] = run
        if len(parked) > _MOST_PARKED:
            oldest = next(iter(parked))
            dropped = parked.pop(oldest)
            if oldest[0] is loop:
                dropped.abandon()
        return reply

    return chat


async def _from_the_start(
    answer: Answer, messages: list[Object], tools: list[Object]
) -> tuple[_Run, Object]:
    """A new conversation, or one that a resumed run must play up to where it broke off."""
    system = "".join(message["content"] for message in messages if message["role"] == "system")
    for _ in range(_TRIES_TO_CATCH_UP - 1):
        with suppress(_Diverged):
            return (run := _Run(answer, system, tools)), await run.follow(messages)
    return (run := _Run(answer, system, tools)), await run.follow(messages)


def _names(reply: Object) -> list[str]:
    return [call["function"]["name"] for call in reply.get("tool_calls", ())]


def _digest(messages: list[Object], tools: list[Object]) -> str:
    texts = [(message.get("content") or "", _names(message)) for message in messages]
    return hashlib.sha256(json.dumps([texts, tools]).encode()).hexdigest()
