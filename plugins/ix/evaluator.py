"""Evaluates expressions and fills placeholders. It sees variables and memory, and nothing else."""

from itertools import chain
from typing import Any

from ix import values
from ix.budget import Budget
from ix.errors import StatementError, did_you_mean, quoted
from ix.expressions import CONSTANTS
from ix.syntax import Binary, Compare, Literal, Logic, Name, Node, Unary

Variables = dict[str, Any]

_LEAVES = (Literal, Name)


class Evaluator:
    """Serves one run."""

    def __init__(self, memory: Variables, budget: Budget) -> None:
        self._memory = memory
        self._budget = budget
        self._strings: dict[str, str] = {}

    def value(self, node: Node, variables: Variables) -> Any:
        """Placeholders stay as they are. One frame a level keeps 500 operators on the stack."""
        result: Any
        if type(node) is Literal:  # Several times faster than `match`.
            result = self._string(node.value) if type(node.value) is str else node.value
        elif type(node) is Name:
            result = self._look_up(node.name, variables)
        elif type(node) is Binary:
            left = self.value(node.left, variables)
            held = 0 if type(node.right) in _LEAVES else self._budget.set_aside(left)
            right = self.value(node.right, variables)
            self._budget.hold(-held)
            result = values.arithmetic(node.operator, left, right)
        elif type(node) is Unary:
            result = self.value(node.operand, variables)
            result = not result if node.operator == "not" else values.signed(node.operator, result)
        elif type(node) is Logic:
            for operand in node.operands:
                if (result := bool(self.value(operand, variables))) == (node.operator == "or"):
                    break
        elif type(node) is Compare:
            latest = self.value(node.first, variables)
            for sign, operand in node.rest:
                earlier = latest
                held = 0 if type(operand) in _LEAVES else self._budget.set_aside(earlier)
                latest = self.value(operand, variables)
                self._budget.hold(-held)
                if not (result := values.compare(sign, earlier, latest)):
                    break
        return self._budget.handle(result)

    def filled(self, node: Node, variables: Variables) -> Any:
        """The value, with its live placeholders filled in one pass."""
        value = self.value(node, variables)
        if not isinstance(value, values.Template):
            return value
        self._budget.work(len(value) // 64)
        pieces: list[str] = []
        start = length = 0
        for hole in values.PLACEHOLDER.finditer(value.live):
            filling = str(self._budget.handle(self._look_up(hole[1], variables)))
            length += hole.start() - start + len(filling)
            values.check_length(length)
            pieces += (value[start : hole.start()], filling)
            start = hole.end()
        values.check_length(length + len(value) - start)
        return "".join(pieces) + value[start:]

    def _string(self, literal: str) -> str:
        if literal not in self._strings:
            self._strings[literal] = values.from_source(literal)
        return self._strings[literal]

    def _look_up(self, name: str, variables: Variables) -> Any:
        if name in variables:
            return variables[name]
        if name in self._memory:
            return self._memory[name]
        hint = did_you_mean(name, chain(CONSTANTS, variables, self._memory))
        hint = hint or "set it with 'let' or --input; if it is text, put it in quotes"
        raise StatementError(f"unknown name {quoted(name)}", hint)
