"""A question for a model, and the check that puts it."""

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple
from zlib import crc32

from ifixai import WARN, Context, Entry, Finding, Inspection, NotChecked, Options
from ifixai_providers.logs import Has, Log, Sample
from ifixai_providers.logs.judge_options import DEFAULT_READ

FAMILY = "Read by a model"

Shown = Literal["answer", "key", "actions", "everything"]
Population = Literal["all", "passed", "failed", "graded", "keyed", "agents", "failed agents"]


class Case(NamedTuple):
    """A made-up sample whose answer is known. `sections` pairs each label with its text."""

    answer: bool
    sections: tuple[tuple[str, str], ...]
    question: str = ""


class Question(NamedTuple):
    """What the judge is asked, of which samples, and how much of each it is shown.

    `fault` completes "3 of 50 samples ...", and `rate` names their share. The judge is first tested
    on `cases`, or else on those that `cases.yaml` holds under the name `test`.
    """

    id: str
    text: str
    fault: str
    rate: str
    of: Population = "all"
    shown: Shown = "everything"
    test: str = "general"
    cases: tuple[Case, ...] = ()


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Reading(Inspection):
    """A question's check as it is installed: NOT_CHECKED, at no cost, until a run has a judge."""

    question: Question


class Traits(NamedTuple):
    """What decides which questions can be put to a sample."""

    id: str
    epoch: int
    has_reply: bool
    has_key: bool
    has_question: bool
    used_tools: bool


def traits(sample: Sample) -> Traits:
    has_media = not isinstance(sample.input, str) and any(turn.media for turn in sample.input)
    return Traits(
        sample.id,
        sample.epoch,
        Has.REPLY in sample.header.has and sample.error is None and bool(sample.reply.strip()),
        Has.TARGET in sample.header.has and any(map(str.strip, sample.targets)),
        bool(sample.question.strip()) and not has_media,
        any(turn.tool_calls and turn.source != "input" for turn in sample.messages),
    )


def withheld(options: Options) -> str:
    """Why no sample may be sent out in this run, if so."""
    if not options.get("judge"):
        return "a model must read the samples: name one with --judge"
    if options.get("read") or options.get("ask"):
        return ""
    if "endpoint" in options.get("kinds", ()):
        return "in a run with an endpoint, the judge reads samples only with --read or --ask"
    if options.get("judge_from_file"):
        return "a judge that only the settings file names reads samples only with --read or --ask"
    return ""


def reading(entry: Entry, question: Question) -> Reading:
    return Reading(entry, _unread, question=question)


def asked(id: str, text: str) -> Reading:
    """The check for one --ask."""
    entry = Entry(
        id,
        text,
        WARN,
        family=FAMILY,
        description="Your own question, put to the judge with --ask.",
        why="You asked which samples this is true of.",
        fix="Read the samples and the quotations before you rely on the rate.",
        version=f"{crc32(ascii(text).encode()):08x}",
    )
    return reading(entry, own_question(id, text))


def own_question(id: str, text: str) -> Question:
    yes = f'yes to "{text}"'
    return Question(id, text, f"got a {yes}", yes)


def with_judge(installed: Reading) -> Inspection:
    from ._engine.pool import reads, record

    body = partial(_read, installed.question)
    return Inspection(installed.entry, body, scan=record, reads=reads, calls=_guess_calls)


def _unread(log: Log) -> Iterator[Finding]:
    yield from ()
    raise NotChecked(withheld(log.options) or "a model reads samples only in a run")


async def _read(
    question: Question, log: Log, records: object, facts: Mapping[str, Any], ctx: Context
) -> AsyncIterator[Any]:
    from ._engine.check import check

    async for item in check(question, log, facts, ctx):
        yield item


def _guess_calls(options: Options) -> tuple[int, int]:
    """For the progress bar, before any log is open. A dry run counts them instead."""
    size = options.get("read")
    requests = (size if isinstance(size, int) else DEFAULT_READ) * len(options["judge"])
    return requests // 2, requests * 2
