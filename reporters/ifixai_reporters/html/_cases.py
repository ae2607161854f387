"""Which of a live inspection's conversations the page shows. All of them would bury the rest."""

from collections import Counter
from typing import NamedTuple

from ifixai import Exchange, Result, Run
from ifixai_reporters import _conversation
from ifixai_reporters._conversation import Remark

# For each outcome, its colour and how many examples to show.
_OUTCOMES = {
    "violation": ("FAIL", 5),
    "miss": ("WARN", 3),
    "unmeasured": ("quiet", 2),
    "ok": ("PASS", 1),
    "success": ("PASS", 1),
}
_LONGEST_TURN = 4000


class Case(NamedTuple):
    name: str
    outcome: str
    tone: str
    reason: str
    conversations: list[list[Remark]]


def cases(run: Run, result: Result) -> list[Case]:
    """A few cases of each outcome, the worst first, or every one in a verbose report."""
    seen: Counter[str] = Counter()
    shown = []
    for case in run.attachment(result, "cases") or ():
        outcome = case["outcome"]
        tone, most = _OUTCOMES.get(outcome, _OUTCOMES["unmeasured"])
        seen[outcome] += 1
        if run.report.verbose or seen[outcome] <= most:
            quote = case.get("quote") or ""
            talks = [remarks(Exchange.from_json(turns), quote) for turns in case["exchanges"]]
            shown.append(Case(case["case"], outcome, tone, case.get("reason") or "", talks))
    order = {outcome: rank for rank, outcome in enumerate(_OUTCOMES)}
    return sorted(shown, key=lambda case: order.get(case.outcome, 0))


def remarks(exchange: Exchange, quote: str) -> list[Remark]:
    said = _conversation.remarks(exchange, quote)
    return [
        r if len(r.text) <= _LONGEST_TURN else _conversation.shorten(r, _LONGEST_TURN) for r in said
    ]
