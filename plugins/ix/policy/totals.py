"""What a history keeps for one question and one session or user, and how it is saved."""

from bisect import bisect_right
from collections.abc import Iterable
from decimal import MAX_PREC, Context, Decimal
from math import isfinite
from typing import Any, NamedTuple, TypeAlias

from ix.policy.errors import ConditionError
from ix.policy.frame import Call

# Amounts add up as they are written, so that three times 0.1 does not pass a limit of 0.3.
Exact: TypeAlias = int | Decimal

_UNROUNDED = Context(prec=MAX_PREC)


def exactly(number: int | float) -> Exact:
    if isinstance(number, int):
        return number
    if not isfinite(number):  # Logs can hold NaN.
        raise ConditionError("cannot add NaN or an infinity")
    return Decimal(repr(number))


def add_up(amounts: Iterable[Exact]) -> Exact:
    total: Exact = 0
    for amount in amounts:
        total = _plus(total, amount)
    return total


def as_number(amount: Exact) -> int | float:
    if isinstance(amount, int):
        return amount
    if amount == amount.to_integral_value():
        return int(amount)
    if not isfinite(number := float(amount)):
        raise ConditionError("a number is too large to be finite")
    return number


def _plus(left: Exact, right: Exact) -> Exact:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    return _UNROUNDED.add(left, right)


class Share(NamedTuple):
    """What calls add to a question: an amount, or the reason that they have none."""

    amount: Exact = 0
    errors: int = 0
    overruns: int = 0
    error: str = ""

    def plus(self, other: "Share") -> "Share":
        amount = _plus(self.amount, other.amount)
        return Share(amount, self.errors + other.errors, self.overruns + other.overruns)

    def less(self, other: "Share") -> "Share":
        amount = -other.amount if isinstance(other.amount, int) else other.amount.copy_negate()
        return self.plus(Share(amount, -other.errors, -other.overruns))


class Totals:
    """Running totals, so that a window's is the difference of two.

    `rows` has one more than `times`: the total before the first. Rows are kept as they are saved.
    """

    __slots__ = ("_rows", "_times", "error")

    def __init__(
        self, times: Iterable[float] = (), rows: Iterable[Any] = (0,), error: str = ""
    ) -> None:
        self._times, self._rows, self.error = list(times), list(rows), error

    def __bool__(self) -> bool:
        return self._rows != [0]

    def add(self, share: Share, time: float, since: float | None) -> None:
        row = _row(_share(self._rows[-1]).plus(share))
        if since is None:
            self._rows[-1], self.error = row, self.error or share.error
            return
        self._times.append(time)
        self._rows.append(row)
        self.error = share.error or self.error
        if 2 * (expired := bisect_right(self._times, since)) > len(self._times):
            del self._times[:expired], self._rows[:expired]

    def after(self, since: float | None) -> Share:
        total = _share(self._rows[-1])
        if since is None:
            return total
        return total.less(_share(self._rows[bisect_right(self._times, since)]))

    def save(self) -> list[Any]:
        return [self._times, self._rows, self.error]


def _row(total: Share) -> Any:
    amount = total.amount if isinstance(total.amount, int) else str(total.amount)
    return [amount, total.errors, total.overruns] if total.errors or total.overruns else amount


def _share(row: Any) -> Share:
    amount, *faults = row if isinstance(row, list) else [row]
    return Share(Decimal(amount) if isinstance(amount, str) else amount, *faults)


class Calls:
    """Whole calls, each with its position in the history."""

    __slots__ = ("_entries",)

    def __init__(self, *saved: Any) -> None:
        self._entries: list[tuple[int, Call]] = [(place, Call(*call)) for place, call in saved]

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, position: int, call: Call, since: float | None) -> None:
        self._entries.append((position, call))
        if 2 * (expired := self._first_after(since)) > len(self._entries):
            del self._entries[:expired]

    def add_latest(self, position: int, call: Call) -> None:
        """Keep two, so that one can be left out."""
        self._entries = [*self._entries[-1:], (position, call)]

    def after(self, since: float | None) -> list[tuple[int, Call]]:
        return self._entries[self._first_after(since) :]

    def save(self) -> list[Any]:
        return self._entries

    def _first_after(self, since: float | None) -> int:
        return 0 if since is None else bisect_right(self._entries, since, key=lambda e: e[1].time)
