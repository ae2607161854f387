"""What the reader of a format needs: its files, typed JSON, and the places of values in a file.

A reader raises `Malformed` with what is wrong. Inside `Source.open()`, that becomes `Unreadable`
with the name of the file.
"""

from ._decode import Incidental, Malformed, Upgrade, decode
from ._limits import MAX_RECORD
from ._outline import Outline
from ._source import Source
from ._spans import Span, Spans

__all__ = [
    "MAX_RECORD",
    "Incidental",
    "Malformed",
    "Outline",
    "Source",
    "Span",
    "Spans",
    "Upgrade",
    "decode",
]
