"""Writes a program in canonical form, with its comments."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from ix.errors import IXError
from ix.parser import parse
from ix.scanner import mask
from ix.syntax import (
    Approval,
    Approver,
    Assert,
    Assign,
    Block,
    Call,
    Capability,
    Comment,
    Expression,
    HandoffContract,
    If,
    Note,
    Policy,
    Position,
    Program,
    Recall,
    Say,
    Section,
    Send,
    Statement,
    walk,
)

_INDENT = "    "


class _Line(NamedTuple):
    at: Position
    depth: int
    code: str
    blank_above: bool = False


def format_program(program: Program) -> str:
    """The canonical text. It is parsed again, and returned only if it is the same program."""
    lines = list(_lines(program.statements, 0, [comment.at for comment in program.comments]))
    text = "\n".join(_with_comments(lines, program.comments)) + "\n"
    try:
        same = _meaning(parse(text, program.filename)) == _meaning(program)
        problem = "" if same else "it would not be the same program"
    except IXError as error:
        problem = str(error)
    if problem:
        raise IXError(f"cannot format {program.filename}, because once formatted: {problem}")
    return text


def _meaning(program: Program) -> list[object]:
    """All that the program holds, positions aside. Equal text gives equal expression trees."""

    def essence(part: object) -> object:
        if isinstance(part, Block):
            return len(part.statements) or None
        if isinstance(part, Expression):
            return part.text
        return tuple(map(essence, part)) if isinstance(part, tuple) else part

    statements = [(type(each), essence(each[1:])) for each in walk(program.statements)]
    return [*statements, *(comment.text for comment in program.comments)]


def _lines(
    statements: tuple[Statement, ...], depth: int, comments: list[Position]
) -> Iterator[_Line]:
    for index, statement in enumerate(statements):
        stands_apart = isinstance(statement, Section) and (
            depth == 0 or statement.keyword in ("on", "obligation")
        )
        code = _code(statement)
        if isinstance(statement, If) and not mask(code).endswith("{"):
            # A quote that stays open would hide a brace on its line.
            yield _Line(statement.at, depth, code.removesuffix(" {"))
            yield _Line(statement.body.opened, depth, "{")
        else:
            yield _Line(statement.at, depth, code, stands_apart and index > 0)
        if isinstance(statement, If | Section):
            last = statement.body
            yield from _lines(last.statements, depth + 1, comments)
            other = statement.otherwise if isinstance(statement, If) else None
            if other and _holds_anything(other, comments):
                yield _Line(last.closed, depth, "} else {")
                yield from _lines(other.statements, depth + 1, comments)
                last = other
            yield _Line(last.closed, depth, "}")


def _holds_anything(block: Block, comments: list[Position]) -> bool:
    return bool(block.statements) or bisect(comments, block.opened) < bisect(comments, block.closed)


def _with_comments(lines: list[_Line], comments: tuple[Comment, ...]) -> Iterator[str]:
    starts = [line.at for line in lines]
    # gaps[n] holds the comments between line n - 1 and line n.
    gaps: dict[int, list[Comment]] = {}
    for comment in comments:
        gaps.setdefault(bisect(starts, comment.at), []).append(comment)
    for index, line in enumerate(lines):
        if line.blank_above:
            yield ""
        margin = _INDENT * (line.depth + line.code.startswith("}"))
        yield from (margin + comment.text for comment in gaps.get(index, ()))
        below = gaps.get(index + 1)
        trailing = f"  {below.pop(0).text}" if below and below[0].trailing else ""
        yield _INDENT * line.depth + line.code + trailing
    yield from (comment.text for comment in gaps.get(len(lines), ()))


def _code(statement: Statement) -> str:
    match statement:
        case Assign(_, keyword, name, value):
            return f"{keyword} {name} = {value.text}"
        case Say(_, keyword, Expression(text)) | Note(_, keyword, text):
            return f"{keyword} {text}"
        case Recall(_, name):
            return f"recall {name}"
        case Assert(_, condition):
            return f"assert {condition.text}"
        case If(_, condition):
            return f"if {condition.text} {{"
        case Section(_, keyword, name):
            return f"{keyword} {name} {{"
        case Call(_, tool):
            return f"call {tool}{_result_and_arguments(statement)}"
        case Send(_, agent, event):
            return f"send {agent}.{event}{_result_and_arguments(statement)}"
    return _declaration(statement)


def _declaration(statement: Approval | Policy | Capability | Approver | HandoffContract) -> str:
    match statement:
        case Approval(_, reason):
            return f"require human_approval reason {reason.text}"
        case Policy(_, effect, pattern, condition, why):
            head = "require human_approval for" if effect == "require" else effect
            when = f" when {_closed(condition.text)}" if condition else ""
            return f"{head} {pattern.text}{when}{f' reason {why.text}' if why else ''}".rstrip()
        case Capability(_, pattern, tags):
            return f"capability {pattern.text} is {', '.join(tags)}"
        case Approver(_, name, key):
            return f'approver {name} key "{key}"'
        case HandoffContract(_, target, schema):
            return f"handoff_contract {target}{f' schema {schema}' if schema else ''}"


def _result_and_arguments(statement: Call | Send) -> str:
    items = ", ".join(f"{name} = {_closed(value.text)}" for name, value in statement.arguments)
    output = f" as {statement.output}" if statement.output else ""
    return f"{output} with {items.rstrip()}" if items else output


def _closed(text: str) -> str:
    """A final backslash would hide whatever is written next, so give it a space to hide."""
    return text + " " if text.endswith("\\") and mask(text + ",").endswith('"') else text
