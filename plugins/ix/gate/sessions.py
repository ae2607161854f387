"""Which session a guard's call belongs to: that of the innermost `with` in its thread or task."""

from contextvars import ContextVar

from ix.errors import quoted
from ix.gate.keeper import NOBODY, Caller
from ix.gate.notices import warn

_ENTERED: ContextVar[tuple[tuple["Sessions", Caller], ...]] = ContextVar("sessions", default=())


class Sessions:
    """Those of one guard."""

    def __init__(self) -> None:
        self._open: list[Caller] = []  # In any thread.
        self._has_warned = False

    def enter(self, caller: Caller) -> None:
        _ENTERED.set((*_ENTERED.get(), (self, caller)))
        self._open.append(caller)

    def leave(self) -> None:
        entered = list(_ENTERED.get())
        if mine := [place for place, (owner, _) in enumerate(entered) if owner is self]:
            self._open.remove(entered.pop(mine[-1])[1])
            _ENTERED.set(tuple(entered))

    def current(self) -> Caller:
        return next((each for owner, each in reversed(_ENTERED.get()) if owner is self), NOBODY)

    def of_call(self, tool: str) -> Caller:
        """A new thread starts outside every `with`, and would shed its history unnoticed."""
        caller = self.current()
        if caller == NOBODY and self._open and not self._has_warned:
            self._has_warned = True
            warn(
                f"{quoted(tool)} was called outside the session that is open elsewhere, so it has "
                "none; in another thread, enter `with guard.session(...)` again"
            )
        return caller
