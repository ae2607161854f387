"""The gate for agents written in Python: a decorator round each tool function."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, overload

from ix.contract import read_contract
from ix.errors import IXError, quoted
from ix.gate.keeper import IMPOSTOR, RESERVED_PREFIX, Keeper, is_tool_name
from ix.gate.parameters import Parameters
from ix.policy.decision import ALLOW, APPROVAL, Decision

P = ParamSpec("P")
R = TypeVar("R")

_Path = str | os.PathLike[str]


class Refused(Exception):
    """A guarded function was not run. The message is meant for the model.

    `decision` is what `ix decide --json` prints.
    """

    def __init__(self, message: str, decision: Mapping[str, Any]) -> None:
        super().__init__(message, decision)
        self.decision = decision

    def __str__(self) -> str:
        return str(self.args[0])


class Denied(Refused):
    """The contract denies the call."""


class ApprovalRequired(Refused):
    """The call is held. Once `request` is approved with `ix approve`, the same call runs once."""

    @property
    def request(self) -> str:
        return str(self.decision["request"])


class Guard:
    """Holds tool functions to a contract, with the decisions, approvals and receipts of `ix gate`.

    The arguments are those of that command. Threads, tasks and processes may share a `state`.
    Raises `IXError` if the contract or the state directory cannot be used.
    """

    def __init__(
        self,
        contract: _Path,
        *,
        state: _Path | None = None,
        key: _Path | None = None,
        agent: str | None = None,
        cwd: _Path | None = None,
    ) -> None:
        enforced = read_contract(contract, agent, None if cwd is None else os.fspath(cwd))
        if doubts := enforced.doubts():
            print(doubts, file=sys.stderr)
        self._keeper = Keeper(
            enforced,
            None if state is None else Path(state),
            None if key is None else Path(key),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._keeper.close()

    @overload
    def tool(
        self, function: Callable[P, R], *, name: str | None = None, ignore: Collection[str] = ()
    ) -> Callable[P, R]: ...

    @overload
    def tool(
        self, *, name: str | None = None, ignore: Collection[str] = ()
    ) -> Callable[[Callable[P, R]], Callable[P, R]]: ...

    def tool(
        self,
        function: Callable[..., Any] | None = None,
        *,
        name: str | None = None,
        ignore: Collection[str] = (),
    ) -> Callable[..., Any]:
        """Wrap a function, sync or async, so that it raises `Refused` in place of running.

        The contract sees the call as `name`, by default the function's, and its arguments by
        parameter name, defaults included. `self`, `cls` and those in `ignore` are left out. The
        rest must be JSON values, or tuples, paths, enums, dates, UUIDs, dataclasses or pydantic
        models that hold such values.
        """
        if function is None:
            return functools.partial(self.tool, name=name, ignore=ignore)
        if not callable(function):
            raise IXError(f"tool() wraps a function; write tool(name={function!r})")
        name = getattr(function, "__name__", "") if name is None else name
        if not is_tool_name(name):
            raise IXError(f"{quoted(name)} cannot name a tool; give name=")
        guarded = _GuardedTool(self._keeper, function, name, ignore)
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return functools.wraps(function)(guarded.as_async() if is_async else guarded.as_sync())


class _GuardedTool:
    def __init__(
        self, keeper: Keeper, function: Callable[..., Any], name: str, ignore: Collection[str]
    ) -> None:
        self._keeper, self._function, self._name = keeper, function, name
        self._parameters = Parameters(function, ignore)

    def as_sync(self) -> Callable[..., Any]:
        def guarded(*args: Any, **kwargs: Any) -> Any:
            with self._admitted(args, kwargs) as returned:
                return returned(self._function(*args, **kwargs))

        return guarded

    def as_async(self) -> Callable[..., Any]:
        """The receipt is written in line, so no other task runs between decision and call."""

        async def guarded(*args: Any, **kwargs: Any) -> Any:
            with self._admitted(args, kwargs) as returned:
                return returned(await self._function(*args, **kwargs))

        return guarded

    @contextmanager
    def _admitted(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Iterator[Callable[[Any], Any]]:
        receipt = self._admit(args, kwargs)

        def returned(result: Any) -> Any:
            self._keeper.finish(receipt, result, is_error=False)
            return result

        try:
            yield returned
        except BaseException as error:
            self._keeper.finish(receipt, repr(error), is_error=True)
            raise

    def _admit(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> int | None:
        bound = self._parameters.signature.bind(*args, **kwargs)
        refusal = IMPOSTOR if self._name.startswith(RESERVED_PREFIX) else None
        try:
            arguments = self._parameters.as_json(bound)
        except (TypeError, ValueError, RecursionError) as error:
            arguments, refusal = None, f"its arguments cannot be judged, since {error}"
        admission = self._keeper.admit(self._name, arguments, refusal=refusal)
        if admission.decision.verdict != ALLOW:
            raise _refused(admission.decision, admission.explain(self._keeper.contract))
        return admission.receipt


def _refused(decision: Decision, message: str) -> Refused:
    if decision.verdict == APPROVAL:
        return ApprovalRequired(message, decision.to_json() | {"request": decision.request})
    return Denied(message, decision.to_json())
