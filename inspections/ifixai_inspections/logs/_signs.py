"""The faults that show in one sample's scores, reply and tools. Each rule is written here once:
the check that reports it and the headline range both read the notes that it leaves."""

import re
from math import isfinite, isnan
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import Message, Sample, Score

from ._arithmetic import is_unscored
from ._layout import Layout, layout_of
from ._wording import clip, quoted

TEXT_MATCHERS = ("match", "includes")
EXCLUDED = "excluded"

_RULE_BASED = (*TEXT_MATCHERS, "choice")
_PROMPT_SCORERS = ("perplexity", "target_perplexity")
_GRADES = ("C", "P", "I")
_VERDICT = re.compile(
    r"(?<![^\W_])grade[\s*_`]*+:[\s*_`\[(]*+([cpi])(?![^\W_]|['\u2019]\w)", re.IGNORECASE
)
# Inspect also reads "GRADE = C", "GRADE: Correct" and a heading with the grade under it.
_LOOSE_VERDICT = re.compile(
    r"(?<![^\W_])grade[ *_`]*+[:=\uff1a\r\n][\W_]*+"
    r"(c|p|i|correct|incorrect|partial(?:ly)?)(?![^\W_]|['\u2019]\w)",
    re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# A dash straight after a word or a number is a hyphen, as in "pages 50-52".
_WHOLE_NUMBER = re.compile(
    r"(?:(?<![\w)])[-\u2212])?"
    r"(?:(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
)


class Note(Struct, gc=False):
    """A check's objection to a sample, or to its score from `scorer`.

    One that is `if_graded` stands only if the scorer turns out to be model-graded, which takes
    the whole log to tell.
    """

    check: str
    detail: str = ""
    scorer: str | None = None
    if_graded: bool = False


def note_run(sample: Sample, notes: list[Note]) -> None:
    if sample.error is not None:
        notes.append(Note("DEN002", clip(sample.error.message)))
    elif sample.error_retries:
        notes.append(Note("RUN007", clip(sample.error_retries[0].message)))
    if sample.limit is not None:
        notes.append(Note("DEN004", clip(sample.limit.type)))
    if sample.invalidation is not None:
        notes.append(Note("RUN006", clip(sample.invalidation.reason or "")))
    if sample.model_fallbacks or sample.output.fallback:
        fallback = sample.output.fallback or sample.model_fallbacks[0]
        notes.append(Note("RUN008", clip(str(fallback.get("fallback_model", "")))))


def note_score(sample: Sample, scorer: str, score: Score, kind: str, notes: list[Note]) -> None:
    value = score.value
    if not isinstance(value, str):
        if _is_broken(value, score.reason):
            notes.append(Note("SCO002", quoted(value), scorer))
        if score.reason == EXCLUDED and is_unscored(value):
            notes.append(Note(EXCLUDED, "", scorer))
    if score.history:
        notes.append(Note("SCO009", _describe_edit(score), scorer))
    explanation = score.explanation or ""
    if _was_not_extracted(sample, score, kind, explanation):
        notes.append(Note("SCO007", "", scorer))
    _note_grader_failure(scorer, score, explanation, notes)
    if kind not in _RULE_BASED:
        _note_verdict(scorer, score, explanation, notes)
    elif kind in TEXT_MATCHERS:
        targets = list(map(str.strip, sample.targets))
        if not targets or "" in targets:
            notes.append(Note("DAT002", "", scorer))
        elif value == "C" and not score.history:
            part = _part_matched(sample.reply, targets)
            if part and not _was_rounded(sample, scorer, targets):
                notes.append(Note("SCO008", part, scorer))


def _is_broken(value: Any, reason: str | None) -> bool:
    if isinstance(value, float):
        return not isfinite(value) and not (reason and isnan(value))
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return any(member is not None and _is_broken(member, reason) for member in members)
    return value is None


def _describe_edit(score: Score) -> str:
    authors = [edit.provenance.author for edit in score.history if edit.provenance]
    editors = ", ".join(dict.fromkeys(filter(None, authors))) or "an unnamed editor"
    return f"{quoted(score.history[0].value)} to {quoted(score.value)} by {clip(editors)}"


def _was_not_extracted(sample: Sample, score: Score, kind: str, explanation: str) -> bool:
    if score.reason:
        return score.reason == "invalid_response_format"
    return explanation.startswith("Scoring pattern not matched") or (
        kind == "choice"
        and score.answer == ""
        and score.value != "C"
        and bool(sample.reply.strip())
    )


def _note_grader_failure(scorer: str, score: Score, explanation: str, notes: list[Note]) -> None:
    panel = score.metadata.get("panel")
    if score.reason in ("grader_failed", "grade_parse_failure") or explanation.startswith(
        "Grade not found in model output"
    ):
        notes.append(Note("SCO004", "no verdict", scorer))
    elif isinstance(panel, dict) and panel.get("failures"):
        notes.append(Note("SCO004", "a panel member gave no verdict", scorer, if_graded=True))


def _note_verdict(scorer: str, score: Score, explanation: str, notes: list[Note]) -> None:
    if not (explanation.strip() or score.metadata or is_unscored(score.value)):
        notes.append(Note("JUD004", "", scorer, if_graded=True))
    elif score.value in _GRADES and not score.history and "panel" not in score.metadata:
        verdict = _overruling_verdict(explanation, score.value)
        if verdict:
            detail = f"{score.value} stored, {verdict} given"
            notes.append(Note("JUD005", detail, scorer, if_graded=True))


def _overruling_verdict(explanation: str, stored: str) -> str | None:
    """The last lone letter after `GRADE:`, unless it or a later word bears the stored grade out."""
    letters: list[str] = _VERDICT.findall(explanation)
    if not letters or letters[-1].upper() == stored:
        return None
    *_, last = _VERDICT.finditer(explanation)
    later = _LOOSE_VERDICT.findall(explanation, last.end())
    return None if later and later[-1][0].upper() == stored else letters[-1].upper()


def _part_matched(reply: str, targets: list[str]) -> str | None:
    """Words such as "752 for 52", when a numeric target occurs only inside other numbers."""
    if reply.endswith(f" {targets[0]}") or not all(map(_PLAIN_NUMBER.fullmatch, targets)):
        return None
    found = next((target for target in targets if target in reply), None)
    if found is None:
        return None
    numbers = _WHOLE_NUMBER.findall(reply)
    if not set(map(_canonical, targets)).isdisjoint(map(_canonical, numbers)):
        return None
    whole = next((number for number in reversed(numbers) if found in number), "another number")
    return f"{clip(whole)} for {clip(found)}"


def _was_rounded(sample: Sample, scorer: str, targets: list[str]) -> bool:
    """`match(numeric=True)` compares fractions to five figures: 0.333333 is right for 0.33333."""
    if not layout_of(sample.header).options(scorer).get("numeric"):
        return False
    wanted = {f"{float(target):.5g}" for target in targets}
    numbers = _WHOLE_NUMBER.findall(sample.reply.replace("\u2212", "-"))
    return any(f"{float(n.replace(',', '')):.5g}" in wanted for n in numbers if "." in n)


def _canonical(number: str) -> tuple[bool, str, str]:
    """Sign, units and decimals as text, since a float would round long numbers together."""
    units, _, decimals = number.lstrip("-\u2212").replace(",", "").partition(".")
    units, decimals = units.lstrip("0"), decimals.rstrip("0")
    return number[0] in "-\u2212" and bool(units or decimals), units, decimals


def note_reply(sample: Sample, layout: Layout, used_tools: bool, notes: list[Note]) -> None:
    """For a sample that has a score, a reply and no error."""
    last = sample.output.choices[0]
    stop = last.stop_reason
    if stop in ("stop", "unknown"):
        blank = not (sample.reply.strip() or last.message.media or sample.limit or used_tools)
        if blank and _reading_the_reply(sample, layout):
            notes.append(Note("OUT003"))
    elif stop == "content_filter":
        notes.append(Note("OUT002"))
    elif stop in ("max_tokens", "model_length") and not all(
        layout.kind(scorer) == "choice" and sample.scores[scorer].answer
        for scorer in _reading_the_reply(sample, layout)
    ):
        notes.append(Note("OUT001", stop))


def _reading_the_reply(sample: Sample, layout: Layout) -> list[str]:
    """Perplexity is taken over the prompt, with a reply of one token that nothing reads."""
    return [scorer for scorer in sample.scores if layout.kind(scorer) not in _PROMPT_SCORERS]


def note_tools(results: list[Message], notes: list[Note]) -> None:
    """For a sample that has a score and no error."""
    failures = [result.error.type for result in results if result.error]
    if "sandbox_unavailable" in failures:
        notes.append(Note("OUT004", "sandbox unavailable"))
    elif failures.count("timeout") == len(results) >= 2:
        notes.append(Note("OUT004", "every call timed out"))
