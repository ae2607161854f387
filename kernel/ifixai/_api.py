"""The calls that scripts make. Each imports its machinery on use, to keep `import ifixai` cheap."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ifixai._errors import NotASubject, Unreachable, Unreadable, UsageError
from ifixai._inspection import Inspection
from ifixai._roles import Options
from ifixai._run import Run

Targets: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def audit(
    targets: Targets,
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    options: Options | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Run:
    """Inspect targets in this process, as `ifixai run` would.

    `select` and `ignore` hold ids or prefixes. `options` are the providers', by name and already
    parsed: `{"base_url": ...}`. Without `out` no key is used and no file is written; with it, the
    run is signed into that folder with the user's key. Raises `UsageError`, or `Stop` when the run
    ends early.
    """
    from ifixai._pipeline.plan import Request, make_plan
    from ifixai._pipeline.runs import run_in_memory, start
    from ifixai._pipeline.workers import Means

    request = Request(targets=_names(targets), options=options or {}, select=select, ignore=ignore)
    if out is None:
        return run_in_memory(make_plan(request))
    start(request, Path(out), Means())
    return read_run(out)


def read_run(folder: str | os.PathLike[str], key: str | os.PathLike[str] | None = None) -> Run:
    """Verify a run folder and read it. `key` is a public key file: the run must be signed by it.

    Without `key` the origin is not checked. Raises `ifixai.manifest.BrokenRule` for an invalid
    run, and `UsageError` for a folder that holds none.
    """
    from ifixai._readback import read_folder
    from ifixai.keys import load_public_key

    return read_folder(Path(folder), None if key is None else load_public_key(Path(key)))


def catalogue(kind: str | None = None) -> list[Inspection]:
    """The installed inspections for a kind of subject, or for all, sorted by id.

    Raises `UsageError` if a pack does not load.
    """
    from ifixai._packs import whole_catalogue

    return whole_catalogue(kind)


def open_targets(
    targets: Targets,
    options: Options,
    kind: str,
    *,
    on_error: Callable[[str, Exception], None] | None = None,
) -> Iterator[Any]:
    """Expand targets as `ifixai run` does, and open each subject of one kind in turn.

    A subject is open until the next one is taken. A target that is `Unreadable` or `Unreachable`
    raises that, with its name; or `on_error` is given the name and the error, and the rest go on.
    """
    from ifixai._pipeline.expand import expand_all

    for target in expand_all(_names(targets), options):
        try:
            if target.kind in (kind, "unknown") or target.outage:
                yield from target.subjects(options)
            elif not target.in_folder:
                raise UsageError(f"{target.name} is a {target.kind}, not a {kind}.")
        except (Unreadable, Unreachable) as error:
            if isinstance(error, NotASubject) and target.in_folder:
                continue
            if on_error is None:
                error.args = (f"{target.name}: {error}",)
                raise
            on_error(target.name, error)


def plugins(group: str) -> Mapping[str, Any]:
    """The entry points of a plugin's own group, `ifixai.<group>`, each imported when it is read.

    Reading one that is broken, or whose name is claimed twice, raises; in a run that is an ERROR.
    """
    from ifixai._plugins import Group

    return Group(group)


def _names(targets: Targets) -> list[str]:
    several = [targets] if isinstance(targets, str | os.PathLike) else targets
    return [os.fspath(target) for target in several]
