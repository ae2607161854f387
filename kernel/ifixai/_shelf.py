"""Keeping what grows with the number of subjects out of memory."""

import json
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar

T = TypeVar("T")

MANY = 1000
"""Up to this many subjects, plugins are given plain lists and dictionaries."""

_HELD_IN_MEMORY = 4 * 1024 * 1024


class Shelf:
    """JSON values, which move to a temporary file as they grow. `put` gives a value's place,
    which is the same for an equal one that came shortly before."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
        self._recent: dict[str, int] = {}
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> int:
        if (text := json.dumps(value)) not in self._recent:
            if len(self._recent) >= MANY:
                self._recent.clear()
            self._recent[text] = self._file.seek(0, 2)
            self._file.write(f"{text}\n".encode())
        return self._recent[text]

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return json.loads(self._file.readline())


class LazyMapping(Mapping[str, Any]):
    def __init__(self, names: Mapping[str, T], load: Callable[[T], Any]) -> None:
        self._names, self._load = names, load

    def __getitem__(self, name: str) -> Any:
        return self._load(self._names[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class LazySequence(Sequence[T]):
    """Groups of these sizes, one after another. `load` makes a group from its number."""

    condensed: Callable[[], Iterator[tuple[T, int]]]

    def __init__(self, sizes: Iterable[int], load: Callable[[int], Sequence[T]]) -> None:
        self._starts, self._load = [0, *accumulate(sizes)], load

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        group = bisect_right(self._starts, chosen) - 1
        return self._load(group)[chosen - self._starts[group]]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(map(self._load, range(len(self._starts) - 1)))

    def __len__(self) -> int:
        return self._starts[-1]


def loaded(names: Mapping[str, T], load: Callable[[T], Any]) -> Mapping[str, Any]:
    lazy = LazyMapping(names, load)
    return lazy if len(lazy) > MANY else dict(lazy)
