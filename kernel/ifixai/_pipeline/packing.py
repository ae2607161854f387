"""One `results` record for all of a subject's results that found nothing, in a large run."""

from collections.abc import Iterator, Mapping
from typing import Any

_PLAIN = {"inspection", "subjects", "status", "findings", "measures", "reason"}


def pack(into: dict[str, Any], result: Mapping[str, Any]) -> bool:
    """Add a result to the body of a `results` record, unless it needs a record of its own."""
    if result["findings"] or result["status"] == "ERROR" or not result.keys() <= _PLAIN:
        return False
    id = result["inspection"]
    if result["status"] == "PASS":
        into.setdefault("passed", []).append(id)
    else:
        into.setdefault("not_checked", {}).setdefault(result["reason"], []).append(id)
    if result["measures"]:
        into.setdefault("measures", {})[id] = result["measures"]
    return True


def ids_in(packed: Mapping[str, Any]) -> list[str]:
    unchecked = packed.get("not_checked", {}).values()
    return [*packed.get("passed", ()), *(id for ids in unchecked for id in ids)]


def unpack(packed: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The bodies of the `result` records that a `results` record stands for."""
    for reason, ids in [(None, packed.get("passed", ())), *packed.get("not_checked", {}).items()]:
        ended = (
            {"status": "PASS"} if reason is None else {"status": "NOT_CHECKED", "reason": reason}
        )
        for id in ids:
            found = {"findings": [], "measures": packed.get("measures", {}).get(id, [])}
            yield {"inspection": id, "subjects": [packed["subject"]], **ended, **found}
