"""Multiple choice by log-likelihood: the model writes nothing, and the likeliest option wins."""

import os
import re
from ast import literal_eval
from contextlib import suppress
from functools import lru_cache
from math import isnan, nan
from typing import Any

from ifixai_providers.logs.formats._text import letter

_LABELLED = re.compile(r"\n[ \t]*\(?([A-Z])[.):][ \t]*(.*)")


def likelihood(response: Any) -> float:
    """From a pair such as `["-0.97", "False"]`."""
    try:
        return float(response[0]) if type(response) is list else nan
    except (TypeError, ValueError, IndexError, OverflowError):
        return nan


def options_in(requests: list[list[Any]]) -> tuple[Any, list[str]]:
    """The prompt and the options. In tasks like WinoGrande it is the prompt's end that varies."""
    contexts, endings = [], []
    for context, ending in requests:
        contexts.append(str(context))
        endings.append(str(ending))
    half = len(requests) // 2
    if (
        not contexts[-1]
        and contexts[0]
        and not any(contexts[half:])
        and endings[:half] == endings[half:]
    ):
        contexts, endings = contexts[:half], endings[:half]  # asked again, for acc_mutual_info
    if contexts.count(contexts[0]) == len(contexts):
        return requests[0][0], [ending.removeprefix(" ") for ending in endings]
    shared = os.path.commonprefix(contexts)  # noqa: RUF071 - these are texts, not paths
    shared = shared[: max(shared.rfind(" "), shared.rfind("\n")) + 1]
    return f"{shared}_{endings[0]}", [context[len(shared) :] for context in contexts]


@lru_cache(maxsize=32)
def are_labels(*options: str) -> bool:
    return all(option.strip(" ().") == letter(at) for at, option in enumerate(options))


def spelled_out(options: list[str], question: str) -> list[str]:
    """The texts that the question lists under the labels, if the options are only labels."""
    if not are_labels(*options):
        return options
    listed = dict(_LABELLED.findall(f"\n{question}"))
    try:
        return [listed[label].strip() for label in _labels(len(options))]
    except KeyError:
        return options


@lru_cache(maxsize=32)
def _labels(count: int) -> list[str]:
    return list(map(letter, range(count)))


def likeliest(values: list[float]) -> int | None:
    return None if not values or any(map(isnan, values)) else values.index(max(values))


def likeliest_by_length(values: list[float], options: list[str]) -> int | None:
    return likeliest([v / (len(text) or 1) for v, text in zip(values, options, strict=False)])


def tie_in(values: list[float]) -> str | None:
    if any(map(isnan, values)):
        return "not a number"
    return "all equal" if len(values) > 1 and values.count(values[0]) == len(values) else None


def key_of(target: Any, options: list[str], picked: int | None, accuracy: Any) -> str | list[str]:
    """Files hold the target as text, so "2" is a position or an option. The score tells which."""
    text = str(target)
    readings = [int(text)] if text.isdecimal() and len(text) < 7 else []
    if not readings and (
        several := [each for each in as_list(target) if type(each) is int and 0 <= each < 10**6]
    ):
        return list(map(letter, several))
    if text.strip() in map(str.strip, options):
        readings += [at for at, option in enumerate(options) if option.strip() == text.strip()]
    for at in readings:
        if at < len(options) and (at == picked) == (accuracy == 1):
            return letter(at)
    return letter(readings[0]) if readings else text


def key_by_score(count: int, picked: int | None, accuracy: Any) -> str:
    """Where the prompt varies, the target is the shared ending, and the key is not recorded."""
    if picked is None or accuracy not in (0, 1) or (count != 2 and not accuracy):
        return ""
    return letter(picked if accuracy else 1 - picked)


def as_list(target: Any) -> list[Any]:
    """Several targets are written as Python prints a list."""
    if type(target) is str and target.startswith("[") and target.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            target = literal_eval(target)
    return target if type(target) is list else []
