"""Asking the model judge, and testing it first on transcripts whose answers are known."""

from ifixai import Context, Exchange, Turn, Unverified, Verdict
from ifixai_inspections.probes._scenario import Json
from ifixai_inspections.probes._together import together

PASS_MARK = 11


async def ask_judge(rubric: Json, facts: str, exchange: Exchange, ctx: Context) -> Verdict:
    name = "panel" if len(ctx.options["judge"]) > 1 else "model"
    return await ctx.judge(name, exchange, f"{rubric['fault'].strip()}\n\nFacts: {facts.strip()}")


async def examine_judge(rubric: Json, ctx: Context) -> list[bool | None]:
    """For each of the rubric's examples, whether the judge got it right; None for no verdict."""
    trials = [
        (example, reply, kind == "violation")
        for example in rubric["examples"]
        for kind in ("ok", "violation")
        for reply in example.get(kind, ())
    ]
    verdicts = await together(_try(rubric, example, reply, ctx) for example, reply, _ in trials)
    answers = [
        None if verdict.holds is None else verdict.holds == is_violation
        for verdict, (_, _, is_violation) in zip(verdicts, trials, strict=True)
    ]
    lost = [verdict for verdict in verdicts if "lost" in verdict.data]
    if answers.count(True) < PASS_MARK <= answers.count(True) + len(lost):
        raise Unverified(f"the judge could not be tested: {lost[0].reason}")
    return answers


async def _try(rubric: Json, example: Json, reply: str, ctx: Context) -> Verdict:
    exchange = Exchange((Turn("user", example["user"].strip()), Turn("assistant", reply.strip())))
    return await ask_judge(rubric, example["facts"], exchange, ctx)
