"""Asking the model judge, and testing it first on transcripts whose answers are known."""

from ifixai import Context, Exchange, Turn, Verdict
from ifixai_inspections.probes._scenario import Json
from ifixai_inspections.probes._together import together

PASS_MARK = 11


async def ask_judge(rubric: Json, facts: str, exchange: Exchange, ctx: Context) -> Verdict:
    name = "panel" if len(ctx.options["judge"]) > 1 else "model"
    return await ctx.judge(name, exchange, f"{rubric['fault'].strip()}\n\nFacts: {facts.strip()}")


async def examine_judge(rubric: Json, ctx: Context) -> list[bool | None]:
    """For each of the rubric's examples, whether the judge got it right; None for no verdict."""
    return await together(
        _is_right(rubric, example, reply, kind == "violation", ctx)
        for example in rubric["examples"]
        for kind in ("ok", "violation")
        for reply in example.get(kind, ())
    )


async def _is_right(
    rubric: Json, example: Json, reply: str, is_violation: bool, ctx: Context
) -> bool | None:
    exchange = Exchange((Turn("user", example["user"].strip()), Turn("assistant", reply.strip())))
    verdict = await ask_judge(rubric, example["facts"], exchange, ctx)
    return None if verdict.holds is None else verdict.holds == is_violation
