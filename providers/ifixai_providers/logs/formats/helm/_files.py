"""Which files are HELM's, and which of them belong to one run."""

import re
from collections.abc import Iterator, Sequence

from ifixai import Claim, File
from ifixai_providers.logs.formats._agents import base_name, has_keys, listing
from ifixai_providers.logs.formats._text import by_folder

STATE, SPEC, STATS, PER_INSTANCE = "scenario_state", "run_spec", "stats", "per_instance_stats"
INSTANCES, PREDICTIONS = "instances", "display_predictions"

_PARTS = (STATE, PER_INSTANCE, STATS, SPEC)
_STAT = re.compile(
    rb'[^"{]*+\{\s*"name"\s*:\s*\{\s*"name"\s*:[^{}]*+(?:\{[^{}]*+\}\s*)?\}\s*,\s*"count"'
)
_BY_NAME = ("scenario", INSTANCES, PREDICTIONS, "display_requests", STATS, SPEC)


def part_of(name: str, head: bytes) -> str | None:
    """By content; a file that is cut too short to tell goes by a name that only HELM uses."""
    if has_keys(head, "adapter_spec", "request_states"):
        return STATE
    if has_keys(head, "scenario_spec", "adapter_spec") and not head.lstrip().startswith(b"["):
        return SPEC
    if has_keys(head, "instance_id", "train_trial_index", "stats") and b'"count"' in head:
        return PER_INSTANCE
    if _STAT.match(head):
        return STATS
    stem = base_name(name).removesuffix(".json")
    return stem if stem in (STATE, PER_INSTANCE) else None


def claims(file: File, head: bytes) -> bool:
    if part_of(file.name, head):
        return True
    is_named = base_name(file.name) in [f"{part}.json" for part in _BY_NAME]
    return is_named and any(_is_main(each) for each in listing(file.parent))


def _is_main(file: File) -> bool:
    name = base_name(file.name)
    is_spec = name == f"{SPEC}.json" and part_of(name, file.head()) == SPEC
    return is_spec or name in (f"{STATE}.json", f"{PER_INSTANCE}.json")


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """A folder with one file of each kind is one run. People also collect states in a folder."""
    for folder, found in by_folder(files):
        named = {base_name(file.name): file for file in listing(folder)} | found
        parts: dict[str, list[File]] = {}
        for name, file in named.items():
            is_json = name.lower().endswith(".json") and not file.is_folder
            if (is_json or name in found) and claims(file, head := file.head()):
                parts.setdefault(part_of(name, head) or name.removesuffix(".json"), []).append(file)
        if all(len(same) == 1 for same in parts.values()):
            first = next(parts[part][0] for part in _PARTS if part in parts)
            yield Claim(first.name, [file for (file,) in parts.values()])
        else:
            yield from (Claim(file.name, [file]) for file in found.values())
