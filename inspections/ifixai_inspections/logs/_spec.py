"""What a rule declares, and running one on a log's facts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ifixai import Finding, Inspection, Measure, NotChecked, Unreadable, Unverified
from ifixai_providers.logs import Has, Header, Log, Sample

from ._blame import Blame, Fact, When, place
from ._evidence import Evidence, require
from ._signs import LOG_SIGNS, SAMPLE_SIGNS

__tracebackhide__ = True  # An ERROR names the line in the rule.

Direction = Literal["up", "down", "either"]
Scan = Callable[[Sample], object]
Steps = tuple[Scan | None, Scan, Callable[[Sample, Any], object] | None]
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
        scans = {self.id: self.scan, f"{self.id}.when": self.when and _meets(self.when, self.scope)}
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
    except NotChecked as error:
        # Its frames hold the evidence that holds it, and such a cycle outlives many later logs.
        judged.ending = error.with_traceback(None)
    except Exception as error:
        judged.ending = error
    return judged


def _arguments(evidence: Evidence, spec: Spec) -> list[list[Any]]:
    if lack := spec.scope.lack(evidence.header):
        raise NotChecked(lack)
    if spec.needs_samples:
        require_samples(evidence)
    if spec.when:
        require(evidence.facts_of(_meets(spec.when, spec.scope)), spec.when.lack)
    return [evidence.facts_of(spec.scan)] if spec.scan else []


def require_samples(evidence: Evidence) -> None:
    if not evidence.records:
        raise Unverified(why_no_samples(evidence.log))


def why_no_samples(log: Log) -> str:
    if log.header_only:
        return "no sample was checked: only the header was read"
    return "no sample was checked: the results hold none"


class RuleScan(Struct, frozen=True):
    """A rule's scan. Equal ones are made once for a sample, and so is a test that several share."""

    pick: Scan
    finish: Callable[[Sample, Any], object] | None
    scope: Scope
    when: When | None

    def steps(self, first: Sample) -> Steps | None:
        log_sign, sign = LOG_SIGNS.get(self.pick), SAMPLE_SIGNS.get(self.pick)
        if self.scope.lack(first.header) or (log_sign and not log_sign(first.header)):
            return None
        test = self.when and self.when.test
        if sign and test:
            return sign, partial(_if_it_applies, test, self.pick), self.finish
        return sign or test, self.pick, self.finish

    def __call__(self, sample: Sample) -> object:
        if (steps := self.steps(sample)) is None:
            return None
        guard, pick, finish = steps
        if (guard and not guard(sample)) or (picked := pick(sample)) is None or picked is False:
            return None
        return finish(sample, picked) if finish else picked


def _if_it_applies(test: Scan, pick: Scan, sample: Sample) -> object:
    return pick(sample) if test(sample) else None


def _meets(when: When, scope: Scope) -> Scan:
    """Without the `needs`, so that more rules share it."""
    return RuleScan(bool, None, Scope(frozenset(), scope.harnesses), when)


def fact_scan(pick: Scan, scope: Scope, when: When | None) -> Scan:
    return RuleScan(pick, _as_fact, scope, when)


def blame_scan(test: Scan, scope: Scope, when: When | None) -> Scan:
    return RuleScan(test, _as_blames, scope, when)


def _as_fact(sample: Sample, value: object) -> Fact[Any]:
    return Fact(sample.id, sample.epoch, value)


def _as_blames(sample: Sample, said: Any) -> list[Blame] | None:
    blames = None
    for each in (said,) if type(said) in _SINGLE else said:
        blames = blames or []
        blames.append(place(_as_blame(each), sample.id, sample.epoch))
    return blames


_SINGLE = frozenset({bool, str, Blame})


def _as_blame(said: object) -> Blame:
    if isinstance(said, Blame):
        return said
    if said is True or isinstance(said, str):
        return Blame("" if said is True else said)
    raise TypeError(f"a rule gives None, a bool, a detail or Blames, not {type(said).__name__}")
