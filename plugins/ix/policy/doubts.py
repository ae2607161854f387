"""Rules that are valid and miss what they aim at. A deny that never matches lets calls through."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from ix.errors import did_you_mean, quoted
from ix.policy.definitions import HISTORY_FUNCTIONS, Definitions, definitions_of
from ix.policy.patterns import PatternIndex
from ix.syntax import (
    Apply,
    Capability,
    Compare,
    ListOf,
    Literal,
    Name,
    Node,
    Policy,
    Position,
    Program,
    nodes,
    walk,
)

Doubt = tuple[Position, str, str]  # a place, a message and a hint

_WHOLE, _PART, _GLOB = "whole", "part", "glob"
_HOST_AND_PORT = re.compile(r"[^:]+:[0-9]+")
_ALTERNATIVES = re.compile(r"\{[^{},]*+,[^{}]*+\}")
_MOST_NAMES_COMPARED = 200
_TYPO = 0.85  # Closer than `git_push` is to `git_pull`.


def rule_doubts(program: Program) -> Iterator[Doubt]:
    known = definitions_of(program)
    rules = [each for each in walk(program.statements) if isinstance(each, Policy)]
    for rule in rules:
        tests = nodes(rule.condition.tree) if rule.condition else ()
        if found := next((found for node in tests for found in _misses(node, known)), None):
            yield rule.at, *found
    yield from _misspelt_tools(program, rules, known)


def _misses(node: Node, known: Definitions) -> Iterator[tuple[str, str]]:
    for subject, written, how in _comparisons(node):
        for text in _texts(written, known):
            if how == _GLOB and (braces := _ALTERNATIVES.search(text)):
                message = f"glob() reads {quoted(braces[0])} as plain text"
                yield message, "only * and ? are special: join one glob() for each with 'or'"
            if isinstance(subject, Apply) and (hint := _never_given(subject.function, text, how)):
                yield f"{quoted(text)} never matches what {subject.function}() gives", hint


def _comparisons(node: Node) -> Iterator[tuple[Node, Node, str]]:
    """What is tested, what it is held against, and how much of it has to match."""
    match node:
        case Apply("glob", (subject, pattern)):
            yield subject, pattern, _GLOB
        case Compare(first, rest):
            for (_, left), (operator, right) in pairwise((("", first), *rest)):
                if operator in ("==", "!="):
                    yield from ((left, right, _WHOLE), (right, left, _WHOLE))
                elif operator in ("in", "not in"):
                    yield (left, right, _WHOLE) if type(right) is ListOf else (right, left, _PART)


def _texts(node: Node, known: Definitions) -> Iterator[str]:
    for item in node.items if isinstance(node, ListOf) else (node,):
        match item:
            case Literal(str(text)):
                yield text
            case Name(name) if isinstance(value := known.constants.get(name), str):
                yield value


def _never_given(function: str, text: str, how: str) -> str:
    """Why no result of this function can match the text, or ""."""
    if function == "host" and ("/" in text or (how == _WHOLE and _HOST_AND_PORT.fullmatch(text))):
        return "write the host alone, without scheme, port or path"
    if function == "host" and "*" in text and how != _GLOB:
        return 'for a wildcard, write glob(host(x), "*.example.com")'
    if function in ("host", "lower") and text != text.lower():
        return "write it in lower case"
    if function == "path" and how != _PART:
        # A leading placeholder has a warning of its own.
        if not text.startswith(("/", "*", "?", "{") if how == _GLOB else "/"):
            return 'it gives an absolute path: write one, or glob(path(x), "*/NAME")'
        if text.endswith("/") and text.strip("/*?"):
            return "it gives no final '/'; for all that a folder holds, use within()"
    return ""


def _misspelt_tools(program: Program, rules: list[Policy], known: Definitions) -> Iterator[Doubt]:
    patterns = {rule.pattern for rule in rules if rule.effect == "allow"}
    names = {p.value for p in patterns if not p.is_tag}
    names.update(name for p in patterns if p.is_tag for name in known.tags.get(p.value, ()))
    allowed, index = sorted(names), PatternIndex[str]()
    for name in allowed:
        index.add(name, name)
    exact = ((at, name) for at, name in _watched(program, rules) if "*" not in name)
    for at, name in islice(exact, _MOST_NAMES_COMPARED):
        if not index.find(name) and (hint := did_you_mean(name, allowed, _TYPO)):
            yield at, f"no allow matches the tool {quoted(name)}", hint


def _watched(program: Program, rules: list[Policy]) -> Iterator[tuple[Position, str]]:
    """Names that matter only for a tool that is allowed. A plain deny may well name another."""
    for each in program.statements:
        if isinstance(each, Capability):
            yield each.at, each.pattern.value
    for rule in rules:
        is_limit = rule.effect == "require" or (rule.effect == "deny" and rule.condition)
        if is_limit and not rule.pattern.is_tag:
            yield rule.at, rule.pattern.value
        for node in nodes(rule.condition.tree) if rule.condition else ():
            match node:
                case Apply(function, (Literal(str(name)), *_)) if function in HISTORY_FUNCTIONS:
                    if not name.startswith("@"):
                        yield rule.at, name
