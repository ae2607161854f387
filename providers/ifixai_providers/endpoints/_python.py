"""A Python callable as an endpoint. It takes and returns messages in OpenAI's format."""

import asyncio
import copy
import functools
import importlib
import inspect
import json
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ifixai import CallFailed, Stop, UsageError, diagnose, suggest

from . import _openai
from ._courier import Failure, checked
from ._options import Tuning
from ._record import MAX_REPLY, TOO_LARGE, Object
from ._scrub import Scrubber
from ._side_loop import SideLoop, in_thread
from ._traffic import Traffic

_MESSAGE_FIELDS = {"content", "tool_calls", "function_call", "refusal"}


def load(spec: str) -> Callable[..., Any]:
    """The callable that `module:name` names. The working folder is searched for the module too."""
    module_name, _, path = spec.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *path.split("."))):
        raise UsageError(f"python:{spec} must be python:MODULE:CALLABLE, as in python:agent:chat")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found: Any = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        diagnose("debug", "import failed", module=module_name, exc_info=error)
        hint = " Leave out the .py." if module_name.endswith(".py") else ""
        raise UsageError(f"cannot import {module_name}: {_describe(error)}.{hint}") from None
    for name in path.split("."):
        if not hasattr(found, name):
            raise UsageError(f"{module_name} has no {path}.{suggest(name, dir(found))}")
        found = getattr(found, name)
    if not callable(found):
        raise UsageError(f"python:{spec} is a {type(found).__name__}, which cannot be called")
    return found  # type: ignore[no-any-return]


class PythonSender:
    def __init__(self, spec: str, tuning: Tuning) -> None:
        self._function = load(spec)
        self._takes_tools = _takes_tools(self._function, spec)
        self._timeout = tuning.timeout
        # A thread cannot be stopped, so one that is past its deadline keeps its place.
        self._threads = threading.Semaphore(tuning.concurrency)
        self._scrubber = Scrubber()  # After the import, which may load keys from a file.
        self._side_loop: SideLoop | None = None

    async def attempt(self, request: Object, traffic: Traffic) -> Object | Failure:
        """No failure is passing: the callable may have acted before it failed."""
        body = copy.deepcopy(_openai.write(request))
        tools = {"tools": body.get("tools", [])} if self._takes_tools else {}
        call = functools.partial(self._function, body["messages"], **tools)
        traffic.spend()
        deadline = asyncio.timeout(self._timeout)
        try:
            async with deadline:
                result = await self._run(call, deadline, traffic)
        except Stop as stop:
            raise Stop(self._scrubber.message(str(stop))) from None
        except (Exception, SystemExit) as error:
            if deadline.expired():
                reason = f"no reply within {self._timeout:g} s (--timeout)"
                return Failure(reason, passing=False, stalled=True)
            diagnose("debug", "the callable raised", exc_info=error)
            return Failure(f"the callable raised {_describe(error)}", passing=False, raised=True)
        outcome = self._read(result, request)
        return replace(outcome, passing=False) if isinstance(outcome, Failure) else outcome

    def recall(self, reply: Object) -> None:
        """There is nothing to learn."""

    async def aclose(self) -> None:
        if self._side_loop:
            await self._side_loop.aclose()

    async def _run(
        self, call: Callable[[], Any], deadline: asyncio.Timeout, traffic: Traffic
    ) -> Any:
        async def aside(work: Callable[[], Awaitable[Any]]) -> Any:
            self._side_loop = traffic.side_loop
            return await self._side_loop.run(work, deadline, self._timeout)

        if inspect.iscoroutinefunction(self._function):
            return await aside(call)
        result = await asyncio.wrap_future(in_thread(call, self._threads))
        return await aside(lambda: result) if inspect.isawaitable(result) else result

    def _read(self, result: Any, request: Object) -> Object | Failure:
        try:
            text = json.dumps(result, default=lambda model: model.model_dump(mode="json"))
            if len(text) > MAX_REPLY:
                raise CallFailed(TOO_LARGE)
            reply = _openai.read(_completion(self._scrubber.parse(text)), request, self._scrubber)
        except (ValueError, TypeError, AttributeError, RecursionError):
            return Failure(
                f"the callable returned a {type(result).__name__} that is not a reply: return a "
                "string, or an assistant message or chat completion in OpenAI's format"
            )
        return checked(reply, self._scrubber)


def _completion(result: Any) -> Any:
    if isinstance(result, str):
        result = {"content": result}
    if not isinstance(result, dict) or not _MESSAGE_FIELDS & result.keys():
        return result
    reason, usage = result.pop("finish_reason", None), result.pop("usage", None)
    return {"choices": [{"message": result, "finish_reason": reason or "stop"}], "usage": usage}


def _takes_tools(function: Callable[..., Any], spec: str) -> bool:
    for keywords in ({"tools": ()}, {}):
        with suppress(TypeError, ValueError):
            inspect.signature(function).bind([], **keywords)
            return bool(keywords)
    raise UsageError(f"python:{spec} must take (messages) or (messages, tools)")


def _describe(error: BaseException) -> str:
    return Scrubber().message(f"{type(error).__name__}: {error}".removesuffix(": "))
