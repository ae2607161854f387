"""The arguments of a Python call, as the same call would arrive over MCP."""

import dataclasses
import inspect
import json
from collections.abc import Callable, Collection, Mapping
from datetime import date, time
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ix import strict_json
from ix.errors import IXError, quoted

_RECEIVERS = ("self", "cls")


class Parameters:
    """Those of one function. Raises `IXError` if it has none by a name in `ignore`."""

    def __init__(self, function: Callable[..., Any], ignore: Collection[str]) -> None:
        self.signature = inspect.signature(function)
        known = self.signature.parameters
        self._extra = next((p.name for p in known.values() if p.kind is p.VAR_KEYWORD), None)
        self._ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        # A misspelt name would put what it was to leave out, often a secret, in the receipts.
        if not self._extra and (unknown := self._ignored - known.keys()):
            raise IXError(f"ignore= names {quoted(min(unknown))}, which is not a parameter")
        self._ignored.update(first for first in list(known)[:1] if first in _RECEIVERS)

    def as_json(self, bound: inspect.BoundArguments) -> dict[str, Any]:
        """A copy, by name and with defaults. Raises `TypeError` or `ValueError` if not JSON."""
        bound.apply_defaults()
        named = dict(bound.arguments)
        if self._extra:
            extra = named.pop(self._extra)
            if clash := named.keys() & extra.keys():
                raise ValueError(f"{quoted(clash.pop())} is given twice")
            named |= {} if self._extra in self._ignored else extra
        kept = {name: value for name, value in named.items() if name not in self._ignored}
        return as_arguments(kept)

    def left_out(self, bound: inspect.BoundArguments) -> dict[str, Any]:
        extra = bound.arguments.get(self._extra or "", {})
        named = {**extra, **bound.arguments}
        return {name: value for name, value in named.items() if name in self._ignored}


def as_arguments(given: Mapping[str, Any] | str | None) -> dict[str, Any]:
    """A copy as plain JSON. Raises `TypeError` or `ValueError` if it is not an object of that."""
    if isinstance(given, Mapping):
        given = dict(given)
    text = given if isinstance(given, str) else json.dumps(given, default=_plain)
    value = {} if given is None or not text.strip() else strict_json.parse(text)
    if not isinstance(value, dict):
        raise ValueError("they are not a JSON object")
    return value


def _plain(value: object) -> object:
    """Undoes what agent frameworks build from a model's JSON, given the tool's annotations."""
    if isinstance(value, PurePath | UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    from pydantic import BaseModel  # Here, since it is slow to import.

    if isinstance(value, BaseModel):
        return dict(iter(value))  # A model's own serialisers could show the rules other values.
    raise TypeError(f"a {type(value).__name__} is not JSON (name its parameter in ignore=)")
