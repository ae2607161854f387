"""The parts of a condition that are built from other parts."""

from ix.policy import strict
from ix.policy.errors import MissingField
from ix.policy.frame import Evaluate, Frame


def unary(sign: str, operand: Evaluate) -> Evaluate:
    if sign == "not":
        return lambda frame: not strict.boolean(operand(frame), "the operand of 'not'")
    return lambda frame: strict.signed(sign, operand(frame))


def logic(word: str, tests: list[Evaluate]) -> Evaluate:
    decisive = word == "or"

    def combine(frame: Frame) -> bool:
        for test in tests:
            if test(frame) == decisive:
                return decisive
        return not decisive

    return combine


def for_each(source: Evaluate, test: Evaluate, size: int) -> Evaluate:
    def each(frame: Frame) -> bool:
        items = source(frame)
        if type(items) is not list:
            raise strict.wrong_type("the first argument of each()", strict.LIST, items)
        frame.spend(size * len(items))
        outer, holds = frame.item, True
        try:
            for frame.item in items:  # All of them: an error counts wherever it stands.
                holds &= test(frame)
        finally:
            frame.item = outer
        return bool(holds)

    return each


def has_field(field: Evaluate) -> Evaluate:
    def has(frame: Frame) -> bool:
        try:
            field(frame)
        except MissingField:
            return False
        return True

    return has
