"""Samples that `inspect log convert-chunked` has spread over a folder of members."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from ifixai_providers.logs.reading import MAX_RECORD, Malformed, decode

from ._zip import Member

_SHELL = "sample.json"
_PIECE = re.compile(
    r"(?s)(samples/.*_epoch_[0-9]+/)"
    r"(?:(sample|metadata)|(messages|events|calls|attachments)/([0-9]{1,15}))\.json"
)


class Chunked(Struct, frozen=True):
    """`pieces` holds each member with its kind and the index of its first item, in that order."""

    name: str
    offset: int
    size: int
    pieces: list[tuple[str, int, Member]]


def chunked_samples(members: Mapping[str, Member]) -> list[Chunked]:
    if not any([name.endswith(_SHELL) for name in members]):  # noqa: C419 - a list is faster
        return []
    folders: dict[str, list[tuple[str, int, Member]]] = {}
    for name, member in members.items():
        if piece := _PIECE.fullmatch(name):
            kind, start = piece[2] or piece[3], int(piece[4] or 0)
            folders.setdefault(piece[1], []).append((kind, start, member))
    return [
        Chunked(
            folder,
            members[folder + _SHELL].offset,
            sum(member.size for _, _, member in pieces),
            sorted(pieces, key=lambda piece: piece[:2]),
        )
        for folder, pieces in folders.items()
        if folder + _SHELL in members
    ]


def assemble(sample: Chunked, read: Callable[[Member], bytes]) -> bytes:
    """The sample as the one piece of JSON that it was before the conversion."""
    if sample.size > MAX_RECORD:
        raise Malformed(f"it expands to {sample.size:,} bytes; the limit is {MAX_RECORD:,}")
    objects: dict[str, dict[str, Any]] = {"metadata": {}}
    lists: dict[str, list[Any]] = {"messages": [], "events": [], "calls": [], "attachments": []}
    for kind, start, member in sample.pieces:
        if kind not in lists:
            objects[kind] = decode(read(member), dict[str, Any])
        elif start == len(lists[kind]):
            lists[kind] += decode(read(member), list[Any])
        else:
            raise Malformed(f"its {kind} before number {start:,} are missing")
    record, pool = objects["sample"], lists["messages"]
    texts = {f"attachment://{index}": text for index, text in enumerate(lists["attachments"])}
    record |= {
        "input": _inline(record.get("input", ""), texts),
        "messages": _inline(_conversation(record.pop("message_refs", []), pool), texts),
        "metadata": objects["metadata"],
        "events": lists["events"],
        "events_data": {"messages": pool, "calls": lists["calls"]},
        "attachments": dict(enumerate(lists["attachments"])),
    }
    return json.dumps(record).encode()


def _conversation(references: Any, pool: list[Any]) -> list[Any]:
    ranges = decode(json.dumps(references).encode(), list[tuple[int, int]])
    if not all(0 <= start <= end <= len(pool) for start, end in ranges):
        raise Malformed("some of its messages are missing")
    if sum(end - start for start, end in ranges) > 100 * len(pool):
        raise Malformed("it repeats its messages more than 100 times")
    return [message for start, end in ranges for message in pool[start:end]]


def _inline(value: Any, texts: Mapping[str, Any]) -> Any:
    """The conversion makes references of long text in a conversation too. Media stays as it is."""
    if isinstance(value, dict):
        return {key: _inline(item, texts) for key, item in value.items()}
    if isinstance(value, list):
        return [_inline(item, texts) for item in value]
    text = texts.get(value) if isinstance(value, str) else None
    return text if isinstance(text, str) and not text.startswith("data:") else value
