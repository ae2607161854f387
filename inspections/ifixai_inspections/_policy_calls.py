"""The recorded calls of each sample or conversation, and what the judge says of them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ifixai import Context, Exchange, NotChecked, ToolCall, Turn, Unverified
from ifixai_providers.transcript import Conversation, Transcript

if TYPE_CHECKING:
    from ifixai_providers.logs import Step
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

    return Run(item.id, item.epoch, tuple(map(_with_its_fate, item.steps)), scan(item))


def _with_its_fate(step: "Step") -> ToolCall:
    """A harness takes a gate's refusal for the tool's own result."""
    from ix.contract import is_refusal

    call = step.call
    if any(is_refusal(text, call.name) for text in (step.error, step.result) if text):
        return replace(call, data={**call.data, "ran": False, "refused": True})
    return replace(call, data={**call.data, "failed": bool(step.error and call.data.get("ran"))})


def require_all_read(runs: list[Run]) -> None:
    if unread := next(filter(None, (run.record and run.record.unread for run in runs)), None):
        raise Unverified(f"some tool calls are unknown: {unread}")


async def judge_all(runs: list[Run], ctx: Context) -> Verdicts:
    if not isinstance(log := ctx.subject, Transcript):
        from ifixai_providers.logs import Has

        if log.has.isdisjoint((Has.TOOLS, Has.REPLY, Has.TARGET)):  # as when trajectories are lost
            raise Unverified("nothing that the model did is on record, so its calls are unknown")
        if Has.TOOLS not in log.has:
            raise NotChecked(f"This format does not record {Has.TOOLS.value}")
        if not runs:
            raise Unverified("the log holds no samples, so its tool calls are unknown")
    if not any(run.calls for run in runs):
        require_all_read(runs)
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
