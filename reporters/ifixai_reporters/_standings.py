"""The standings of all the subjects that count, the worst first."""

from collections import defaultdict
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import replace
from typing import Any

from ifixai import NOT_CHECKED, PASS, WARN, Run
from ifixai_reporters._faults import Fault
from ifixai_reporters._scores import Standing, settled

Table = MutableMapping[str, Standing]


def new_table(run: Run) -> Table:
    """A run that keeps its subjects on disk is too large for their standings to be in memory."""
    if isinstance(run.subjects, list | tuple):
        return {}
    from ifixai_reporters._drawer import Drawer

    return Drawer()


class Standings(Sequence[Standing]):
    """Each is made when it is asked for, from the `table` of what its results said, and from its
    faults. Subjects share those, so they stay in memory."""

    def __init__(self, table: Table, found: list[Fault], sealed: bool) -> None:
        self._table = table
        self._faults: dict[str, list[Fault]] = {}
        for fault in found:
            for name in filter(table.__contains__, fault.subjects):
                self._faults.setdefault(name, []).append(fault)
        self._unverified: set[str] = set()
        self._needs_decimals = False
        alike = defaultdict(list)
        for name in table:
            standing = settled(table[name], self._faults.get(name, []), sealed)
            table[name] = replace(standing, faults=[])
            alike[_worst_first(standing)].append(name)
            if standing.unverified:
                self._unverified.add(name)
            self._needs_decimals = self._needs_decimals or any(
                len(headline.score.partition(".")[2]) > 2 for headline in standing.headlines
            )
        self.names = [name for key in sorted(alike) for name in sorted(alike[key])]

    def __getitem__(self, index: Any) -> Any:
        chosen = self.names[index]
        return list(map(self._of, chosen)) if isinstance(chosen, list) else self._of(chosen)

    def __iter__(self) -> Iterator[Standing]:
        return map(self._of, self.names)

    def __len__(self) -> int:
        return len(self.names)

    def troubled(self) -> Iterator[Standing]:
        """Those with a fault, or that could not be verified."""
        return (self._of(n) for n in self.names if n in self._faults or n in self._unverified)

    def _of(self, name: str) -> Standing:
        standing = self._table[name]
        standing.faults = self._faults.get(name, [])
        if self._needs_decimals:  # 0.80 below 0.533 is hard to scan.
            standing.headlines = [each._replace(fewest_decimals=3) for each in standing.headlines]
        return standing


def _worst_first(standing: Standing) -> tuple[float, ...]:
    # A subject of which nothing is known stands above those that passed, and so does one that
    # cannot be verified above those that only drew advice.
    rank = PASS.rank + 0.5 if standing.status is NOT_CHECKED else standing.status.rank
    rank = max(rank, WARN.rank) if standing.unverified else rank
    spread = standing.headline.spread if standing.headline else 0
    return -rank, not standing.skewing, -spread, not standing.unverified
