"""Values by name in a temporary file, for a run whose subjects would fill the memory."""

import pickle
import weakref
from collections.abc import Iterator, MutableMapping
from tempfile import TemporaryFile
from typing import TypeVar, cast

T = TypeVar("T")


class Drawer(MutableMapping[str, T]):
    """What is read is a copy, so a change lasts only if the value is put back."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __getitem__(self, name: str) -> T:
        self._file.seek(self._places[name])
        return cast(T, pickle.load(self._file))

    def __setitem__(self, name: str, value: T) -> None:
        self._places[name] = self._file.seek(0, 2)
        self._file.write(pickle.dumps(value))

    def __delitem__(self, name: str) -> None:
        del self._places[name]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
