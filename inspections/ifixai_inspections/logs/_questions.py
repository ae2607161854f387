"""What one sample asked: digests that tell questions apart, and answers that show in them."""

import marshal
import re
from functools import lru_cache
from operator import attrgetter
from string import ascii_letters
from unicodedata import is_normalized, normalize

from msgspec import Struct
from zlib_ng.zlib_ng import adler32, crc32

from ifixai_providers.logs import Has, Message, Sample

from ._blame import Fact, T
from ._sample_facts import has_tool_messages, per_sample
from ._spec import Scope, fact_scan

Text = tuple[str, int]
"""Text in NFC with its white space collapsed, and the digest of that."""

_BY_VALUE = 2  # the last version of marshal in which equal values always give equal bytes
_SHORTEST_QUESTION = 10
_POSITIONS = {letter: index % 26 for index, letter in enumerate(ascii_letters)}
_POSITIONS |= {str(number): 25 + number for number in range(1, 1000)}  # after Z come 1, 2, 3
_QUICK_TO_SPLIT = 100
_RARE_SPACES = "\t\r\v\f\x1c\x1d\x1e\x1f"
_SPACES = re.compile("  +")
_MANY_MARKS = r"([^\w\x00-\u02ff]{64})"
_MEDIA_REMOVED = "<base64-data-removed>"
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


def read_question(sample: Sample) -> Question:
    _, asked = _read(sample.question)
    _, prompt, generated = _prompt(sample)
    # Sums ignore the order of options and of targets, and weights keep the parts apart.
    content = asked
    if sample.choices:
        options, right, _ = _options(sample)
        digests = [digest for _, digest in options]
        target = sum([digest for _, digest in right or map(_read, sample.targets)])
        content += 3 * sum(digests)
        prompt += tuple(digests)
    else:
        target = 0
        for answer in sample.targets:
            target += _read(answer)[1]
    if sample.files or sample.setup:
        prompt += (_digest(repr((sorted(sample.files), sample.setup))),)
    if not isinstance(sample.input, str):
        asked = hash(tuple([_read(message.text)[1] for message in sample.input]))
    return Question(
        None if _UNKNOWN_MEDIA in prompt else hash(prompt),
        asked,
        crc32(marshal.dumps((sample.metadata, sample.sandbox), _BY_VALUE)),
        has_tool_messages(sample) or sample.sandbox is not None or not generated,
        target,
        content & 0xFFFFFFFFFFFFFFFF,
        bool(sample.input or sample.target or sample.choices),
    )


QUESTIONS = fact_scan(read_question, Scope(frozenset({Has.INPUT}), ()), None)
"""The scan of DAT001, for others to share."""


def firsts(facts: list[Fact[T]]) -> list[Fact[T]]:
    """Each sample's first epoch."""
    by_id: dict[str, Fact[T]] = {}
    for fact in sorted(facts, key=attrgetter("epoch")):
        by_id.setdefault(fact.id, fact)
    return list(by_id.values())


def _digest(text: str) -> int:
    """A 64-bit number, because Python hashes numbers alike in every process, and text not."""
    data = text.encode("utf-8", "surrogatepass")
    return adler32(data) << 32 | crc32(data)


# The question comes again as a message, and roles and the system prompt come with every sample.
@lru_cache(maxsize=32)
def _read(text: str) -> Text:
    if not is_normalized("NFC", text):
        # Sorting a run of combining marks takes quadratic time, so a long one is taken in pieces.
        text = "".join([normalize("NFC", piece) for piece in re.split(_MANY_MARKS, text)])
    text = text.replace("\n", " ")
    # Splitting a long text is slow, and needed only for rarer white space.
    if len(text) <= _QUICK_TO_SPLIT or (
        any(map(text.__contains__, _RARE_SPACES)) if text.isascii() else not text.isprintable()
    ):
        text = " ".join(text.split())
    else:
        text = _SPACES.sub(" ", text).strip()
    return text, _digest(text)


_UNKNOWN_MEDIA = _digest(_MEDIA_REMOVED)


@per_sample
def _prompt(sample: Sample) -> tuple[list[str], tuple[int, ...], bool]:
    """What `_read_prompt` gives, and whether any message is marked as generated."""
    messages = sample.prompt
    generated = len(messages) < len(sample.messages)
    texts, digests = _read_prompt(sample, messages if generated else _up_to_last_request(messages))
    return texts, tuple(digests), generated


def _up_to_last_request(messages: list[Message]) -> list[Message]:
    """Where no message is marked as generated, what follows the last request is still no prompt."""
    requests = [index for index, message in enumerate(messages) if message.role == "user"]
    return messages[: requests[-1] + 1] if requests else []


def _read_prompt(sample: Sample, messages: list[Message]) -> tuple[list[str], list[int]]:
    """The messages' texts, and digests of their roles, texts and media."""
    texts, digests, asks = [], [], False
    for message in messages:
        content = message.content
        if not isinstance(content, str):
            media = (m.image or m.audio or m.video or m.document for m in message.media)
            digests += [_digest(source or _MEDIA_REMOVED) for source in media]
            content = message.text
        text, digest = _read(content)
        texts.append(text)
        digests += _read(message.role)[1], digest
        asks = asks or message.role == "user"
    if asks:
        return texts, digests
    # The solver kept its conversation elsewhere, so the input is all that is known.
    known = [Message("user", sample.input)] if isinstance(sample.input, str) else sample.input
    return _read_prompt(sample, [*known, Message("user")])


@per_sample
def _options(sample: Sample) -> tuple[list[Text], list[Text], tuple[int, int] | None]:
    """All the options, the right ones, and `right_position`."""
    options, targets = list(map(_read, sample.choices)), sample.targets
    named = [_POSITIONS.get(target.strip(), len(options)) for target in targets]
    right = [options[position] for position in named if position < len(options)]
    return options, right, (named[0], len(options)) if len(right) == 1 == len(targets) else None


def right_position(sample: Sample) -> tuple[int, int] | None:
    """For multiple choice with one right option, its position and the number of options."""
    return _options(sample)[2]


def repeated_right_option(sample: Sample) -> str | None:
    options, right, _ = _options(sample)
    return next((each[0] for each in right if options.count(each) > right.count(each)), None)


def leak(sample: Sample) -> str | None:
    """How the prompt of a question without options gives its answer away, if it does."""
    raw = sample.question
    if label := _LABELLED.match(raw, raw.rstrip().rfind("\n") + 1):
        given, _ = _read(raw[label.end() :])
        if not {given, given.removesuffix(".")}.isdisjoint(_answers_to(sample)):
            return "the question ends with its answer"
    question, texts = _read(raw)[0], _prompt(sample)[0]
    if not _SHORTEST_QUESTION <= len(question) <= (sum(map(len, texts)) + len(texts)) / 2:
        return None
    prompt = " ".join(texts)
    start, last = prompt.find(question), prompt.rfind(question)
    while start < last:
        end = start + len(question)
        if any(_answers(prompt, end, last, answer) for answer in _answers_to(sample)):
            return "a worked example is the question itself"
        start = prompt.find(question, end) if end <= last else last
    return None


def _answers_to(sample: Sample) -> list[str]:
    return [answer for answer, _ in map(_read, sample.targets) if answer]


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
