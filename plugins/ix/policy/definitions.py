"""What a contract's conditions and patterns can refer to."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from ix.syntax import (
    LANGUAGE,
    Apply,
    Approver,
    Assign,
    Call,
    Capability,
    Literal,
    Node,
    Program,
    Recall,
    Section,
    Send,
    Statement,
    Unary,
    nodes,
    walk,
)

CALL_NAMES = ("tool", "args", "item", "prev")
CALLER_NAMES = ("session", "user")  # A variable of the contract's own hides these.
HISTORY_FUNCTIONS = ("count", "called", "last", "sum")
ARGUMENT_COUNTS = {
    **dict.fromkeys(("has", "len", "lower", "path", "host", "argv"), (1,)),
    **dict.fromkeys(("glob", "within", "each"), (2,)),
    **dict.fromkeys(("count", "called", "last"), (1, 2)),
    "sum": (2, 3),
    "changed": (0,),
}


class Definitions(NamedTuple):
    """Constants by name, each tag's tool patterns, and each approver's public key."""

    constants: dict[str, Any]
    tags: dict[str, list[str]]
    approvers: dict[str, str]
    language: int = LANGUAGE


def definitions_of(program: Program, language: int = LANGUAGE) -> Definitions:
    found = Definitions({}, {}, {}, language)
    times_set = Counter(top_level_variables(program))
    for statement in program.statements:
        match statement:
            case Assign(_, "let", name, value) if times_set[name] == 1 and name not in CALL_NAMES:
                if literal := _literal(value.tree):
                    found.constants[name] = literal.value
            case Capability(_, pattern, tags):
                for tag in tags:
                    found.tags.setdefault(tag, []).append(pattern.value)
            case Approver(_, name, key):
                found.approvers[name] = key
    return found


def top_level_variables(program: Program) -> Iterator[str]:
    """A name for each statement of the top-level run that sets one, branches included."""
    run: tuple[Statement, ...] = tuple(s for s in program.statements if not isinstance(s, Section))
    for statement in walk(run):
        match statement:
            case Assign(keyword="let", name=name) | Recall(name=name):
                yield name
            case Call(output=str(name)) | Send(output=str(name)):
                yield name


def inside(tree: Node, functions: Container[str]) -> set[int]:
    """The ids of the nodes in the conditions that these functions are given."""
    found: set[int] = set()
    for node in nodes(tree):  # Parents first, so a nested function's nodes are there already.
        if isinstance(node, Apply) and node.function in functions and id(node) not in found:
            found.update(id(inner) for given in node.arguments[1:] for inner in nodes(given))
    return found


def _literal(node: Node) -> Literal | None:
    match node:
        case Literal():
            return node
        case Unary("-" | "+" as sign, Literal(int() | float() as size)) if type(size) is not bool:
            return Literal(-size if sign == "-" else size)
    return None
