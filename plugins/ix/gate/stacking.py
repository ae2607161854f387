"""Noticing `@guard.tool` above a framework's decorator.

Such a decorator keeps the bare function and hands it back. The guard then wraps a copy that the
framework never calls.
"""

import gc
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator
from itertools import count
from types import CodeType
from typing import Any

from ix.errors import IXError, quoted
from ix.gate.notices import warn

ORDER = "put @guard.tool directly above the def, below the framework's decorator"


def refuse_if_registered(function: Callable[..., Any], name: str) -> None:
    """Raises `IXError` if a decorator below ours has made the function a framework's tool."""
    if hasattr(function, "__registry_info__") and not inspect.iscoroutinefunction(function):
        raise IXError(f"{quoted(name)} only makes an Inspect tool; guard the function it returns")
    bare = inspect.unwrap(function)
    if not inspect.isfunction(bare):
        return
    lines, here = _decorator_lines(bare.__code__), _line_in_caller(bare.__code__)
    if lines is not None and not set(lines) - {here}:
        return  # Searching memory is slow, and no other decorator has seen it.
    is_stacked = here is not None and (lines is None or here in lines)
    holders = [type(each) for each in _holders(function, bare)]
    if tool := next((kind for kind in holders if "Tool" in kind.__name__), None):
        problem = f"{tool.__module__.partition('.')[0]} will call {quoted(name)} unguarded; {ORDER}"
        if is_stacked:
            raise IXError(problem)
        warn(problem)
    elif holders and is_stacked and lines:
        warn(f"another decorator has kept {quoted(name)}, and may call it unguarded; {ORDER}")


def _decorator_lines(code: CodeType) -> list[int] | None:
    """None if there is no source to read."""
    if code.co_name == "<lambda>":
        return []
    found = []
    for number in count(code.co_firstlineno):
        line = linecache.getline(code.co_filename, number).lstrip(" \t")
        if not line or line.startswith(("def ", "async def ")):
            break
        found += [number] if line.startswith("@") else []
    return found if line else None


def _line_in_caller(code: CodeType) -> int | None:
    """The line that is calling us, if that is in the block that defines the function."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame.f_lineno if any(each is code for each in frame.f_code.co_consts) else None


def _holders(function: object, bare: object) -> Iterator[object]:
    """The registries and objects that hold either, leaving out modules and plain wrappers."""
    for holder in gc.get_referrers(function, bare):
        if isinstance(holder, dict):
            if not holder.keys() & {"__wrapped__", "__builtins__"}:
                owners = gc.get_referrers(holder)
                yield next((o for o in owners if getattr(o, "__dict__", None) is holder), holder)
        elif isinstance(holder, list | set) or "Tool" in type(holder).__name__:
            yield holder
