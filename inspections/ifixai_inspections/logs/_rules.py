"""The decorators that make a function a log check. Built-in checks and packs use the same ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack, get_args

from ifixai import Finding, Inspection, Measure, NotChecked, Status, inspection
from ifixai_providers.logs import Has, Log, Sample

from ._blame import Blame, When
from ._evidence import Evidence, evidence_of
from ._findings import findings, in_own_terms
from ._scan import scan as record
from ._spec import Direction, Item, Rule, Scan, Scope, Spec, blame_scan, fact_scan, specs_of

__tracebackhide__ = True

Said = bool | str | Blame | Iterable[Blame] | None
Read = Mapping[str, list[Any] | Exception]

_RECORDS = "records"


class Scoping(TypedDict, total=False):
    """The keywords of all three decorators.

    Attributes:
        needs: What a format must record. On any other, the check is NOT_CHECKED.
        harness: The name of the one harness, or the few, that the check is for.
        affects_score: False for advice that cannot change a number.
        family: A heading for reports; by default the module's `FAMILY`.
        version: Change it when results stop being comparable with earlier ones.
    """

    needs: Iterable[Has]
    harness: str | Sequence[str]
    affects_score: bool
    family: str
    version: str


class Blaming(Scoping, total=False):
    """The further keywords of the rules that blame samples.

    Attributes:
        when: The samples to which the rule applies.
        fault: Completes "2 of 6 samples ...".
        field: The place of the fault in a sample. `{score}` stands for the blamed score.
        effect: Given the evidence and a finding's blames, a last clause for its message.
        doubt: A plural noun phrase for the blamed samples. It puts them in the headline's range.
        phrase: That noun phrase, where `doubt` is a shorter label.
        direction: Whether the true score can only be higher ("up"), lower ("down"), or "either".
        explains: The ids of the checks whose findings on the same samples are mere symptoms.
    """

    when: When
    fault: str
    field: str
    effect: Callable[[Evidence, list[Blame]], str]
    doubt: str
    phrase: str
    direction: Direction
    explains: Sequence[str]


def rule(
    id: str, worst: Status, **keywords: Unpack[Blaming]
) -> Callable[[Callable[[Sample], Said]], Inspection]:
    """Make a check from a function of one sample. Its docstring is a title, `Why:` and `Fix:`.

    The function returns None or False for a sound sample. To blame the sample it returns True or
    a short detail. To blame one score, or to quote, it returns a `Blame` or yields several.
    """

    def decorate(test: Callable[[Sample], Said]) -> Inspection:
        scan = blame_scan(test, _scope(keywords), keywords.get("when"))
        spec = _spec(id, _all_blames, scan, keywords)
        return _check(test, worst, replace(spec, fault=spec.fault or "failed this check"), keywords)

    return decorate


def log_rule(
    id: str,
    worst: Status,
    *,
    scan: Scan | None = None,
    needs_samples: bool = True,
    **keywords: Unpack[Blaming],
) -> Callable[[Callable[..., Iterable[Item]]], Inspection]:
    """Make a check from a function of a whole log, which yields blames, findings and measures.

    The function receives the `Evidence`; then, with a `scan`, a `Fact` for each sample for which
    the scan gave something other than None and False. Blames become findings if there is a
    `fault`; if not, they are the samples behind the findings that the function yields itself.
    """

    def decorate(judge: Callable[..., Iterable[Item]]) -> Inspection:
        own = scan and fact_scan(scan, _scope(keywords), keywords.get("when"))
        spec = replace(_spec(id, judge, own, keywords), needs_samples=needs_samples)
        return _check(judge, worst, spec, keywords)

    return decorate


def header_rule(
    id: str, worst: Status, **keywords: Unpack[Scoping]
) -> Callable[[Callable[[Log], Iterable[Finding | Measure]]], Inspection]:
    """Make a check from a function of a `Log` that yields findings. No sample is read for it."""

    def decorate(judge: Callable[[Log], Iterable[Finding | Measure]]) -> Inspection:
        if unknown := sorted(keywords.keys() - Scoping.__annotations__):
            raise TypeError(f"{id}: {unknown[0]!r} is no keyword of header_rule")
        spec = Spec(id=id, judge=judge, scope=_scope(keywords))

        def body(log: Log) -> Iterator[Finding | Measure]:
            if lack := spec.scope.lack(log.header):
                raise NotChecked(lack)
            for item in judge(log):
                yield in_own_terms(item, spec, log.header) if isinstance(item, Finding) else item

        return replace(_described(judge, id, worst, keywords), body=body)

    return decorate


def _all_blames(evidence: Evidence, facts: list[list[Blame]]) -> list[Blame]:
    blames = [blame for some in facts for blame in some]
    return sorted(blames, key=lambda blame: str(blame.scorer))


def _scope(keywords: Scoping) -> Scope:
    return Scope(frozenset(map(Has, keywords.get("needs", ()))), _some(keywords.get("harness", ())))


def _some(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _spec(
    id: str, judge: Callable[..., Iterable[Item]], scan: Scan | None, keywords: Blaming
) -> Spec:
    if unknown := sorted(keywords.keys() - Blaming.__annotations__):
        raise TypeError(f"{id}: {unknown[0]!r} is no keyword of a rule")
    if keywords.get("direction", "either") not in get_args(Direction):
        raise ValueError(f"{id}: direction must be up, down or either")
    doubt = keywords.get("doubt", "")
    return Spec(
        id=id,
        judge=judge,
        scope=_scope(keywords),
        scan=scan,
        when=keywords.get("when"),
        fault=keywords.get("fault", ""),
        field=keywords.get("field", ""),
        effect=keywords.get("effect"),
        doubt=doubt,
        phrase=keywords.get("phrase", doubt),
        direction=keywords.get("direction", "either"),
        explains=_some(keywords.get("explains", ())),
    )


def _described(function: Callable[..., Any], id: str, worst: Status, words: Scoping) -> Inspection:
    described = inspection(
        id,
        worst=worst,
        affects_score=words.get("affects_score", True),
        family=words.get("family", ""),
        version=words.get("version", ""),
    )(function)
    sentences = " ".join(filter(None, (described.entry.description, *_declared(words))))
    return replace(described, entry=replace(described.entry, description=sentences))


def _declared(keywords: Mapping[str, Any]) -> Iterator[str]:
    """What the catalogue says of a rule without its author's help, and so cannot get wrong."""
    needs = [has for has in Has if has in keywords.get("needs", ())]
    if needs and not keywords.get("harness"):
        yield f"It needs results that record {' and '.join(needs)}."
    if keywords.get("doubt"):
        ways = {"up": "upwards", "down": "downwards", "either": "both ways"}
        yield f"Its samples widen the score's range {ways[keywords.get('direction', 'either')]}."


def _check(function: Callable[..., Any], worst: Status, spec: Spec, keywords: Scoping) -> Rule:
    peers = Peers(lambda other: other is spec or spec.id in other.explains)

    def body(log: Log, facts: list[Any], read: Read) -> Iterator[Finding | Measure]:
        evidence = peers.evidence(log, read)
        if unknown := sorted(set(spec.explains) - peers.installed):
            raise ValueError(f"it explains {unknown[0]}, which is no installed check")
        yield from findings(evidence, spec, [each for each in peers.specs if each is not spec])

    entry = _described(function, spec.id, worst, keywords).entry
    # The kernel settles the failure of this scan, and so makes only this check an ERROR.
    scan = spec.scan or record
    return Rule(entry, body, scan=scan, needs_items=False, reads=peers.reads, spec=spec)


class Peers:
    """The installed rules whose blames a check uses, whether or not they were selected."""

    def __init__(self, wanted: Callable[[Spec], object]) -> None:
        self._wanted = wanted
        self._known: Sequence[Inspection] | None = None
        self._scans: dict[str, Scan] = {}
        self.specs: list[Spec] = []
        self.installed: set[str] = set()

    def reads(self, installed: Sequence[Inspection]) -> Mapping[str, Scan]:
        if installed != self._known:
            self.specs = [spec for spec in specs_of(installed) if self._wanted(spec)]
            self.installed = {each.id for each in installed}
            scans = (item for spec in self.specs for item in spec.scans.items())
            self._scans = {_RECORDS: record, **dict(scans)}
            self._known = installed
        return self._scans

    def evidence(self, log: Log, read: Read) -> Evidence:
        records = read[_RECORDS]
        if isinstance(records, Exception):
            raise records
        evidence = evidence_of(log, records)
        evidence.facts.update({self._scans[name]: facts for name, facts in read.items()})
        return evidence
