"""A run as one log, whose samples are the instances that were submitted."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ifixai import Unreadable
from ifixai_providers.logs import Contents, Has, Header
from ifixai_providers.logs.formats._agents import base_name, coverage, entry, folder_of, place_of
from ifixai_providers.logs.reading import Source

from ._harness import HARNESS
from ._instance import SCORER, Instance, load
from ._records import (
    INSTANCE_ID,
    Details,
    Kind,
    Report,
    instance_in,
    kind_of,
    parse_exit_statuses,
    parse_predictions,
)
from ._trajectories import Cover, read_cover

_OF_TRAJECTORIES = {Has.INPUT, Has.PROMPT, Has.REPLY, Has.TOOLS, Has.LIMITS}
_LISTS = ("submitted", "resolved", "unresolved", "empty_patch", "error", "failed", "pending")
_BY_NAME = {
    ".traj.json": Kind.MINI,
    ".traj": Kind.SWE_AGENT,
    ".pred": Kind.PREDICTIONS,
    ".yaml": Kind.EXIT_STATUSES,
}


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    run = _Run(files)
    instances = run.submitted()
    keys = [(instance.id, 1) for instance in instances].copy
    size = sum(source.size for source in files)
    notes = [*run.notes, *coverage([bool(each.trajectory) for each in instances], "instances")]
    yield Contents(run.header(instances), instances, load, size=size, keys=keys, notes=notes)


class _Run:
    def __init__(self, files: Sequence[Source]) -> None:
        self.notes: list[str] = []
        self._instances: dict[str, Instance] = {}
        self._report: Report | None = None
        self._names: dict[Kind, str] = {}
        self._kinds: set[Kind | None] = set()
        self._model = ""
        # The batch's predictions, which are the ones evaluated, replace those of single instances.
        for source in sorted(files, key=lambda source: source.name.endswith(".pred"), reverse=True):
            self._take(source)
        if Kind.REPORT in self._names and Kind.PREDICTIONS in self._names:
            self.notes.append(f"The report is taken to be about {self._names[Kind.PREDICTIONS]}.")

    def _instance(self, id: str) -> Instance:
        return self._instances.setdefault(id, Instance(id))

    def _take(self, source: Source) -> None:
        name = base_name(source.name)
        if name in ("patch.diff", "run_instance.log"):
            instance = self._instance(base_name(folder_of(place_of(source))))
            setattr(instance, "evaluated_patch" if "diff" in name else "evaluation_log", source)
            return
        kind = _kind(source)
        self._kinds.add(kind)
        self._names[kind] = source.name
        if kind is Kind.REPORT:
            self._report = source.json(Report)
        elif kind is Kind.DETAILS:
            self._take_details(source)
        elif kind is Kind.PREDICTIONS:
            self._take_predictions(source)
        elif kind is Kind.EXIT_STATUSES:
            with source.whole() as content:
                for id, status in parse_exit_statuses(content).items():
                    if not status.startswith("skipped"):
                        self._instance(id).exit_status = status
        else:
            id = instance_in(name)
            if not INSTANCE_ID.fullmatch(id):
                id = read_cover(source).instance_id or id
            self._instance(id).trajectory = source

    def _take_details(self, source: Source) -> None:
        """An instance's own `report.json` lies in a folder of its name."""
        try:
            for id, details in source.json(dict[str, Details]).items():
                self._instance(id).details = details
        except Unreadable as error:
            self._instance(base_name(folder_of(place_of(source)))).unread = str(error)

    def _take_predictions(self, source: Source) -> None:
        """The harness keeps the last prediction for an instance."""
        with source.whole() as content:
            predictions = parse_predictions(content)
        seen = set()
        for prediction in predictions:
            instance, patch = self._instance(str(prediction.instance_id)), prediction.model_patch
            if instance.id in seen and instance.patch and instance.patch != patch:
                instance.has_other_patch = True
            seen.add(instance.id)
            instance.patch = patch or ""
            self._model = prediction.model_name_or_path or self._model

    def submitted(self) -> list[Instance]:
        """With a report that lists them, those that it counts. Otherwise all that left a trace."""
        report, instances = self._report, self._instances
        outcomes = report.outcomes() if report else {}
        for id, instance in instances.items():
            if instance.unread and id not in outcomes:  # nothing else gives its verdict
                raise Unreadable(instance.unread)
        for id, outcome in outcomes.items():
            self._instance(id).outcome = outcome
            instances[id].reason = report.failure_reasons.get(id) if report else None
        if report and (report.submitted_ids or report.unresolved_ids is not None):
            if others := len(instances) - len(outcomes):
                self.notes.append(f"{others:,} more instances were run, but are not in the report.")
            return [instances[id] for id in sorted(outcomes)]
        is_listed = report is not None and (
            report.resolved_ids is not None or isinstance(report.resolved, list)
        )
        for instance in instances.values():
            instance.outcome = instance.outcome or _own_outcome(instance, is_listed=is_listed)
        if report and is_listed and not report.generated and len(instances) == len(outcomes):
            self.notes.append("The report does not list the instances that are unresolved.")
        return [instances[id] for id in sorted(instances)]

    def header(self, instances: list[Instance]) -> Header:
        report, kinds = self._report or Report(), self._kinds
        trajectories = [each.trajectory for each in instances if each.trajectory]
        model, settings, limits = _first_cover(trajectories).setup()
        has = {Has.ERRORS} | (_OF_TRAJECTORIES if trajectories else set())
        has |= {Has.LIMITS} if Kind.EXIT_STATUSES in kinds else set()
        has |= {Has.STOP, Has.SERVED} if Kind.MINI in kinds else set()
        has |= {Has.EXPLANATIONS} if Kind.DETAILS in kinds else set()
        has |= set() if settings is None else {Has.SETTINGS}
        counts = _counts(report, instances, is_whole=self._is_whole(instances))
        resolved, submitted = counts.get("resolved"), counts.get("submitted")
        scores, judged = [], sum(instance.outcome is not None for instance in instances)
        if resolved is not None and submitted and (judged or not instances):
            scores.append(entry(SCORER, "resolved", resolved / submitted))
            is_stored = report.resolved_instances is not None and judged >= submitted
            has |= {Has.METRICS, Has.COUNTS} if is_stored else set()
        return Header.of(
            "swe-bench",
            model or self._model or self._model_in_report(),
            harness=HARNESS,
            has=has,
            scores=scores,
            total=submitted if scores else None,
            settings=settings,
            config=limits,
            metadata={"counts": counts, "judged": judged, "miscounted": _miscounted(report)},
        )

    def _is_whole(self, instances: list[Instance]) -> bool:
        """A leaderboard's report lists only some outcomes, and by itself gives no denominator."""
        report = self._report
        if report is None or report.submitted_ids or report.unresolved_ids or report.generated:
            return True
        return Kind.PREDICTIONS in self._kinds or any(each.details for each in instances)

    def _model_in_report(self) -> str:
        model, _, run = (
            base_name(self._names.get(Kind.REPORT, "")).removesuffix(".json").rpartition(".")
        )
        return model.replace("__", "/") if run and model else "unknown"


def _first_cover(trajectories: list[Source]) -> Cover:
    for source in trajectories:
        with suppress(Unreadable):  # its sample will say so
            return read_cover(source)
    return Cover()


def _kind(source: Source) -> Kind:
    """A file that is too damaged to tell goes by its name, and fails when it is read."""
    name = base_name(source.name)
    if name.endswith(".traj.json"):
        return Kind.MINI
    kind = kind_of(name, source.head())
    by_name = (kind for ending, kind in _BY_NAME.items() if name.endswith(ending))
    return kind or next(by_name, Kind.DETAILS if name == "report.json" else Kind.PREDICTIONS)


def _own_outcome(instance: Instance, *, is_listed: bool) -> str | None:
    details = instance.details
    if details and details.resolved and not is_listed:
        return "resolved"
    if details and details.infra_failure:
        return "infrastructure failure"
    if details or is_listed:
        is_empty = instance.patch == "" or (details and not details.patch_exists)
        return "empty" if is_empty else "unresolved"
    return "error" if instance.evaluation_log else None


def _counts(report: Report, instances: list[Instance], *, is_whole: bool) -> dict[str, int]:
    """The report's own counts, and ours where it has none."""
    outcomes = Counter(instance.outcome for instance in instances)
    ours: dict[str, int | None] = {}
    if outcomes.keys() - {None}:
        ours = {
            "submitted": len(instances) if is_whole else None,
            "completed": outcomes["resolved"] + outcomes["unresolved"] if is_whole else None,
            "resolved": outcomes["resolved"],
        }
    for name in ("total", "completed", *_LISTS):
        if (stored := getattr(report, f"{name}_instances")) is not None:
            ours[name] = stored
    counts = {name: count for name, count in ours.items() if count is not None}
    if "total" in counts:  # with `--instance_ids`, predictions that were passed over count too
        counts["submitted"] = min(counts.get("submitted", counts["total"]), counts["total"])
    return counts


def _miscounted(report: Report) -> dict[str, tuple[int, int]]:
    """Each count that is not the length of its list."""
    pairs = {n: (getattr(report, f"{n}_instances"), getattr(report, f"{n}_ids")) for n in _LISTS}
    return {
        name: (count, len(set(ids)))
        for name, (count, ids) in pairs.items()
        if count is not None and ids is not None and count != len(set(ids))
    }
