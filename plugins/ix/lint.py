"""Warnings: what is valid, but will not do what its author meant."""

import re
from collections.abc import Iterator

from ix.entry import missing_handler
from ix.errors import Diagnostic, quoted
from ix.policy.doubts import Doubt, rule_doubts
from ix.policy.mistyped import maybe_mistyped
from ix.scanner import mask
from ix.syntax import (
    Assign,
    Call,
    If,
    Literal,
    Policy,
    Program,
    Section,
    Send,
    handlers,
    nodes,
    sections,
    walk,
)
from ix.tools import TOOLS, tool_hint
from ix.validator import validate
from ix.values import PLACEHOLDER

# A hint searches the whole program, so only the first warnings of a kind get one.
_MOST_HINTS = 20


def check(program: Program) -> list[Diagnostic]:
    """All errors and warnings, in source order. The contract is valid if none is an error."""
    return sorted(validate(program) + warnings(program), key=lambda problem: problem.at)


def warnings(program: Program) -> list[Diagnostic]:
    searches = (_missing_targets, _unknown_tools, _never_run, maybe_mistyped, rules_that_miss)
    return [Diagnostic(*found, "warning") for search in searches for found in search(program)]


def rules_that_miss(program: Program) -> Iterator[Doubt]:
    for search in (_conditions_in_reasons, _unfilled_placeholders, rule_doubts):
        yield from search(program)


def _missing_targets(program: Program) -> Iterator[Doubt]:
    known = handlers(program)
    sends = (s for s in walk(program.statements) if isinstance(s, Send))
    for count, send in enumerate(s for s in sends if (s.agent, s.event) not in known):
        hint = missing_handler(program, send.agent, send.event)[1] if count < _MOST_HINTS else ""
        yield send.at, f"there is no handler {quoted(f'{send.agent}.{send.event}')}", hint


def _unknown_tools(program: Program) -> Iterator[Doubt]:
    calls = (s for s in walk(program.statements) if isinstance(s, Call))
    for count, call in enumerate(s for s in calls if s.tool not in TOOLS):
        hint = tool_hint(call.tool) if count < _MOST_HINTS else ""
        yield call.at, f"unknown tool {quoted(call.tool)}", hint


def _conditions_in_reasons(program: Program) -> Iterator[Doubt]:
    for statement in walk(program.statements):
        match statement:
            case Policy(at, "allow", _, None, reason) if reason:
                if re.search(r"(?<!\S)when\s", mask(reason.text)):
                    message = "this rule allows always: its 'when' is part of the reason's text"
                    yield at, message, "put 'when' before 'reason', or put the reason in quotes"


def _unfilled_placeholders(program: Program) -> Iterator[Doubt]:
    """A deny that looks for "{root}/*" matches nothing, and so lets everything through."""
    variables = {each.name for each in program.statements if isinstance(each, Assign)}
    for rule in walk(program.statements) if variables else ():
        if isinstance(rule, Policy) and rule.condition and "{" in rule.condition.text:
            texts = (
                str(node.value) for node in nodes(rule.condition.tree) if type(node) is Literal
            )
            names = (name for text in texts for name in PLACEHOLDER.findall(text))
            if name := next((name for name in names if name in variables), None):
                message = f"{quoted(f'{{{name}}}')} is not filled in after 'when': it is plain text"
                yield rule.at, message, f'join the parts: {name[:80]} + "..."'


def _never_run(program: Program) -> Iterator[Doubt]:
    for agent in sections(program.statements, "agent"):
        for statement in agent.body.statements:
            if not isinstance(statement, Section | Policy):
                rules = ", and no rule in it is in force" if isinstance(statement, If) else ""
                message = f"this statement of agent {quoted(agent.name)} never runs{rules}"
                yield statement.at, message, "move it into an 'on' handler"
