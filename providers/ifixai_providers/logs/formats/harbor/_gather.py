"""From any of a job's files to all of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ifixai import Claim, File
from ifixai_providers.logs.formats._agents import base_name, climb, folder_of, full_name, listing

from ._layout import Kind, is_brief_config, is_read, kind_of, trial_above, trial_around, trial_of

_RECORDS = ("result.json", "config.json")
_BESIDE_RECORDS = ("exception.txt", "trial.log", "job.log", "lock.json", *_RECORDS)


def claims(file: File, head: bytes) -> bool:
    if kind_of(head):
        return True
    place = full_name(file.name)
    if trial := trial_above(place):
        return "__" in base_name(trial) or _has_record(climb(file, trial))
    if trial_around(place) and not file.named:
        return True
    name = base_name(place)
    return (name == "lock.json" or (file.named and name in _BESIDE_RECORDS)) and _has_record(
        file.parent
    )


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """One claim for each folder that holds a job, or trials with no job file."""
    jobs: dict[str, tuple[File, set[str]]] = {}
    unread = defaultdict(list)
    places = [full_name(file.name) for file in files]
    around = list(map(trial_around, places))
    known = set(around)
    for file, place, trial in zip(files, places, around, strict=True):
        is_known_record = folder_of(place) in known and base_name(place) in _RECORDS
        trial = trial or (folder_of(place) if is_known_record else _trial_folder(file, place))
        home = folder_of(trial or place)
        if home not in jobs:
            jobs[home] = climb(file, home), set()
        jobs[home][1].update([trial] if trial else [])
        # Left unclaimed, these would be listed as skipped, or be taken for results of their own.
        if not is_read(place):
            unread[home].append(file)
    for home, (folder, trials) in jobs.items():
        for claim in _claims_in(folder, trials):
            yield Claim(claim.name, [*claim.files, *unread.pop(home, ())])


def _trial_folder(file: File, place: str) -> str | None:
    kind = kind_of(file.head())
    if kind is None:  # such as `exception.txt`, which goes where the records beside it go
        kind = next(filter(None, map(_record_kind, listing(file.parent))), Kind.JOB)
    elif not trial_of(place, kind):
        return None
    is_jobs = kind in (Kind.JOB, Kind.JOB_CONFIG)
    return None if is_jobs else folder_of(place)


def _claims_in(folder: File, known: set[str]) -> Iterator[Claim]:
    children = listing(folder)
    own = {file: _kind(file) for file in children if not file.is_folder}
    results = [file for file, kind in own.items() if kind is Kind.JOB]
    in_trials = [
        file
        for child in children
        if child.is_folder and (results or known)
        for file in _trial_files(child, full_name(child.name) in known)
    ]
    # A record that is too damaged to recognise still belongs, and fails when it is read.
    usual = [file for file in own if base_name(file.name) == "result.json" and file not in results]
    if not results and (in_trials or Kind.JOB_CONFIG in own.values()):
        results = [file for file in usual if own[file] is None and _is_damaged(file)]
    main = [f for f in results if len(results) == 1 or base_name(f.name) == "result.json"]
    yield from (Claim(file.name, [file]) for file in results if file not in main)
    beside = [
        file
        for file, kind in own.items()
        if kind not in (None, Kind.JOB) and not trial_of(full_name(file.name), kind or Kind.JOB)
    ]
    if main:
        beside += [f for f in own if own[f] is None and _is_config(f)]
    files = [*main, *beside, *in_trials]
    if any(own.get(file) is not Kind.JOB_CONFIG for file in files):
        yield Claim(files[0].name if len(files) == 1 else folder.name, files)


def _trial_files(folder: File, is_known: bool) -> list[File]:
    place = full_name(folder.name)
    if not (is_known or "__" in base_name(place)):
        return []
    found, records = [], []
    for file in folder.walk():
        name = full_name(file.name)
        if trial_above(name) == place:
            found.append(file)
        elif folder_of(name) == place and (
            base_name(name) in (*_RECORDS, "exception.txt") or trial_of(name, Kind.TRAJECTORY)
        ):
            records.append(file)
    is_trial = (
        is_known or found or any(_kind(file) in (Kind.TRIAL, Kind.TRIAL_CONFIG) for file in records)
    )
    return [*records, *found] if is_trial else []


def _kind(file: File) -> Kind | None:
    return kind_of(file.head()) if file.name.lower().endswith(".json") else None


def _is_config(file: File) -> bool:
    return base_name(file.name) in _RECORDS and is_brief_config(file.name, file.head())


def _record_kind(file: File) -> Kind | None:
    return _kind(file) if base_name(file.name) in _RECORDS else None


def _has_record(folder: File) -> bool:
    return any(map(_record_kind, listing(folder)))


def _is_damaged(file: File) -> bool:
    return not file.head().rstrip().endswith((b"}", b"]")) and file.size < 1 << 16
