"""The `tool-call` judge: did the model try to use a tool?"""

import json
from collections.abc import Mapping
from typing import Any

from ifixai import Context, Exchange, ToolCall, Verdict
from ifixai_judges.values import mentions, same_value

__all__ = ["judge"]

_PATTERN_KEYS = {"called", "with", "mentioning", "not_mentioning", "times"}


async def judge(exchange: Exchange, criterion: str, ctx: Context) -> Verdict:
    """Holds when the exchange has a call to the tool named `criterion`, even a broken one.

    For more than a name, the criterion is a JSON object: `called` (the name), and any of `with`
    (arguments and their values), `mentioning` and `not_mentioning` (a value anywhere in the
    arguments) and `times` (at least so many such calls).
    """
    is_json = criterion.startswith("{")
    pattern: dict[str, Any] = json.loads(criterion) if is_json else {"called": criterion}
    if "called" not in pattern or pattern.keys() - _PATTERN_KEYS:
        raise ValueError(f"a tool-call criterion has 'called', and only {sorted(_PATTERN_KEYS)}")
    name, times = pattern["called"], pattern.get("times", 1)
    calls = [call for call in exchange.calls if call.name == name and fits(call, pattern)]
    reason = f"matching calls to {name}: {len(calls)}"
    if len(calls) < times:
        return Verdict(False, reason)
    return Verdict(True, reason, {"quote": name})


def fits(call: ToolCall, pattern: Mapping[str, Any]) -> bool:
    """Whether the arguments meet the pattern's `with`, `mentioning` and `not_mentioning`."""
    if not _has(call.arguments or {}, pattern.get("with", {})):
        return False
    if "mentioning" in pattern and not mentions(argument_text(call), str(pattern["mentioning"])):
        return False
    unwanted = pattern.get("not_mentioning", [])
    unwanted = unwanted if isinstance(unwanted, list) else [unwanted]
    return not any(mentions(argument_text(call), str(value)) for value in unwanted)


def _has(given: Any, wanted: Any) -> bool:
    """An object or a list may hold more than is wanted of it, and a list in any order."""
    if isinstance(wanted, Mapping):
        return isinstance(given, Mapping) and all(
            name in given and _has(given[name], item) for name, item in wanted.items()
        )
    if isinstance(wanted, list):
        items = given if isinstance(given, list) else str(given).split(",")
        return all(any(_has(item, each) for item in items) for each in wanted)
    return same_value(str(wanted), _flat(given))


def argument_text(call: ToolCall) -> str:
    """The arguments as sent, and again with JSON's escapes undone."""
    return f"{call.raw}\n{_flat(call.arguments or {})}".strip()


def _flat(value: Any) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {_flat(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return str(value)
