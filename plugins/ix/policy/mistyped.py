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
    is_bare: bool = False
    meets_comment: bool = False
    is_path: bool = False

    def error(self) -> spelling.Problem | None:
        if self.is_bare:
            return spelling.bare_text_error(self.text, self.meets_comment)
        return spelling.source_error(self.text, is_path=self.is_path)

    def doubt(self) -> spelling.Problem | None:
        if self.is_bare:
            return spelling.bare_text_doubt(self.text, self.meets_comment)
        return spelling.source_doubt(self.text, is_path=self.is_path)

    def told(self, problem: spelling.Problem) -> Doubt:
        return self.at, f"{self.subject} {problem[0]}", problem[1]


def surely_mistyped(program: Program) -> Iterator[Doubt]:
    return (each.told(found) for each in _read_by_rules(program) if (found := each.error()))


def maybe_mistyped(program: Program) -> Iterator[Doubt]:
    for each in _read_by_rules(program):
        if (found := each.doubt()) and not each.error():
            yield each.told(found)


def _read_by_rules(program: Program) -> Iterator[_Written]:
    read: set[str] = set()
    conditions = []
    for each in walk(program.statements):
        if isinstance(each, Policy | Capability) and each.pattern.text != each.pattern.value:
            yield _Written(each.at, "this pattern", each.pattern.text)
        if isinstance(each, Policy) and each.condition:
            read.update(node.name for node in nodes(each.condition.tree) if type(node) is Name)
            if not isinstance(each.condition.tree, Malformed):  # That has an error of its own.
                conditions.append(each.condition.text)
                yield _Written(each.at, "this condition", each.condition.text)
    if not read:
        return
    read &= definitions_of(program).constants.keys()
    lines = LINE_END.split(program.source)
    paths = {name for text in conditions for name in spelling.names_read_as_paths(text)}
    for each in program.statements:
        if isinstance(each, Assign) and each.keyword == "let" and each.name in read:
            text, tree = each.value
            subject = f"a rule reads {quoted(each.name)}, whose value"
            meets_comment = f"{mask(text)}#" in mask(lines[each.at.line - 1])
            is_bare = tree == Literal(text)
            yield _Written(each.at, subject, text, is_bare, meets_comment, each.name in paths)
