"""Keeping what grows with the number of subjects out of memory."""

import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import IO, Any, TypeVar

K = TypeVar("K")
T = TypeVar("T")

MANY = 1000
"""Up to this many subjects, plugins are given plain lists and dictionaries."""


class LazyMapping(Mapping[K, T]):
    def __init__(self, names: Iterable[K], load: Callable[[K], T]) -> None:
        self._names, self._load = dict.fromkeys(names, 0), load

    def __getitem__(self, name: K) -> T:
        if name not in self._names:
            raise KeyError(name)
        return self._load(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[K]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Shelf(LazyMapping[K, T]):
    """Past `MANY`, values move to a temporary file. So change only one that `take` just gave."""

    def __init__(self) -> None:
        self._names: dict[K, int] = {}
        self._at_hand: dict[K, T] = {}

    def __getitem__(self, name: K) -> T:
        if name in self._at_hand:
            return self._at_hand[name]
        place, (file, pickle) = self._names[name], self._store
        file.seek(place)
        return pickle.load(file)  # type: ignore[no-any-return]

    def __setitem__(self, name: K, value: T) -> None:
        if len(self._at_hand) > MANY:
            file, pickle = self._store
            place = file.seek(0, 2)
            for each, held in self._at_hand.items():
                self._names[each], place = place, place + file.write(pickle.dumps(held))
            file.flush()
            self._at_hand.clear()
        self._names[name], self._at_hand[name] = 0, value

    def take(self, name: K) -> T:
        self[name] = value = self[name]
        return value

    @cached_property
    def _store(self) -> tuple[IO[bytes], Any]:
        import pickle
        from tempfile import TemporaryFile

        weakref.finalize(self, (file := TemporaryFile()).close)  # noqa: SIM115
        return file, pickle


class LazySequence(Sequence[T]):
    """Groups that start at these places, with the end last. `load` makes one from its number."""

    condensed: Callable[[], Iterator[tuple[T, int]]]

    def __init__(self, starts: Sequence[int], load: Callable[[int], Sequence[T]]) -> None:
        self._starts, self._load = starts, load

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


def loaded(names: Iterable[str], load: Callable[[str], Any]) -> Mapping[str, Any]:
    lazy = LazyMapping(names, load)
    return lazy if len(lazy) > MANY else dict(lazy)
