"""The samples that a judge could read, from the one pass that the rules make over a log."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from ifixai import Inspection, Options, catalogue
from ifixai_inspections.logs import Evidence
from ifixai_inspections.logs._gather import gather
from ifixai_inspections.logs._rules import Peers
from ifixai_inspections.logs._scan import scan as record
from ifixai_inspections.logs._score_columns import measure_columns
from ifixai_inspections.logs._spec import Scan, judgement
from ifixai_providers.logs import Log

from .._question import Traits, traits
from .draw import Candidate, Pool

__all__ = ["pool_in_run", "pool_of", "reads", "record"]

_TRAITS = "traits"
_rules = Peers(lambda spec: True)


def reads(installed: Sequence[Inspection]) -> Mapping[str, Scan]:
    """A worker knows only the installed checks. It finds no such scan, and hands its part back."""
    return {**_rules.reads(installed), _TRAITS: traits}


def pool_in_run(log: Log, read: Mapping[str, Any], options: Options) -> Pool:
    others = dict(read)
    if isinstance(facts := others.pop(_TRAITS), Exception):
        raise facts
    return _pool(_rules.evidence(log, others), facts, options)


def pool_of(log: Log, options: Options) -> Pool:
    """The same pool outside a run."""
    evidence = gather(log, reads(catalogue("log")).values())
    return _pool(evidence, evidence.facts_of(traits), options)


def _pool(evidence: Evidence, facts: Sequence[Traits], options: Options) -> Pool:
    main = next(iter(measure_columns(evidence, [])), None)
    values = {(each.id, each.epoch): n for each, n in main.numbers.items()} if main else {}
    flagged = {(b.id, b.epoch) for spec in _rules.specs for b in judgement(evidence, spec).blames}
    candidates = {}
    for fact in facts:
        value = values.get(key := (fact.id, fact.epoch))
        candidates[key] = Candidate(fact, bool(value) if value in (0, 1) else None, key in flagged)
    seed = options.get("seed", 0)
    order = sorted(candidates, key=lambda key: sha256(ascii((seed, key)).encode()).digest())
    return Pool([candidates[key] for key in order], main.scorer if main else None, evidence.unread)
