"""Which samples the judge reads, and what their answers say about the whole log."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

from ifixai import Options
from ifixai_providers.logs.judge_options import DEFAULT_READ

from .._question import Population, Traits

_Z = 1.959964


class Candidate(NamedTuple):
    """`passed` is None unless the log's main score is 0 or 1. A rule blames a `flagged` one."""

    traits: Traits
    passed: bool | None
    flagged: bool

    @property
    def key(self) -> tuple[str, int]:
        return self.traits.id, self.traits.epoch


class Pool(NamedTuple):
    """A log's samples in the seed's order. Every question draws from the front of it."""

    candidates: list[Candidate]
    scorer: str | None
    unread: str = ""


class Draw(NamedTuple):
    """The samples to read, and how many there were to draw from: by whether they are flagged."""

    chosen: list[Candidate]
    sizes: dict[bool, int]


_POPULATIONS: dict[Population, tuple[Callable[[Candidate], object], str]] = {
    "all": (lambda c: True, "the results hold no sample"),
    "passed": (lambda c: c.passed, "no sample scored 1"),
    "failed": (lambda c: c.passed is False, "no sample scored 0"),
    "graded": (
        lambda c: c.passed is not None and c.traits.has_reply and c.traits.has_key,
        "no sample has a reply, a target and a score of 0 or 1",
    ),
    "keyed": (
        lambda c: c.traits.has_key and c.traits.has_question and not c.traits.used_tools,
        "no sample has a target and a question that text alone can answer",
    ),
    "agents": (lambda c: c.traits.used_tools, "no sample calls a tool"),
    "failed agents": (
        lambda c: c.traits.used_tools and c.passed is False,
        "no sample that calls a tool scored 0",
    ),
}


def lack(of: Population) -> str:
    return _POPULATIONS[of][1]


def draw(pool: Pool, of: Population, options: Options) -> Draw:
    """Flagged samples get up to half of the places, and any that the rest cannot fill."""
    members = list(filter(_POPULATIONS[of][0], pool.candidates))
    if of == "keyed":  # Every epoch has the same question and target.
        firsts = {c.traits.id: c.key for c in sorted(members, key=lambda c: -c.traits.epoch)}
        members = [c for c in members if firsts[c.traits.id] == c.key]
    flagged = [each for each in members if each.flagged]
    rest = [each for each in members if not each.flagged]
    size = options.get("read", DEFAULT_READ)
    size = len(members) if size == "all" else size
    # Never less than their share, or a log that is flagged all over would be read the least.
    share = min(size - 1, size * len(flagged) // max(1, len(members)))
    chosen = flagged[: max(size // 2, share, size - len(rest))]
    chosen += rest[: size - len(chosen)]
    chosen.sort(key=lambda each: (len(each.traits.id), each.key))
    return Draw(chosen, {True: len(flagged), False: len(rest)})


def rate(drawn: Draw, events: Sequence[bool | None]) -> tuple[float | None, float, float]:
    """The share of all the candidates, and its 95% interval.

    Each stratum is weighted by its size, and the interval is Wilson's, as if all had been sampled
    as thinly as the thinnest. Its low end counts an unmeasured sample as no, its high end as yes.
    """
    total = sum(drawn.sizes.values())
    least = most = value = weighed = spread = 0.0
    for flagged, size in drawn.sizes.items():
        seen = [e for c, e in zip(drawn.chosen, events, strict=True) if c.flagged == flagged]
        weight, yes, no = size / total, seen.count(True), seen.count(False)
        if seen:
            least += weight * yes / len(seen)
            spread = max(spread, weight / len(seen))
        most += weight * (1 - no / len(seen) if seen else 1)
        if yes + no:
            value += weight * yes / (yes + no)
            weighed += weight
    low, high = _wilson(least, 1 / spread)[0], _wilson(most, 1 / spread)[1]
    return value / weighed if weighed else None, low, high


def _wilson(share: float, n: float) -> tuple[float, float]:
    pull = _Z**2 / n
    half = sqrt(max(0.0, share * (1 - share)) * pull + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))
