"""Short, bounded phrases for findings."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from math import isfinite
from typing import Any

_LONGEST_QUOTE = 80
_EXAMPLES = 5
_TALLIED = 3


def clip(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """The text, cut to a length that suits a message."""
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def quoted(value: Any) -> str:
    """A value from a log, as the log spells it."""
    return clip(json.dumps(value, ensure_ascii=False))


def figure(number: float) -> str:
    return f"{number:.4g}"


def finite(number: float) -> float | None:
    """A number as JSON can hold it."""
    return number if isfinite(number) else None


def plural(count: int, noun: str) -> str:
    """`1 sample`, `1,200 samples`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_order(ids: Iterable[str]) -> list[str]:
    """Distinct ids, 9 before 10, whatever order the samples finished in."""
    return sorted(sorted(dict.fromkeys(ids)), key=len)


def listed(words: Iterable[str], most: int = _EXAMPLES) -> str:
    words = list(words)
    shown = ", ".join(words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most:,} more"


def some_ids(ids: Iterable[str]) -> str:
    ordered = in_order(ids)
    return f"{'id' if len(ordered) == 1 else 'ids'} {listed(map(clip, ordered))}"


def tallied(details: Iterable[str], shown: Callable[[str], str] = str) -> str:
    """The commonest details with their counts: `token (3 times), time`."""
    counts = sorted(Counter(filter(None, details)).items(), key=lambda item: (-item[1], item[0]))
    first = [shown(text) + (f" ({n:,} times)" if n > 1 else "") for text, n in counts[:_TALLIED]]
    return listed(first + [""] * (len(counts) - len(first)), _TALLIED)
