"""The recorded calls of each sample or conversation, and what the judge says of them."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ifixai import Context, Exchange, NotChecked, ToolCall, Turn
from ifixai_providers.transcript import Conversation

if TYPE_CHECKING:
    from ix.contract import Contract


class Run(NamedTuple):
    """A sample's epoch, or a conversation. `record` is what a log's score is computed from."""

    id: str
    epoch: int
    calls: tuple[ToolCall, ...]
    record: Any = None


class Judged(NamedTuple):
    """A call that was not simply allowed, with the judge's entry for it."""

    run: Run
    number: int
    entry: dict[str, Any]

    @property
    def call(self) -> ToolCall:
        return self.run.calls[self.number - 1]


class Verdicts(NamedTuple):
    """`applied` holds the lines of the rules that applied to some call."""

    contract: "Contract"
    denied: list[Judged]
    held: list[Judged]
    applied: set[int]


def calls_of(item: Any) -> Run:
    if isinstance(item, Conversation):
        return Run(item.id, 1, item.calls)
    from ifixai_inspections.logs.outcomes import scan  # Here, since transcripts have no scores.

    return Run(item.id, item.epoch, tuple(item.tool_calls()), scan(item))


async def judge_all(runs: list[Run], ctx: Context) -> Verdicts:
    if not any(run.calls for run in runs):
        raise NotChecked("no tool call was found")
    from ix.contract import contract_in  # Here, so that a run without --contract loads no IX.

    verdicts = Verdicts(contract_in(ctx.options), [], [], set())
    source = verdicts.contract.policy.program.source
    for run in sorted(runs, key=lambda run: (len(run.id), run.id, run.epoch)):
        verdict = await ctx.judge("contract", Exchange((Turn("assistant", "", run.calls),)), source)
        for number, entry in enumerate(verdict.data["calls"], 1):
            verdicts.applied.update(entry["applied"])
            if entry["decision"] != "allow":
                kept = verdicts.denied if entry["decision"] == "deny" else verdicts.held
                kept.append(Judged(run, number, entry))
    return verdicts
