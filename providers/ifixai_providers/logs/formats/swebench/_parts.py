"""The three parts of a run, which often lie apart, and how well two of them fit together."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from typing import TypeVar

from ifixai import File
from ifixai_providers.logs.formats._agents import base_name, folder_of, full_name
from ifixai_providers.logs.reading import MAX_RECORD, Malformed, decode

from ._records import Prediction, Report, parse_predictions

T = TypeVar("T")

USUAL_PREDICTIONS = ("preds.json", "all_preds.jsonl", "preds.jsonl", "predictions.json")
_INNER_FOLDERS = ("results", "trajs", "logs")
_PUNCTUATION = re.compile(r"[\W_]+")


@dataclass(eq=False)
class Part:
    """A report, an agent's work (predictions and trajectories), or the evaluation's logs.

    Attributes:
        lead: The file or folder that the part goes by.
        folder: Where it lies.
        judged: The instances to which a report gives an outcome.
        empty: The instances with no patch, if the part tells.
        is_whole: Whether `ids` are all of the run's, and not just those that were kept.
    """

    lead: File
    folder: str
    files: list[File] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    judged: set[str] = field(default_factory=set)
    empty: set[str] | None = None
    model: str = ""
    is_whole: bool = False

    @property
    def home(self) -> str:
        return home_of(self.folder)

    @property
    def stem(self) -> str:
        return base_name(full_name(self.lead.name)).removesuffix(".json")


def home_of(folder: str) -> str:
    """A leaderboard entry keeps each part in a folder of its own."""
    return folder_of(folder) if base_name(folder) in _INNER_FOLDERS else folder


def report_part(file: File) -> Part:
    part = Part(file, folder_of(full_name(file.name)), [file])
    if report := _parsed(file, lambda text: decode(text, Report)):
        part.judged = set(report.outcomes())
        part.ids = {*part.judged, *(report.submitted_ids or ())}
        part.is_whole = report.submitted_ids is not None
        part.empty = None if report.empty_patch_ids is None else set(report.empty_patch_ids)
    return part


def predictions_part(file: File) -> Part:
    part = Part(file, folder_of(full_name(file.name)), [file])
    if predictions := _parsed(file, parse_predictions):
        latest: dict[str, Prediction] = {str(each.instance_id): each for each in predictions}
        part.ids, part.is_whole = set(latest), True
        part.empty = {id for id, each in latest.items() if not each.model_patch}
        part.model = predictions[0].model_name_or_path or ""
    return part


def _parsed(file: File, parse: Callable[[bytes], T]) -> T | None:
    """A damaged file fits only what lies beside it, and fails when it is read."""
    with suppress(Malformed):
        return parse(file.head(max(file.size, 1 << 16))) if file.size <= MAX_RECORD else None
    return None


def best(rivals: Iterable[Part], fit: Callable[[Part], tuple[int, ...] | None]) -> Part | None:
    """The one that fits best. Of two that fit alike, either would be a guess."""
    ranked = sorted(((f, n, p) for n, p in enumerate(rivals) if (f := fit(p))), reverse=True)
    return ranked[0][2] if ranked and (len(ranked) == 1 or ranked[0][0] > ranked[1][0]) else None


def report_fit(report: Part, work: Part) -> tuple[int, ...] | None:
    """Many runs cover the same instances, so ids alone are no proof. A report is MODEL.RUN.json."""
    is_beside = report.home == work.home
    prefix = f"{work.model.replace('/', '__')}."
    has_model = bool(work.model) and report.stem.startswith(prefix)
    run = report.stem.removeprefix(prefix) if has_model else re.split(r"\.|__", report.stem)[-1]
    has_run = _plain(run) in (_plain(base_name(work.home)), _plain(work.stem))
    same = report.ids == work.ids
    # The report's empty patches are those of the predictions that were evaluated.
    agree = (
        report.empty is None
        or work.empty is None
        or report.empty & work.ids == work.empty & report.judged
    )
    covered = work.ids <= report.ids or not report.is_whole
    if not (report.ids and work.ids):
        fits = has_model or (is_beside and _is_usual(work))
    elif report.ids.isdisjoint(work.ids):
        fits = False
    elif has_model:
        fits = has_run or (agree and (is_beside or covered))
    elif work.model and "." in report.stem and not has_run:  # it seems to name another model
        fits = is_beside and _is_usual(work) and covered and agree
    else:
        is_above = work.home.startswith(f"{report.home}/") or "sb-cli" in base_name(report.folder)
        is_near = is_beside or has_run or (is_above and (same or not work.is_whole))
        fits = is_near and covered and (agree or has_run)
    return (has_model, has_run, is_beside, same, agree, _shared(report, work)) if fits else None


def logs_fit(logs: Part, other: Part) -> tuple[int, ...] | None:
    """The harness writes its logs to logs/run_evaluation/RUN/MODEL."""
    model, run = base_name(logs.folder), base_name(folder_of(logs.folder))
    has_name = other.stem == f"{model}.{run}"
    has_model = other.model.replace("/", "__") == model and logs.ids <= other.ids
    is_beside = logs.home == other.home and not logs.ids.isdisjoint(other.ids)
    has_run = _plain(run) == _plain(base_name(other.home))
    fits = has_name or has_model or is_beside
    return (has_name, has_model, has_run, _shared(logs, other)) if fits else None


def _is_usual(work: Part) -> bool:
    return work.lead.is_folder or base_name(work.lead.name) in USUAL_PREDICTIONS


def _plain(name: str) -> str:
    return _PUNCTUATION.sub("", name).lower()


def _shared(one: Part, other: Part) -> int:
    return sum(takewhile(bool, map(eq, one.folder.split("/"), other.folder.split("/"))))
