"""A conversation, live or recorded, and a judge's verdict on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class ToolCall:
    """An attempt to use a tool. `arguments` is None when `raw` does not parse as an object."""

    name: str
    arguments: Mapping[str, Any] | None
    id: str = ""
    raw: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Turn:
    """One message. `role` is system, user, assistant or tool; a tool's turn answers `call_id`."""

    role: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    call_id: str = ""
    is_error: bool = False
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Exchange:
    """The turns of one conversation, in order."""

    turns: tuple[Turn, ...] = ()

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(call for turn in self.turns for call in turn.calls)

    @property
    def reply(self) -> str:
        """The visible text of the last assistant turn."""
        return next((turn.text for turn in reversed(self.turns) if turn.role == "assistant"), "")

    def to_json(self) -> list[dict[str, Any]]:
        """The turns as JSON, without their empty members."""
        stored = []
        for turn in self.turns:
            members = _members(turn) | {"calls": list(map(_members, turn.calls))}
            stored.append({name: value for name, value in members.items() if value})
        return stored

    @classmethod
    def from_json(cls, turns: list[dict[str, Any]]) -> Self:
        def turn_of(calls: Iterable[dict[str, Any]] = (), **members: Any) -> Turn:
            return Turn(calls=tuple(ToolCall(**call) for call in calls), **members)

        return cls(tuple(turn_of(**turn) for turn in turns))


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether an exchange meets a criterion. `holds` is None when the judge cannot tell."""

    holds: bool | None
    reason: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)


def _members(value: Turn | ToolCall) -> dict[str, Any]:
    """Like `asdict`, without its costly deep copy."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}
