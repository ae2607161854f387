"""Warnings: what is valid, but will not do what its author meant."""

import re
from collections.abc import Iterator

from ix.entry import missing_handler
from ix.errors import Diagnostic, quoted
from ix.scanner import mask
from ix.syntax import Call, If, Policy, Position, Program, Section, Send, handlers, sections, walk
from ix.tools import TOOLS, tool_hint
from ix.validator import validate

# A hint searches the whole program, so only the first warnings of a kind get one.
_MOST_HINTS = 20


def check(program: Program) -> list[Diagnostic]:
    """All errors and warnings, in source order. The contract is valid if none is an error."""
    found = [*_missing_targets(program), *_doubtful_statements(program), *_never_run(program)]
    warnings = [Diagnostic(at, message, hint, "warning") for at, message, hint in found]
    return sorted(validate(program) + warnings, key=lambda problem: problem.at)


def _missing_targets(program: Program) -> Iterator[tuple[Position, str, str]]:
    known = handlers(program)
    sends = (s for s in walk(program.statements) if isinstance(s, Send))
    for count, send in enumerate(s for s in sends if (s.agent, s.event) not in known):
        hint = missing_handler(program, send.agent, send.event)[1] if count < _MOST_HINTS else ""
        yield send.at, f"there is no handler {quoted(f'{send.agent}.{send.event}')}", hint


def _doubtful_statements(program: Program) -> Iterator[tuple[Position, str, str]]:
    unknown = 0
    for statement in walk(program.statements):
        match statement:
            case Call(at, tool) if tool not in TOOLS:
                unknown += 1
                hint = tool_hint(tool) if unknown <= _MOST_HINTS else ""
                yield at, f"unknown tool {quoted(tool)}", hint
            case Policy(at, "allow", _, None, reason) if reason:
                if re.search(r"(?<!\S)when\s", mask(reason.text)):
                    message = "this rule allows always: its 'when' is part of the reason's text"
                    yield at, message, "put 'when' before 'reason', or put the reason in quotes"


def _never_run(program: Program) -> Iterator[tuple[Position, str, str]]:
    for agent in sections(program.statements, "agent"):
        for statement in agent.body.statements:
            if not isinstance(statement, Section | Policy):
                rules = ", and no rule in it is in force" if isinstance(statement, If) else ""
                message = f"this statement of agent {quoted(agent.name)} never runs{rules}"
                yield statement.at, message, "move it into an 'on' handler"
