"""The built-in tools. None has a side effect."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from ix.errors import StatementError, did_you_mean, quoted
from ix.values import check_length


class Tool(NamedTuple):
    """`apply` gets the text form of the first of `parameters` that the call gives."""

    parameters: tuple[str, ...]
    apply: Callable[[str], str | int]


def _sha256(text: str) -> str:
    from hashlib import sha256  # Loads OpenSSL, which `ix check` has no time for.

    return sha256(text.encode()).hexdigest()


_TEXT_FIRST = ("text", "message", "value")
TOOLS = {
    "tool.echo": Tool(("message", "value", "text"), str),
    "tool.upper": Tool(_TEXT_FIRST, str.upper),
    "tool.lower": Tool(_TEXT_FIRST, str.lower),
    "tool.length": Tool(_TEXT_FIRST, len),
    "tool.sha256": Tool(_TEXT_FIRST, _sha256),
}


def call_tool(name: str, arguments: Mapping[str, Any]) -> str | int:
    if name not in TOOLS:
        raise StatementError(f"unknown tool {quoted(name)}", tool_hint(name))
    if problem := missing_argument(name, arguments):
        raise StatementError(problem)
    parameters, apply = TOOLS[name]
    result = apply(str(next(arguments[each] for each in parameters if each in arguments)))
    if isinstance(result, str):
        check_length(len(result))  # A change of case can lengthen text.
    return result


def missing_argument(name: str, given: Collection[str]) -> str:
    """Why a built-in tool cannot work with these argument names, or ""."""
    parameters = TOOLS[name].parameters
    if any(parameter in given for parameter in parameters):
        return ""
    return f"'{name}' needs one of the arguments {', '.join(parameters)}"


def tool_hint(name: str) -> str:
    return did_you_mean(name, TOOLS) or f"the built-in tools are {', '.join(TOOLS)}"
