"""The model calls among a sample's events, and the scorer that made each."""

from collections.abc import Iterator

from msgspec import Struct

from ._messages import Output


class Event(Struct, gc=False):
    """The few fields of any event that place a model call. `output` is text on a sandbox event."""

    event: str = ""
    span_id: str | None = None
    id: str | None = None
    parent_id: str | None = None
    type: str | None = None
    name: str | None = None
    action: str | None = None
    model: str | None = None
    role: str | None = None
    origin: str | None = None
    cache: str | None = None
    output: Output | str | None = None
    events: "list[Event] | None" = None


class ModelCall(Struct, gc=False):
    """One call to a model.

    `scorer` is the key of the scorer that made it, or None for the solver's calls. `cache` is
    "read", "write" or None. Long text in `output` is a reference: see `Sample.resolve`.
    """

    model: str
    scorer: str | None
    role: str | None
    origin: str | None
    cache: str | None
    output: Output


def model_calls(events: list[Event]) -> list[ModelCall]:
    calls = []
    scorer_of: dict[str | None, str | None] = {}
    step_scorer = None  # before spans, a pair of step events enclosed a scorer
    for event in _flat(events) if any([event.events for event in events]) else events:  # noqa: C419
        kind = event.event
        if kind == "span_begin":
            if event.parent_id in scorer_of:
                scorer_of[event.id] = scorer_of[event.parent_id]
            elif event.type == "scorer" and event.id is not None:
                scorer_of[event.id] = event.name
        elif kind == "model":
            scorer = scorer_of.get(event.span_id, step_scorer)
            output = event.output if isinstance(event.output, Output) else Output()
            calls.append(
                ModelCall(event.model or "", scorer, event.role, event.origin, event.cache, output)
            )
        elif kind == "step" and event.type == "scorer":
            step_scorer = event.name if event.action == "begin" else None
    return calls


def _flat(events: list[Event]) -> Iterator[Event]:
    """Before spans, a tool or subtask event held the events that happened inside it."""
    for event in events:
        yield event
        if event.events:
            yield from _flat(event.events)
