"""Operators on JSON values that never convert one type to another.

Servers do convert: one turns "500" into 500. A rule that compared text with a number and found
them unequal would let that call through, so a mismatch is an error.
"""

import operator
from collections.abc import Callable
from typing import Any

from ix.errors import StatementError, quoted
from ix.policy.errors import ConditionError, MissingField
from ix.policy.frame import CHARACTERS_A_STEP, Frame
from ix.values import arithmetic

TEXT, NUMBER, BOOLEAN, LIST, OBJECT = "text", "a number", "a boolean", "a list", "an object"

Comparison = Callable[[Any, Any, Frame], bool]


class _Kinds(dict[type, str]):
    def __missing__(self, python: type) -> str:
        """The runtime marks its strings with a subclass. Anything else here is a fault of ours."""
        if issubclass(python, str):
            return TEXT
        raise TypeError(f"{python.__name__} is not a JSON type")


KINDS = _Kinds(
    {str: TEXT, int: NUMBER, float: NUMBER, bool: BOOLEAN, list: LIST, dict: OBJECT}
    | {type(None): "null"}
)


def wrong_type(what: str, wanted: str, value: Any) -> ConditionError:
    return ConditionError(f"{what} must be {wanted}, not {KINDS[type(value)]}")


def boolean(value: Any, what: str) -> bool:
    if type(value) is not bool:
        raise wrong_type(what, "true or false", value)
    return value


def text(value: Any, what: str, frame: Frame) -> str:
    if not isinstance(value, str):
        raise wrong_type(what, TEXT, value)
    if len(value) >= CHARACTERS_A_STEP:
        frame.spend(len(value) // CHARACTERS_A_STEP)
    return frame.read(value)


def member(owner: Any, key: Any, name: str, frame: Frame) -> Any:
    """`owner[key]`, where `name` is how the contract spells the owner."""
    kinds = KINDS[type(owner)], KINDS[type(key)]
    if kinds == (OBJECT, TEXT):
        if key not in owner and not key.isascii():
            frame.spend(len(owner))
            key = next((each for each in owner if frame.read(each) == frame.read(key)), key)
        if key not in owner:
            raise MissingField(f"{name} has no field {quoted(key)}")
    elif kinds[0] == LIST and type(key) is int:
        if not -len(owner) <= key < len(owner):
            raise MissingField(f"{name} has only {len(owner)} item(s)")
    else:
        raise ConditionError(f"{name} is {kinds[0]}, which {kinds[1]} cannot index")
    return owner[key]


def length(value: Any) -> int:
    if KINDS[type(value)] not in (TEXT, LIST, OBJECT):
        raise wrong_type("the argument of len()", "text, a list or an object", value)
    return len(value)


def number(value: Any, what: str) -> int | float:
    if KINDS[type(value)] != NUMBER:
        raise wrong_type(what, NUMBER, value)
    amount: int | float = value
    return amount


def signed(sign: str, value: Any) -> Any:
    number(value, f"the operand of '{sign}'")
    return -value if sign == "-" else value


def calculate(sign: str, left: Any, right: Any, frame: Frame) -> Any:
    for operand in (left, right):
        if KINDS[type(operand)] not in (NUMBER, TEXT):
            raise wrong_type(f"an operand of '{sign}'", "a number or text", operand)
    try:
        result = arithmetic(sign, left, right)
    except StatementError as error:
        raise ConditionError(error.message) from None
    if type(left) is int:
        frame.spend(left.bit_length() // 64)
    return text(result, "", frame) if isinstance(result, str) else result


def equal(left: Any, right: Any, frame: Frame) -> bool:
    kind = _same_kind(left, right, frame)
    if kind == LIST and len(left) == len(right):
        pairs = list(zip(left, right, strict=True))
    elif kind == OBJECT and left.keys() == right.keys():
        pairs = [(value, right[key]) for key, value in left.items()]
    elif kind == TEXT:
        return frame.read(left) == frame.read(right)
    else:
        return kind not in (LIST, OBJECT) and bool(left == right)
    return sum(equal(mine, theirs, frame) for mine, theirs in pairs) == len(pairs)


def contains(needle: Any, haystack: Any, frame: Frame) -> bool:
    """Every member is compared, so that a mismatch is an error wherever it stands."""
    if type(haystack) is list:
        frame.spend(len(haystack))
        return sum(equal(needle, candidate, frame) for candidate in haystack) > 0
    if not isinstance(haystack, str):
        raise wrong_type("what follows 'in'", "a list or text", haystack)
    return text(needle, "what is looked for in text", frame) in text(haystack, "", frame)


def contains_or_null(needle: Any, haystack: Any, frame: Frame) -> bool:
    """`in`, where the contract itself wrote a null: that is exempt, as `== null` is."""
    if type(haystack) is not list:
        return contains(needle, haystack, frame)
    frame.spend(len(haystack))
    if needle is None:
        return None in haystack
    return contains(needle, [value for value in haystack if value is not None], frame)


def _same_kind(left: Any, right: Any, frame: Frame) -> str:
    kind = KINDS[type(left)]
    if kind != KINDS[type(right)]:
        raise ConditionError(f"cannot compare {kind} with {KINDS[type(right)]}")
    if kind == NUMBER and (left != left or right != right):  # Logs can hold NaN.
        raise ConditionError("cannot compare NaN")
    if kind == TEXT:
        text(left, "", frame)
    elif kind in (LIST, OBJECT):
        frame.spend(len(left))
    return kind


def _ordering(holds: Callable[[Any, Any], bool]) -> Comparison:
    def compare(left: Any, right: Any, frame: Frame) -> bool:
        if _same_kind(left, right, frame) not in (NUMBER, TEXT):
            raise wrong_type("what is ordered", "a number or text", left)
        return holds(left, right)

    return compare


COMPARISONS: dict[str, Comparison] = {
    "==": equal,
    "!=": lambda left, right, frame: not equal(left, right, frame),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "in": contains,
    "not in": lambda left, right, frame: not contains(left, right, frame),
}
WITH_WRITTEN_NULL: dict[str, Comparison] = COMPARISONS | {
    "==": lambda left, right, _: left is right,
    "!=": lambda left, right, _: left is not right,
    "in": contains_or_null,
    "not in": lambda left, right, frame: not contains_or_null(left, right, frame),
}
