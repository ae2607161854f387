"""One question put to one log: draw, test the judge, read, and report."""

from collections.abc import AsyncIterator, Callable, Mapping
from functools import lru_cache
from typing import Any

from ifixai import Attachment, Context, Finding, Measure, NotChecked, Unverified
from ifixai.commands import say
from ifixai_providers.logs import Log, Sample

from .._question import Question
from . import report
from .cost import notice
from .draw import Candidate, Pool, draw, lack
from .judges import Judges, in_flight
from .labels import agreement, labelled
from .passage import passage_of
from .pool import pool_in_run
from .prompt import Opinion
from .record import mask_of
from .trial import trial


async def check(
    question: Question, log: Log, facts: Mapping[str, Any], ctx: Context
) -> AsyncIterator[Finding | Measure | Attachment]:
    async def gather(_: Context) -> Pool:
        return pool_in_run(log, facts, ctx.options)

    pool = await ctx.once("samples to read", gather)
    if not pool.candidates:
        raise Unverified("there is no sample to read")
    drawn = draw(pool, question.of, ctx.options)
    if not drawn.chosen:
        raise NotChecked(lack(question.of))
    judges = Judges(ctx)
    ctx.shared("notice of reading", lambda: _give_notice(judges, ctx))
    tested = await trial(question, ctx)
    yield Measure("the judge's test", tested.right / tested.total, tested.total)
    if not tested.passed:
        yield report.failed_trial(tested)
        return

    mask, sample = mask_of(ctx), await ctx.once("recent samples", _recent_samples)

    async def read(each: Candidate) -> Opinion:
        passage = passage_of(sample(*each.key), question.shown, mask)
        return await judges.opinion(question, passage, "sample {}, epoch {}".format(*each.key))

    wanted = [*drawn.chosen, *labelled(question, log, pool, drawn, ctx.options)]
    opinions = await judges.each(read, wanted)
    verdicts = [report.Verdict.of(question, *pair) for pair in zip(wanted, opinions, strict=True)]
    for item in report.results(question, log, pool, drawn, verdicts):
        yield item
    for measure in agreement(question, log, {v.sample.key: v.opinion for v in verdicts}):
        yield measure
    for note in report.self_judging(log, [endpoint.model for endpoint in judges.endpoints]):
        yield note
    if lost := [opinion for opinion in opinions if opinion.lost]:
        raise Unverified(f"{len(lost):,} of {len(opinions):,} samples were lost: {lost[0].problem}")
    if pool.unread:
        raise Unverified(pool.unread)


async def _recent_samples(ctx: Context) -> Callable[[str, int], Sample]:
    """The questions go through a log side by side, so they mostly want the same samples."""
    return lru_cache(2 * in_flight(ctx.options))(ctx.subject.sample)


def _give_notice(judges: Judges, ctx: Context) -> None:
    if not ctx.options.get("replay"):
        urls = [endpoint.details.get("url", "") for endpoint in judges.endpoints]
        say(notice(ctx.options, urls))
