"""A manifest's record and the JSON that it may hold, apart from how it is signed."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

DIGEST = re.compile(r"[0-9a-f]{64}")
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


class Portable(dict[str, Any]):
    """An object that has been through `portable` already, perhaps in a worker."""


_SEQUENCES, _MAPPINGS, _AS_THEY_ARE = (list, tuple), (dict, Mapping), (str, Portable)


def now() -> str:
    second, millisecond = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{_date_and_time(second)}.{millisecond:03}Z"


@lru_cache(maxsize=1)
def _date_and_time(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


def portable(value: Any) -> Any:
    """JSON that every reader takes alike: NaN, infinities and huge integers become text."""
    # Every record passes here, so the slow test for a Mapping comes last.
    if isinstance(value, _SEQUENCES):
        return [item if type(item) is str else portable(item) for item in value]
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if value is None or isinstance(value, _AS_THEY_ARE):
        return value
    if isinstance(value, _MAPPINGS):
        return {
            key if type(key) is str and key.isascii() else _portable_key(key): (
                member if type(member) is str else portable(member)
            )
            for key, member in value.items()
        }
    raise TypeError(f"{type(value).__name__} is not JSON")


def _portable_key(key: object) -> str:
    """Keys that would be written alike must merge now, or the line would repeat a member."""
    return str(key).encode("utf-8", "replace").decode()
