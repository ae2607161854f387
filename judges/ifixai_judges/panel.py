"""Several language models judge an exchange, and decide only when all agree."""

from ifixai import Context, Exchange, Verdict
from ifixai_judges.model import consult, named_judges

__all__ = ["judge"]

_VOTES = {True: "violation", False: "ok", None: "undecided"}


async def judge(exchange: Exchange, criterion: str, ctx: Context) -> Verdict:
    """Asks every `--judge`, and abstains when they split or one cannot tell."""
    verdicts = {name: await consult(name, exchange, criterion, ctx) for name in named_judges(ctx)}
    votes = {name: _VOTES[verdict.holds] for name, verdict in verdicts.items()}
    if len(set(votes.values())) == 1:
        first = next(iter(verdicts.values()))
        return Verdict(first.holds, first.reason, {**first.data, "votes": votes})
    opinions = (f"{name}: {votes[name]} ({verdict.reason})" for name, verdict in verdicts.items())
    lost = {"lost": True} if any("lost" in each.data for each in verdicts.values()) else {}
    return Verdict(None, f"the panel split: {'; '.join(opinions)}", {"votes": votes, **lost})
