"""The gate for agents written in Python: a check before each call, or a decorator that makes it."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, overload

from ix.contract import read_contract
from ix.errors import IXError, quoted
from ix.gate.hidden_user import hidden_user
from ix.gate.keeper import (
    IMPOSTOR,
    RESERVED_PREFIX,
    Admission,
    Caller,
    Keeper,
    caller_of,
    is_tool_name,
)
from ix.gate.notices import warn
from ix.gate.parameters import Parameters, as_arguments
from ix.gate.refusals import ApprovalRequired, refused
from ix.gate.sessions import Sessions
from ix.gate.stacking import ORDER, refuse_if_registered

P = ParamSpec("P")
R = TypeVar("R")

_Path = str | os.PathLike[str]


class Permit:
    """Leave to make one call. `decision` is what `ix decide --json` prints."""

    def __init__(self, keeper: Keeper, admission: Admission, outcome: bool) -> None:
        self._keeper, self._admission = keeper, admission
        self._receipt = admission.receipt if outcome else None

    @property
    def decision(self) -> Mapping[str, Any]:
        return self._admission.decision.to_json()

    def finish(self, result: Any, is_error: bool = False) -> None:
        """Sign the hash of what the call returned. Only the first outcome is kept."""
        receipt, self._receipt = self._receipt, None
        self._keeper.finish(receipt, result, is_error)


class Guard:
    """Holds tool calls to a contract, with the decisions, approvals and receipts of `ix gate`.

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
        observe: bool = False,
    ) -> None:
        enforced = read_contract(contract, agent, None if cwd is None else os.fspath(cwd))
        if doubts := enforced.doubts():
            print(doubts, file=sys.stderr)
        self._keeper = Keeper(
            enforced,
            None if state is None else Path(state),
            None if key is None else Path(key),
            observe=observe,
        )
        self._sessions = Sessions()
        self._caller: Caller | None = None  # Set in the guard of one session.

    def __enter__(self) -> Self:
        if self._caller:
            self._sessions.enter(self._caller)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._caller:
            self._sessions.leave()
        self.close()

    def close(self) -> None:
        """Close the state directory. A session's guard leaves that to the one it came from."""
        if not self._caller:
            self._keeper.close()

    def session(self, id: str, user: str | None = None) -> Self:
        """A guard on the same state, whose calls have the history and approvals of this session.

        Inside `with guard.session(...)`, so do the calls of `guard` itself, in this thread or task.
        """
        view = copy(self)
        view._caller = caller_of("" if id is None else id, user)
        return view

    @property
    def current_session(self) -> str | None:
        """The session that a call made now would belong to."""
        return (self._caller or self._sessions.current()).session

    def check(
        self, tool: str, args: Mapping[str, Any] | str | None = None, *, outcome: bool = True
    ) -> Permit:
        """Decide one call and sign its receipt. Raises `Refused` unless the call may be made.

        `args` is a mapping, or the JSON text of one. The call joins the history at once.
        `outcome=False` records that its result will not be seen, so that none is missed.
        """
        if not isinstance(tool, str):
            raise IXError(f"check() takes a tool's name first, not a {type(tool).__name__}")
        return self._permit(tool, functools.partial(as_arguments, args), outcome)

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
        if isinstance(function, str):
            raise IXError(f"tool() wraps a function; write tool(name={function!r})")
        name = getattr(function, "__name__", "") if name is None else name
        if not callable(function) or (not name and hasattr(function, "description")):
            raise IXError(f"tool() wraps a function, not a {type(function).__name__}; {ORDER}")
        if not is_tool_name(name):
            raise IXError(f"{quoted(name)} cannot name a tool; give name=")
        refuse_if_registered(function, name)
        guarded = _GuardedTool(self, function, name, ignore)
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return functools.wraps(function)(guarded.as_async() if is_async else guarded.as_sync())

    def _permit(
        self,
        tool: str,
        arguments: Callable[[], dict[str, Any]],
        outcome: bool = True,
        user: str | None = None,
    ) -> Permit:
        refusal = IMPOSTOR if tool.startswith(RESERVED_PREFIX) else None
        if not is_tool_name(tool):
            tool, refusal = quoted(ascii(tool)[1:-1]), "that is not a tool's name"
        try:
            args = arguments()
        except (TypeError, ValueError, RecursionError) as error:
            args, refusal = None, f"its arguments cannot be judged, since {error}"
        caller = self._caller or self._sessions.of_call(tool)
        admission = self._keeper.admit(
            tool,
            args,
            caller=caller,
            refusal=refusal,
            waivable=True,
            outcome=outcome,
            hidden_user=user,
        )
        if not admission.goes_ahead:
            raise refused(admission.decision, admission.explain(self._keeper.contract))
        return Permit(self._keeper, admission, outcome)


class _GuardedTool:
    def __init__(
        self, guard: Guard, function: Callable[..., Any], name: str, ignore: Collection[str]
    ) -> None:
        self._guard, self._function, self._name = guard, function, name
        self._parameters = Parameters(function, ignore)
        self._may_hide_its_user = bool(ignore)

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
        permit = self._permit(self._parameters.signature.bind(*args, **kwargs))

        def returned(result: Any) -> Any:
            permit.finish(result)
            return result

        try:
            yield returned
        except BaseException as error:
            permit.finish(repr(error), is_error=True)
            raise

    def _permit(self, bound: inspect.BoundArguments) -> Permit:
        has_session = self._guard.current_session is not None
        user = None if has_session else hidden_user(self._parameters.left_out(bound))
        arguments = functools.partial(self._parameters.as_json, bound)
        try:
            return self._guard._permit(self._name, arguments, user=user)
        except ApprovalRequired:
            if self._may_hide_its_user and not (has_session or user):
                self._may_hide_its_user = False
                warn(
                    f"{quoted(self._name)} is held with no session, and ignore= hides some of its "
                    "arguments, so any caller can spend the approval; if it serves several users, "
                    "call it inside `with guard.session(id, user=...)`"
                )
            raise
