"""A manifest's record and the JSON that it may hold, apart from how it is signed."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

_LARGEST_EXACT_INTEGER = 2**53


@dataclass(slots=True)
class Record:
    """One line of a manifest. `blobs` maps labels to SHA-256 digests."""

    seq: int
    prev: str
    time: str
    type: str
    body: Mapping[str, Any]
    blobs: Mapping[str, str]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def portable(value: Any) -> Any:
    """JSON that every reader takes alike: NaN, infinities and huge integers become text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict | Mapping):
        return {
            key if type(key) is str and key.isascii() else _portable_key(key): (
                member if type(member) is str else portable(member)
            )
            for key, member in value.items()
        }
    if isinstance(value, list | tuple):
        return [item if type(item) is str else portable(item) for item in value]
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


def _portable_key(key: object) -> str:
    """Keys that would be written alike must merge now, or the line would repeat a member."""
    return str(key).encode("utf-8", "replace").decode()
