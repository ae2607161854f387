"""Finds every error that a parsed contract has before anything runs."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ix.errors import ContractError, Diagnostic, quoted
from ix.expressions import RESERVED, declared_text
from ix.syntax import (
    LANGUAGE,
    Approval,
    Approver,
    Assign,
    Call,
    Capability,
    HandoffContract,
    Malformed,
    Note,
    Policy,
    Position,
    Program,
    Recall,
    Section,
    Send,
    Statement,
    children,
    expressions,
    walk,
)

_TOP = "top level"
_HOMES = {
    "agent": _TOP,
    "attempt": _TOP,
    "on": "agent",
    "purpose": "attempt",
    "non_goal": "attempt",
    "claim_boundary": "attempt",
    "handoff_contract": "attempt",
    "obligation": "attempt",
    "evidence_required": "obligation",
    "falsify_if": "obligation",
}
_CONTENTS = {
    "attempt": "purpose, non_goal, claim_boundary, require human_approval, handoff_contract"
    " and obligation",
    "obligation": "evidence_required and falsify_if",
}


def require_valid(program: Program, language: int = LANGUAGE) -> Program:
    """The program itself, or a `ContractError` that holds all of its errors."""
    if found := validate(program, language):
        raise ContractError(program.filename, program.source, found)
    return program


def validate(program: Program, language: int = LANGUAGE) -> list[Diagnostic]:
    """The errors, in source order."""
    found = list(_block(program.statements, _TOP))
    if any(map(_needs_policy_check, walk(program.statements))):
        from ix.policy.checks import policy_problems

        found += policy_problems(program, language)
    return sorted(found, key=lambda problem: problem.at)


def _needs_policy_check(statement: Statement) -> bool:
    if isinstance(statement, Policy):
        is_plain = statement.pattern.text == statement.pattern.value  # No tag, and no quotes.
        return bool(statement.condition or not is_plain or statement.effect == "require")
    return isinstance(statement, Capability | Approver)


def _block(statements: tuple[Statement, ...], place: str) -> Iterator[Diagnostic]:
    yield from _repeats(statements)
    for statement in statements:
        if problem := _misplaced(statement, place):
            yield Diagnostic(statement.at, problem)
        elif place in _CONTENTS:
            yield from _declaration(statement)
        if place not in _CONTENTS:
            yield from _malformed(statement)
            yield from _names(statement)
        if inner := children(statement):
            yield from _block(inner, statement.keyword if isinstance(statement, Section) else "if")
        elif isinstance(statement, Section) and statement.keyword in _CONTENTS:
            yield Diagnostic(statement.at, f"{statement.keyword} {quoted(statement.name)} is empty")


def _misplaced(statement: Statement, place: str) -> str:
    if isinstance(statement, Section | Note | HandoffContract):
        keyword = getattr(statement, "keyword", "handoff_contract")
        home = _HOMES[keyword]
        where = "at top level" if home == _TOP else f"directly inside an '{home}'"
        name = f" {statement.name[:120]}" if isinstance(statement, Section) else ""
        return "" if home == place else f"'{keyword}{name}' must be {where}"
    if place in _CONTENTS and not (place == "attempt" and isinstance(statement, Approval)):
        return f"an {place} holds only {_CONTENTS[place]}"
    return ""


def _repeats(statements: tuple[Statement, ...]) -> Iterator[Diagnostic]:
    first: dict[tuple[str, str], Position] = {}
    for statement in statements:
        match statement:
            case Section(at, keyword, name) | Note(at, "evidence_required" as keyword, name):
                if (earlier := first.setdefault((keyword, name), at)) != at:
                    what = "event" if keyword == "on" else keyword
                    hint = f"the first is on line {earlier.line}"
                    yield Diagnostic(at, f"{what} {quoted(name)} is repeated", hint)


def _declaration(statement: Statement) -> Iterator[Diagnostic]:
    match statement:
        case Note(at, keyword, text) if keyword != "falsify_if" and not declared_text(text).strip():
            yield Diagnostic(at, f"the text of '{keyword}' is blank")
        case Approval(at, reason) if not declared_text(reason.text).strip():
            yield Diagnostic(at, "the reason for 'require human_approval' is blank")


def _malformed(statement: Statement) -> Iterator[Diagnostic]:
    found = expressions(statement)
    if isinstance(statement, Policy) and statement.condition:
        found.insert(0, statement.condition)
    for text, tree in found:
        if isinstance(tree, Malformed):
            yield Diagnostic(statement.at, f"{tree.message}: {quoted(text)}", tree.hint)


def _names(statement: Statement) -> Iterator[Diagnostic]:
    names: Iterable[str | None] = ()
    if isinstance(statement, Assign | Recall):
        names = [statement.name]
    elif isinstance(statement, Call | Send):
        given = Counter(name for name, _ in statement.arguments)
        for name in (name for name, times in given.items() if times > 1):
            yield Diagnostic(statement.at, f"argument {quoted(name)} is given twice")
        names = [statement.output, *sorted(given)]
    for used in names:
        if used in RESERVED:
            yield Diagnostic(statement.at, f"'{used}' is a constant, and cannot be used as a name")
