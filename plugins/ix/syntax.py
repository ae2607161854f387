"""The syntax tree. Nodes are named tuples, which cost far less to define than dataclasses."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

# The version of the rules' meaning. What is signed records it, and is replayed under it.
# 2 refuses misspelt values, doubts text in two Unicode forms, and lets argv() read quotes.
LANGUAGE = 2


class Position(NamedTuple):
    """A place in the source. Both numbers count from 1."""

    line: int
    column: int


# Expressions


class Literal(NamedTuple):
    value: str | int | float | bool | None


class Name(NamedTuple):
    name: str


class Unary(NamedTuple):
    operator: str  # not + -
    operand: "Node"


class Binary(NamedTuple):
    operator: str  # + - * / // %
    left: "Node"
    right: "Node"


class Logic(NamedTuple):
    operator: str  # and or
    operands: "tuple[Node, ...]"


class Compare(NamedTuple):
    """A chain such as `0 < x <= 9`. After `when`, also `in` and `not in`."""

    first: "Node"
    rest: "tuple[tuple[str, Node], ...]"


class Member(NamedTuple):
    """`a[key]`, and `a.b` as `a["b"]`. Only after `when`."""

    owner: "Node"
    key: "Node"


class ListOf(NamedTuple):
    """Only after `when`."""

    items: "tuple[Node, ...]"


class Apply(NamedTuple):
    """A function call. Only after `when`. `options` are its named arguments."""

    function: str
    arguments: "tuple[Node, ...]"
    options: "tuple[tuple[str, Node], ...]" = ()


class Malformed(NamedTuple):
    """Stands for a whole expression that is not IX. The validator reports it."""

    message: str
    hint: str = ""


Node: TypeAlias = (
    Literal | Name | Unary | Binary | Logic | Compare | Member | ListOf | Apply | Malformed
)


class Expression(NamedTuple):
    """An expression as written, and its tree. Bare text is a string `Literal`."""

    text: str
    tree: Node


# Statements


class Block(NamedTuple):
    statements: "tuple[Statement, ...]"
    opened: Position
    closed: Position


class Assign(NamedTuple):
    at: Position
    keyword: str  # let remember
    name: str
    value: Expression


class Recall(NamedTuple):
    at: Position
    name: str


class Say(NamedTuple):
    at: Position
    keyword: str  # print reply trace
    text: Expression


class Assert(NamedTuple):
    at: Position
    condition: Expression


class If(NamedTuple):
    at: Position
    condition: Expression
    body: Block
    otherwise: Block | None


class Approval(NamedTuple):
    """`require human_approval` with no `for`: a marker that blocks nothing."""

    at: Position
    reason: Expression


class Pattern(NamedTuple):
    """Tool names. `value` is a glob with its quotes removed, or a tag without its `@`."""

    text: str
    value: str
    is_tag: bool

    @property
    def target(self) -> str:
        """The pattern as records show it."""
        return self.text if self.is_tag else self.value


class Policy(NamedTuple):
    at: Position
    effect: str  # allow deny require
    pattern: Pattern
    condition: Expression | None
    reason: Expression | None


class Capability(NamedTuple):
    at: Position
    pattern: Pattern
    tags: tuple[str, ...]


class Approver(NamedTuple):
    at: Position
    name: str
    key: str  # without its quotes


class Argument(NamedTuple):
    name: str
    value: Expression


class Call(NamedTuple):
    at: Position
    tool: str
    output: str | None
    arguments: tuple[Argument, ...]


class Send(NamedTuple):
    at: Position
    agent: str
    event: str
    output: str | None
    arguments: tuple[Argument, ...]


class Section(NamedTuple):
    at: Position
    keyword: str  # agent on attempt obligation
    name: str
    body: Block


class Note(NamedTuple):
    """A line of an attempt or an obligation. It is never evaluated."""

    at: Position
    keyword: str  # purpose non_goal claim_boundary evidence_required falsify_if
    text: str


class HandoffContract(NamedTuple):
    at: Position
    target: str
    schema: str | None


Statement: TypeAlias = (
    Assign
    | Recall
    | Say
    | Assert
    | If
    | Approval
    | Policy
    | Capability
    | Approver
    | Call
    | Send
    | Section
    | Note
    | HandoffContract
)


class Comment(NamedTuple):
    at: Position
    text: str
    trailing: bool


class Program(NamedTuple):
    """A parsed contract. `source` encodes to the file's exact bytes, BOM included."""

    filename: str
    source: str
    statements: tuple[Statement, ...]
    comments: tuple[Comment, ...]


def children(statement: Statement) -> tuple[Statement, ...]:
    """The statements directly inside this one."""
    if isinstance(statement, If) and statement.otherwise:
        return statement.body.statements + statement.otherwise.statements
    return statement.body.statements if isinstance(statement, If | Section) else ()


def walk(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    """These statements and all inside them, in source order."""
    waiting = list(reversed(statements))
    while waiting:
        statement = waiting.pop()
        yield statement
        waiting.extend(reversed(children(statement)))


def sections(statements: tuple[Statement, ...], keyword: str) -> list[Section]:
    """The agents, handlers, attempts or obligations directly among these statements."""
    return [s for s in statements if isinstance(s, Section) and s.keyword == keyword]


def handlers(program: Program) -> dict[tuple[str, str], tuple[Section, Section]]:
    """Each agent and handler, by their names."""
    return {
        (agent.name, handler.name): (agent, handler)
        for agent in sections(program.statements, "agent")
        for handler in sections(agent.body.statements, "on")
    }


def expressions(statement: Statement) -> list[Expression]:
    """The expressions that running this statement evaluates. A `when` is not one of them."""
    match statement:
        case Assign(value=only) | Say(text=only) | Assert(condition=only) | If(condition=only):
            return [only]
        case Approval(reason=reason) | Policy(reason=reason):
            return [reason] if reason else []
        case Call(arguments=arguments) | Send(arguments=arguments):
            return [argument.value for argument in arguments]
    return []


def nodes(tree: Node) -> Iterator[Node]:
    """Every node of an expression."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(operands(node))


def operands(node: Node) -> tuple[Node, ...]:
    """The nodes directly inside this one."""
    if type(node) is Literal or type(node) is Name:  # Most are, and `match` is slow to say so.
        return ()
    match node:
        case Binary(_, left, right) | Member(left, right):
            return left, right
        case Compare(first, rest):
            return first, *(operand for _, operand in rest)
        case Logic(_, parts) | ListOf(parts) | Apply(_, parts):
            return parts
        case Unary(_, operand):
            return (operand,)
    return ()
