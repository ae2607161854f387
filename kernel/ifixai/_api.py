"""The calls that scripts make. Each imports its machinery on use, to keep `import ifixai` cheap."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from ifixai._inspection import Inspection
from ifixai._roles import Options
from ifixai._run import Run


def audit(
    targets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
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
    from ifixai._pipeline.plan import make_plan
    from ifixai._pipeline.runs import Means, run_in_folder, run_in_memory

    several = [targets] if isinstance(targets, str | os.PathLike) else targets
    names = [os.fspath(target) for target in several]
    plan = make_plan(names, options or {}, select=select, ignore=ignore)
    if out is None:
        return run_in_memory(plan)
    run_in_folder(plan, Path(out), Means())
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


def local_path(target: str) -> AbstractContextManager[Path]:
    """For providers: the file that a target names, fetched first if it is a URL."""
    from ifixai._pipeline.files import local_copy

    return local_copy(target)
