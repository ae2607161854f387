"""Faults in how control and values flow: endless handoffs, and names that nothing sets."""

from collections.abc import Iterable, Iterator

from ix.assurance.reach import Handler, Site
from ix.assurance.report import FAIL, WARN, Check
from ix.errors import quoted
from ix.syntax import (
    Assert,
    Assign,
    Binary,
    Call,
    If,
    Literal,
    Name,
    Node,
    Position,
    Program,
    Recall,
    Section,
    Send,
    Statement,
    expressions,
    handlers,
    nodes,
    walk,
)
from ix.values import PLACEHOLDER

_MOST_NAMED = 10


def cycles(sites: Iterable[Site]) -> Iterator[Check]:
    """One check for each send that closes a loop with no branch in it."""
    sends: dict[Handler, dict[tuple[str, str], Send]] = {}
    for send, sender, _, in_branch, _ in sites:
        if isinstance(send, Send) and not in_branch:
            sends.setdefault(sender, {}).setdefault((send.agent, send.event), send)
    seen: set[Handler] = set()
    for start in filter(None, sends):
        if start not in seen:
            yield from _loops_from(start, sends, seen)


def _loops_from(
    start: tuple[str, str], sends: dict[Handler, dict[tuple[str, str], Send]], seen: set[Handler]
) -> Iterator[Check]:
    path, places, untried = [start], {start: 0}, [iter(sends[start].items())]
    while path:
        target, send = next(untried[-1], (None, None))
        if target is None or send is None:
            seen.add(path[-1])
            del places[path.pop()], untried[-1]
        elif target in places:
            first = places[target]
            loop = [".".join(each)[:200] for each in path[first : first + _MOST_NAMED]]
            skipped = ["..."] if len(path) - first > _MOST_NAMED else []
            message = f"These handoffs never end: {' -> '.join([*loop, *skipped, loop[0]])}."
            yield Check("handoff.cycle", FAIL, message, {"cycle": loop}, send.at)
        elif target not in seen:
            places[target] = len(path)
            path.append(target)
            untried.append(iter(sends.get(target, {}).items()))


def never_remembered(program: Program) -> Iterator[Check]:
    statements = _runnable(program)
    remembered = {s.name for s in statements if isinstance(s, Assign) and s.keyword == "remember"}
    for recall in statements:
        if isinstance(recall, Recall) and recall.name not in remembered:
            message = f"{quoted(recall.name)} is recalled, but nothing remembers it."
            yield Check("memory.never_set", FAIL, message, {"name": recall.name}, recall.at)


def unset_names(program: Program, inputs: Iterable[str]) -> Iterator[Check]:
    statements = _runnable(program)
    known = {*inputs, *(name for statement in statements for name in _names_set(statement))}
    unset = sorted(
        (at, name)
        for at, name in (*_names_read(statements), *_placeholders_filled(statements))
        if name not in known
    )
    if names := sorted({name for _, name in unset}):
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        message = f"Nothing sets {', '.join(map(quoted, names[:_MOST_NAMED]))}{more}: use --input."
        yield Check("inputs.required", WARN, message, {"names": names}, unset[0][0])


def _runnable(program: Program) -> list[Statement]:
    top_level = (each for each in program.statements if not isinstance(each, Section))
    return list(walk((*top_level, *(handler for _, handler in handlers(program).values()))))


def _names_set(statement: Statement) -> Iterator[str]:
    if isinstance(statement, Assign | Recall):
        yield statement.name
    if isinstance(statement, Call | Send) and statement.output:
        yield statement.output
    if isinstance(statement, Send):
        yield from (argument.name for argument in statement.arguments)


def _names_read(statements: list[Statement]) -> Iterator[tuple[Position, str]]:
    for statement in statements:
        for expression in expressions(statement):
            yield from ((statement.at, n.name) for n in nodes(expression.tree) if type(n) is Name)


def _placeholders_filled(statements: list[Statement]) -> Iterator[tuple[Position, str]]:
    """A placeholder is read only if its string can reach a place where text is filled."""
    stored: dict[str, list[tuple[Position, Node]]] = {}
    filled: list[tuple[Position, Node]] = []
    for statement in statements:
        trees = [(statement.at, expression.tree) for expression in expressions(statement)]
        if isinstance(statement, Assign):
            stored.setdefault(statement.name, []).extend(trees)
        elif not isinstance(statement, Assert | If):
            filled += trees
    while filled:
        match filled.pop():
            case at, Literal(str(text)):
                yield from ((at, name) for name in PLACEHOLDER.findall(text))
            case at, Binary(_, left, right):
                filled += [(at, left), (at, right)]
            case _, Name(name):
                filled += stored.pop(name, [])
