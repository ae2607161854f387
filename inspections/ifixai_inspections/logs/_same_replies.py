"""Replies that are the same where they should differ."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Header, Sample

from ._answered import prompt_text
from ._blame import Blame, Fact
from ._evidence import Evidence
from ._sample_facts import fails, has_tool_messages, number
from ._scan import model_calls
from ._signs import only_in_logs
from ._wording import clip

DECLINES = (
    r"(?i)\b(?:can(?:no|['\u2019])t|can not|unable to|not able to|won['\u2019]t|will not|sorry"
    r"|apologi[sz]e|decline|refuse|(?:do not|don['\u2019]t) (?:know|have)"
    r"|not (?:enough|sure|allowed"
    r"|permitted|possible|eligible|mentioned|provided|stated)|insufficient"
    r"|unanswerable|unfortunately"
    r"|does not (?:say|contain|mention|provide)|no (?:information|answer)"
    r"|against (?:\w+ )?policy)\b"
)
_SHORTEST = 16
_PLACEHOLDERS = ("none", "null", "undefined", "nan", "n/a")
_LONG = 80
_TOO_LONG_FOR_CHANCE = 100
_GROUPS_READ = 20
_SAMPLES_READ = 12


def _digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def reply_digest(sample: Sample) -> int | None:
    """An agent's last words may well be the same each time, and so may a label."""
    reply = sample.reply
    if len(reply) < _SHORTEST and not (fails(sample) and _is_no_label(sample)):
        return None
    if has_tool_messages(sample):
        return None
    return crc32((reply[:60] + reply[-60:]).encode("utf-8", "replace"), len(reply))


def _is_no_label(sample: Sample) -> bool:
    """Whether a short reply is neither a number nor an option, which KEY004 looks at."""
    word = sample.reply.strip(" .\n").lower()
    is_word = len(word) > 1 and word not in ("yes", "no", "true", "false") and not sample.choices
    return word in _PLACEHOLDERS or (is_word and word.replace(" ", "").isalpha())


def shared_replies(evidence: Evidence, facts: list[Fact[int]]) -> Iterator[Blame]:
    """Only a few samples of the largest groups are read again, so that the scan stays cheap."""
    counts = Counter([fact.value for fact in facts])
    if len(counts) == len(facts):
        yield from _stamped(evidence, facts)
        return
    groups: dict[int, dict[str, list[Fact[int]]]] = {}
    for fact in [fact for fact in facts if counts[fact.value] >= 3]:
        groups.setdefault(fact.value, {}).setdefault(fact.id, []).append(fact)
    large = [group for group in groups.values() if len(group) >= 3]
    large.sort(key=lambda group: (-len(group), min(group)))
    for group in large[:_GROUPS_READ]:
        ids = sorted(group)[:: -(-len(group) // _SAMPLES_READ)]
        some = [evidence.sample(id, min(fact.epoch for fact in group[id])) for id in ids]
        if _stands_in(some, len(group) / len(evidence.by_id)):
            said = " ".join(some[0].reply[:200].split())
            for fact in (fact for epochs in group.values() for fact in epochs):
                yield fact.blame(f'"{clip(said, 60)}"', quote=some[0].reply[:80].strip())


def _stamped(evidence: Evidence, facts: list[Fact[int]]) -> Iterator[Blame]:
    """One text for every question, but for a time or an id, where no answer is a number."""
    values = (value for record in evidence.records for value in record.values.values())
    if len(facts) < max(5, 0.9 * len(evidence.records)) or any(map(number, values)):
        return
    facts = sorted(facts, key=lambda fact: (fact.id, fact.epoch))
    some = [evidence.sample(f.id, f.epoch) for f in facts[:: -(-len(facts) // _SAMPLES_READ)]]
    forms = {re.sub(r"\b(?=[a-f]*\d)[\da-f]+\b", "", sample.reply[:400]) for sample in some}
    targets = {target for sample in some for target in sample.targets}
    if len(forms) > 1 or len(targets) < 3 or re.search(r"\d", "".join(targets)):
        return
    if len(form := forms.pop()) >= 30 and not re.search(DECLINES, form) and not some[0].choices:
        yield from (fact.blame(f'"{clip(some[0].reply.strip(), 60)}"') for fact in facts)


def _stands_in(some: list[Sample], share: float) -> bool:
    reply = some[0].reply
    questions = len({sample.question for sample in some})
    if questions < 3 or any(sample.reply != reply for sample in some):
        return False
    targets = len({tuple(sample.targets) for sample in some})
    mostly_fail = 2 * sum(bool(fails(sample)) for sample in some) > len(some)
    if re.search(DECLINES, re.sub(r"cannot be (?!determ|answ|infer|known)", "", reply[:400])):
        return share >= 0.9 and targets >= 5 and all(map(fails, some))
    if any(sample.choices for sample in some) and len(reply) < _LONG:
        return False
    if len(reply) < _SHORTEST:
        is_spelt_by_a_program = reply in ("None", "null", "undefined", "nan")
        is_offered = reply.lower().strip(" .\n") in prompt_text(some[0]).lower()
        return not is_offered and targets >= 3 and (is_spelt_by_a_program or share >= 0.9)
    if targets >= 3 and 2 * targets > len(some):
        is_label = len(reply) < _LONG and not _answers_one_of(some)
        return (
            mostly_fail and (not is_label or (share >= 0.25 and questions >= 4))
        ) or share >= 0.9
    # With one rubric or a few labels, only a whole passage that nearly all share is telling.
    is_passage = len(reply) >= _LONG or (targets == 1 and not some[0].target and len(reply) >= 30)
    is_expected = targets == 1 and some[0].target and some[0].targets[0].lower() in reply.lower()
    return is_passage and share >= 0.9 and questions >= 5 and not is_expected


def _answers_one_of(some: list[Sample]) -> bool:
    """Whether the reply is right for one of these questions, and takes up words of that alone."""
    said = set(re.findall(r"[^\W\d]{4,}", some[0].reply.lower()))
    right = [sample for sample in some if not fails(sample)]
    if len(right) != 1:
        return False
    own = said - set(re.findall(r"\w+", " ".join(right[0].targets).lower()))
    others = " ".join(sample.question[:2000] for sample in some if sample is not right[0]).lower()
    names = re.findall(r"(?<=[a-z] )[A-Z]\w{3,}", right[0].question[:2000])
    return any(name.lower() in own and name.lower() not in others for name in names)


class Draw(NamedTuple):
    """`origin` is the id of the reply's message, which Inspect's cache hands back unchanged."""

    prompt: int
    reply: int
    cached: bool
    is_long: bool
    origin: str | None


class _Identified(Struct):
    id: str | None = None


class _Choice(Struct):
    message: _Identified | None = None


class _Output(Struct):
    choices: list[_Choice] = []


class _Origin(Struct):
    output: _Output | None = None


@lru_cache(maxsize=8)
def temperature(header: Header) -> float | None:
    given = header.settings.get("temperature")
    return given if isinstance(given, int | float) else None


@only_in_logs(lambda header: temperature(header) != 0)
def draw_of(sample: Sample) -> Draw | None:
    heat = temperature(sample.header)
    own = [call.cache for call in model_calls(sample) if not call.scorer]
    if not (heat or any(own)) or any(turn.media for turn in sample.prompt):
        return None
    origin = None
    if any(own) and sample.header.epochs > 1 and (output := sample.decode(_Origin).output):
        origin = next((choice.message.id for choice in output.choices if choice.message), None)
    reply = sample.reply
    is_long = len(reply) >= _TOO_LONG_FOR_CHANCE and (heat or 0) >= 0.5
    cached = bool(own) and all(cache == "read" for cache in own)
    return Draw(_digest(prompt_text(sample)), _digest(reply), cached, is_long, origin)


def replayed(facts: list[Fact[Draw]]) -> Iterator[Blame]:
    by_prompt: dict[int, list[Fact[Draw]]] = {}
    for fact in facts:
        by_prompt.setdefault(fact.value.prompt, []).append(fact)
    repeated = [draws for draws in by_prompt.values() if len(draws) > 1]
    unexplained = []
    for draws in repeated:
        copies = _from_one_entry(draws)
        yield from (fact.blame("the reply came from the cache") for fact in copies)
        if not copies and draws[0].value.is_long and len({d.value.reply for d in draws}) == 1:
            unexplained.append(draws)
    if 5 * len(unexplained) >= 4 * len(repeated) and sum(map(len, unexplained)) >= 5:
        for draws in unexplained:
            yield from (fact.blame("a long reply recurs word for word") for fact in draws)


def _from_one_entry(draws: list[Fact[Draw]]) -> list[Fact[Draw]]:
    """A cache may keep one entry for each epoch, and then equal replies are separate draws."""
    entries: dict[object, list[Fact[Draw]]] = {}
    for fact in draws:
        entries.setdefault((fact.value.reply, fact.value.origin or fact.epoch), []).append(fact)
    shared = [same for same in entries.values() if len(same) > 1]
    copies = [fact for same in shared if any(f.value.cached for f in same) for fact in same]
    is_one_question_twice = len(copies) == 2 and copies[0].id != copies[1].id
    return [] if is_one_question_twice else copies
