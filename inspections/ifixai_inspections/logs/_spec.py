"""What a rule declares, and running one on a log's facts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from ifixai import Finding, Inspection, Measure, NotChecked, Unreadable, Unverified
from ifixai_providers.logs import Has, Header, Log, Sample

from ._blame import Blame, Fact, When, place
from ._evidence import Evidence, require

__tracebackhide__ = True  # An ERROR names the line in the rule.

Direction = Literal["up", "down", "either"]
Scan = Callable[[Sample], object]
Item = Blame | Finding | Measure


class Scope(NamedTuple):
    """The logs that a rule can judge."""

    needs: frozenset[Has]
    harnesses: tuple[str, ...]

    def lack(self, header: Header) -> str | None:
        harness = header.harness
        if self.harnesses and harness.name not in self.harnesses:
            return f"it is for results of {' or '.join(self.harnesses)}"
        if missing := sorted(self.needs - header.has):
            return f"these results do not record {' or '.join(missing)}"
        return None


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Spec:
    """A rule's declaration. `judge` takes the evidence and, if there is a `scan`, its facts."""

    id: str
    judge: Callable[..., Iterable[Item]]
    scope: Scope
    scan: Scan | None = None
    when: When | None = None
    needs_samples: bool = True
    fault: str = ""
    field: str = ""
    effect: Callable[[Evidence, list[Blame]], str] | None = None
    doubt: str = ""
    phrase: str = ""
    direction: Direction = "either"
    explains: tuple[str, ...] = ()

    @property
    def scans(self) -> dict[str, Scan]:
        """All that must be scanned before it can judge, besides the shared record."""
        scans = {self.id: self.scan, f"{self.id}.when": self.when and _meets(self.when)}
        return {name: scan for name, scan in scans.items() if scan}


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Rule(Inspection):
    """An inspection that other log checks, and the score table, can ask for its blames."""

    spec: Spec


def specs_of(inspections: Sequence[Inspection]) -> list[Spec]:
    return [each.spec for each in inspections if isinstance(each, Rule)]


@dataclass(slots=True)
class Judgement:
    """What a rule said of a log, up to the exception that ended it, if any."""

    blames: list[Blame] = field(default_factory=list)
    others: list[Finding | Measure] = field(default_factory=list)
    ending: Exception | None = None

    @property
    def failed(self) -> bool:
        return self.ending is not None and not isinstance(self.ending, NotChecked)


def judgement(evidence: Evidence, spec: Spec) -> Judgement:
    """Worked out once, though the rule's own check, the range and its symptoms all ask."""
    judged: Judgement = evidence.once(_judge, spec)
    return judged


def _judge(evidence: Evidence, spec: Spec) -> Judgement:
    judged = Judgement()
    try:
        for item in spec.judge(evidence, *_arguments(evidence, spec)):
            if not isinstance(item, Blame):
                judged.others.append(item)
            elif item.epoch is None:
                raise TypeError("a Blame must name its sample: make it with fact.blame()")
            else:
                judged.blames.append(item)
    except Unreadable:
        raise
    except Exception as error:
        judged.ending = error
    return judged


def _arguments(evidence: Evidence, spec: Spec) -> list[list[Any]]:
    if lack := spec.scope.lack(evidence.header):
        raise NotChecked(lack)
    if spec.needs_samples:
        require_samples(evidence)
    if spec.when:
        require(evidence.facts_of(_meets(spec.when)), spec.when.lack)
    return [evidence.facts_of(spec.scan)] if spec.scan else []


def require_samples(evidence: Evidence) -> None:
    if not evidence.records:
        raise Unverified(why_no_samples(evidence.log))


def why_no_samples(log: Log) -> str:
    if log.header_only:
        return "no sample was checked: only the header was read"
    return "no sample was checked: the results hold none"


@cache
def _meets(when: When) -> Scan:
    test = when.test
    return lambda sample: True if test(sample) else None


@cache
def fact_scan(pick: Scan, scope: Scope, when: When | None) -> Scan:
    """Rules that pick the same fact from the same samples share one scan."""
    needs, harnesses = scope
    test = when and when.test

    def scan(sample: Sample) -> Fact[Any] | None:
        header = sample.header
        if not needs <= header.has or (harnesses and header.harness.name not in harnesses):
            return None
        if (test and not test(sample)) or (value := pick(sample)) is None or value is False:
            return None
        return Fact(sample.id, sample.epoch, value)

    return scan


def blame_scan(test_sample: Scan, scope: Scope, when: When | None) -> Scan:
    needs, harnesses = scope
    test = when and when.test

    def scan(sample: Sample) -> list[Blame] | None:
        header = sample.header
        if not needs <= header.has or (harnesses and header.harness.name not in harnesses):
            return None
        if (test and not test(sample)) or (said := test_sample(sample)) is None or said is False:
            return None
        blames = None
        for each in (said,) if type(said) in _SINGLE else said:  # type: ignore[attr-defined]
            blames = blames or []
            blames.append(place(_as_blame(each), sample.id, sample.epoch))
        return blames

    return scan


_SINGLE = frozenset({bool, str, Blame})


def _as_blame(said: object) -> Blame:
    if isinstance(said, Blame):
        return said
    if said is True or isinstance(said, str):
        return Blame("" if said is True else said)
    raise TypeError(f"a rule gives None, a bool, a detail or Blames, not {type(said).__name__}")
