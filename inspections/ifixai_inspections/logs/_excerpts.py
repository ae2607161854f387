"""The evidence that a finding carries: a little text from the first few samples that it blames."""

from collections.abc import Sequence
from heapq import nsmallest
from typing import Any

from ifixai_providers.logs import Sample

from ._blame import Blame
from ._evidence import Evidence
from ._masking import masked
from ._wording import quoted

_SHOWN = 3
_LONGEST = 400
_LONGEST_QUOTE = 200
# Masked along with what is shown, so that a cut never leaves half of a credential unrecognised.
_MARGIN = 2000


def excerpts(evidence: Evidence, blames: Sequence[Blame]) -> list[dict[str, Any]]:
    """One for each of the first ids. The text is fetched only now, so that facts stay small."""
    firsts: dict[str, Blame] = {}
    for blame in blames:
        if blame.id not in firsts or (blame.epoch or 0) < (firsts[blame.id].epoch or 0):
            firsts[blame.id] = blame
    ids = nsmallest(_SHOWN, firsts, key=lambda id: (len(id), id))
    found = [_excerpt(evidence, firsts[id]) for id in ids]
    return list(filter(None, found))


def _excerpt(evidence: Evidence, blame: Blame) -> dict[str, Any] | None:
    try:
        sample = evidence.sample(blame.id, 1 if blame.epoch is None else blame.epoch)
    except LookupError:
        return None
    excerpt = {
        "id": sample.id,
        "epoch": sample.epoch,
        "question": _around(sample.resolve(sample.question), blame.quote),
        "target": _around(" | ".join(sample.targets), blame.quote),
        "reply": _around(sample.reply, blame.quote, from_end=True),
        "score": _score(sample, blame.scorer),
        "quote": masked(blame.quote)[:_LONGEST_QUOTE],
    }
    if blame.call:
        excerpt["call"] = _around(f"{blame.call.name}({blame.call.raw})", blame.quote)
    return excerpt


def _score(sample: Sample, scorer: str | None) -> str:
    shown = {
        name: score.value if isinstance(score.value, str) else quoted(score.value)
        for name, score in sample.scores.items()
        if scorer in (None, name)
    }
    if len(shown) == 1:
        return _around(*shown.values())
    return _around(", ".join(f"{name}: {value}" for name, value in shown.items()))


def _around(text: str, quote: str = "", *, from_end: bool = False) -> str:
    """The part that holds the quotation; else the start, or the end, where an answer usually is."""
    at = (text.rfind(quote) if from_end else text.find(quote)) if quote else -1
    if at < 0:
        at = len(text) if from_end else 0
    start = max(0, at - _MARGIN)
    window = masked(text[start : at + _MARGIN])
    at = len(masked(text[start:at])) if at < len(text) else len(window)
    first = max(0, min(at - (_LONGEST - _LONGEST_QUOTE) // 2, len(window) - _LONGEST))
    before = "..." if first or start else ""
    after = "..." if first + _LONGEST < len(window) else ""
    return f"{before}{window[first : first + _LONGEST]}{after}"
