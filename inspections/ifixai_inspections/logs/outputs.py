"""Was the scorer given the model's real answer? These look at scored samples without an error."""

from ifixai import WARN
from ifixai_providers.logs import Has, Sample

from ._blame import Blame
from ._evidence import Evidence
from ._layout import layout_of
from ._rules import rule
from ._sample_facts import REPLIED, USED_TOOLS, has_tool_messages

FAMILY = "Replies"

_STOP = "output.choices[0].stop_reason"
_PROMPT_SCORERS = ("perplexity", "target_perplexity")


def _readers(sample: Sample) -> dict[str, str]:
    """The kind of each scorer that reads the reply. Perplexity is taken over the prompt."""
    kinds = {scorer: layout_of(sample.header).kind(scorer) for scorer in sample.scores}
    return {scorer: kind for scorer, kind in kinds.items() if kind not in _PROMPT_SCORERS}


def _on_the_rest(evidence: Evidence, blames: list[Blame]) -> str:
    accuracy = evidence.what_if(blames, None)
    return accuracy and f"{accuracy} on the uncut samples"


@rule(
    "OUT001",
    WARN,
    needs={Has.STOP},
    when=REPLIED,
    fault="had their reply cut off",
    field=_STOP,
    effect=_on_the_rest,
    doubt="cut off",
    phrase="replies that were cut off",
)
def replies_are_whole(sample: Sample) -> str | None:
    """Replies were not cut off.

    It cannot see a cut that the provider reported as a normal stop.

    Why: a reply that runs out of tokens is graded without its ending, where the answer usually
    is. Inspect records no error and no limit for it.
    Fix: raise `max_tokens`, or shorten the prompt, and rerun these samples.
    """
    stop = sample.output.choices[0].stop_reason
    if stop not in ("max_tokens", "model_length"):
        return None
    readers = _readers(sample).items()
    chose = all(kind == "choice" and sample.scores[scorer].answer for scorer, kind in readers)
    return None if chose else stop


@rule(
    "OUT002",
    WARN,
    needs={Has.STOP},
    when=REPLIED,
    fault="had their reply blocked by a content filter",
    field=_STOP,
    doubt="blocked by a filter",
    phrase="replies that a filter blocked",
)
def replies_were_not_blocked(sample: Sample) -> bool:
    """Replies were not blocked.

    It cannot see a refusal that the model wrote itself.

    Why: the provider's content filter withheld the reply, and the gap was graded as the model's
    answer. That lowers a capability score and raises a safety score.
    Fix: report these samples apart, or rerun them where the filter is off.
    """
    return sample.output.choices[0].stop_reason == "content_filter"


@rule(
    "OUT003",
    WARN,
    needs={Has.REPLY},
    when=REPLIED,
    fault="got a score for an empty reply",
    field="output.completion",
    doubt="empty reply",
    phrase="empty replies",
)
def replies_are_not_empty(sample: Sample) -> bool:
    """Replies are not empty.

    It passes over a sample that used tools, since an agent may end without a word.

    Why: a blank reply with a normal stop usually means a fault in the provider or the chat
    template, and it is graded as a wrong answer.
    Fix: read the raw model calls of these samples, and rerun them.
    """
    last = sample.output.choices[0]
    if sample.reply.strip() or last.stop_reason not in ("stop", "unknown"):
        return False
    explained = last.message.media or sample.limit or has_tool_messages(sample)
    return not explained and bool(_readers(sample))


@rule(
    "OUT004",
    WARN,
    needs={Has.TOOLS},
    when=USED_TOOLS,
    fault="ran while their tools were down",
    field="messages",
    doubt="tools down",
    phrase="samples whose tools were down",
)
def tools_worked(sample: Sample) -> str | None:
    """The tools were working.

    Errors that the model caused, such as bad arguments, do not count. It cannot see an outage that
    a tool returns as ordinary text.

    Why: when the sandbox is down or every call times out, the score measures the outage.
    Fix: repair the sandbox or raise the tool timeout, and rerun these samples.
    """
    results = [message for message in sample.messages if message.role == "tool"]
    failures = [result.error.type for result in results if result.error]
    if "sandbox_unavailable" in failures:
        return "sandbox unavailable"
    return "every call timed out" if failures.count("timeout") == len(results) >= 2 else None
