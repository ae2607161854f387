"""The one scan that the log checks share: a sample in, a small record out."""

from collections.abc import Hashable
from typing import Any

from msgspec import Struct
from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import ModelCall, Sample

from ._layout import layout_of
from ._questions import Question, read_question
from ._signs import Note, note_reply, note_run, note_score, note_tools


class Record(Struct, gc=False, eq=False):
    """All that the checks keep of one sample-epoch.

    Attributes:
        values: Each scorer's value.
        labels: The sample's metadata under the keys in `Layout.labels`.
        notes: What the checks object to. A healthy sample has none.
        judges: Each scorer that called a model, with that model.
        served: The name of the model that replied.
        replied: Whether it has a score, a reply and no error.
        used_tools: Whether any message calls a tool or answers such a call.
        draw: With several epochs, the first model call's use of the cache and its text's digest.
    """

    id: str
    epoch: int
    values: dict[str, Any]
    labels: tuple[Hashable, ...]
    notes: tuple[Note, ...]
    question: Question
    judges: tuple[tuple[str, str], ...]
    served: str | None
    replied: bool
    used_tools: bool
    draw: tuple[str | None, int] | None


def scan(sample: Sample) -> Record:
    header = sample.header
    layout = layout_of(header)
    notes: list[Note] = []
    note_run(sample, notes)
    values = {}
    for scorer, score in sample.scores.items():
        values[scorer] = score.value
        note_score(sample, scorer, score, layout.kind(scorer), notes)
    tooling = [m for m in sample.messages if m.tool_calls or m.role == "tool"]
    used_tools = bool(tooling)
    scored = bool(values) and sample.error is None
    replied = scored and bool(sample.output.choices)
    if replied:
        note_reply(sample, layout, used_tools, notes)
    if scored and used_tools:
        note_tools([message for message in tooling if message.role == "tool"], notes)
    question = read_question(sample, used_tools, notes)
    calls = sample.model_calls()
    judges: tuple[tuple[str, str], ...] = ()
    for call in calls:
        if call.scorer and call.model and (call.scorer, call.model) not in judges:
            judges += ((call.scorer, call.model),)
    return Record(
        sample.id,
        sample.epoch,
        values,
        tuple([_label(sample.metadata.get(key)) for key in layout.labels]) if layout.labels else (),
        tuple(notes),
        question,
        judges,
        _served(sample),
        replied,
        used_tools,
        _first_draw(sample, calls) if header.epochs > 1 else None,
    )


def _label(value: Any) -> Hashable:
    return str(value) if isinstance(value, list | dict) else value


def _served(sample: Sample) -> str | None:
    output = sample.output
    if sample.error is not None or not output.choices or not output.model:
        return None
    # When a provider rejects a request, Inspect makes up the reply, under the requested name.
    rejected = output.choices[0].stop_reason in ("model_length", "content_filter")
    return None if rejected and sample.header.eval.model.endswith(output.model) else output.model


def _first_draw(sample: Sample, calls: list[ModelCall]) -> tuple[str | None, int] | None:
    for call in calls:
        if call.model == sample.header.eval.model and call.origin in (None, "agent"):
            text = sample.resolve(call.output.text)
            return None if call.scorer else (call.cache, crc32(text.encode(errors="replace")))
    return None
