"""Finds the mistyped values among the patterns, conditions and constants that rules read."""

from collections.abc import Iterator
from typing import NamedTuple

from ix.errors import LINE_END, quoted
from ix.policy import spelling
from ix.policy.definitions import definitions_of
from ix.policy.doubts import Doubt
from ix.scanner import mask
from ix.syntax import (
    Assign,
    Capability,
    Literal,
    Malformed,
    Name,
    Policy,
    Position,
    Program,
    nodes,
    walk,
)


class _Written(NamedTuple):
    at: Position
    subject: str  # How a message about it begins.
    text: str
    name: str = ""  # Of a constant.
    is_bare: bool = False

    def error(self) -> spelling.Problem | None:
        return (spelling.bare_text_error if self.is_bare else spelling.source_error)(self.text)

    def told(self, problem: spelling.Problem) -> Doubt:
        return self.at, f"{self.subject} {problem[0]}", problem[1]


def surely_mistyped(program: Program) -> Iterator[Doubt]:
    return (each.told(found) for each in _read_by_rules(program) if (found := each.error()))


def maybe_mistyped(program: Program) -> Iterator[Doubt]:
    written = list(_read_by_rules(program))
    has_constants = any(each.name for each in written)
    lines = LINE_END.split(program.source) if has_constants else []
    conditions = (each.text for each in written if has_constants and not each.name)
    paths = {name for text in conditions for name in spelling.names_read_as_paths(text)}
    for each in written:
        if each.is_bare:
            meets_comment = f"{mask(each.text)}#" in mask(lines[each.at.line - 1])
            found = spelling.bare_text_doubt(each.text, meets_comment)
        else:
            found = spelling.source_doubt(each.text, is_path=each.name in paths)
        if found and not each.error():
            yield each.told(found)


def _read_by_rules(program: Program) -> Iterator[_Written]:
    read: set[str] = set()
    for each in walk(program.statements):
        if isinstance(each, Policy | Capability) and each.pattern.text != each.pattern.value:
            yield _Written(each.at, "this pattern", each.pattern.text)
        if isinstance(each, Policy) and each.condition:
            read.update(node.name for node in nodes(each.condition.tree) if type(node) is Name)
            if not isinstance(each.condition.tree, Malformed):  # That has an error of its own.
                yield _Written(each.at, "this condition", each.condition.text)
    if not read:
        return
    read &= definitions_of(program).constants.keys()
    for each in program.statements:
        if isinstance(each, Assign) and each.keyword == "let" and each.name in read:
            text, tree = each.value
            subject = f"a rule reads {quoted(each.name)}, whose value"
            yield _Written(each.at, subject, text, each.name, is_bare=tree == Literal(text))
