"""The starting variables of a run: reading `--input`, and checking any that are given."""

import ast
from collections.abc import Iterable, Mapping
from typing import Any

from ix import limits
from ix.errors import IXError, StatementError, quoted
from ix.expressions import CONSTANTS, RESERVED, check_scalar, parse_python
from ix.scanner import mask
from ix.values import check_length, size


def parse_inputs(pairs: Iterable[str]) -> dict[str, Any]:
    """Read `--input NAME=VALUE` options. Raises `IXError`."""
    inputs = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise IXError(f"--input {quoted(pair)} must have the form NAME=VALUE")
        inputs[name] = _input_value(text)
    check_inputs(inputs)
    return inputs


def check_inputs(inputs: Mapping[str, Any]) -> None:
    """Inputs have usable names, and values that JSON can hold within the limits."""
    for name, value in inputs.items():
        try:
            if name in RESERVED:
                raise StatementError("that name is a constant")
            if not name.replace("_", "a").isalnum() or name[0].isdigit():
                raise StatementError("a name is letters, digits and _, and starts with no digit")
            _check_value(value, depth=0)
            check_length(size(value))
        except StatementError as error:
            raise IXError(f"bad input {quoted(name)}: {error.message}") from None
    if sum(map(size, inputs.values())) > limits.RUN_TEXT:
        raise IXError(f"the inputs hold more than {limits.RUN_TEXT // 2**20} Mi characters")


def _input_value(text: str) -> Any:
    if text.lower() in CONSTANTS:
        return CONSTANTS[text.lower()]
    try:
        python = None if "#" in mask(text) else parse_python(text)
        if python is not None:
            value = ast.literal_eval(python)
            _check_value(value, depth=0)
            return value
    except (StatementError, ValueError, TypeError, OverflowError, RecursionError):
        pass
    return text


def _check_value(value: object, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth == limits.NESTING:
            raise StatementError(f"it is nested more than {limits.NESTING} deep")
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise StatementError("the keys of a mapping must be text")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(item, depth + 1)
    elif isinstance(value, str | int | float | None):
        check_scalar(value)
    else:
        raise StatementError(f"JSON cannot hold a {type(value).__name__}")
