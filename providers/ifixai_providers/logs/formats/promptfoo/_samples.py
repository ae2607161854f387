"""A row as a sample."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import Message, ModelCall, Sample, Score
from ifixai_providers.logs.formats._text import chat_in
from ifixai_providers.logs.reading import Source, Span

from ._records import Assertion, Row, Verdict, as_text, provider_name

SCORER = "pass"

_BY_TEXT = ("equals", "contains", "icontains")
_BY_MODEL = re.compile(
    r"(?:not-)?(?:llm-rubric|g-eval|factuality|model-graded-.*|answer-relevance|context-.*"
    r"|select-best|conversation-relevance|search-rubric|promptfoo:redteam:.*)"
)
_CRASH = re.compile(
    r"Custom function threw error|(?:Python|Ruby) code execution failed|Invalid regex pattern"
    r"|Webhook error|Moderation API error"
)
_GRADER_FAILURE = re.compile(
    r"API (?:call )?error|Could not (?:extract JSON|perform remote grading)|Error parsing output"
    r"|[\w-]+ produced (?:a )?malformed response|Factuality checker output did not match"
    r"|No output$|LLM-proposed evaluation|Invalid select-best verdict"
)
_OWN_CODE = re.compile(r"(?:exec|file|python|golang|ruby|https?|wss?|webhook)\b|[^:]*$")
_CREDENTIAL = re.compile(r"(?i)key|token|secret|passw|auth|cookie|credential")
_FIELD = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_STOPS = {"length": "max_tokens", "content_filter": "content_filter", "stop": "stop"}


class Place(Struct, gc=False):
    id: str
    epoch: int
    span: Span


def load(source: Source, asserts_nothing: bool, places: Sequence[Place]) -> Iterator[Sample]:
    rows = source.json_at([place.span for place in places], Row)
    for row, place in zip(rows, places, strict=True):
        yield _sample(row, place, asserts_nothing)


def _sample(row: Row, place: Place, asserts_nothing: bool) -> Sample:
    raw, given = row.sent.raw, _variables(row)
    question: str | list[Message] = chat_in(raw) or raw
    prompt = question if isinstance(question, list) else [Message("user", raw, "input")]
    # A provider that is the user's own code may take the variables and ignore the prompt.
    is_fixed = bool(given) and _ignores_variables(row)
    is_own_code = row.provider.id != "echo" and bool(_OWN_CODE.match(row.provider.id))
    if is_fixed and is_own_code:
        question, prompt = given, [Message("user", f"{raw}\n\n{given}".lstrip(), "input")]
    response, is_error = row.response, row.is_error
    reply = (
        None if is_error or not response or response.output is None else as_text(response.output)
    )
    verdicts = row.verdicts
    judged = [each for each in verdicts if is_judged(each.assertion)]
    failed = [each.reason for each in verdicts if not each.passed]
    is_lost = any(each.metadata.grader_error or _is_unjudged(each) for each in judged)
    reason = row.grading_result.reason if row.grading_result else as_text(row.error or "")
    score = Score(
        int(row.success),
        explanation="\n".join(each.reason for each in verdicts) or reason,
        reason="grader_failed" if is_lost else None,
    )
    return Sample.of(
        place.id,
        epoch=place.epoch,
        input=question,
        target=target_of(row),
        reply=reply,
        stop=_STOPS.get((response and response.finish_reason) or "", "unknown"),
        messages=prompt if reply is None else [*prompt, Message("assistant", reply, "generate")],
        scores={SCORER: score},
        error=as_text(row.error or "the provider failed") if is_error else None,
        calls=[_call(row, each) for each in judged],
        metadata={
            "asserted": _is_asserted(row, asserts_nothing),
            "crash": next((each for each in (*failed, reason) if _CRASH.match(each)), None),
            "sent_instead": raw if is_fixed and not is_own_code and _is_a_name(raw) else None,
        },
    )


def is_judged(assertion: Assertion | None) -> bool:
    return assertion is not None and bool(_BY_MODEL.fullmatch(assertion.type))


def _is_unjudged(verdict: Verdict) -> bool:
    return not verdict.passed and bool(_GRADER_FAILURE.match(verdict.reason))


def _call(row: Row, verdict: Verdict) -> ModelCall:
    own = verdict.assertion.provider if verdict.assertion else None
    judge = provider_name(own or (row.test_case.options.provider if row.test_case else None))
    text = as_text(verdict.metadata.rendered_grading_prompt or "")
    prompt = chat_in(text) or ([Message("user", text)] if text else [])
    return ModelCall.of(judge, prompt=prompt, reply=verdict.reason, scorer=SCORER)


def _is_asserted(row: Row, asserts_nothing: bool) -> bool | None:
    """None where the row does not tell."""
    if row.grading_result is not None:
        return row.grading_result.reason != "No assertions"
    return False if asserts_nothing else None


def _ignores_variables(row: Row) -> bool:
    """The label is the template, unless the user chose one."""
    raw, label = row.sent.raw, row.sent.name
    if raw.strip() and ("{{" in raw or "{{" in label):
        return False
    texts = (as_text(value).strip() for value in row.vars.values())
    return raw == label or not any(text and text[:20] in raw for text in texts)


def _is_a_name(prompt: str) -> bool:
    return re.fullmatch(r"[\w:/.@\\-]{1,200}", prompt.strip(), re.ASCII) is not None


def target_of(row: Row) -> str:
    """The expected text, where a test's one assertion looks for it. Otherwise more is graded."""
    verdicts = row.verdicts
    stated = row.test_case.assertions if row.test_case else [each.assertion for each in verdicts]
    only = stated[0] if len(stated) == 1 else None
    if only is None or only.type not in _BY_TEXT or only.transform:
        return ""
    if type(only.value) not in (str, int, float) or str(only.value).startswith("file://"):
        return ""
    text = _FIELD.sub(lambda field: _filled(field, row.vars), str(only.value))
    return "" if "{{" in text or "{%" in text else text


def _filled(field: re.Match[str], variables: dict[str, Any]) -> str:
    is_known = field[1] in variables and not _CREDENTIAL.search(field[1])
    return as_text(variables[field[1]]) if is_known else field[0]


def _variables(row: Row) -> str:
    shown = (name for name in row.vars if not _CREDENTIAL.search(name))
    plain = (name for name in shown if isinstance(row.vars[name], str | int | float))
    return "\n".join(f"{name}: {row.vars[name]}" for name in plain)
