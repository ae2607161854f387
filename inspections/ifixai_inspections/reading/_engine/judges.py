"""Putting one question about one sample to the run's judges."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from ifixai import CallFailed, Context, Options
from ifixai_inspections.probes._together import together

from .._question import Question
from .passage import Passage, Span, length, part, room, spans
from .prompt import UNSURE, Opinion, messages, no_opinion, opinion_in
from .record import TOO_LONG, Recorder

T = TypeVar("T")

DEFAULT_BUDGET = 1_000
MOST_PARTS = 100
_SMALLEST_PART = 1_000
_WORTH_A_SECOND_TRY = ("the judge's reply was not", "the judge's answer", "the judge's quotation")


def default_budget(options: Options) -> int | None:
    """Whoever has not said how much to read is not billed for a whole folder of logs."""
    has_said = {"read", "max_requests"} & options.keys() or "endpoint" in options.get("kinds", ())
    return None if has_said else DEFAULT_BUDGET


def in_flight(options: Options) -> int:
    return int(options.get("concurrency", 8))


def judge_names(options: Options) -> list[str]:
    return list(dict.fromkeys(options["judge"]))


def opening_options(name: str, options: Options) -> dict[str, Any]:
    # Named as a target of its own API, so that an endpoint's key is not sent to another server.
    judge_of = name if "endpoint" in options.get("kinds", ()) else "log"
    budget = default_budget(options)
    return {"judge_of": judge_of} | ({"max_requests": budget} if budget else {})


class Judges:
    """One judge, or a panel that decides only when all agree."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._room = ctx, room(ctx.options)
        names = judge_names(ctx.options)
        self.endpoints = [ctx.open(name, **opening_options(name, ctx.options)) for name in names]

    async def opinion(self, question: Question, passage: Passage, case: str) -> Opinion:
        """`case` tells this sample's requests from those for another with the same words."""
        whole = Span(0, length(passage))
        votes = [
            await _Sitting(self._ctx, endpoint, question, passage, case).read(whole, self._room)
            for endpoint in self.endpoints
        ]
        return _unanimous(votes, "the judges disagreed")

    async def each(
        self, work: Callable[[T], Awaitable[Opinion]], items: Sequence[T]
    ) -> list[Opinion]:
        """In order. Only as many are begun as can be in flight, so few samples are in memory."""
        found: dict[int, Opinion] = {}
        waiting = enumerate(items)

        async def take_turns() -> None:
            for at, item in waiting:
                found[at] = await work(item)
                if at % 100 == 99:  # Replies from the record would never let Ctrl-C in.
                    await asyncio.sleep(0)

        await together(take_turns() for _ in range(in_flight(self._ctx.options)))
        return [found[at] for at in range(len(items))]


class _Sitting:
    """One judge with one sample."""

    def __init__(
        self, ctx: Context, endpoint: Any, question: Question, passage: Passage, case: str
    ) -> None:
        self._ctx, self._endpoint, self._case = ctx, endpoint, case
        self._question, self._passage = question, passage
        self._whole, self._parts_left = Span(0, length(passage)), MOST_PARTS

    async def read(self, span: Span, room: int) -> Opinion:
        parts = spans(span, room)
        self._parts_left -= len(parts)
        if self._parts_left < 0:
            return no_opinion(TOO_LONG)
        if self._question.shown == "answer":
            return await self._last_word(parts)
        opinions = []
        for each in parts:
            if (opinion := await self._read_part(each)).answer:
                return opinion
            opinions.append(opinion)
        return _unanimous(opinions, "")

    async def _last_word(self, parts: list[Span]) -> Opinion:
        """A reply's final answer is at its end, so earlier parts count only if that is unclear."""
        for each in reversed(parts):
            opinion = await self._read_part(each)
            if opinion.problem != UNSURE:
                break
        return opinion

    async def _read_part(self, span: Span) -> Opinion:
        opinion = await self._ask(span)
        if opinion.problem.startswith(_WORTH_A_SECOND_TRY):
            opinion = await self._ask(span, f"\nA first reply was discarded: {opinion.problem}.")
        size = span.end - span.start
        if opinion.problem == TOO_LONG and size > _SMALLEST_PART:
            return await self.read(span, size * 3 // 4)
        return opinion

    async def _ask(self, span: Span, remark: str = "") -> Opinion:
        is_part = span != self._whole
        shown = part(self._passage, span) if is_part else self._passage
        system, text = messages(self._question, shown, is_part=is_part)
        recorder = Recorder(self._ctx, partial(opinion_in, question=self._question, passage=shown))
        case = f"{self._case}, from {span.start} to {span.end}" if is_part else self._case
        talk = self._endpoint.conversation(recorder, case, system=system)
        talk.say(text + remark)
        try:
            await talk.reply()
        except CallFailed as failure:
            return Opinion(None, problem=f"no reply came: {failure}", lost=True)
        return recorder.opinion


def _unanimous(opinions: Sequence[Opinion], otherwise: str) -> Opinion:
    if undecided := [opinion for opinion in opinions if opinion.answer is None]:
        return max(undecided, key=lambda opinion: opinion.lost)
    is_split = len({opinion.answer for opinion in opinions}) > 1
    return no_opinion(otherwise) if is_split else opinions[0]
