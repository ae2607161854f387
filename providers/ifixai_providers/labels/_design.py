"""How a log was divided into strata, and in which order they are drawn from."""

import hashlib
import json
from collections.abc import Iterator
from heapq import merge
from itertools import count, islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

GRADES = {"right": 1.0, "partial": 0.5, "wrong": 0.0, "unscored": None}

_VERSION = "1"
_SHORTEST_BLOCK, _LONGEST_BLOCK = 8, 16


def digest(*parts: object) -> str:
    """Of JSON values. `random` and `hash` may differ between Pythons, and this does not."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Stratum(NamedTuple):
    """Samples that are alike before anyone reads them.

    Attributes:
        grade: One of `GRADES`.
        suspicion: 1 if a check doubts them, 2 if a model does, 3 if both do.
        tries: The number of epochs of their questions. Each sample counts as one over that.
        pace: How often they are drawn, relative to the other strata.
    """

    grade: str
    suspicion: int
    tries: int
    size: int
    pace: int


class Design(NamedTuple):
    """All that an estimate needs to know of a draw, so that it never asks today's checks.

    Attributes:
        log: A digest of every sample's id, question, reply and grade.
        members: A digest of which sample is in which stratum.
    """

    seed: int
    score: str
    log: str
    members: str
    strata: tuple[Stratum, ...]

    @property
    def text(self) -> str:
        strata = "_".join(".".join(map(str, stratum)) for stratum in self.strata)
        return urlencode({"v": _VERSION, **self._asdict(), "strata": strata})

    @classmethod
    def parse(cls, text: str) -> "Design":
        fields = dict(parse_qsl(text, keep_blank_values=True))
        if fields.get("v", _VERSION) != _VERSION:
            raise ValueError("it was drawn by a later version of ifixai")
        try:
            parts = [each.split(".") for each in fields["strata"].split("_")]
            strata = tuple(Stratum(grade, *map(int, numbers)) for grade, *numbers in parts)
            if all(s.grade in GRADES and min(s.tries, s.size, s.pace) > 0 for s in strata):
                return cls(
                    int(fields["seed"]), fields["score"], fields["log"], fields["members"], strata
                )
        except (KeyError, TypeError, ValueError):
            pass
        raise ValueError("its `design` was changed")

    def turns(self) -> Iterator[int]:
        """The stratum of each position in the draw.

        Each has a turn at once, and then keeps its pace. The turns are shuffled in blocks of
        uneven length, so that a grade cannot be told from a position or from the grades before it.
        """
        steady = merge(*(_times(at, stratum) for at, stratum in enumerate(self.strata)))
        for number in count():
            dice = int(digest(self.seed, "block", number), 16)
            length = _SHORTEST_BLOCK + dice % (_LONGEST_BLOCK - _SHORTEST_BLOCK + 1)
            block = [at for _, at in islice(steady, length)]
            if not block:
                return
            lots = [digest(self.seed, "turn", number, place) for place in range(len(block))]
            yield from (at for _, at in sorted(zip(lots, block, strict=True)))


def _times(at: int, stratum: Stratum) -> Iterator[tuple[float, int]]:
    return (((turn + 0.5) / stratum.pace if turn else 0.0, at) for turn in range(stratum.size))
