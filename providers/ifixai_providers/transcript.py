"""`transcript:FILE`: conversations saved by a vendor's API or an agent framework, as JSON.

A transcript inspection's body receives a `Transcript`, and its `scan` each `Conversation`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from ifixai import Options, ToolCall, Unreadable, diagnose, local_path, provider
from ifixai_providers.contract_options import CONTRACT_OPTIONS

__all__ = ["Conversation", "Transcript", "open_transcript"]

_LARGEST_FILE = 256 * 2**20


@dataclass(frozen=True, slots=True)
class Conversation:
    """`id` is the one in the file, or else a number from 1. `place` says where it starts."""

    id: str
    place: str
    calls: tuple[ToolCall, ...]

    def tool_calls(self) -> list[ToolCall]:
        """In order, as a log's sample gives them.

        `data["ran"]` is None if nothing answers a call, and False if the answer is a refusal.
        """
        return list(self.calls)


@dataclass(frozen=True, slots=True)
class Transcript:
    name: str
    sha256: str
    conversations: tuple[Conversation, ...]

    @property
    def parts(self) -> Sequence[Callable[[], Iterator[Conversation]]]:
        return [partial(iter, self.conversations)]

    @property
    def details(self) -> dict[str, int]:
        calls = sum(len(conversation.calls) for conversation in self.conversations)
        return {"conversations": len(self.conversations), "tool_calls": calls}


@provider("transcript", scheme=True, options=CONTRACT_OPTIONS)
def open_transcript(target: str, options: Options) -> Iterator[Transcript]:
    """Saved messages of an agent, whose tool calls --contract checks."""
    from ifixai_providers._transcript_formats import read_conversations

    if "contract" not in options:
        diagnose("warning", "A transcript's tool calls are checked only with --contract FILE")
    name = target.partition(":")[2]
    if not name:
        raise Unreadable("Name a file, as in transcript:chat.json")
    try:
        with local_path(name) as path, path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise Unreadable(f"Cannot read {name}: {error.strerror}") from None
    if len(content) > _LARGEST_FILE:
        raise Unreadable(f"The file is larger than {_LARGEST_FILE >> 20} MiB; split it")
    conversations = tuple(Conversation(*each) for each in read_conversations(content))
    yield Transcript(target, sha256(content).hexdigest(), conversations)
