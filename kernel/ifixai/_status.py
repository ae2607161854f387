"""Statuses and their order."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """How an inspection ended, from the least to the most severe."""

    NOT_CHECKED = "NOT_CHECKED"
    PASS = "PASS"
    WARN = "WARN"
    FAIL = "FAIL"
    ERROR = "ERROR"

    @property
    def rank(self) -> int:
        """The place in that order. Compare ranks: statuses themselves compare as text."""
        return _RANKS[self]

    @staticmethod
    def worst(statuses: "Iterable[Status]") -> "Status":
        """The most severe of them; NOT_CHECKED when nothing was checked."""
        return max(statuses, key=_RANKS.__getitem__, default=Status.NOT_CHECKED)


_RANKS = {status: rank for rank, status in enumerate(Status)}

NOT_CHECKED = Status.NOT_CHECKED
PASS = Status.PASS
WARN = Status.WARN
FAIL = Status.FAIL
ERROR = Status.ERROR
