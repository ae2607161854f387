"""How `count`, `called`, `last` and `sum` are spelled: their patterns, scopes and windows."""

import re

from ix.syntax import Apply, Literal, Node

SESSION, USER, ALL = SCOPES = ("session", "user", "all")

_WINDOW = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,3})?) ?([smhdw])")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def seconds_in(window: object) -> float | None:
    """The length of a window such as "24h", or None if it is not one."""
    found = _WINDOW.fullmatch(window) if isinstance(window, str) else None
    return (found and float(found[1]) * _SECONDS[found[2]]) or None


def amount_and_test(node: Apply) -> tuple[Node | None, Node | None]:
    """What each earlier call adds, if not 1, and the condition that it has to meet."""
    given: list[Node | None] = [*node.arguments[1:], None, None]
    return (given[0], given[1]) if node.function == "sum" else (None, given[0])


def pattern_of(node: Apply) -> str:
    first = node.arguments[0]
    return str(first.value) if isinstance(first, Literal) else ""
