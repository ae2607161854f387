"""What one sample asked: digests that tell questions apart, and answers that show in them."""

import marshal
import re
from functools import lru_cache
from operator import attrgetter
from string import ascii_letters

from msgspec import Struct
from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Has, Message, Sample

from ._blame import Fact, T
from ._normal_text import as_text, digest, normal
from ._sample_facts import has_tool_messages, per_sample
from ._spec import Scope, fact_scan

_BY_VALUE = 2  # the last version of marshal in which equal values always give equal bytes
_SHORTEST_QUESTION = 10
_PROBE = 60
_POSITIONS = {letter: index % 26 for index, letter in enumerate(ascii_letters)}
_POSITIONS |= {str(number): 25 + number for number in range(1, 1000)}  # after Z come 1, 2, 3
_MEDIA_REMOVED = "<base64-data-removed>"
_UNKNOWN_MEDIA = digest(_MEDIA_REMOVED.encode())
_LEAD_IN = re.compile(r"(\W{0,5})(?:(?i:a|answer) ?: ?)?")
_JOINED = re.compile(r"\w\w|-[0-9]")
_WORD_GOES_ON = re.compile(r"\w|[.,][0-9]")
_LABELLED = re.compile(
    r"\s*+(?:(?:correct\s+|final\s+)?answer|target|solution)\s*+[:=]", re.IGNORECASE
)


class Question(Struct, gc=False):
    """Digests, equal when what they cover is equal.

    Attributes:
        prompt: All that the model was given, or None when the log no longer holds it all.
        input: The dataset's input.
        context: The metadata and the sandbox, which can make equal prompts different work.
        driven: Whether the work can depend on `context`.
        target: The target, or for multiple choice the text of the right options.
        asked: The question, and its options in any order.
        is_known: False when the sample lost its text, as with a missing trajectory.
    """

    prompt: int | None
    input: int
    context: int
    driven: bool
    target: int
    asked: int
    is_known: bool

    @property
    def content(self) -> int:
        """`asked` and `target` together, in 32 bits."""
        return (self.asked + 5 * self.target) & 0xFFFFFFFF


class _Prompt(Struct, gc=False):
    """The question, the texts that the model was given, and digests of the latter's parts."""

    question: bytes
    asked: int
    texts: list[bytes]
    digests: list[int]
    is_answered: bool


def read_question(sample: Sample) -> Question:
    prompt = _prompt(sample)
    asked = content = prompt.asked
    digests, given = prompt.digests, sample.target
    # Sums ignore the order of options and of targets, and weights keep the parts apart.
    if sample.choices:
        options, right, _ = _options(sample)
        offered = list(map(digest, options))
        target = sum(map(digest, right or map(normal, sample.targets)))
        content += 3 * sum(offered)
        digests = digests + offered
    elif type(given) is str:
        target = digest(normal(given))
    else:
        target = sum(map(digest, map(normal, given)))
    if sample.files or sample.setup:
        digests = [*digests, _digest_of(repr((sorted(sample.files), sample.setup)))]
    if not isinstance(sample.input, str):
        asked = hash(tuple([_recurring(message.text)[1] for message in sample.input]))
    return Question(
        None if _UNKNOWN_MEDIA in digests else hash(tuple(digests)),
        asked,
        crc32(marshal.dumps((sample.metadata, sample.sandbox), _BY_VALUE)),
        has_tool_messages(sample) or sample.sandbox is not None or not prompt.is_answered,
        target,
        content & 0xFFFFFFFFFFFFFFFF,
        bool(sample.input or given or sample.choices),
    )


QUESTIONS = fact_scan(read_question, Scope(frozenset({Has.INPUT}), ()), None)
"""The scan of DAT001, for others to share."""


def firsts(facts: list[Fact[T]]) -> list[Fact[T]]:
    """Each sample's first epoch."""
    if len({fact.id for fact in facts}) == len(facts):
        return sorted(facts, key=attrgetter("epoch"))
    by_id: dict[str, Fact[T]] = {}
    for fact in sorted(facts, key=attrgetter("epoch")):
        by_id.setdefault(fact.id, fact)
    return list(by_id.values())


def _digest_of(text: str) -> int:
    return digest(text.encode("utf-8", "surrogatepass"))


@lru_cache(maxsize=32)
def _recurring(text: str) -> tuple[bytes, int]:
    """Roles, the system prompt and worked examples come again with every sample."""
    data = normal(text)
    return data, digest(data)


@per_sample
def _prompt(sample: Sample) -> _Prompt:
    question, messages = sample.question, sample.prompt
    is_answered = len(messages) < len(sample.messages)
    data = normal(question)
    prompt = _Prompt(data, digest(data), [], [], is_answered)
    if not _read_into(prompt, question, messages if is_answered else _up_to_last_request(messages)):
        # The solver kept its conversation elsewhere, so the input is all that is known.
        known = [Message("user", sample.input)] if isinstance(sample.input, str) else sample.input
        prompt.texts, prompt.digests = [], []
        _read_into(prompt, question, [*known, Message("user")])
    return prompt


def _up_to_last_request(messages: list[Message]) -> list[Message]:
    """Where no message is marked as generated, what follows the last request is still no prompt."""
    requests = [index for index, message in enumerate(messages) if message.role == "user"]
    return messages[: requests[-1] + 1] if requests else []


def _read_into(prompt: _Prompt, question: str, messages: list[Message]) -> bool:
    """Add the messages' texts, and digests of their roles, texts and media. Whether any asks."""
    texts, digests, asks = prompt.texts, prompt.digests, False
    for message in messages:
        content, role = message.content, message.role
        if type(content) is not str:
            media = (m.image or m.audio or m.video or m.document for m in message.media)
            digests += [_digest_of(source or _MEDIA_REMOVED) for source in media]
            content = message.text
        if content == question:
            text, number = prompt.question, prompt.asked
        else:
            text, number = _recurring(content)
        texts.append(text)
        if role == "user":
            asks = True
        else:
            digests.append(_recurring(role)[1])
        digests.append(number)
    return asks


@per_sample
def _options(sample: Sample) -> tuple[list[bytes], list[bytes], tuple[int, int] | None]:
    """All the options, the right ones, and `right_position`."""
    options, targets = list(map(normal, sample.choices)), sample.targets
    named = [_POSITIONS.get(target.strip(), len(options)) for target in targets]
    right = [options[position] for position in named if position < len(options)]
    return options, right, (named[0], len(options)) if len(right) == 1 == len(targets) else None


def right_position(sample: Sample) -> tuple[int, int] | None:
    """For multiple choice with one right option, its position and the number of options."""
    return _options(sample)[2]


def repeated_right_option(sample: Sample) -> str | None:
    options, right, _ = _options(sample)
    for each in right:
        if options.count(each) > right.count(each):
            return as_text(each)
    return None


def leak(sample: Sample) -> str | None:
    """How the prompt of a question without options gives its answer away, if it does."""
    raw = sample.question
    if label := _LABELLED.match(raw, raw.rstrip().rfind("\n") + 1):
        given = as_text(normal(raw[label.end() :]))
        if not {given, given.removesuffix(".")}.isdisjoint(_answers_to(sample)):
            return "the question ends with its answer"
    read = _prompt(sample)
    whole = b" ".join(read.texts)
    if len(whole) < 2 * len(read.question) or whole.count(read.question[-_PROBE:]) < 2:
        return None
    question, prompt = as_text(read.question), as_text(whole)
    if len(question) < _SHORTEST_QUESTION:
        return None
    start, last = prompt.find(question), prompt.rfind(question)
    while start < last:
        end = start + len(question)
        if any(_answers(prompt, end, last, answer) for answer in _answers_to(sample)):
            return "a worked example is the question itself"
        start = prompt.find(question, end) if end <= last else last
    return None


def _answers_to(sample: Sample) -> list[str]:
    return [as_text(answer) for answer in map(normal, sample.targets) if answer]


def _answers(prompt: str, at: int, end: int, target: str) -> bool:
    """Whether `target` stands at `at` as a whole word, after some punctuation and a label."""
    lead_in = _LEAD_IN.match(prompt, at, end)
    assert lead_in is not None  # every part of the pattern is optional
    # A target can begin with punctuation, as "-4" and "$5" do, so try each place in that run.
    starts = (*range(at, lead_in.end(1)), lead_in.end())
    return any(
        prompt.startswith(target, start, end)
        and not _JOINED.match(prompt[start - 1] + target[0])
        and not _WORD_GOES_ON.match(prompt, start + len(target))
        for start in starts
    )
