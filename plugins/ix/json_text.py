"""The one form in which IX writes JSON."""

import json
from collections.abc import Iterator

_ENCODER = json.JSONEncoder(indent=2, sort_keys=True, allow_nan=False, check_circular=False)
_CHUNK = 2**16


def json_chunks(value: object) -> Iterator[str]:
    """The text in pieces: a long trace, escaped, can be many times the size of its run."""
    pieces, length = [], 0
    for piece in _ENCODER.iterencode(value):
        pieces.append(piece)
        length += len(piece)
        if length > _CHUNK:
            yield "".join(pieces)
            pieces, length = [], 0
    yield "".join(pieces) + "\n"
