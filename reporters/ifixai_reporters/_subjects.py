"""A run's subjects, held without their details where those would fill the memory."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ifixai import Inspected, Run

_NOTHING: Mapping[str, Any] = {}


class _Details(Mapping[str, Any]):
    __slots__ = ("_number", "_read")

    def __init__(self, read: Callable[[int], Mapping[str, Any]], number: int) -> None:
        self._read, self._number = read, number

    def __getitem__(self, key: str) -> Any:
        return self._read(self._number)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read(self._number))

    def __len__(self) -> int:
        return len(self._read(self._number))


def light_subjects(run: Run) -> list[Inspected]:
    """A large run's subjects are on disk, so their details are read again when they are needed."""
    if isinstance(run.subjects, list | tuple):
        return list(run.subjects)
    read = lru_cache(maxsize=16)(lambda number: run.subjects[number].details)
    return [
        replace(
            each,
            details=_Details(read, number),
            usage=each.usage or _NOTHING,
            files=each.files or _NOTHING,
        )
        for number, each in enumerate(run.subjects)
    ]
