"""Finding each file's format by its content, and opening the logs of a result."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain, islice
from pathlib import Path

from ifixai import Claim, File, NotASubject, Options, Unreadable, local_path, plugins

from ._contents import Contents, Format, OtherFormat
from ._log import Log
from .formats import inspect
from .reading import Malformed, Source

_INSPECT, _TABLE = "inspect", "table"
_SUFFIXES = (".json", ".jsonl")


@cache
def installed() -> dict[str, Format]:
    """In the order in which they are asked. Almost any file of rows is a table, so that is last."""
    formats = plugins("log_formats")
    names = sorted(formats, key=lambda name: (name != _INSPECT, name == _TABLE, name))
    return {name: formats[name] for name in names}


def find_results(files: Sequence[File], options: Options) -> Iterator[Claim]:
    """Inspect's logs are left unclaimed: each is one file, which its suffix brings here."""
    claimed: dict[str, list[File]] = {}
    for file in files:
        if file.named or not options.get("only_inspect_in_folders"):
            name = _format_of(file)
            if name not in (None, _INSPECT):
                claimed.setdefault(str(name), []).append(file)
    for name, own in claimed.items():
        gather = getattr(installed()[name], "gather", None)
        results = gather(own) if gather else (Claim(file.name, [file]) for file in own)
        yield from (Claim(result.name, result.files, name) for result in results)


def _format_of(file: File) -> str | None:
    suffix = os.path.splitext(file.name)[1].lower()
    if file.is_folder or suffix == ".eval" or not (file.named or suffix in _suffixes()):
        return None
    head = file.head()
    for name, each in installed().items():
        if each.claims(file, head):
            return name
    return None


@cache
def _suffixes() -> frozenset[str]:
    declared = (getattr(each, "SUFFIXES", ()) for each in installed().values())
    return frozenset(chain(_SUFFIXES, *declared))


def open_result(claim: Claim, options: Options) -> Iterator[Log]:
    format = installed()[claim.note]
    is_read = getattr(format, "is_read", bool)
    with ExitStack() as copies:
        files = [file for each in claim.files for file in each.walk() if is_read(file.name)]
        sources = list(_sources(files, copies))
        try:
            for log in _named(claim.name, format, sources, options):
                yield from as_rerun(log)
        except Malformed as error:
            raise Unreadable(str(error)) from None


def _sources(files: list[File], copies: ExitStack) -> Iterator[Source]:
    here = os.path.join(copies.enter_context(local_path(os.curdir)), "").removeprefix("./")
    for file in files:
        path: Path | str = file.name if file.name.startswith(os.sep) else here + file.name
        if "://" in file.name:
            path = copies.enter_context(local_path(file.name))
        yield Source.at(path, file.name, is_alone=len(files) == 1)


def as_rerun(log: Log) -> Iterator[Log]:
    """Yields the log once, joined with what `--rerun` holds for it, which is open meanwhile."""
    if not log.options.get("rerun"):
        yield log
        return
    from ._rerun import with_reruns

    with ExitStack() as reruns:
        yield with_reruns(log, reruns)


def _named(name: str, format: Format, sources: list[Source], options: Options) -> Iterator[Log]:
    found = iter(format.read(sources, options))
    first = list(islice(found, 2))
    if not first:
        raise Unreadable(f"it is a result of {format.HARNESS.title}, but holds nothing to audit")
    is_alone, digest = len(first) == 1, cache(Source.sha256)
    taken: set[str] = set()
    for contents in chain(first, found):
        label = _distinct(_label(contents), taken)
        yield Log._of(name if is_alone else f"{name}#{label}", contents, sources, options, digest)


def _label(contents: Contents) -> str:
    run = contents.header.eval
    return contents.label or "/".join(filter(None, (run.task, run.model)))


def _distinct(label: str, taken: set[str]) -> str:
    unique, number = label, 1
    while unique in taken:
        number += 1
        unique = f"{label}~{number}"
    taken.add(unique)
    return unique


def read_inspect(source: Source) -> Contents:
    """A file that no other format claimed is Inspect's, or of no format that we know."""
    try:
        (contents,) = inspect.read([source], {})
    except OtherFormat as other:
        titles = ", ".join(each.HARNESS.title for each in installed().values())
        raise (NotASubject if other.is_sound else Unreadable)(
            f"its format is not known: {other}",
            fix=f"Name a result in a format that is known: {titles}. Any harness can export a "
            "table with a `score` column. A chat transcript is named as `transcript:FILE`.",
        ) from None
    return contents
