"""What the formats of question-and-answer harnesses share."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import Any

from ifixai import File
from ifixai_providers.logs import Entry, Message, Metric
from ifixai_providers.logs.reading import Malformed, Outline, Span, decode

from ._agents import ChatMessage, base_name, full_name

NOT_EXTRACTED = "invalid_response_format"
"""The reason of a score whose scorer found no answer in the reply."""

_CHAT_START = re.compile(r"\s*\[\s*\{")
_URL = re.compile(r"(\w+://)(?:[^/\s]*@)?([^/?#\s]*).*", re.DOTALL)


def letter(position: int) -> str:
    """The label of an option. After Z come 1, 2, 3, as in Inspect."""
    return ascii_uppercase[position] if position < 26 else str(position - 25)


def chat_in(prompt: str) -> list[Message]:
    """The messages of a prompt that is JSON text of a chat, and otherwise none."""
    if not _CHAT_START.match(prompt):
        return []
    try:
        turns = decode(prompt.encode(errors="replace"), list[ChatMessage])
    except Malformed:
        return []
    is_chat = all(turn.role for turn in turns)
    return [Message(turn.role, turn.text, "input") for turn in turns if is_chat]


def public_name(name: str) -> str:
    """A model's name, less the parts of a URL that can hold a credential."""
    return name if "file://" in name else _URL.sub(r"\1\2", name)


def stored_only(scorer: str, value: float | None, scored: int | None = None) -> Entry:
    """A headline whose arithmetic is not known."""
    return Entry(
        scorer, scorer, None, scored, metrics={"value": Metric("a custom aggregation", value)}
    )


def counts(total: int | None, held: int) -> dict[str, Any]:
    """The setting that makes absent samples unverifiable: people publish only some of them."""
    return {"log_samples": False} if not held or held < (total or 0) else {}


def by_folder(files: Iterable[File]) -> Iterable[tuple[File, dict[str, File]]]:
    """Each folder, with its files by name. A file that was named twice comes once."""
    folders: dict[str, tuple[File, dict[str, File]]] = {}
    for file in files:
        _, inside = folders.setdefault(full_name(file.parent.name), (file.parent, {}))
        inside.setdefault(base_name(file.name), file)
    return folders.values()


def members(outline: Outline, what: str) -> Iterator[str]:
    """Enter an object, and stop before each value."""
    if outline.peek() != b"{":
        outline.skip(4)
        raise Malformed(f"{what} is not a JSON object")
    return map(str, outline.items())


def elements(outline: Outline, what: str) -> list[Span]:
    """Pass a list, and give the place of each of its items."""
    if outline.peek() != b"[":
        outline.skip(4)
        raise Malformed(f"{what} is not a JSON list")
    return [outline.skip() for _ in outline.items()]
