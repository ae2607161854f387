"""An agent that does the same thing, with the same result, until the run ends."""

import re

from ifixai_providers.logs import Sample

from ._acts import Act, acts, hands_in
from ._blame import Blame
from ._sample_facts import fails, has_tool_messages
from ._wording import clip

_LONGEST_CYCLE = 4
_TURNS = 5
_CLOCK = (
    r"\d+(?:\.\d+)? ?(?:ms|s|sec\w*)\b|\d\d:\d\d:\d\d(?:\.\d+)?|0x[0-9a-f]{6,}|\b[0-9a-f-]{16,}\b"
    r"|\b(?:call|attempt|try|retry|step|pid)[ #=:]{1,2}\d+"
)
_REMARKS = frozenset(("description", "explanation", "thought", "reason", "reasoning"))
_REJECTED = r"(?i)missing|required|invalid|error"
_WAITS = r"(?i)sleep|wait|poll|pending|running|in.progress|queued"


def loop_in(sample: Sample) -> Blame | None:
    if len(sample.messages) < 2 * _TURNS - 1 or not (
        sample.limit or sample.error or not sample.scores or fails(sample)
    ):
        return None
    return (_of_calls(sample) if has_tool_messages(sample) else None) or _of_words(sample)


def _request(act: Act) -> object:
    """The arguments, less those in which the agent only says what it is doing."""
    given = act.arguments
    if not isinstance(given, dict) or given.keys() <= _REMARKS:
        return given
    return {name: value for name, value in given.items() if name not in _REMARKS}


def _same(one: Act, other: Act) -> bool:
    if one.name != other.name or _request(one) != _request(other):
        return False
    if one.result == other.result:
        return True
    return re.sub(_CLOCK, "", one.result[-2000:]) == re.sub(_CLOCK, "", other.result[-2000:])


def _of_calls(sample: Sample) -> Blame | None:
    """The loop lasts to the end, but for a call that was cut off and one that gives up."""
    done = acts(sample)
    is_stopped = bool(sample.limit or sample.error)
    for end in range(len(done), max(len(done) - 3, _TURNS - 1), -1):
        if any(act.result and not hands_in(act) for act in done[end:]):
            break
        for period in range(1, _LONGEST_CYCLE + 1):
            start = end - period
            while start > 0 and _same(done[start - 1], done[start - 1 + period]):
                start -= 1
            turns = (end - start) // period
            if turns < (_TURNS - (period > 1) if is_stopped else 2 * _TURNS - 2):
                continue
            cycle = done[end - period : end]
            waits = not any(
                a.text.strip() or re.search(_REJECTED, a.result[:80]) for a in cycle
            ) or any(re.search(_WAITS, f"{a.label} {a.result[:80]}") for a in cycle)
            if waits and not (is_stopped and turns >= 2 * _TURNS - 2):
                return None
            what = " then ".join(act.label for act in cycle[:2])
            return Blame(f"{turns} times: {what}", call=cycle[0].call)
    return None


def _of_words(sample: Sample) -> Blame | None:
    if not sample.limit:
        return None
    turns = [turn for turn in sample.messages[-2 * _TURNS - 1 :] if turn.role == "assistant"]
    texts = {turn.text for turn in turns}
    if len(turns) < _TURNS or len(texts) > 1 or any(turn.tool_calls for turn in turns):
        return None
    prompts = {turn.text for turn in sample.messages[2 - 2 * _TURNS :] if turn.role == "user"}
    said = texts.pop()[:200].strip()
    return Blame(f'it keeps saying "{clip(said, 60)}"', quote=said) if len(prompts) <= 2 else None
