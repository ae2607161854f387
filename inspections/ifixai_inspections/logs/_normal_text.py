"""Text as it is compared: in NFC, with its white space collapsed, as UTF-8."""

import re
from unicodedata import is_normalized, normalize

from zlib_ng.zlib_ng import adler32, crc32

_ASCII = bytes(range(128))
_TO_SPACES = bytes.maketrans(b"\t\n\v\f\r\x1c\x1d\x1e\x1f", b" " * 9)
_STARTS_AN_ACCENT = 0xCC  # Only such marks combine with an ASCII character.
_MANY_MARKS = r"([^\w\x00-\u02ff]{64})"


def normal(text: str) -> bytes:
    """Most text is all or nearly all ASCII, and bytes are several times quicker to work on."""
    data = text.encode("utf-8", "surrogatepass")
    if len(data) > len(text):
        rest = data.translate(None, _ASCII)
        others = rest.decode("utf-8", "surrogatepass")
        if _STARTS_AN_ACCENT in rest or not (others.isprintable() and is_normalized("NFC", others)):
            return " ".join(_composed(text).split()).encode("utf-8", "surrogatepass")
    data = data.translate(_TO_SPACES)
    pieces = data.rsplit(b"  ")
    return b" ".join(filter(None, map(bytes.strip, pieces))) if len(pieces) > 1 else data.strip()


def _composed(text: str) -> str:
    if is_normalized("NFC", text):
        return text
    # Sorting a run of combining marks takes quadratic time, so a long one is taken in pieces.
    return "".join([normalize("NFC", piece) for piece in re.split(_MANY_MARKS, text)])


def as_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def digest(data: bytes) -> int:
    """A 64-bit number, because Python hashes numbers alike in every process, and text not."""
    return adler32(data) << 32 | crc32(data)
