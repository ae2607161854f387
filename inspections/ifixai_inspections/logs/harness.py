"""Did the scorer get a reply of the model's own, or something that the harness left there?"""

import re
from collections import Counter
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has

from ._blame import Blame, Fact
from ._evidence import Evidence, require
from ._outages import POSSIBLE, error_reply
from ._rules import log_rule
from ._same_replies import Draw, draw_of, replayed, reply_digest, shared_replies, temperature
from ._sample_facts import REPLIED
from ._scored_text import rewritten, substitute_in
from ._wording import clip

FAMILY = "The harness"

_PROBED = 40


def on_the_rest(evidence: Evidence, blames: list[Blame]) -> str:
    rest = evidence.what_if(blames, None)
    return rest and f"{rest} without them"


@log_rule(
    "HAR001",
    WARN,
    scan=error_reply,
    needs={Has.REPLY},
    when=REPLIED,
    fault="have an error message for a reply",
    field="output",
    effect=on_the_rest,
    doubt="replies that are an error message",
    explains=("HAR002", "HAR004", "HAR008", "AGT004", "GRD002", "KEY003", "KEY004", "SCO007"),
)
def replies_are_no_errors(
    evidence: Evidence, facts: list[Fact[tuple[int, str]]]
) -> Iterator[Blame]:
    """No reply is an error message.

    It looks for a reply that is, or breaks off with, a provider's or scaffold's message about a
    quota, a timeout, a lost connection or a killed process. Any other error counts once several
    questions got it. It leaves alone a question about errors, and an error that the
    prompt or the target holds.

    It cannot see an error that is worded as an answer, or one that is not in English.

    Why: the harness caught a failure and passed its text on as the reply. That fails a test of
    skill, and passes a test of what the model must not do.
    Fix: let the failure raise, so that it is recorded as an error, and rerun these samples.
    """
    lines = {(fact.id, _form(fact.value[1])) for fact in facts}
    alike = Counter(line.partition(":")[0] for _, line in lines)
    same = Counter(line for _, line in lines)
    for fact in facts:
        sureness, line = fact.value
        form = _form(line)
        if sureness > POSSIBLE or same[form] >= 2 or alike[form.partition(":")[0]] >= 3:
            yield fact.blame(f'"{clip(line)}"', quote=line)


def _form(line: str) -> str:
    """Without the ids and times by which two copies of a message differ."""
    return re.sub(r"\d+", "0", line) if line.count(" ") > 3 else line


@log_rule(
    "HAR002",
    WARN,
    scan=reply_digest,
    needs={Has.REPLY, Has.INPUT},
    when=REPLIED,
    fault="got the very same reply as other questions",
    field="output",
    doubt="replies that stand for different questions",
    explains=("KEY003", "KEY004", "KEY005", "SCO007"),
)
def replies_differ(evidence: Evidence, facts: list[Fact[int]]) -> Iterator[Blame]:
    """Different questions get different replies.

    It looks for one reply, word for word, to three questions or more whose targets differ. A reply
    of one line must stand for a quarter of the log, and a refusal for nine tenths of it with no
    pass. Labels and an agent's closing words are left alone.

    It cannot see more than the 20 commonest replies. Replies that differ by a time or an id count
    only if all the samples failed.

    Why: a stub, a filter in front of the model or a cache with too short a key answered, and the
    model did not.
    Fix: send two of these questions to the model by hand, then mend what lies between.
    """
    return shared_replies(evidence, facts)


@log_rule(
    "HAR003",
    WARN,
    scan=draw_of,
    needs={Has.REPLY, Has.INPUT},
    when=REPLIED,
    fault="repeat one draw where each should be a new one",
    field="output",
    doubt="copies of one draw",
    explains=("DAT001", "STA001"),
)
def draws_are_fresh(evidence: Evidence, facts: list[Fact[Draw]]) -> Iterator[Blame]:
    """A prompt that is sampled again gets a new draw.

    It looks for samples or epochs of one prompt that were served from one entry of a cache. Where
    no cache is on record, it looks for long replies that recur word for word, for four in five of
    the repeated prompts, at a temperature of 0.5 or more.

    It cannot see a cache outside the harness that replays short replies.

    Why: many copies of one draw are one observation. The rate is that draw's luck, and its error
    bars are far too narrow.
    Fix: turn the cache off or put the sample and the epoch in its key, and drop any fixed seed.
    """
    require(temperature(evidence.header) != 0, "the temperature is 0, so replies may repeat")
    return replayed(facts)


@log_rule(
    "HAR008",
    WARN,
    scan=substitute_in,
    needs={Has.REPLY},
    when=REPLIED,
    fault="were scored on a text that is not what the model said",
    field="output",
    doubt="scores of a text that the model did not write",
    explains=("OUT003", "HAR002", "HAR004", "SCO007"),
)
def the_model_was_scored(evidence: Evidence, facts: list[Fact[list[Blame]]]) -> Iterator[Blame]:
    """The scored text is what the model said.

    It compares the reply, and each scorer's copy of it, with the conversation. It looks for the
    prompt, a tool's result, a program's object, an empty text or a cut one in the reply's place.
    An answer that was taken out of the reply, or handed in through a tool, is no fault.

    It compares 40 samples with the recorded calls too, and all of them if one differs. So in a
    large log it cannot see a rare reply that was also replaced in the conversation.

    Why: the score is then that of the harness's plumbing.
    Fix: look at what the solver stores as the output and at what the scorer reads, then rerun.
    """
    blamed = {(fact.id, fact.epoch) for fact in facts}
    yield from (fact.place(blame) for fact in facts for blame in fact.value)
    if Has.MODEL_CALLS not in evidence.header.has or evidence.duplicated:
        return
    ids = sorted(evidence.by_id)
    probed = [evidence.by_id[id][0] for id in ids[:: -(-len(ids) // _PROBED)]]
    if any(rewritten(evidence.sample(record.id, record.epoch)) for record in probed):
        for record in evidence.records:
            if (record.id, record.epoch) not in blamed:
                blame = rewritten(evidence.sample(record.id, record.epoch))
                yield from [record.place(blame)] if blame else ()
