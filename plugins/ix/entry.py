"""Where a run starts, and with which inputs."""

import ast
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ix import limits
from ix.errors import IXError, StatementError, did_you_mean, quoted
from ix.expressions import CONSTANTS, RESERVED, check_scalar, parse_python
from ix.scanner import mask
from ix.syntax import Program, handlers, sections
from ix.values import check_length, size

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


def parse_inputs(pairs: Iterable[str]) -> dict[str, Any]:
    """Read `--input NAME=VALUE` options. Raises `IXError`."""
    inputs = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise IXError(f"--input {quoted(pair)} must have the form NAME=VALUE")
        inputs[name] = _input_value(text)
    check_inputs(inputs)
    return inputs


def check_inputs(inputs: Mapping[str, Any]) -> None:
    """Inputs have usable names, and values that JSON can hold within the limits."""
    for name, value in inputs.items():
        try:
            if name in RESERVED:
                raise StatementError("that name is a constant")
            if not name.replace("_", "a").isalnum() or name[0].isdigit():
                raise StatementError("a name is letters, digits and _, and starts with no digit")
            _check_value(value, depth=0)
            check_length(size(value))
        except StatementError as error:
            raise IXError(f"bad input {quoted(name)}: {error.message}") from None
    if sum(map(size, inputs.values())) > limits.RUN_TEXT:
        raise IXError(f"the inputs hold more than {limits.RUN_TEXT // 2**20} Mi characters")


def _input_value(text: str) -> Any:
    if text.lower() in CONSTANTS:
        return CONSTANTS[text.lower()]
    try:
        python = None if "#" in mask(text) else parse_python(text)
        if python is not None:
            value = ast.literal_eval(python)
            _check_value(value, depth=0)
            return value
    except (StatementError, ValueError, TypeError, OverflowError, RecursionError):
        pass
    return text


def _check_value(value: object, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth == limits.NESTING:
            raise StatementError(f"it is nested more than {limits.NESTING} deep")
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise StatementError("the keys of a mapping must be text")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(item, depth + 1)
    elif isinstance(value, str | int | float | None):
        check_scalar(value)
    else:
        raise StatementError(f"JSON cannot hold a {type(value).__name__}")
