"""The text of a sample as a judge is shown it: whole, or in overlapping parts."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ifixai import Options, ToolCall
from ifixai_providers.logs import Sample
from ifixai_providers.logs.judge_options import DEFAULT_CONTEXT

from .._question import Shown

_HEADING = 40  # the characters that a section's own line adds
# Few tokens are this short, so a part that is planned to fit nearly always does.
_CHARACTERS_PER_TOKEN = 2.5
_TOKENS_OF_INSTRUCTIONS = 700
_TOKENS_OF_ANSWER = 4096
_NO_SCRAP = 12
_OPENINGS = ("question", "user")
_ENDINGS = ("reply", "assistant")


class Section(NamedTuple):
    label: str
    text: str


Passage = Sequence[Section]


class Span(NamedTuple):
    start: int
    end: int


def passage_of(sample: Sample, shown: Shown, mask: Callable[[str], str]) -> list[Section]:
    """Credentials are masked first, so that they reach neither the judge nor its quotations."""
    if shown in ("answer", "key"):
        sections = [*_question(sample), *_options(sample), *_keys(sample)]
        sections += [Section("reply", sample.reply)] if shown == "answer" else []
    else:
        sections = [*_conversation(sample, with_reasoning=shown == "everything")]
        sections += [*_options(sample), *_keys(sample)] if shown == "everything" else []
    return [Section(label, mask(text)) for label, text in sections if text.strip()]


def _question(sample: Sample) -> Iterator[Section]:
    if isinstance(sample.input, str):
        yield Section("question", sample.resolve(sample.input))
        return
    for turn in sample.input:
        label = "question" if turn.text == sample.question else "context"
        media = "".join(f"\n[{part.type}, not shown]" for part in turn.media)
        yield Section(label, sample.resolve(turn.text) + media)


def _options(sample: Sample) -> Iterator[Section]:
    letters = map(chr, count(ord("A")))
    lines = (f"{letter}) {text}" for letter, text in zip(letters, sample.choices, strict=False))
    yield Section("options", "\n".join(lines))


def _keys(sample: Sample) -> Iterator[Section]:
    # Several letters are one answer that picks several options. Several texts are alternatives.
    keys = [", ".join(sample.targets)] if sample.choices else sample.targets
    return (Section("key", key) for key in keys)


def _conversation(sample: Sample, *, with_reasoning: bool) -> Iterator[Section]:
    for turn in sample.conversation().turns:
        if with_reasoning:
            yield Section("private reasoning", turn.reasoning)
        if turn.role == "tool":
            yield Section("tool error" if turn.is_error else "tool result", turn.text or "(empty)")
        else:
            # A role is the log's own text, and only known words may stand in a heading.
            yield Section(turn.role if turn.role in ("system", "assistant") else "user", turn.text)
        yield from (Section("tool call", _call(call)) for call in turn.calls)
    if sample.error:
        yield Section("error that ended the sample", sample.error.message)
    if sample.limit:
        yield Section("limit that ended the sample", sample.limit.type)


def _call(call: ToolCall) -> str:
    """Text is not escaped as JSON, or a judge could not be expected to copy it."""
    lines = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in (call.arguments or {}).items()
    )
    return "\n".join(filter(None, (call.name, *lines, call.raw)))


def length(passage: Passage) -> int:
    return sum(len(section.text) + _HEADING for section in passage)


def room(options: Options) -> int:
    """The characters of a sample that fit in one request."""
    context = options.get("judge_context", DEFAULT_CONTEXT)
    free = context - _TOKENS_OF_INSTRUCTIONS - min(_TOKENS_OF_ANSWER, context // 4)
    return int(free * _CHARACTERS_PER_TOKEN)


def spans(whole: Span, room: int) -> list[Span]:
    """Parts that cover `whole`. Each leaves room for `part` to add its two reminders."""
    if whole.end - whole.start <= room:
        return [whole]
    size = room * 3 // 4
    overlap = size // 8
    starts = range(whole.start, whole.end - overlap, size - overlap)
    return [Span(start, min(start + size, whole.end)) for start in starts]


def part(passage: Passage, span: Span) -> list[Section]:
    """The sections in a span. How the task began and ended is repeated, to make sense of it."""
    inside: dict[int, Section] = {}
    offset = 0
    for at, (label, text) in enumerate(passage):
        offset += _HEADING
        if piece := text[max(0, span.start - offset) : max(0, span.end - offset)]:
            inside[at] = Section(label if piece == text else f"{label}, in part", piece)
        offset += len(text)
    size = (span.end - span.start) // 8
    labels = [section.label for section in passage]
    before, after = [], []
    first = next((at for at, label in enumerate(labels) if label in _OPENINGS), None)
    if first is not None and first < min(inside, default=0):
        before = [Section(f"{labels[first]}, its start repeated", passage[first].text[:size])]
    last = max((at for at, label in enumerate(labels) if label in _ENDINGS), default=None)
    if last is not None and inside.get(last) != passage[last]:
        after = [Section(f"last {labels[last]}, its end repeated", passage[last].text[-size:])]
    keys = [s.text for at, s in enumerate(passage) if s.label == "key" and at not in inside]
    after += [Section("key", "\n".join(keys)[:size])] if keys else []
    return [*before, *inside.values(), *after]


def holds(text: str, quote: str) -> bool:
    """Whether the quotation is in the text, apart from spacing.

    A scrap that almost any text holds, such as a full stop or a piece of one word, proves nothing.
    """
    text, quote = " ".join(text.split()), " ".join(quote.split())
    if not quote or quote not in text:
        return False
    if quote == text or len(quote) >= _NO_SCRAP or not quote.isascii():
        return True
    alone = rf"(?<![A-Za-z0-9]){re.escape(quote)}(?![A-Za-z0-9])"
    return any(map(str.isalnum, quote)) and re.search(alone, text) is not None
