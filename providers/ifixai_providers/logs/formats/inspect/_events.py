"""A sample's events: which scorer each belongs to, and the model calls among them."""

import json
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw, Struct

from ifixai_providers.logs._messages import ModelCall


class Placed(Struct, gc=False):
    """The fields that place an event of any type in the tree of spans."""

    event: str = ""
    span_id: str | None = None
    id: str | None = None
    parent_id: str | None = None
    type: str | None = None
    name: str | None = None
    action: str | None = None
    origin: str | None = None

    if TYPE_CHECKING:  # each subclass holds events of its own class
        events: Sequence[Any] | None = None


class Event(Placed):
    """`output` stays JSON: an agent's sample has dozens, and few are ever asked for."""

    model: str | None = None
    role: str | None = None
    cache: str | None = None
    output: Raw = Raw()
    events: "list[Event] | None" = None


_READ = ("span_begin", "step", "model", "tool", "subtask", "approval")
_AGENT = (None, "agent", "tool")  # Inspect takes an origin that it does not know as not the agent


def keep_known(record: dict[str, Any]) -> None:
    """Drop the events that nothing here reads. A new type may use a known key in its own way."""
    events = record.get("events")
    if isinstance(events, list):
        record["events"] = [e for e in events if isinstance(e, dict) and e.get("event") in _READ]
        for event in record["events"]:
            keep_known(event)


def encode_again(record: dict[str, Any], key: str) -> None:
    """Put a member of parsed events back into the form that a `Raw` field holds."""
    events = record.get("events")
    for event in events if isinstance(events, list) else ():
        event[key] = Raw(json.dumps(event.get(key)))
        encode_again(event, key)


E = TypeVar("E", bound=Placed)


def with_scorers(
    events: Sequence[E], kinds: Container[str], step: str | None = None
) -> Iterator[tuple[E, str | None]]:
    """Each event of these kinds, with the key of the scorer that it happened inside, if any.

    Before spans, two step events enclosed a scorer, and a tool's event held those inside it.
    """
    scorer_of: dict[str | None, str | None] = {}
    for event in events:
        kind = event.event
        if kind == "span_begin":
            if event.parent_id in scorer_of:
                scorer_of[event.id] = scorer_of[event.parent_id]
            elif event.type == "scorer" and event.id is not None:
                scorer_of[event.id] = event.name
        elif kind in kinds:
            yield event, scorer_of.get(event.span_id, step)
        elif kind == "step" and event.type == "scorer":
            step = event.name if event.action == "begin" else None
        if event.events:
            yield from with_scorers(event.events, kinds, scorer_of.get(event.span_id, step))


def split_by_actor(events: Sequence[E]) -> tuple[list[E], list[E]]:
    """The model, tool and approval events of the agent and its sub-agents, and those of others.

    The others are scorers, approvers, reviewers, monitors, a simulated user and the task's set-up.
    """
    own: list[E] = []
    others: list[E] = []
    for event, scorer in with_scorers(events, ("model", "tool", "approval")):
        (own if scorer is None and event.origin in _AGENT else others).append(event)
    return own, others


def model_calls(events: list[Event]) -> list[ModelCall]:
    """Mostly no call follows the start of scoring, and then no event needs placing."""
    calls: list[ModelCall] = []
    is_scoring = False
    for e in events:
        if e.events or (e.event == "model" and is_scoring):
            placed = enumerate(with_scorers(events, ("model",)))
            return [_call(e, scorer, position) for position, (e, scorer) in placed]
        if e.event == "model":
            calls.append(_call(e, None, len(calls)))
        elif e.type == "scorer":
            is_scoring = True
    return calls


def _call(e: Event, scorer: str | None, position: int) -> ModelCall:
    # The copy lets a scan keep a call without keeping the whole sample's bytes.
    return ModelCall(e.model or "", scorer, e.role, e.origin, e.cache, e.output.copy(), position)
