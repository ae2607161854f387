"""Messages as bytes: reading what a server wrote, and writing what goes to either side."""

import json
import os
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from ix.gate.keeper import warn
from ix.gate.messages import Message
from ix.limits import INTEGER_DIGITS

LONGEST_SERVER_MESSAGE = 256 * 2**20

# The encoder cannot write a number as given, so it writes a marked string that we then unquote.
_MARK = os.urandom(16).hex()
_MARKED = re.compile(f'"{_MARK}([^"]*)"')


@dataclass(frozen=True, slots=True)
class _Written:
    """A number that Python would change, such as 1e999 or a price with 30 digits."""

    text: str

    def __repr__(self) -> str:
        return self.text


def encode(message: Message) -> bytes:
    """One line of ASCII, written afresh, so no reader can find another message inside it."""
    text = _ENCODER.encode(message)
    return (_MARKED.sub(r"\1", text) if _MARK in text else text).encode() + b"\n"


def server_messages(content: bytes) -> list[Message]:
    """Those in one line, event or body. Anything else is reported and left out."""
    if not content.strip():
        return []
    try:
        value = _DECODER.decode(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        value = None
    messages = []
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, dict) and part.keys() & {"method", "result", "error"}:
            messages.append(part)
        else:
            start = content[:200].decode(errors="replace").strip()
            warn(f"the server wrote something that is not MCP: {start}")
    return messages


def _float(text: str) -> Any:
    number = float(text)
    try:
        is_exact = repr(number) == text or Decimal(repr(number)) == Decimal(text)
    except InvalidOperation:
        is_exact = False
    return number if is_exact else _Written(text)


def _integer(text: str) -> Any:
    return int(text) if len(text) <= INTEGER_DIGITS else _Written(text)


_DECODER = json.JSONDecoder(parse_float=_float, parse_int=_integer)
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda number: _MARK + number.text)
