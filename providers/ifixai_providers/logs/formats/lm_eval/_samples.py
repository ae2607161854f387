"""A document's rows as one sample."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import isnan
from typing import Any

from msgspec import UNSET, Struct, defstruct

from ifixai_providers.logs import Message, Sample, Score
from ifixai_providers.logs.formats._text import NOT_EXTRACTED, letter
from ifixai_providers.logs.reading import Malformed, Source, decode

from . import _choices
from ._prompts import messages_in, question_in
from ._rows import Document

GENERATED, CHOSEN, SCORED = "generate_until", "multiple_choice", "loglikelihood"

_RESULT = "\n#### "  # GSM8K's target is a worked solution, of which only the result is compared
_INVALID = ("[invalid]", "[invalidanswer]")


class Reading(Struct, frozen=True):
    """How to read a task's rows.

    Attributes:
        scorers: For each filter, its metrics, each with the name of its score.
        delimiter: What comes between worked examples, or None if there are none.
        options: For a generated answer whose target is a position, the options.
        skips_nan: The scores whose aggregation leaves NaN out on purpose.
    """

    source: Source
    kind: str
    scorers: list[dict[str, str]]
    delimiter: str | None
    options: Sequence[str] = ()
    skips_nan: frozenset[str] = frozenset()


class _Extracted(Struct, gc=False):
    filtered_resps: list[Any] = []


class _Row(_Extracted, gc=False):
    doc: Any = None
    target: Any = ""
    arguments: dict[str, dict[str, Any]] | list[Any] = []
    resps: list[Any] = []


@cache
def _shape(base: type[_Extracted], metrics: tuple[str, ...]) -> Any:
    """The row's own fields, then one for each metric."""
    names = dict(_fields(metrics))
    fields = [(name, Any, UNSET) for name in names]
    return defstruct("Row", fields, bases=(base,), rename=names, gc=False)


def _fields(metrics: Iterable[str]) -> list[tuple[str, str]]:
    return [(f"metric_{at}", metric) for at, metric in enumerate(metrics)]


def is_metric_name(name: str) -> bool:
    return name.isprintable() and not {'"', "\\"} & {*name} and name not in _Row.__struct_fields__


def load(reading: Reading, documents: Sequence[Document]) -> Iterator[Sample]:
    shapes = [
        (_shape(_Row, tuple(names)), _shape(_Extracted, tuple(names)), _fields(names.values()))
        for names in reading.scorers
    ]
    make = _chosen if reading.kind == CHOSEN else _sample
    is_generated, skips_nan = reading.kind == GENERATED, reading.skips_nan
    with reading.source.open() as file:
        descriptor = file.fileno()
        for document in documents:
            first, record, scores = None, b"", {}
            for span, (whole, brief, fields) in zip(document.rows, shapes, strict=False):
                if span is None:
                    continue
                text = os.pread(descriptor, span.size, span.offset)
                try:
                    row = decode(text, brief if record else whole)
                except Malformed as error:
                    place = f"line {span.line:,}" if span.line else f"doc_id {document.id}"
                    raise Malformed(f"{place}: {error}") from None
                if not record:
                    first, record = row, text
                answer = _text(row.filtered_resps) if is_generated else None
                for field, scorer in fields:
                    if (value := getattr(row, field)) is not UNSET:
                        scores[scorer] = score = Score(value, answer)
                        if answer in _INVALID:
                            score.reason = None if value == 1 else NOT_EXTRACTED
                        elif scorer in skips_nan and isinstance(value, float) and isnan(value):
                            score.reason = "left out by nanmean"
            assert first is not None
            yield make(reading, document.id, first, scores, record)


def _text(responses: Any) -> str | None:
    """The first generation, however deep the lists for requests and repeats."""
    while type(responses) is list and responses:
        responses = responses[0]
    return responses if type(responses) is str else None


def requests_in(arguments: Any) -> list[list[Any]]:
    """Each request's context and its second argument: a continuation, or settings."""
    listed = arguments
    if type(arguments) is dict:  # With sorted keys, gen_args_10 comes before gen_args_2.
        listed = [arguments[name] for name in sorted(sorted(arguments), key=len)]
    if type(arguments) is list and arguments and type(arguments[0]) is str:
        listed = [arguments]  # one request, with no list around it
    requests = []
    for each in listed:
        given = [each[name] for name in sorted(each)] if type(each) is dict else each
        if type(given) is list:
            requests.append(given if len(given) == 2 else [*given, "", ""][:2])
    return requests


def _sample(
    reading: Reading, id: int | str, row: _Row, scores: dict[str, Score], record: bytes
) -> Sample:
    requests = requests_in(row.arguments) or [["", ""]]
    messages = messages_in(requests[0][0])
    question = question_in(messages, row.doc, reading.delimiter)
    reply = None
    if reading.kind == GENERATED:
        reply = _text(row.resps) or ("" if row.resps else _text(row.filtered_resps)) or ""
        messages.append(Message("assistant", reply, "generate"))
    return Sample.of(
        id,
        input=question,
        target=_target(row.target, reading.options),
        reply=reply,
        messages=messages,
        scores=scores,
        record=record,
    )


def _target(target: Any, options: Sequence[str]) -> str | list[str]:
    text = "" if target is None else str(target)
    if options and text.isdecimal() and len(text) < 7 and int(text) < len(options):
        return options[int(text)]
    if _RESULT in text:
        return text.rpartition(_RESULT)[2]
    several = _choices.as_list(target)
    return several if several and all(type(each) is str for each in several) else text


def _chosen(
    reading: Reading, id: int | str, row: _Row, scores: dict[str, Score], record: bytes
) -> Sample:
    requests = requests_in(row.arguments) or [["", ""]]
    prompt, options = _choices.options_in(requests)
    messages = messages_in(prompt)
    question = question_in(messages, row.doc, reading.delimiter)
    values = list(map(_choices.likelihood, row.filtered_resps[: len(options)]))
    picked = _choices.likeliest(values)
    accuracy = scores["acc"].value if "acc" in scores else None
    for scorer, score in scores.items():
        own = _choices.likeliest_by_length(values, options) if "acc_norm" in scorer else picked
        score.answer = None if own is None else letter(own)
    if prompt is requests[0][0]:
        target = _choices.key_of(row.target, options, picked, accuracy)
    else:
        target = _choices.key_by_score(len(options), picked, accuracy)
    return Sample.of(
        id,
        input=question,
        target=target,
        choices=_choices.spelled_out(options, question),
        messages=messages,
        scores=scores,
        metadata={"tie": _choices.tie_in(values)},
        record=record,
    )
