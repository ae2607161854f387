"""One run as a log for each split."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ifixai_providers.logs import Contents, Entry, Has, Header
from ifixai_providers.logs.formats._agents import base_name, folder_of, place_of, shown_settings
from ifixai_providers.logs.formats._text import counts, elements, members, public_name, stored_only
from ifixai_providers.logs.reading import Malformed, Outline, Source, Span

from . import _stats
from ._files import PER_INSTANCE, SPEC, STATE, STATS, part_of
from ._harness import HARNESS
from ._records import Adapter, Placed, Spec
from ._samples import EXACT, Reading, Trial, can_mark, is_separate, load
from ._stats import Split

_ABOUT_THE_MODEL = re.compile(r"(?:model|model_deployment|groups|\w*(?:key|token|secret))=")
_OF_REQUESTS = {Has.INPUT, Has.PROMPT, Has.TARGET, Has.ERRORS}
_OF_REPLIES = {Has.REPLY, Has.STOP, Has.EXPLANATIONS, Has.SETTINGS}


class _Run:
    def __init__(self, parts: dict[str, Source]) -> None:
        self.parts = parts
        spec = parts[SPEC].json(Spec) if SPEC in parts else Spec()
        self.name, self.adapter = spec.name or _name_by_place(parts), spec.adapter_spec
        self.stored = _stats.stored(parts[STATS]) if STATS in parts else {}
        self.trials: dict[Split, dict[tuple[str, int], Trial]] = defaultdict(dict)
        self.weights: dict[tuple[Split, str], set[int]] = defaultdict(set)
        self.perturbed = 0
        if STATE in parts:
            self._read_states(parts[STATE])
        if PER_INSTANCE in parts:
            for split, id, index, values in _stats.per_instance(parts[PER_INSTANCE]):
                trial = self.trials[split].setdefault((id, index), Trial(id, index + 1))
                for name, (value, weight) in values.items():
                    trial.values[name] = value
                    self.weights[split, name].add(weight)

    def _read_states(self, source: Source) -> None:
        adapter: list[Span] = []
        spans = None
        with source.open() as file:
            outline = Outline(file)
            for key in members(outline, "it"):
                if key == "request_states":
                    spans = elements(outline, key)
                else:
                    span = outline.skip(2)
                    adapter = [span] if key == "adapter_spec" else adapter
            outline.finish()
            if spans is None or not adapter:
                raise Malformed("it lacks `adapter_spec` or `request_states`")
        (self.adapter,) = source.json_at(adapter, Adapter)
        for span, state in zip(spans, source.json_at(spans, Placed), strict=True):
            instance, index = state.instance, state.train_trial_index
            if instance.perturbation is None:
                trials = self.trials[instance.split, instance.sub_split]
                trials.setdefault((instance.id, index), Trial(instance.id, index + 1, span))
            else:
                self.perturbed += 1

    @property
    def splits(self) -> list[Split]:
        stored = [split for split, stats in self.stored.items() if split[0] and stats]
        return sorted({*self.trials, *stored}, key=lambda split: (split[0] != "test", split))

    def size(self, split: Split) -> int:
        """The number of instances that the statistics cover."""
        stated = self.stored.get(split, {}).get("num_instances") or 0
        held = len({id for id, _ in self.trials[split]})
        return int(stated) if 1 <= stated < 2**53 else held


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    parts = {}
    for source in files:
        with source.open() as file:
            part = part_of(source.name, file.read(1 << 16))
        parts[part or base_name(source.name).removesuffix(".json")] = source
    run = _Run({part: parts[part] for part in (STATE, PER_INSTANCE, STATS, SPEC) if part in parts})
    splits = run.splits
    # HELM stops at this number of instances, and does not record how many there were.
    is_capped = sum(map(run.size, splits)) == run.adapter.max_eval_instances
    for at, split in enumerate(splits):
        yield _log(run, split, is_main=not at, is_capped=is_capped)


def _log(run: _Run, split: Split, *, is_main: bool, is_capped: bool) -> Contents:
    adapter, parts = run.adapter, run.parts
    trials, stored = list(run.trials[split].values()), run.stored.get(split, {})
    scored = [trial for trial in trials if trial.values]
    marks = PER_INSTANCE not in parts and STATE in parts and can_mark(adapter)
    scorers = [EXACT] if marks else _scorers(adapter.method, scored, stored)
    reading = Reading(parts.get(STATE), adapter, scorers, marks)
    if marks:
        for trial, sample in zip(trials, load(reading, trials), strict=True):
            trial.values = {name: score.value for name, score in sample.scores.items()}
        scored = [trial for trial in trials if trial.values]
    epochs = len({trial.epoch for trial in trials}) or 1
    total = run.size(split) * epochs
    has = {Has.METRICS, Has.COUNTS} if stored else set()
    if trials and all(trial.span for trial in trials) and adapter.method != "language_modeling":
        has |= _OF_REQUESTS if is_separate(adapter) else _OF_REQUESTS | _OF_REPLIES
    label = "/".join(filter(None, split))
    header = Header.of(
        _task(run.name) + ("" if is_main and not split[1] else f" ({label})"),
        public_name(adapter.model),
        harness=HARNESS,
        has=has,
        scores=[_entry(run, split, name, scored) for name in scorers],
        epochs=epochs,
        total=total or None,
        settings=_settings(adapter),
        config=counts(total, len(scored)),
        metadata={
            "figures": {
                name: value
                for name, value in stored.items()
                if name not in scorers and _stats.is_worth_showing(name, adapter.method)
            },
            "capped_at": adapter.max_eval_instances if is_capped and is_main else None,
            "lacks": _lack(run, trials) if is_main else None,
            "options_shown": not is_separate(adapter),
        },
    )
    perturbed = f"{run.perturbed:,} requests for perturbed instances are left out."
    return Contents(
        header,
        trials,
        partial(load, reading),
        size=sum(trial.span.size for trial in trials if trial.span),
        keys=partial(_keys, trials),
        label=label,
        files=list(parts.values()),
        notes=[perturbed] if run.perturbed and is_main else [],
    )


def _keys(trials: list[Trial]) -> Iterator[tuple[str, int]]:
    return ((trial.id, trial.epoch) for trial in trials)


def _scorers(method: str, scored: list[Trial], stored: dict[str, float | None]) -> list[str]:
    """The statistics that every instance has. For a choice, most are exact match over again."""
    names = [name for name in (scored[0].values if scored else stored) if _stats.is_score(name)]
    names = [name for name in names if all(name in trial.values for trial in scored)]
    names = [name for name in names if _stats.is_worth_showing(name, method)]
    if "multiple_choice" in method and EXACT in names:
        names = [name for name in names if name == EXACT or EXACT not in name]
    return _stats.main_first(names, method)


def _entry(run: _Run, split: Split, name: str, scored: list[Trial]) -> Entry:
    stored = run.stored.get(split, {})
    if name not in stored:
        values = [trial.values[name] for trial in scored if name in trial.values]
        return Entry.of(name, {"mean": sum(values) / len(values)} if values else {})
    if len(run.weights[split, name]) > 1:
        return stored_only(name, stored[name])
    return Entry.of(name, {"mean": stored[name]})


def _lack(run: _Run, trials: list[Trial]) -> str | None:
    if STATS not in run.parts:
        return "stats.json is not beside this file, so the headline that HELM stored is not known"
    if not all(trial.span for trial in trials):
        return "scenario_state.json is absent or lacks some instances, so their replies are unread"
    return None


def _settings(adapter: Adapter) -> dict[str, Any]:
    given = {"temperature": adapter.temperature, "max_tokens": adapter.max_tokens}
    stops = {"stop_seqs": adapter.stop_sequences} if adapter.stop_sequences else {}
    return shown_settings(given) | stops


def _name_by_place(parts: dict[str, Source]) -> str:
    """HELM names the folder after the run. Whoever renames a file names it after the task."""
    part, source = next(iter(parts.items()))
    stem = base_name(source.name).removesuffix(".json")
    return base_name(folder_of(place_of(source))) if stem == part else stem


def _task(name: str) -> str:
    """The run's name without its model, so that runs of two models are of one task."""
    scenario, _, arguments = name.partition(":")
    kept = [each for each in arguments.split(",") if each and not _ABOUT_THE_MODEL.match(each)]
    return f"{scenario}:{','.join(kept)}" if kept else scenario
