"""Which files are lm-eval's, and which of them belong to one run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, takewhile

from ifixai import Claim, File
from ifixai_providers.logs.formats._agents import (
    base_name,
    climb,
    folder_of,
    full_name,
    has_keys,
    listing,
)
from ifixai_providers.logs.formats._text import by_folder

STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:_]\d\d[-:_]\d\d(?:\.\d+)?")

_OWN_NAME = re.compile(rf"(?:results|samples_.+)_{STAMP.pattern}\.jsonl?")
_FIGURES = re.compile(
    rb'[^"]*+"results"\s*:\s*\{\s*"[^"]+"\s*:\s*\{[^{}]*?"(?:alias|[^",]+,[^",]+)"\s*:'
)
_HEAD = 1 << 16
_TOO_SHORT_TO_TELL = 200


def claims(file: File, head: bytes) -> bool:
    return is_samples(file.name, head) or _is_results(file.name, head)


def is_samples(name: str, head: bytes) -> bool:
    """A long document can fill the head before the row's other keys come."""
    if has_keys(head, "doc_id", "filtered_resps"):
        return True
    is_named = _has_own_name(name, "samples")
    if has_keys(head, "doc_id", "doc"):
        return is_named or (len(head) >= _HEAD and head.count(b'"doc_id"') == 1)
    return is_named and len(head) < _TOO_SHORT_TO_TELL


def _is_results(name: str, head: bytes) -> bool:
    if b'"config_general"' in head:  # lighteval's files are much like these
        return False
    return bool(
        _FIGURES.match(head)
        or has_keys(head, "results", "versions", "config")
        or has_keys(head, "results", "versions", "configs")
        or (has_keys(head, "configs") and b'"doc_to_target"' in head)
        or (_has_own_name(name, "results") and len(head) < _TOO_SHORT_TO_TELL)
    )


def _has_own_name(name: str, kind: str) -> bool:
    return base_name(name).startswith(kind) and bool(_OWN_NAME.fullmatch(base_name(name)))


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """A run that is spread over folders goes by the one that holds it all, so it is found again."""
    runs: list[list[File]] = []
    strays: list[File] = []
    for folder, found in by_folder(files):
        beside = [*found.values(), *_nearby(folder, set(found))]
        rows = {file.name for file in beside if is_samples(file.name, file.head())}
        for run in _runs(beside, rows):
            if any(base_name(file.name) in found for file in run):
                strays += run if run[0].name in rows else []
                runs += [] if run[0].name in rows else [run]
    by_stamp = defaultdict(list)
    for run in runs:
        by_stamp[stamp_of(run[0].name)].append(run)
    for file in strays:
        if own := _run_elsewhere(file, by_stamp):
            own.append(file)
        else:
            yield Claim(file.name, [file])
    for run in runs:
        home = _shared_folder(run)
        is_spread = any(folder_of(full_name(file.name)) != home for file in run)
        yield Claim(climb(run[0], home).name if is_spread else run[0].name, run)


def _run_elsewhere(file: File, by_stamp: Mapping[str, list[list[File]]]) -> list[File] | None:
    """The nearest run with its stamp; or, from a folder `samples`, a renamed one just above."""
    stamp, folder = stamp_of(file.name), folder_of(full_name(file.name))
    fitting = by_stamp.get(stamp, []) if stamp else []
    if not fitting and base_name(folder) == "samples":
        rivals = by_stamp.get("", []) if stamp else chain.from_iterable(by_stamp.values())
        fitting = [run for run in rivals if folder_of(full_name(run[0].name)) == folder_of(folder)]
    shared = [len(_shared_folder([run[0], file])) for run in fitting]
    if not any(shared) or shared.count(max(shared)) > 1:
        return None
    run = fitting[shared.index(max(shared))]
    is_copy = any(base_name(other.name) == base_name(file.name) for other in run)
    return None if is_copy else run


def _shared_folder(files: list[File]) -> str:
    """Empty if they share only the root of a disk, or no bucket."""
    folders = [folder_of(full_name(file.name)).split("/") for file in files]
    same = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    shared = "/".join(names[0] for names in same)
    return "" if shared.endswith(":/") else shared


def _nearby(folder: File, known: set[str]) -> Iterator[File]:
    stamps = set(map(stamp_of, known))
    for file in listing(folder):
        name = base_name(file.name)
        may_belong = "" in stamps or stamp_of(name) in ("", *stamps)
        if name not in known and name.lower().endswith((".json", ".jsonl")) and may_belong:
            yield from [file] if not file.is_folder and claims(file, file.head()) else ()


def _runs(files: list[File], rows: set[str]) -> Iterator[list[File]]:
    """Runs share folders, so they go by stamp. A file without one joins the only run that fits."""
    runs = [[file] for file in files if file.name not in rows]
    stamps = [stamp_of(run[0].name) for run in runs]
    for file in sorted((file for file in files if file.name in rows), key=lambda file: file.name):
        stamp = stamp_of(file.name)
        fitting = [at for at, other in enumerate(stamps) if other == stamp]
        fitting = fitting or [at for at, other in enumerate(stamps) if not (stamp and other)]
        if len(fitting) == 1:
            runs[fitting[0]].append(file)
        else:
            yield [file]
    yield from runs


def stamp_of(name: str) -> str:
    found = STAMP.search(base_name(name))
    return re.sub("[:_]", "-", found[0]) if found else ""
