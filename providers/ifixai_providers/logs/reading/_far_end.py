"""Whether a JSON value ends within some distance, found without holding it."""

from itertools import accumulate
from typing import BinaryIO

_PIECE = 1 << 20
_AS_STEPS = bytes.maketrans(b"{[]}", b"\x01\x01\xff\xff")  # +1 and -1, as signed bytes
_NO_BRACKETS = bytes(set(range(256)) - set(b"{[]}"))


def runs_past(file: BinaryIO, start: int, size: int) -> bool:
    """Whether the string, list or object at `start` is still open after `size` bytes."""
    if file.seek(0, 2) - start <= size:
        return False
    file.seek(start)
    opener, escape = file.read(1), b""
    if opener not in (b'"', b"{", b"["):
        return False
    depth, in_string = 1, opener == b'"'
    for left in range(size - 1, 0, -_PIECE):
        piece = escape + file.read(min(left, _PIECE))
        if b"\\" in piece:
            piece = piece.replace(b"\\\\", b" ").replace(b'\\"', b" ")
        escape = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"') if b'"' in piece else [piece]
        steps = b"".join(parts[in_string::2]).translate(_AS_STEPS, _NO_BRACKETS)
        depths = list(accumulate(memoryview(steps).cast("b"), initial=depth))
        if len(parts) > 1 if opener == b'"' else 0 in depths:
            return False
        depth, in_string = depths[-1], in_string != (len(parts) % 2 == 0)
    return True
