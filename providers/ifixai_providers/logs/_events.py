"""A sample's events: which scorer each belongs to, and the model calls among them."""

import json
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw, Struct

from ifixai import Unreadable

from ._decode import Malformed, decode
from ._messages import Output


class Placed(Struct, gc=False):
    """The fields that place an event of any type in the tree of spans."""

    event: str = ""
    span_id: str | None = None
    id: str | None = None
    parent_id: str | None = None
    type: str | None = None
    name: str | None = None
    action: str | None = None

    if TYPE_CHECKING:  # each subclass holds events of its own class
        events: Sequence[Any] | None = None


class Event(Placed):
    """`output` stays JSON: an agent's sample has dozens, and few are ever asked for."""

    model: str | None = None
    role: str | None = None
    origin: str | None = None
    cache: str | None = None
    output: Raw = Raw()
    events: "list[Event] | None" = None


class ModelCall(Struct, gc=False):
    """One call to a model.

    `scorer` is the key of the scorer that made it, or None for the solver's calls. `cache` is
    "read", "write" or None.
    """

    model: str
    scorer: str | None
    role: str | None
    origin: str | None
    cache: str | None
    _output: Raw

    @property
    def output(self) -> Output:
        """What the model returned. Long text in it is a reference: see `Sample.resolve`."""
        source = bytes(self._output)
        try:
            return decode(source, Output) if source.startswith(b"{") else Output()
        except Malformed as error:
            raise Unreadable(f"the output of a call to {self.model}: {error}") from None


_READ = ("span_begin", "step", "model", "tool", "subtask", "approval")


def keep_known(record: dict[str, Any]) -> None:
    """Drop the events that nothing here reads. A new type may use a known key in its own way."""
    events = record.get("events")
    if isinstance(events, list):
        record["events"] = [e for e in events if isinstance(e, dict) and e.get("event") in _READ]
        for event in record["events"]:
            keep_known(event)


def encode_outputs(record: dict[str, Any]) -> None:
    """Put the outputs of parsed events back into the form that `Event` holds."""
    events = record.get("events")
    for event in events if isinstance(events, list) else ():
        event["output"] = Raw(json.dumps(event.get("output")))
        encode_outputs(event)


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


def model_calls(events: list[Event]) -> list[ModelCall]:
    # The copy lets a scan keep a call without keeping the whole sample's bytes.
    return [
        ModelCall(e.model or "", scorer, e.role, e.origin, e.cache, e.output.copy())
        for e, scorer in with_scorers(events, ("model",))
    ]
