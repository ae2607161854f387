"""One run as one log, with a headline for each statistic and split."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from ifixai_providers.logs import Contents, Entry, Has, Header
from ifixai_providers.logs.formats._agents import base_name, folder_of, place_of, shown_settings
from ifixai_providers.logs.formats._text import counts, elements, members, public_name, stored_only
from ifixai_providers.logs.reading import Malformed, Outline, Source, Span

from . import _stats
from ._files import INSTANCES, PER_INSTANCE, PREDICTIONS, SPEC, STATE, STATS, part_of
from ._harness import HARNESS
from ._records import Adapter, Placed, Spec
from ._samples import EXACT, Reading, Trial, can_mark, is_separate, load

_ABOUT_THE_MODEL = re.compile(r"(?:model|model_deployment|groups|\w*(?:key|token|secret))=")
_OF_REQUESTS = {Has.INPUT, Has.PROMPT, Has.TARGET, Has.ERRORS}
_OF_REPLIES = {Has.REPLY, Has.STOP, Has.EXPLANATIONS, Has.SETTINGS}


class _Run:
    def __init__(self, parts: dict[str, Source]) -> None:
        self.parts = parts
        spec = parts[SPEC].json(Spec) if SPEC in parts else Spec()
        self.name, self.adapter = spec.name or _name_by_place(parts), spec.adapter_spec
        self.stored = _stats.stored(parts[STATS]) if STATS in parts else {}
        self.trials: dict[str, dict[tuple[str, int], Trial]] = defaultdict(dict)
        self.weights: dict[tuple[str, str], set[int]] = defaultdict(set)
        self.perturbed = 0
        if STATE in parts:
            self._read_states(parts[STATE])
        if PER_INSTANCE in parts:
            self._take_scores(_stats.per_instance(parts[PER_INSTANCE]))
        elif PREDICTIONS in parts and INSTANCES in parts:
            self._take_scores(_stats.displayed(parts[PREDICTIONS], parts[INSTANCES]))

    def _take_scores(self, scored: Iterator[_stats.OfTrial]) -> None:
        for split, id, index, values in scored:
            trial = self.trials[split].setdefault((id, index), Trial(id, index + 1, split))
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
                trial = Trial(instance.id, index + 1, instance.part, span)
                self.trials[trial.split].setdefault((trial.id, index), trial)
            else:
                self.perturbed += 1

    @property
    def splits(self) -> list[str]:
        stored = [split for split, stats in self.stored.items() if split and stats]
        return sorted(
            {*self.trials, *stored}, key=lambda split: (not split.startswith("test"), split)
        )

    def size(self, split: str) -> int:
        """The number of instances that the statistics cover."""
        stated = self.stored.get(split, {}).get("num_instances") or 0
        held = len({id for id, _ in self.trials[split]})
        return int(stated) if 1 <= stated < 2**53 else held


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    parts = {}
    for source in files:
        part = part_of(source.name, source.head())
        parts[part or base_name(source.name).removesuffix(".json")] = source
    used: tuple[str, ...] = (STATE, PER_INSTANCE, STATS, SPEC)
    used += () if PER_INSTANCE in parts else (PREDICTIONS, INSTANCES)
    yield _log(_Run({part: parts[part] for part in used if part in parts}))


def _log(run: _Run) -> Contents:
    adapter, parts, splits = run.adapter, run.parts, run.splits
    trials = [trial for split in splits for trial in run.trials[split].values()]
    marks = not run.weights and STATE in parts and can_mark(adapter)
    scorers = {
        split: {name: _of_split(name, split) for name in ([EXACT] if marks else _names(run, split))}
        for split in splits
    }
    reading = Reading(parts.get(STATE), adapter, scorers, marks)
    if marks:
        for trial, sample in zip(trials, load(reading, trials), strict=True):
            for score in sample.scores.values():
                trial.values[EXACT] = score.value
    epochs = len({trial.epoch for trial in trials}) or 1
    instances = sum(map(run.size, splits))
    has = {Has.METRICS, Has.COUNTS} if run.stored else set()
    if trials and all(trial.span for trial in trials) and adapter.method != "language_modeling":
        has |= _OF_REQUESTS if is_separate(adapter) else _OF_REQUESTS | _OF_REPLIES
    header = Header.of(
        _task(run.name),
        public_name(adapter.model),
        harness=HARNESS,
        has=has,
        scores=[_entry(run, split, name) for split in splits for name in scorers[split]],
        epochs=epochs,
        total=instances * epochs or None,
        settings=_settings(adapter),
        config=counts(instances * epochs, sum(bool(trial.values) for trial in trials)),
        metadata={
            "figures": {
                _of_split(name, split): (value, run.size(split))
                for split in splits
                for name, value in run.stored.get(split, {}).items()
                if name not in scorers[split] and _stats.is_worth_showing(name, adapter.method)
            },
            # HELM stops at this number of instances, and does not record how many there were.
            "capped_at": instances if instances == adapter.max_eval_instances else None,
            "lacks": _lack(run, trials),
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
        files=list(parts.values()),
        notes=[perturbed] if run.perturbed else [],
    )


def _of_split(statistic: str, split: str) -> str:
    return f"{statistic}/{split}" if split else statistic


def _keys(trials: list[Trial]) -> Iterator[tuple[str, int]]:
    return ((trial.id, trial.epoch) for trial in trials)


def _names(run: _Run, split: str) -> list[str]:
    """The statistics that every instance has. For a choice, most are exact match over again."""
    method, stored = run.adapter.method, run.stored.get(split, {})
    scored = [trial for trial in run.trials[split].values() if trial.values]
    names = [name for name in (scored[0].values if scored else stored) if _stats.is_score(name)]
    names = [name for name in names if all(name in trial.values for trial in scored)]
    names = [name for name in names if _stats.is_worth_showing(name, method)]
    if "multiple_choice" in method and EXACT in names:
        names = [name for name in names if name == EXACT or EXACT not in name]
    return _stats.main_first(names, method)


def _entry(run: _Run, split: str, name: str) -> Entry:
    stored, scorer = run.stored.get(split, {}), _of_split(name, split)
    if name not in stored:
        values = [t.values[name] for t in run.trials[split].values() if name in t.values]
        entry = Entry.of(scorer, {"mean": sum(values) / len(values)} if values else {})
    elif len(run.weights[split, name]) > 1:
        entry = stored_only(scorer, stored[name])
    else:
        entry = Entry.of(scorer, {"mean": stored[name]})
    return replace(entry, split=split, scored_samples=run.size(split))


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
