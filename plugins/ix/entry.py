"""Where a run starts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ix.errors import did_you_mean, quoted
from ix.syntax import Program, handlers, sections

DEFAULT_EVENT = "start"


class Entry(NamedTuple):
    agent: str | None
    event: str | None
    inputs: Mapping[str, Any]

    @property
    def handler(self) -> tuple[str, str] | None:
        """The agent and event to run, or None for the top level."""
        if self.agent is None:
            return None
        return self.agent, DEFAULT_EVENT if self.event is None else self.event


def entry_problem(program: Program, entry: Entry) -> str:
    """Why a run cannot start there, or ""."""
    if entry.handler is None:
        return "" if entry.event is None else f"--event {quoted(entry.event)} needs --agent"
    if entry.handler in handlers(program):
        return ""
    return "; ".join(filter(None, missing_handler(program, *entry.handler)))


def missing_handler(program: Program, agent: str, event: str) -> tuple[str, str]:
    """A message and a hint about a handler that the program lacks."""
    agents = {each.name: each for each in sections(program.statements, "agent")}
    if agent not in agents:
        message = f"unknown agent {quoted(agent)} for the event {quoted(event)}"
        return message, did_you_mean(agent, agents)
    events = [handler.name for handler in sections(agents[agent].body.statements, "on")]
    return f"agent {quoted(agent)} has no event {quoted(event)}", did_you_mean(event, events)
