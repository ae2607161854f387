"""Recorded names and values, written as IX that reads back as exactly them."""

import re
from collections.abc import Iterable
from typing import Any

from ix.policy.spelling import source_doubt, source_error

_PLAIN_PATTERN = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]*")
_PLAIN_FIELD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def literal(value: Any) -> str:
    if isinstance(value, str):
        written = _string(value, keeps_letters=True)
        is_unclear = source_error(written) or source_doubt(written, is_path=True)
        return _string(value, keeps_letters=False) if is_unclear else written
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return {"True": "true", "False": "false", "None": "null"}.get(repr(value), repr(value))


def pattern(tool: str) -> str:
    return tool if _PLAIN_PATTERN.fullmatch(tool) else literal(tool)


def field(owner: str, name: str) -> str:
    return f"{owner}.{name}" if _PLAIN_FIELD.fullmatch(name) else f"{owner}[{literal(name)}]"


def one_of(subject: str, values: Iterable[Any]) -> str:
    written = sorted(set(map(literal, values)))
    return f"{subject} in [{', '.join(written)}]" if written[1:] else f"{subject} == {written[0]}"


def either(tests: list[str]) -> str:
    return f"({' or '.join(tests)})" if tests[1:] else tests[0]


def _string(text: str, *, keeps_letters: bool) -> str:
    def escaped(sign: str) -> str:
        if sign in '"\\':
            return f"\\{sign}"
        if sign.isprintable() and (keeps_letters or sign.isascii()):
            return sign
        return f"\\u{ord(sign):04x}" if ord(sign) <= 0xFFFF else f"\\U{ord(sign):08x}"

    return f'"{"".join(map(escaped, text))}"'
