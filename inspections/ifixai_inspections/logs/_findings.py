"""Turning what a rule said into findings, with their evidence and the harness's own advice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ifixai import Finding, Measure, NotChecked, Unreadable, Unverified
from ifixai_providers.logs import Header

from . import _advice
from ._blame import Blame
from ._evidence import Evidence
from ._excerpts import excerpts
from ._masking import masked
from ._spec import Spec, judgement
from ._wording import clip, in_order, plural, some_ids, tallied

__tracebackhide__ = True

_IDS_KEPT = 100
_LONGEST_DETAIL = 200
_HEADER_FIELDS = ("results", "eval.", "status", "invalidated", "samples[]")


def findings(evidence: Evidence, spec: Spec, causes: Sequence[Spec]) -> Iterator[Finding | Measure]:
    judged = judgement(evidence, spec)
    groups: dict[tuple[str | None, str], list[Blame]] = {}
    for blame in judged.blames:
        if fault := blame.fault or spec.fault:
            groups.setdefault((blame.scorer, fault), []).append(blame)
    for (scorer, fault), blames in groups.items():
        finding = _of_blames(evidence, spec, blames, scorer, fault)
        yield in_own_terms(_with_evidence(evidence, finding, blames, causes), spec, evidence.header)
    unworded = [] if spec.fault else [blame for blame in judged.blames if not blame.fault]
    if unworded and not any(isinstance(item, Finding) for item in judged.others):
        raise TypeError("it blamed samples, but has no `fault` and yielded no Finding")
    for item in judged.others:
        if isinstance(item, Finding):
            scorer = item.data.get("scorer")
            blames = [b for b in unworded if scorer is None or b.scorer in (None, scorer)]
            item = _with_evidence(evidence, item, blames, causes) if blames else item
            item = in_own_terms(item, spec, evidence.header)
        yield item
    if evidence.unread and spec.scan and not (judged.failed or spec.scope.lack(evidence.header)):
        raise Unreadable(evidence.unread)  # What it found stands, but it cannot pass.
    if isinstance(judged.ending, NotChecked):  # A new one, or the kept one would gain these frames.
        reason = str(judged.ending)
        raise (Unverified if isinstance(judged.ending, Unverified) else NotChecked)(reason)
    if judged.ending:
        raise judged.ending


def in_own_terms(finding: Finding, spec: Spec, header: Header) -> Finding:
    """With the harness's own advice, and its own name for a place in the header."""
    harness = header.harness
    where = finding.where
    if where.startswith(_HEADER_FIELDS) and not spec.scope.harnesses:
        where = harness.where(None, where)
    why, fix = ({}, {}) if harness.name == "inspect" else (_advice.WHY, _advice.FIX)
    return replace(
        finding,
        message=masked(finding.message),
        where=where,
        why=finding.why or why.get(spec.id, ""),
        fix=finding.fix or harness.advice.get(spec.id) or fix.get(spec.id, ""),
    )


def _of_blames(
    evidence: Evidence, spec: Spec, blames: list[Blame], scorer: str | None, fault: str
) -> Finding:
    """One finding for many samples: `match: 2 of 6 samples <fault> (ids 3, 6): <details>`."""
    count = len({(blame.id, blame.epoch) for blame in blames})
    unit = "sample-epoch" if evidence.header.epochs > 1 else "sample"
    details = () if evidence.private else (blame.detail for blame in blames)
    return about_ids(
        evidence,
        [blame.id for blame in blames],
        f"{count:,} of {plural(len(evidence.records), unit)} {fault}",
        spec.field.replace("{score}", "scores" if scorer is None else f"scores.{scorer}"),
        scorer=scorer,
        detail=tallied(details, lambda text: clip(masked(text), _LONGEST_DETAIL)),
        effect=spec.effect(evidence, blames) if spec.effect else "",
        count=count,
    )


def about_ids(
    evidence: Evidence,
    ids: Sequence[str],
    opening: str,
    field: str,
    *,
    scorer: str | None = None,
    detail: str = "",
    effect: str = "",
    count: int | None = None,
) -> Finding:
    ordered = in_order(ids)
    message = f"{opening} ({some_ids(ordered)})"
    data: dict[str, Any] = {"count": count or len(ordered), "ids": ordered[:_IDS_KEPT]}
    if scorer is not None:
        message = f"{clip(scorer)}: {message}"
        data["scorer"] = scorer
    if detail:
        message += f": {detail}"
    if effect:
        message += f"; {effect}"
    where = evidence.header.harness.where(clip(ordered[0]), field)
    return Finding(message, where, data=data)


def _with_evidence(
    evidence: Evidence, finding: Finding, blames: list[Blame], causes: Sequence[Spec]
) -> Finding:
    blamed = {(blame.id, blame.epoch) for blame in blames}
    data = {"count": len(blamed), **finding.data}
    if "ids" not in data:
        data["ids"] = in_order(blame.id for blame in blames)[:_IDS_KEPT]
    if not evidence.private and (shown := excerpts(evidence, blames)):
        data["excerpts"] = shown
    scorer = data.get("scorer")
    for cause in causes:
        theirs = judgement(evidence, cause).blames
        if blamed <= {(b.id, b.epoch) for b in theirs if not scorer or b.scorer in (None, scorer)}:
            data.setdefault("caused_by", cause.id)
    return replace(finding, data=data)
