"""What can be told of a message that is too long to read, from its two ends."""

import json
import re
from contextlib import suppress
from typing import Any

END = 8192
"""How many bytes of each end are looked at."""

_SCALAR = r'(?:"(?:[^"\\]|\\.)*+"|[-+.\w]++)'
_MEMBER = rf'\s*+"\w++"\s*+:\s*+{_SCALAR}\s*+'
_LAST_MEMBERS = re.compile(rf"(?:((?:,{_MEMBER})++)\}}\s*+)?((?:,{_MEMBER})*+)\}}\Z")
_KEY = re.compile(r'\s*[{,]\s*"(\w+)"\s*:\s*')
_DECODER = json.JSONDecoder()


def outline(line: bytes) -> dict[str, Any]:
    """The short members of the envelope and of its params.

    An envelope has one long member. Python's client puts the id before it, TypeScript's after.
    """
    line = line.strip()
    message = _leading(line[:END].decode("utf-8-sig", "replace"), 0, depth=2)
    if last := _LAST_MEMBERS.search(line[-END:].decode(errors="replace")):
        inner, outer = (_members(text or "") for text in last.groups())
        message |= outer
        if isinstance(message.get("params"), dict):
            message["params"] |= inner
    return message


def _leading(text: str, at: int, depth: int) -> dict[str, Any]:
    members: dict[str, Any] = {}
    while key := _KEY.match(text, at):
        try:
            members[key[1]], at = _DECODER.raw_decode(text, key.end())
        except (ValueError, RecursionError):
            members[key[1]] = _leading(text, key.end(), depth - 1) if depth else None
            break
    return members


def _members(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        return dict(json.loads(f"{{{text[1:]}}}"))
    return {}
