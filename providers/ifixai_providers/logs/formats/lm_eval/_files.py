"""Which files are lm-eval's, and which of them belong to one run."""

import re
from collections.abc import Iterator, Sequence

from ifixai import Claim, File
from ifixai_providers.logs.formats._agents import base_name, has_keys, listing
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
    for folder, found in by_folder(files):
        for run in _runs([*found.values(), *_nearby(folder, set(found))]):
            if any(base_name(file.name) in found for file in run):
                yield Claim(run[0].name, run)


def _nearby(folder: File, known: set[str]) -> Iterator[File]:
    stamps = set(map(_stamp, known))
    for file in listing(folder):
        name = base_name(file.name)
        may_belong = "" in stamps or _stamp(name) in ("", *stamps)
        if name not in known and name.lower().endswith((".json", ".jsonl")) and may_belong:
            yield from [file] if not file.is_folder and claims(file, file.head()) else ()


def _runs(files: list[File]) -> Iterator[list[File]]:
    """Runs share folders, so they go by stamp. A file without one joins the only run that fits."""
    rows = {file.name for file in files if is_samples(file.name, file.head())}
    runs = [[file] for file in files if file.name not in rows]
    stamps = [_stamp(run[0].name) for run in runs]
    for file in sorted((file for file in files if file.name in rows), key=lambda file: file.name):
        stamp = _stamp(file.name)
        fitting = [at for at, other in enumerate(stamps) if other == stamp]
        fitting = fitting or [at for at, other in enumerate(stamps) if not (stamp and other)]
        if len(fitting) == 1:
            runs[fitting[0]].append(file)
        else:
            yield [file]
    yield from runs


def _stamp(name: str) -> str:
    found = STAMP.search(base_name(name))
    return re.sub("[:_]", "-", found[0]) if found else ""
