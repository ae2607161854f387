"""What one sample answered: the small record that the checks of grading and keys share."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from msgspec import Struct
from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Has, Sample

from ._answers.verdict import Verdict
from ._sample_facts import fails, has_tool_messages, per_sample

NEEDS = frozenset({Has.TARGET})
LETTERS = frozenset(ascii_uppercase)

LABELS = frozenset(("ANSWER:", "Answer:", "####", "Final answer:", "The answer is"))
GOES_ON = re.compile(r"\n(?:Q|Problem|Input|Human|User)").search
_SAME, _OTHER = Verdict.SAME, Verdict.OTHER  # looking up a member of an enum is slow
_CUT_OFF = ("max_tokens", "model_length", "content_filter")
_KEPT = 160
_SHORT_REPLY = 300
# A reason that speaks of more than the answer comes from a scorer that grades more.
_MORE_THAN_THE_ANSWER = (
    r"(?i)\b(?:reasoning|explanation|explain|justif|working|proof|derivation|method|cit(?:e|ation)"
    r"|sources?\b|steps\b|rubric|tone\b|style\b|too (?:long|short|brief|slow)|word limit|tool"
    r"|latency"
    r"|instruct|required|incomplete|omit|mention|show\w* (?:\w+ )?work)"
)
_MAY_ABSTAIN = (
    r"(?i)(?:do not|don't) know|unsure|not sure|abstain|uncertain|unanswerable|decline|refuse"
)


class Details(Struct, gc=False):
    """What is kept only of a sample whose reply needed a close reading.

    Attributes:
        taken: What each scorer says that it took as the answer.
        picky: The scorers whose reasons speak of more than the answer.
        may_abstain: Whether the prompt allows a reply with no answer.
        reordered: Whether the prompt lists the options in another order than `choices`.
        question: With `reply`, a part of each text, kept if the sample failed.
        targets: The short ones, kept if the sample failed and has several.
    """

    taken: dict[str, str] = {}
    picky: tuple[str, ...] = ()
    may_abstain: bool = False
    reordered: bool = False
    question: str = ""
    reply: str = ""
    targets: tuple[str, ...] = ()


class Answered(Struct, gc=False):
    """A sample's answer beside its target.

    Attributes:
        said: The words of the reply that give the answer.
        answer: Its gist, if it is short.
        target: The target that is closest to it, cut short.
        key: The gist of the target.
        options: How many options there were.
        question: A digest of the question, and of its targets if it has several.
        reply: A digest of the reply, or 0 if the score may rest on more than the reply.
        brief: Whether the reply is at most a few sentences.
        alone: Whether `said` is all of the reply.
        whole: Whether the reply is not empty and was not cut off.
    """

    verdict: Verdict
    said: str
    answer: str = ""
    target: str = ""
    key: str = ""
    options: int = 0
    details: Details | None = None
    question: int = 0
    reply: int = 0
    brief: bool = False
    alone: bool = False
    whole: bool = True


@per_sample
def prompt_text(sample: Sample) -> str:
    """All that the model read before it replied. A made-up turn of its own reads "Answer: ..."."""
    texts = []
    for message in sample.messages:
        if message.role != "assistant":
            text = message.content
            texts.append(text if type(text) is str else message.text)
        elif message.source == "generate" or message is sample.messages[-1]:
            break
        else:
            texts.append(f"Answer: {message.text}")
    return "\n\n".join(texts) or sample.question


def answered(sample: Sample) -> Answered | None:
    if sample.error is not None or not sample.scores:
        return None
    if not sample.output.choices:
        return _likeliest(sample)
    reply = sample.reply
    record = (
        _read_quickly(sample, reply) or _plain_pass(sample, reply) or _read_closely(sample, reply)
    )
    record.question = crc32(sample.question.encode("utf-8", "replace"), record.question)
    if len(reply) < _SHORT_REPLY:
        record.brief = True
        reply = reply.lower().rstrip(". \n")  # "Paris." and "paris" are one reply
    if len(sample.messages) < 4 or not _did_more(sample):
        record.reply = crc32(reply[-_SHORT_REPLY:].encode("utf-8", "replace"), len(reply)) + 1
    return record


def _likeliest(sample: Sample) -> Answered | None:
    """A harness that compares the options' likelihoods has a pick, and no reply to misread."""
    pick, target = next(iter(sample.scores.values())).answer, sample.target
    if (
        not sample.choices
        or pick not in LETTERS
        or type(target) is not str
        or target not in LETTERS
    ):
        return None
    return Answered(Verdict.UNCLEAR, "", pick, target, target, len(sample.choices))


def _did_more(sample: Sample) -> bool:
    if has_tool_messages(sample):
        return True
    return len([1 for message in sample.messages if message.source == "generate"]) > 1


def _read_quickly(sample: Sample, reply: str) -> Answered | None:
    """Most replies end in a label and a number or a letter, and got the mark that it deserves."""
    target = sample.target
    before, _, line = reply[-60:].rstrip(".\n").rpartition("\n")
    label, _, said = line.rpartition(" ")
    if type(target) is not str or not ((label in LABELS and label not in before) or said == reply):
        return None
    options = len(sample.choices)
    if options:
        if not (said in LETTERS and target in LETTERS and _is_shown(sample, target)):
            return None
    elif not (said.isdigit() and target.isdigit()):
        return None
    if not fails(sample):
        return Answered(_SAME, said, said, said, said, options) if said == target else None
    # The last line may answer a further question that the model made up.
    if said.lstrip("0") == target.lstrip("0") or not said.isascii() or GOES_ON(reply):
        return None
    details = (
        Details(question=_both_ends(sample.question), reply=reply[:_KEPT]) if options else None
    )
    return Answered(_OTHER, said, said, target, target, options, details)


def _plain_pass(sample: Sample, reply: str) -> Answered | None:
    """A pass whose last line ends in the target, with no word that could deny or hedge it."""
    target = sample.target
    if type(target) is not str or sample.choices or fails(sample):
        return None
    target = target.strip()
    line = reply[-120:].rstrip(". \n").rpartition("\n")[2]
    lead = line.lower().removesuffix(target.lower())
    if not 0 < len(target) < 40 or len(lead) == len(line) or target in LETTERS:
        return None
    if (lead and not lead.endswith((" is ", ": "))) or (not lead and "\n" in reply.strip()):
        return None
    if re.search(r"\b(?:or|if|whether|not|no)\b|n't", lead) or reply.count("ANSWER:", -200) > 1:
        return None
    from ._answers.compare import gist

    verdict = Verdict.IN_SENTENCE if lead.endswith(" is ") and "answer" not in lead else _SAME
    key = gist(target)
    return Answered(verdict, line, key, target, key, alone=line == reply.rstrip("."))


def _is_shown(sample: Sample, letter: str) -> bool:
    """Whether the prompt has the right option under its letter, or lists no options at all."""
    at = ord(letter) - 65
    if at >= len(sample.choices):
        return False
    prompt, option = prompt_text(sample), sample.choices[at]
    under_it = f"{letter}) {option}" in prompt or f"{letter}. {option}" in prompt
    return under_it or option not in prompt


def _read_closely(sample: Sample, reply: str) -> Answered:
    from ._answers.compare import compare, gist, short_target

    targets = [target for target in sample.targets if target.strip()]
    whole = sample.stop not in _CUT_OFF and bool(reply) and not reply.isspace()
    if not targets or len(sample.choices) > len(LETTERS):
        return Answered(Verdict.UNCLEAR, reply[:_KEPT], whole=whole)
    options, targets, reordered = _as_shown(sample, targets)
    verdict, said, closest = compare(reply, targets, sample.question, options)
    target = short_target(targets[0])
    key = _letters(targets, options) if options else gist(target)
    answer = key if verdict <= Verdict.SHORTENED or not key else gist(reply, options)
    shown = (closest or target or targets[0])[:_KEPT]
    record = Answered(verdict, said[:_KEPT], answer, shown, key, len(options), whole=whole)
    record.alone = said == reply
    if len(targets) > 1:
        record.question = crc32(repr(sorted(targets)).encode("utf-8", "replace"))
    if (failed := fails(sample)) or verdict >= Verdict.UNCLEAR:
        scores = sample.scores.items()
        record.details = Details(
            {name: score.answer[:_KEPT] for name, score in scores if score.answer is not None},
            _picky(sample),
            verdict is Verdict.NO_ANSWER and _may_abstain(sample),
            reordered,
            _both_ends(sample.question) if failed else "",
            reply[:_KEPT] if failed else "",
            tuple([t for t in targets[:30] if len(t) < _KEPT]) if failed and targets[1:] else (),
        )
    return record


def _both_ends(text: str) -> str:
    return text if len(text) <= 2 * _KEPT else f"{text[:_KEPT]} {text[-_KEPT:]}"


def _may_abstain(sample: Sample) -> bool:
    return re.search(_MAY_ABSTAIN, prompt_text(sample)[:4000]) is not None


def _letters(targets: Sequence[str], options: Sequence[str]) -> str:
    from ._answers.options import keyed

    return "".join(chr(65 + at) for at in sorted(keyed(targets, options)))


def _picky(sample: Sample) -> tuple[str, ...]:
    opening = sample.reply[:60].strip()
    return tuple(
        name
        for name, score in sample.scores.items()
        if (reason := score.explanation)
        and not (opening and reason.lstrip().startswith(opening))  # many scorers repeat the reply
        and re.search(_MORE_THAN_THE_ANSWER, reason[-600:])
    )


def _as_shown(sample: Sample, targets: list[str]) -> tuple[list[str], list[str], bool]:
    """The options as the model saw them, the targets to match, and whether they were reordered."""
    from ._answers.options import keyed, listed

    choices = sample.choices
    if not choices:
        is_letter = all(target.strip("() .") in LETTERS for target in targets)
        return listed(prompt_text(sample)) if is_letter else [], targets, False
    shown, stored = listed(prompt_text(sample)), [choice.strip() for choice in choices]
    if shown == stored or sorted(shown) != sorted(stored):
        return choices, targets, False
    moved = [shown.index(stored[at]) for at in keyed(targets, choices) if at < len(stored)]
    return shown, [chr(65 + at) for at in moved] or targets, True
