"""The functions that conditions apply to text, each paying for its work first."""

from collections.abc import Callable
from typing import Any

from ix.policy import functions, shell
from ix.policy.frame import CHARACTERS_A_STEP, Frame
from ix.policy.patterns import glob


def _glob(frame: Frame, text: str, pattern: str) -> bool:
    frame.spend(pattern.count("*"))
    if "?" in pattern:
        frame.spend(len(pattern) + len(text) * len(pattern) // CHARACTERS_A_STEP)
    return glob(text, pattern)


def _argv(frame: Frame, command: str) -> list[str]:
    frame.spend(sum(map(command.count, " \t'\"\\")))
    return shell.argv(command)


def _argv_of_language_1(frame: Frame, command: str) -> list[str]:
    frame.spend(sum(map(command.count, " \t'\"")))
    return shell.argv_of_language_1(command)


ON_TEXT: dict[str, Callable[..., Any]] = {
    "lower": lambda _, text: text.lower(),
    "path": lambda _, resolved: resolved,
    "within": lambda _, inner, root: functions.is_within(inner, root),
    "host": lambda _, url: functions.host(url),
    "glob": _glob,
    "argv": _argv,
}
ON_TEXT_IN_LANGUAGE_1: dict[str, Callable[..., Any]] = {**ON_TEXT, "argv": _argv_of_language_1}
