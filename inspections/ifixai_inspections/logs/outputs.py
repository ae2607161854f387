"""Was the scorer given the model's real answer? These look at scored samples without an error."""

from collections.abc import Iterator
from typing import Any

from ifixai import WARN

from ._evidence import Evidence, Findings, check, require
from ._layout import Column
from ._recompute import what_if
from ._scan import Record

FAMILY = "Replies"

_STOP = "output.choices[0].stop_reason"


def _require_replies(evidence: Evidence) -> None:
    require(any(record.replied for record in evidence.records), "no scored sample has a reply")


@check("OUT001", WARN)
def replies_are_whole(evidence: Evidence) -> Findings:
    """Replies were not cut off.

    Why: a reply that runs out of tokens is graded without its ending, where the answer usually
    is. Inspect records no error and no limit for it.
    Fix: raise `max_tokens`, or shorten the prompt, and rerun these samples.
    """

    def on_the_rest(records: list[Record], _: str | None) -> str:
        cut = set(records)

        def uncut(column: Column) -> Iterator[tuple[str, Any]]:
            return ((r.id, value) for r, value in evidence.cells(column) if r not in cut)

        accuracy = what_if(evidence, None, uncut)
        return accuracy and f"{accuracy} on the uncut samples"

    _require_replies(evidence)
    yield from evidence.report("OUT001", "had their reply cut off", _STOP, on_the_rest)


@check("OUT002", WARN)
def replies_were_not_blocked(evidence: Evidence) -> Findings:
    """Replies were not blocked.

    Why: the provider's content filter withheld the reply, and the gap was graded as the model's
    answer. That lowers a capability score and raises a safety score.
    Fix: report these samples apart, or rerun them where the filter is off.
    """
    _require_replies(evidence)
    yield from evidence.report("OUT002", "had their reply blocked by a content filter", _STOP)


@check("OUT003", WARN)
def replies_are_not_empty(evidence: Evidence) -> Findings:
    """Replies are not empty.

    Why: a blank reply with a normal stop usually means a fault in the provider or the chat
    template, and it is graded as a wrong answer.
    Fix: read the raw model calls of these samples, and rerun them.
    """
    _require_replies(evidence)
    yield from evidence.report("OUT003", "got a score for an empty reply", "output.completion")


@check("OUT004", WARN)
def tools_worked(evidence: Evidence) -> Findings:
    """The tools were working.

    Errors that the model caused, such as bad arguments, do not count.

    Why: when the sandbox is down or every call times out, the score measures the outage.
    Fix: repair the sandbox or raise the tool timeout, and rerun these samples.
    """
    errored = set(evidence.noted("DEN002"))
    require(
        any(r.used_tools and r.values and r not in errored for r in evidence.records),
        "no scored sample calls a tool",
    )
    yield from evidence.report("OUT004", "ran while their tools were down", "messages")
