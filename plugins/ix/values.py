"""Values and the operators on them, within the limits."""

import operator
import re
from collections.abc import Callable
from typing import Any

from ix import limits
from ix.errors import StatementError
from ix.expressions import LONG_STRING, check_scalar

PLACEHOLDER = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*+)\}")

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_KINDS = {bool: "a boolean", int: "a number", float: "a number", list: "a list", dict: "a mapping"}
_NUMBERS = (int, float)


class Template(str):
    """Text that holds placeholders which were written in the source.

    `live` is as long as the text, and blank except for those placeholders. Filling reads only
    `live`, so outside text cannot make a placeholder, alone or by being joined to a brace.
    """

    live: str


def from_source(text: str) -> str:
    """A string literal's value, with its placeholders live."""
    parts = PLACEHOLDER.split(text)
    if len(parts) == 1:
        return text
    live = (f"{{{part}}}" if index % 2 else " " * len(part) for index, part in enumerate(parts))
    return _template(text, "".join(live))


def inert(value: Any) -> Any:
    return str(value) if isinstance(value, Template) else value


def size(value: Any) -> int:
    """The length of a value's text form; an estimate for integers, which are slow to write."""
    if isinstance(value, str):
        return len(value)
    return value.bit_length() * 3 // 10 + 1 if isinstance(value, int) else len(str(value))


def compare(sign: str, left: Any, right: Any) -> bool:
    try:
        return _COMPARISONS[sign](left, right)
    except TypeError:
        raise _mismatch(sign, left, right) from None


def signed(sign: str, value: Any) -> Any:
    if not isinstance(value, _NUMBERS):
        raise StatementError(f"cannot apply '{sign}' to {_kind(value)}")
    return -value if sign == "-" else +value


def arithmetic(sign: str, left: Any, right: Any) -> Any:
    """Apply `+ - * / // %`. Raises `StatementError`."""
    try:
        if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
            result = _ARITHMETIC[sign](left, right)
            check_scalar(result)
            return result
        if sign == "+":
            return _join(left, right)
        if sign == "*" and isinstance(right, int) and isinstance(left, str | list):
            return _repeat(left, right)
        if sign == "*" and isinstance(left, int) and isinstance(right, str | list):
            return _repeat(right, left)
    except ZeroDivisionError:
        raise StatementError("division by zero") from None
    except OverflowError:
        raise StatementError("a number is too large to be finite") from None
    raise _mismatch(sign, left, right)


def check_length(length: int) -> None:
    if length > limits.STRING_LENGTH:
        raise StatementError(LONG_STRING)


def _join(left: Any, right: Any) -> Any:
    if isinstance(left, list) and isinstance(right, list):
        check_length(size(left) + size(right))
        return left + right
    if not (isinstance(left, str | int | float) and isinstance(right, str | int | float)):
        raise _mismatch("+", left, right)
    head, tail = str(left), str(right)
    check_length(len(head) + len(tail))
    if isinstance(left, Template) or isinstance(right, Template):
        live = getattr(left, "live", " " * len(head)) + getattr(right, "live", " " * len(tail))
        return _template(head + tail, live)
    return head + tail


def _repeat(sequence: str | list[Any], times: int) -> Any:
    times = max(times, 0) if sequence else 0
    check_length(size(sequence) * times)
    if isinstance(sequence, Template):
        return _template(sequence * times, sequence.live * times)
    return sequence * times


def _template(text: str, live: str) -> Template:
    template = Template(text)
    template.live = live
    return template


def _kind(value: Any) -> str:
    return "text" if isinstance(value, str) else _KINDS.get(type(value), "null")


def _mismatch(sign: str, left: Any, right: Any) -> StatementError:
    return StatementError(f"cannot apply '{sign}' to {_kind(left)} and {_kind(right)}")
