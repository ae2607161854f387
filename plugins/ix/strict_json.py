"""JSON that every reader takes the same way."""

import json
import math
from collections import Counter
from typing import Any

from ix.errors import quoted
from ix.limits import INTEGER_DIGITS, NESTING

__all__ = ["NotJson", "Unacceptable", "parse"]

LONGEST_MESSAGE = 16 * 2**20

_TOO_DEEP = f"the JSON is nested more than {NESTING} deep"


class NotJson(ValueError):
    """Text that is not JSON. NaN and the infinities are not."""


class Unacceptable(ValueError):
    """JSON that repeats a key or is nested too deep. `value` is it without the repeated keys."""

    def __init__(self, message: str, value: Any = None) -> None:
        super().__init__(message)
        self.value = value


def parse(text: str | bytes) -> Any:
    """Raises `NotJson` or `Unacceptable`."""
    repeated: list[str] = []

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) != len(pairs):
            counts = Counter(key for key, _ in pairs)
            repeated.extend(key for key in counts if counts[key] > 1)
            return {key: value for key, value in pairs if counts[key] == 1}
        return members

    try:
        text = text.decode("utf-8-sig") if isinstance(text, bytes) else text
        value = json.loads(
            text,
            object_pairs_hook=build,
            parse_float=_finite,
            parse_constant=_finite,
            parse_int=_integer,
        )
    except RecursionError:
        raise Unacceptable(_TOO_DEEP) from None
    except UnicodeDecodeError as error:
        raise NotJson(f"byte {error.start} is not UTF-8") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in error.doc.rstrip() else ""
        raise NotJson(f"{error.msg} ({line}column {error.colno})") from None
    except ValueError as error:
        raise NotJson(str(error)) from None
    if repeated:
        raise Unacceptable(f"the key {quoted(repeated[0])} is given twice", value)
    if text.count("{") + text.count("[") > NESTING and _is_too_deep(value):
        raise Unacceptable(_TOO_DEEP, value)
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{quoted(text)} is not a finite number")
    return number


def _integer(text: str) -> int:
    if len(text.lstrip("-")) > INTEGER_DIGITS:
        raise ValueError(f"an integer has more than {INTEGER_DIGITS:,} digits")
    return int(text)


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
    return bool(level)
