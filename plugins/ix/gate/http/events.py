"""Server-sent events that hold MCP messages."""

import codecs
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from typing import NamedTuple

from ix.gate.lines import LONGEST_SERVER_MESSAGE, encode, server_messages
from ix.gate.messages import Message


class Event(NamedTuple):
    """With nothing in it, it only shows that the stream is alive. `retry` is in milliseconds."""

    messages: Sequence[Message] = ()
    id: str | None = None
    retry: int | None = None

    def to_bytes(self) -> bytes:
        """The id goes with the last message, so that a client that resumes has had them all."""
        blocks = [b"event: message\ndata: " + encode(each) for each in self.messages]
        resumption = b"" if self.id is None else b"id: %b\n" % self.id.encode("latin-1")
        resumption += b"" if self.retry is None else b"retry: %d\n" % self.retry
        last = blocks.pop() if blocks else b"data: \n" if resumption else b": alive\n"
        return b"\n".join([*blocks, resumption + last, b""])


async def read_events(chunks: AsyncIterable[bytes]) -> AsyncIterator[Event]:
    """Each event as soon as it is whole. Raises `OverflowError` for one that is too long."""
    data: list[bytes] = []
    fields: dict[bytes, bytes] = {}
    async for line in _lines(chunks):
        name, _, value = line.removeprefix(codecs.BOM_UTF8).partition(b":")
        if name == b"data":
            data.append(value)
        elif line:
            fields[name] = value.removeprefix(b" ")
        else:
            is_message = fields.get(b"event") in (None, b"", b"message")
            id, retry = fields.get(b"id"), fields.get(b"retry", b"")[:9]
            yield Event(
                server_messages(b"\n".join(data)) if is_message else (),
                None if id is None else id.decode("latin-1"),
                int(retry) if retry.isdigit() else None,
            )
            data, fields = [], {}


async def _lines(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Only CR and LF end a line: U+2028 may stand inside JSON text."""
    begun: list[bytes] = []
    after_cr, event_size = False, 0
    async for chunk in chunks:
        pieces = (chunk.removeprefix(b"\n") if after_cr else chunk).splitlines(keepends=True)
        after_cr = chunk.endswith(b"\r")
        for piece in pieces:
            begun.append(piece.rstrip(b"\r\n"))
            if (event_size := event_size + len(piece)) > LONGEST_SERVER_MESSAGE:
                raise OverflowError
            if piece.endswith((b"\r", b"\n")):
                line, begun = b"".join(begun), []
                event_size = event_size if line else 0
                yield line
