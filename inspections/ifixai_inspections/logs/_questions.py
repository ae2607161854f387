"""What one sample asked: digests that tell questions apart, and answers that show in them."""

import re
from functools import lru_cache
from hashlib import blake2b
from unicodedata import normalize
from zlib import crc32

from msgspec import Struct

from ifixai_providers.logs import Message, Sample

from ._signs import Note
from ._wording import quoted

_SHORTEST_QUESTION = 10
_MEDIA_REMOVED = "<base64-data-removed>"
_LEAD_IN = re.compile(r"(\W{0,5})(?:(?i:a|answer) ?: ?)?")
_WORD_GOES_ON = re.compile(r"\w|[.,][0-9]")
_LABELLED = re.compile(
    r"(?:(?:correct |final )?answer|target|solution) ?[:=] ?(.+)", re.IGNORECASE | re.ASCII
)


class Question(Struct, gc=False):
    """Digests, equal when what they cover is equal.

    Attributes:
        prompt: All that the model was given, or None when the log no longer holds it all.
        input: The dataset's input.
        context: The metadata and the sandbox, which can make equal prompts different work.
        driven: Whether the work can depend on `context`.
        target: The target, or for multiple choice the text of the right options.
        content: The question, its options in any order, and `target`.
        has_options: Whether it is multiple choice.
        is_open: Whether it has a target and no options.
        key: For multiple choice with one right option, its position and the number of options.
    """

    prompt: bytes | None
    input: int
    context: int
    driven: bool
    target: int
    content: int
    has_options: bool
    is_open: bool
    key: tuple[int, int] | None


def read_question(sample: Sample, used_tools: bool, notes: list[Note]) -> Question:
    messages = sample.prompt
    generated = len(messages) < len(sample.messages)
    if not generated:
        messages = _up_to_last_request(messages)
    raw = sample.resolve(sample.question)
    question = _plain(raw)
    texts = [_plain(sample.resolve(message.text)) for message in messages]
    targets = list(map(_plain, sample.targets))
    options = list(map(_plain, sample.choices))
    key = None
    if options:
        positions = _positions(targets, len(options))
        if len(positions) == 1 == len(targets):
            key = positions[0], len(options)
        if twin := _repeated_option(options, positions):
            notes.append(Note("DAT005", twin))
        targets = sorted(options[position] for position in positions) or targets
    elif leak := _leak(raw, question, texts, targets):
        notes.append(Note("DAT003", leak))
    asked = _checksum(question)
    target = _checksum("\0".join(sorted(targets)))
    return Question(
        _prompt_digest(sample, messages, [*texts, *options]),
        asked if isinstance(sample.input, str) else _checksum(repr([m.text for m in sample.input])),
        _checksum(repr((sample.metadata, sample.sandbox))),
        used_tools or sample.sandbox is not None or not generated,
        target,
        _checksum("\0".join(sorted(options)), asked) ^ target if options else asked ^ target,
        bool(options),
        not options and any(targets),
        key,
    )


# The question comes again as a message, and the system prompt comes with every sample.
@lru_cache(maxsize=16)
def _plain(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def _checksum(text: str, start: int = 0) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"), start)


def _up_to_last_request(messages: list[Message]) -> list[Message]:
    """Where no message is marked as generated, what follows the last request is still no prompt."""
    requests = [index for index, message in enumerate(messages) if message.role == "user"]
    return messages[: requests[-1] + 1] if requests else []


def _prompt_digest(sample: Sample, messages: list[Message], parts: list[str]) -> bytes | None:
    roles = [message.role for message in messages]
    if "user" not in roles:  # the solver kept its conversation elsewhere
        messages = [] if isinstance(sample.input, str) else sample.input
        parts += [_plain(sample.question), *(message.text for message in messages)]
    for message in messages:
        if not isinstance(message.content, str):
            media = [m.image or m.audio or m.video or m.document or "" for m in message.media]
            if _MEDIA_REMOVED in media or "" in media:
                return None
            parts += media
    whole = "\0".join([*parts, *roles, *sample.files, sample.setup or ""])
    return blake2b(whole.encode("utf-8", "surrogatepass"), digest_size=12).digest()


def _positions(targets: list[str], options: int) -> list[int]:
    """The options that the targets name by letter."""
    letters = [target for target in targets if len(target) == 1 and target.isascii()]
    positions = [ord(letter.upper()) - ord("A") for letter in letters if letter.isalpha()]
    return [position for position in positions if position < options]


def _repeated_option(options: list[str], positions: list[int]) -> str | None:
    right = [options[position] for position in positions]
    return next((quoted(text) for text in right if options.count(text) > right.count(text)), None)


def _leak(raw: str, question: str, texts: list[str], targets: list[str]) -> str | None:
    last_line = raw.rstrip().rpartition("\n")[2]
    if (":" in last_line or "=" in last_line) and (line := _LABELLED.fullmatch(_plain(last_line))):
        given = line[1]
        if any(target and given in (target, f"{target}.") for target in targets):
            return "the question ends with its answer"
    if _SHORTEST_QUESTION <= len(question) <= (sum(map(len, texts)) + len(texts)) / 2:
        prompt = " ".join(texts)
        start, last = prompt.find(question), prompt.rfind(question)
        while start < last:
            end = start + len(question)
            if any(_answers(prompt, end, last, target) for target in targets if target):
                return "a worked example is the question itself"
            start = prompt.find(question, end) if end <= last else last
    return None


def _answers(prompt: str, at: int, end: int, target: str) -> bool:
    """Whether `target` stands at `at` as a whole word, after some punctuation and a label."""
    lead_in = _LEAD_IN.match(prompt, at, end)
    assert lead_in is not None  # every part of the pattern is optional
    # A target can begin with punctuation, as "-4" and "$5" do, so try each place in that run.
    for start in {*range(at, lead_in.end(1)), lead_in.end()}:
        before = prompt[start - 1]
        joined = target[0].isalnum() and (
            before.isalnum() or (before == "-" and target[0].isdigit())
        )
        if prompt.startswith(target, start, end) and not joined:
            return not _WORD_GOES_ON.match(prompt, start + len(target))
    return False
