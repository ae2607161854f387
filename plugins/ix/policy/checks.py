"""What is wrong with a contract's rules before any call is made."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ix.errors import Diagnostic, did_you_mean, quoted
from ix.policy.definitions import (
    ARGUMENT_COUNTS,
    CALL_NAMES,
    CALLER_NAMES,
    HISTORY_FUNCTIONS,
    Definitions,
    definitions_of,
    inside,
    top_level_variables,
)
from ix.policy.mistyped import surely_mistyped
from ix.policy.questions import SCOPES, seconds_in
from ix.policy.spelling import Problem
from ix.syntax import (
    Apply,
    Approver,
    Capability,
    Literal,
    Member,
    Name,
    Node,
    Policy,
    Program,
    children,
    nodes,
    walk,
)

_KEY = re.compile("ed25519:[0-9a-fA-F]{64}")
_KEYGEN = "`ifixai keygen FILE` prints one"
_MOST_SUGGESTIONS = 50
_OF_PREV = ("tool", "args", *CALLER_NAMES)
_EARLIER = "count(), called(), last() or sum()"


def policy_problems(program: Program, language: int) -> Iterator[Diagnostic]:
    """Every validation error in rules, capabilities and approvers."""
    yield from _declaration_problems(program)
    if language > 1:
        yield from (Diagnostic(*found) for found in surely_mistyped(program))
    checker = _RuleChecker(definitions_of(program), set(top_level_variables(program)))
    for statement in walk(program.statements):
        if isinstance(statement, Policy):
            for message, hint in dict.fromkeys(checker.problems(statement)):
                yield Diagnostic(statement.at, message, hint)


def _declaration_problems(program: Program) -> Iterator[Diagnostic]:
    names = set()
    for statement in program.statements:
        if isinstance(statement, Approver):
            who = f"approver {quoted(statement.name)}"
            if statement.name in names:
                yield Diagnostic(statement.at, f"{who} is declared twice")
            if not _KEY.fullmatch(statement.key):
                message = f"the key of {who} must be 'ed25519:' and 64 hex digits"
                yield Diagnostic(statement.at, message, _KEYGEN)
            names.add(statement.name)
        for inner in walk(children(statement)):
            if isinstance(inner, Approver | Capability):
                keyword = type(inner).__name__.lower()
                yield Diagnostic(inner.at, f"'{keyword}' is allowed only at top level")


class _RuleChecker:
    def __init__(self, known: Definitions, variables: set[str]) -> None:
        self._known = known
        self._variables = variables
        self._suggestions = 0

    def problems(self, rule: Policy) -> Iterator[Problem]:
        if rule.effect == "require" and not self._known.approvers:
            hint = f'add a line: approver NAME key "ed25519:..."; {_KEYGEN}'
            yield "'require human_approval for' needs an approver, and none is declared", hint
        if rule.pattern.is_tag:
            yield from self._tag(rule.pattern.value)
        if rule.condition:
            yield from self._condition(rule.condition.tree)

    def _condition(self, tree: Node) -> Iterator[Problem]:
        in_each, in_history = inside(tree, ["each"]), inside(tree, HISTORY_FUNCTIONS)
        for node in nodes(tree):
            match node:
                case Name("item") if id(node) not in in_each:
                    yield "'item' exists only in the condition given to each()", ""
                case Name("prev") if id(node) not in in_history:
                    yield f"'prev' exists only inside {_EARLIER}", ""
                case Name(name) if name in CALLER_NAMES and name not in self._variables:
                    pass
                case Name(name) if name not in CALL_NAMES and name not in self._known.constants:
                    yield self._unknown_name(name)
                case Member(Name("prev"), Literal(field)) if field not in _OF_PREV:
                    yield (
                        f"unknown name {quoted(f'prev.{field}')}",
                        f"use prev.{', prev.'.join(_OF_PREV)}",
                    )
                case Apply(name) if (
                    name in (*HISTORY_FUNCTIONS, "changed") and id(node) in in_history
                ):
                    yield f"{name}() cannot be used inside {_EARLIER}", ""
                case Apply():
                    yield from self._function(node)
                    yield from self._options(node)

    def _unknown_name(self, name: str) -> Problem:
        message = f"unknown name {quoted(name)} after 'when'"
        if name in self._variables:
            rule = "a rule sees only a top-level 'let' that is set once, to a literal"
            return message, f"{rule}; a comment after it starts with '#', not '//'"
        hint = self._suggest(
            name, [*CALL_NAMES, *CALLER_NAMES, *islice(self._known.constants, 200)]
        )
        ways = f"write args.{name[:80]} for an argument, set it with 'let', or put text in quotes"
        return message, hint or ways

    def _function(self, node: Apply) -> Iterator[Problem]:
        name, given = node.function, len(node.arguments)
        if name not in ARGUMENT_COUNTS:
            hint = self._suggest(name, ARGUMENT_COUNTS) or f"use {', '.join(ARGUMENT_COUNTS)}"
            yield f"unknown function {quoted(name)}", hint
        elif given not in ARGUMENT_COUNTS[name]:
            wanted = " or ".join(map(str, ARGUMENT_COUNTS[name]))
            hint = 'write sum("pay", prev.args.amount)' if name == "sum" else ""
            yield f"{name}() takes {wanted} argument(s), not {given}", hint
        elif name == "has" and not isinstance(node.arguments[0], Member):
            yield "has() takes a field", "write has(args.path)"
        elif name in HISTORY_FUNCTIONS:
            match node.arguments[0]:
                case Literal(str(pattern)) if pattern.startswith("@"):
                    yield from self._tag(pattern[1:])
                case Literal(str(pattern)) if pattern:
                    pass
                case _:
                    yield f"{name}() takes a tool pattern in quotes first", f'write {name}("pay")'

    def _options(self, node: Apply) -> Iterator[Problem]:
        if node.options and node.function not in HISTORY_FUNCTIONS:
            yield f"a named argument is allowed only in {_EARLIER}", ""
            return
        if len(dict(node.options)) < len(node.options):
            yield f"{node.function}() is given one named argument twice", ""
        for name, given in node.options:
            value = given.value if isinstance(given, Literal) else None
            value = self._known.constants.get(given.name) if isinstance(given, Name) else value
            if name not in ("scope", "window"):
                yield f"{node.function}() has no argument {quoted(name)}", "use scope= or window="
            elif name == "scope" and value not in SCOPES:
                yield 'scope= must be "session", "user" or "all"', ""
            elif name == "window" and not seconds_in(value):
                hint = 'write a number and s, m, h, d or w, as in window="24h"'
                yield "window= must be a length of time in quotes", hint

    def _tag(self, tag: str) -> Iterator[Problem]:
        if tag not in self._known.tags:
            hint = self._suggest(tag, self._known.tags) or f"add: capability TOOL is {tag[:80]}"
            yield f"unknown tag {quoted('@' + tag)}", hint

    def _suggest(self, word: str, known: Iterable[str]) -> str:
        """Looking for a near miss is slow, so a file full of errors gets only some."""
        self._suggestions += 1
        return did_you_mean(word, known) if self._suggestions <= _MOST_SUGGESTIONS else ""
