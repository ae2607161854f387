"""From any file of a run to its report, its predictions and trajectories, and its logs."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial

from ifixai import Claim, File
from ifixai_providers.logs.formats._agents import base_name, folder_of, full_name, listing

from ._parts import (
    USUAL_PREDICTIONS,
    Part,
    best,
    home_of,
    logs_fit,
    predictions_part,
    report_fit,
    report_part,
)
from ._records import INSTANCE_ID, Kind, instance_in, kind_of

_LEVELS_UP = 3
_LEVELS_DOWN = 4
_MOST_FOLDERS = 200
_ENDINGS = (".json", ".jsonl", ".traj", ".pred")
_EVALUATION_FILES = ("report.json", "patch.diff", "run_instance.log")
_REPORT_FOLDERS = ("results", "reports", "sb-cli-reports", "evaluation_results")
_PASSED_OVER = ("node_modules", "site-packages", "venv", "__pycache__", "build_images")
_MODEL = re.compile(rb'"model_name"\s*:\s*"([^"]*)"')
_TRAJECTORIES = (Kind.MINI, Kind.SWE_AGENT)


def claims(file: File, head: bytes) -> bool:
    return kind_of(file.name, head) is not None or (file.named and _is_evaluation_file(file))


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """One claim for each report, and for each part that no report fits."""
    reports, works, logs = _Survey(files).parts()
    runs = {report: [report] for report in reports}
    for report in reports:
        if work := best(works, partial(report_fit, report)):
            runs[report].append(work)
    joined = {part for parts in runs.values() for part in parts}
    runs |= {work: [work] for work in works if work not in joined}
    for part in logs:
        owner = best(runs, partial(logs_fit, part))
        if owner is None or any(other in logs for other in runs[owner]):
            owner = part
        runs.setdefault(owner, []).append(part)
    given = {full_name(file.name) for file in files}
    for owner, parts in runs.items():
        own = [file for part in parts for file in part.files]
        if any(full_name(file.name) in given for file in own):
            yield Claim(own[0].name if len(own) == 1 else owner.lead.name, own)


class _Survey:
    """The files of SWE-bench among those given and near them, by the folder of their run."""

    def __init__(self, files: Sequence[File]) -> None:
        self._found: dict[str, dict[str, tuple[File, Kind | None]]] = defaultdict(dict)
        self._folders: dict[str, File] = {}
        self._listings: dict[str, list[File]] = {}
        self._seen: set[str] = set()
        self._descents: set[tuple[str, int]] = set()
        for file in files:
            self._note(file)
        for folder in list(self._folders.values()):
            self._look_around(folder)

    def parts(self) -> tuple[list[Part], list[Part], list[Part]]:
        reports, logs, by_home = [], [], defaultdict[str, list[tuple[File, Kind | None]]](list)
        for place, found in self._found.items():
            evaluated = [f for f, kind in found.values() if kind in (Kind.DETAILS, None)]
            reports += [report_part(f) for f, kind in found.values() if kind is Kind.REPORT]
            by_home[home_of(place)] += found.values()
            if evaluated:
                ids = {base_name(folder_of(full_name(file.name))) for file in evaluated}
                logs.append(Part(self._folders[place], place, evaluated, ids))
        works = [work for home, found in by_home.items() for work in self._works(home, found)]
        return reports, works, logs

    def _works(self, home: str, found: list[tuple[File, Kind | None]]) -> list[Part]:
        predictions = [file for file, kind in found if kind is Kind.PREDICTIONS]
        singles = [file for file in predictions if _is_single(file)]
        works = [predictions_part(file) for file in predictions if not _is_single(file)]
        trajectories = [file for file, kind in found if kind in _TRAJECTORIES]
        usual = [work for work in works if base_name(work.lead.name) in USUAL_PREDICTIONS]
        main = next(iter(usual or works[: len(works) == 1]), None)
        # People keep the same predictions both as JSON and as JSON Lines.
        for copy in [w for w in works if main and w is not main and _is_copy(w, main)]:
            works.remove(copy)
            main.files += copy.files  # type: ignore[union-attr]
        by_model: dict[str, Part] = {}
        for file in [*trajectories, *singles]:
            model = "" if main or singles else _model_in(file)
            if not (main or model in by_model):
                folder = self._folders[_run_folder(full_name(file.name))]
                by_model[model] = Part(file if by_model else folder, home, model=model)
            work = main or by_model[model]
            work.files.append(file)
            work.ids.update(() if main else [instance_in(file.name).removesuffix(".pred")])
        works += by_model.values()
        for work in [main] if main else works[: len(works) == 1]:
            work.files += [file for file, kind in found if kind is Kind.EXIT_STATUSES]
        return works

    def _note(self, file: File) -> None:
        place = full_name(file.name)
        if place in self._seen:
            return
        self._seen.add(place)
        name = base_name(place)
        is_candidate = name.endswith(_ENDINGS) or "exit_statuses" in name or file.named
        kind = kind_of(name, file.head()) if is_candidate else None
        if kind is None and name in USUAL_PREDICTIONS[:2] and _is_cut(file):
            kind = Kind.PREDICTIONS
        elif kind is None and name.endswith((".traj.json", ".traj")):
            kind = Kind.MINI
        if kind or _is_evaluation_file(file):
            folder = _run_folder(place)
            self._found[folder][place] = file, kind
            above = file.parent
            self._folders.setdefault(folder, above if folder == folder_of(place) else above.parent)

    def _list(self, folder: File) -> list[File]:
        """Notes the files in a folder, and gives its folders."""
        place = full_name(folder.name)
        if place not in self._listings:
            children = listing(folder)
            self._listings[place] = [child for child in children if child.is_folder]
            for child in children:
                if not child.is_folder:
                    self._note(child)
        return self._listings[place]

    def _look_around(self, start: File) -> None:
        """Up for reports, then down from where one lies for what it may be about."""
        folder = start
        for level in range(_LEVELS_UP + 1 + ("run_evaluation" in full_name(start.name))):
            inner = [each for each in self._list(folder) if base_name(each.name) in _REPORT_FOLDERS]
            for each in inner:
                self._list(each)
            is_home = full_name(folder.name) == home_of(full_name(start.name))
            if any(map(self._holds_report, [folder, *inner])):
                self._descend(folder, _LEVELS_DOWN)
            elif is_home or not level:
                self._descend(folder, 0)
            if not level and base_name(full_name(folder.name)) in _REPORT_FOLDERS:
                self._descend(folder.parent, _LEVELS_DOWN)
            folder = folder.parent

    def _holds_report(self, folder: File) -> bool:
        found = self._found.get(full_name(folder.name), {})
        return any(kind is Kind.REPORT for _, kind in found.values())

    def _descend(self, top: File, levels: int) -> None:
        if (full_name(top.name), levels) in self._descents:
            return
        self._descents.add((full_name(top.name), levels))
        waiting, entered = deque([(top, levels)]), 0
        while waiting and entered < _MOST_FOLDERS:
            folder, left = waiting.popleft()
            entered += not _is_instance(full_name(folder.name))
            for inner in self._list(folder):
                name = base_name(inner.name)
                if _is_instance(full_name(inner.name)) and left >= -1:
                    # A run's folder can be named like one, so it too is entered.
                    waiting.appendleft((inner, min(left - 1, 0)))
                elif (left > 0 and name not in _PASSED_OVER) or (
                    name in ("trajs", "logs") and left >= 0
                ):
                    waiting.append((inner, left - 1))


def _is_instance(folder: str) -> bool:
    """Among the logs, the folders of a run and of a model can have like names."""
    is_higher = "run_evaluation" in folder.split("/")[-3:]
    return bool(INSTANCE_ID.fullmatch(base_name(folder))) and not is_higher


def _run_folder(place: str) -> str:
    folder = folder_of(place)
    is_own = base_name(folder) == instance_in(place).removesuffix(".pred")
    is_logs = base_name(place) in _EVALUATION_FILES and _is_instance(folder)
    return folder_of(folder) if is_own or is_logs else folder


def _is_evaluation_file(file: File) -> bool:
    return base_name(file.name) in _EVALUATION_FILES and _is_instance(
        folder_of(full_name(file.name))
    )


def _is_single(file: File) -> bool:
    return file.name.endswith(".pred")


def _is_copy(work: Part, main: Part) -> bool:
    return bool(work.ids) and (work.ids, work.empty, work.model) == (
        main.ids,
        main.empty,
        main.model,
    )


def _is_cut(file: File) -> bool:
    return file.size < 1 << 16 and not file.head().rstrip().endswith((b"}", b"]"))


def _model_in(file: File) -> str:
    found = _MODEL.search(file.head())
    return found[1].decode(errors="replace") if found else ""
