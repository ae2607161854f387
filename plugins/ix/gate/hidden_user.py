"""Whose call it is, as far as the arguments that a guard leaves out say so.

A context is new for each call, so an approval cannot be bound to all of it. Only the members that
name a user stay the same for one person, and differ between two.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

_USERS = (
    *("user", "user_id", "userId", "username", "user_name", "current_user"),
    *("tenant", "tenant_id", "tenantId"),
)
_IDENTIFIERS = ("id", "username", "email", "name")
# Where the frameworks keep what the application gave them.
_CARRIERS = ("deps", "context", "state", "config", "configurable")
_DEEPEST = 3


def hidden_user(ignored: Mapping[str, Any]) -> str | None:
    """Text that is the same for two calls only if they name the same users, or None for none."""
    found = set(_named_by(ignored))
    for value in ignored.values():
        found.update(_users_in(value, _DEEPEST))
    return repr(sorted(found)) if found else None


def _users_in(context: Any, depth: int) -> Iterator[tuple[str, str]]:
    yield from _named_by(context)
    for name in _CARRIERS if depth > 1 else ():
        if (inner := _member(context, name)) is not None:
            yield from _users_in(inner, depth - 1)


def _named_by(context: Any) -> Iterator[tuple[str, str]]:
    for name in _USERS:
        if (user := _member(context, name)) is not None:
            names = (user, *(_member(user, each) for each in _IDENTIFIERS))
            if plain := [each for each in names if isinstance(each, str | int | UUID)]:
                yield name, str(plain[0])


def _member(value: Any, name: str) -> Any:
    with suppress(Exception):  # A property may raise anything outside a request.
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name)
    return None
