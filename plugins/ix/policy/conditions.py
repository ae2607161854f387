"""Turns the tree of a valid `when` condition into a function of a frame."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ix.policy import combinators, functions, strict
from ix.policy.definitions import HISTORY_FUNCTIONS, Definitions
from ix.policy.errors import ConditionError
from ix.policy.filing import Filing
from ix.policy.frame import Call, Evaluate, Frame, in_both_forms
from ix.policy.history import CALLS, LATEST, TALLY, Question
from ix.policy.on_text import ON_TEXT, ON_TEXT_IN_LANGUAGE_1
from ix.policy.questions import SESSION, amount_and_test, pattern_of, seconds_in
from ix.policy.totals import exactly
from ix.syntax import (
    Apply,
    Binary,
    Compare,
    ListOf,
    Literal,
    Logic,
    Member,
    Name,
    Node,
    Unary,
    nodes,
    operands,
)


class Condition(NamedTuple):
    """`size` is the steps that it takes, loops and long values aside. `fields` are those named."""

    holds: Evaluate
    size: int
    reads_arguments: bool
    questions: tuple[Question, ...]
    fields: frozenset[str]
    values: tuple[str | int | float | bool, ...]
    reads_definition: bool


def compile_condition(tree: Node, known: Definitions) -> Condition:
    found = list(nodes(tree))
    compiler = _Compiler(known)
    for node in reversed(found):  # Children first, so that depth needs no recursion.
        compiler.add(node)
    keys = (compiler.constant(node.key) for node in found if isinstance(node, Member))
    return Condition(
        compiler.whole(compiler.test(tree, "the condition")),
        len(found),
        "args" in compiler.reads[id(tree)],
        tuple(compiler.questions),
        frozenset(key.value for key in keys if key and isinstance(key.value, str)),
        tuple(compiler.values(found)),
        any(isinstance(node, Apply) and node.function == "changed" for node in found),
    )


def _arguments(call: Call) -> Mapping[str, Any]:
    if call.args is None:
        raise ConditionError("the arguments are not a JSON object")
    return call.args


_NAMES: dict[str, Evaluate] = {
    "tool": lambda frame: frame.call.tool,
    "args": lambda frame: _arguments(frame.call),
    "item": lambda frame: frame.item,
    "prev": lambda frame: {"tool": frame.prev.tool, "args": _arguments(frame.prev)},
    "session": lambda frame: frame.call.session,
    "user": lambda frame: frame.call.user,
}


class _Compiler:
    def __init__(self, known: Definitions) -> None:
        self._known = known
        self._done: dict[int, Evaluate] = {}
        self._sizes: dict[int, int] = {}
        self.reads: dict[int, tuple[str, ...]] = {}  # Of `_NAMES`, less an `item` that is bound.
        self.questions: list[Question] = []

    def add(self, node: Node) -> None:
        size, reads = 1, set()
        if type(node) is Name and node.name not in self._known.constants:
            reads.add(node.name)
        for place, operand in enumerate(operands(node)):
            binds_item = place == 1 and type(node) is Apply and node.function == "each"
            size += self._sizes[id(operand)]
            reads.update(n for n in self.reads[id(operand)] if not (binds_item and n == "item"))
        self._sizes[id(node)], self.reads[id(node)] = size, tuple(reads)
        self._done[id(node)] = self._compile(node)

    def constant(self, node: Node) -> Literal | None:
        if isinstance(node, Name) and node.name in self._known.constants:
            return Literal(self._known.constants[node.name])
        return node if isinstance(node, Literal) else None

    def values(self, found: list[Node]) -> Iterator[str | int | float | bool]:
        """The constants among these nodes, but for null, field names and tool patterns."""
        labels = {id(node.key) for node in found if isinstance(node, Member)}
        for node in found:
            if isinstance(node, Apply) and node.function in HISTORY_FUNCTIONS:
                labels.add(id(node.arguments[0]))
            elif (literal := self.constant(node)) and id(node) not in labels:
                yield from () if literal.value is None else (literal.value,)

    def test(self, node: Node, what: str) -> Evaluate:
        evaluate = self._done[id(node)]
        if isinstance(node, Compare | Logic):
            return evaluate
        return lambda frame: strict.boolean(evaluate(frame), what)

    def whole(self, evaluate: Evaluate) -> Evaluate:
        return evaluate if self._known.language == 1 else in_both_forms(evaluate)

    def _compile(self, node: Node) -> Evaluate:
        if literal := self.constant(node):
            value = literal.value
            return lambda _: value
        match node:
            case Name(name):
                return _NAMES[name]
            case Unary(sign, operand):
                return combinators.unary(sign, self._done[id(operand)])
            case Binary(sign, left, right):
                first, second = self._done[id(left)], self._done[id(right)]
                return lambda frame: strict.calculate(sign, first(frame), second(frame), frame)
            case Logic(word, tests):
                return combinators.logic(
                    word, [self.test(o, f"an operand of '{word}'") for o in tests]
                )
            case Compare():
                return self._compare(node)
            case Member():
                return self._member(node)
            case ListOf(items):
                parts = [self._done[id(item)] for item in items]
                return lambda frame: [part(frame) for part in parts]
            case Apply():
                return self._apply(node)
        raise ValueError("only a valid condition can be compiled")

    def _compare(self, node: Compare) -> Evaluate:
        first, left, links = self._done[id(node.first)], node.first, []
        for sign, right in node.rest:
            written = [left, right]
            if sign.endswith("in") and isinstance(right, ListOf):
                written += right.items
            has_null = any((c := self.constant(n)) and c.value is None for n in written)
            table = strict.WITH_WRITTEN_NULL if has_null else strict.COMPARISONS
            links.append((table[sign], self._done[id(right)]))
            left = right

        def compare(frame: Frame) -> bool:
            value = first(frame)
            for holds, following in links:
                if not holds(value, value := following(frame), frame):
                    return False
            return True

        return compare

    def _member(self, node: Member) -> Evaluate:
        match node:
            case Member(Name("prev"), Literal("tool" | "session" | "user" as field)):
                return lambda frame: getattr(frame.prev, field)  # Known even if `args` are not.
        owner, key, name = self._done[id(node.owner)], self._done[id(node.key)], _name(node.owner)
        return lambda frame: strict.member(owner(frame), key(frame), name, frame)

    def _apply(self, node: Apply) -> Evaluate:
        if node.function == "changed":
            return lambda frame: frame.call.changed
        name, first = node.function, self._done[id(node.arguments[0])]
        if name in HISTORY_FUNCTIONS:
            return self._question(node)
        if name == "each":
            test = self.test(node.arguments[1], "the condition of each()")
            return combinators.for_each(first, test, self._sizes[id(node.arguments[1])])
        if name == "has":
            return combinators.has_field(first)
        if name == "len":
            return lambda frame: strict.length(first(frame))
        texts = [self._text(name, argument) for argument in node.arguments]
        function = (ON_TEXT_IN_LANGUAGE_1 if self._known.language == 1 else ON_TEXT)[name]
        if len(texts) == 1:
            return lambda frame: function(frame, texts[0](frame))
        return lambda frame: function(frame, texts[0](frame), texts[1](frame))

    def _text(self, function: str, node: Node) -> Evaluate:
        evaluate, what = self._done[id(node)], f"{_name(node)} in {function}()"
        if function not in ("path", "within"):
            return lambda frame: strict.text(evaluate(frame), what, frame)
        # Gates that share a history may differ in --cwd. Each call's paths keep their own.
        is_present = "args" in self.reads[id(node)]

        def resolve(frame: Frame) -> str:
            text = strict.text(evaluate(frame), what, frame)
            frame.spend(text.count("/"))
            return frame.read(functions.path(text, (frame.call if is_present else frame.prev).cwd))

        return resolve

    def _question(self, node: Apply) -> Evaluate:
        name, pattern = node.function, pattern_of(node)
        patterns = self._known.tags[pattern[1:]] if pattern.startswith("@") else [pattern]
        reads = {read for given in node.arguments[1:] for read in self.reads[id(given)]}
        keeping = LATEST if name == "last" else CALLS if reads - {"prev"} else TALLY
        options = {
            key: value.value for key, given in node.options if (value := self.constant(given))
        }
        question = Question(
            tuple(patterns),
            self.whole(self._share(node)) if keeping == TALLY else self._share(node),
            self._sizes[id(node)],
            keeping,
            str(options.get("scope", SESSION)),
            seconds_in(options.get("window")),
            self._filing(node) if keeping == CALLS else None,
        )
        self.questions.append(question)
        if name in ("count", "sum"):
            return lambda frame: frame.history.answer(question, frame)
        return lambda frame: frame.history.answer(question, frame) > 0

    def _filing(self, node: Apply) -> Filing | None:
        """Language 1 visited every call, and its count of steps could decide one."""
        _, test = amount_and_test(node)
        while isinstance(test, Logic) and test.operator == "and":
            test = test.operands[0]
        match test:
            case Compare(left, (("==", right),)) if self._known.language > 1:
                for earlier, present in ((left, right), (right, left)):
                    if self.reads[id(earlier)] == ("prev",) and self._is_of_present(present):
                        return Filing(self._done[id(earlier)], self._done[id(present)])
        return None

    def _is_of_present(self, node: Node) -> bool:
        """A path that does not come from `args` is joined to the earlier call's folder."""
        paths = (
            given
            for each in nodes(node)
            if isinstance(each, Apply) and each.function in ("path", "within")
            for given in each.arguments
        )
        reads = self.reads[id(node)]
        return (
            bool(reads) and "prev" not in reads and all("args" in self.reads[id(p)] for p in paths)
        )

    def _share(self, node: Apply) -> Evaluate:
        """What one earlier call adds to the answer."""
        amount, condition = amount_and_test(node)
        holds: Evaluate = lambda _: True  # noqa: E731
        if condition is not None:
            holds = self.test(condition, f"the condition of {node.function}()")
        if amount is None:
            return lambda frame: int(holds(frame))
        value, what = self._done[id(amount)], f"{_name(amount)} in sum()"
        return lambda frame: exactly(strict.number(value(frame), what)) if holds(frame) else 0


def _name(node: Node) -> str:
    """How a message refers to a value."""
    match node:
        case Name(name):
            return name
        case Member(Name(name), Literal(str(field))):
            return f"{name}.{field}"
        case Member(Member(Name(name), Literal(str(outer))), Literal(str(field))):
            return f"{name}.{outer}.{field}"
        case Apply(function):
            return f"the result of {function}()"
    return "a value"
