"""Can logs of one task be compared? Each log leaves a small summary, and logs with equal values
are grouped, so the work grows with the number of logs and never with the number of pairs."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ifixai import WARN, Finding, inspection
from ifixai_providers.logs import Has, Log

from ._blame import Fact
from ._evidence import Findings, evidence_of, require
from ._kin import Summaries, identity, related
from ._layout import layout_of, sampling_settings
from ._questions import QUESTIONS, Question, firsts
from ._roster import UNKNOWN, Roster, spelled_out
from ._scan import Record, scan
from ._wording import clip, in_order, listed, plural, some_ids

FAMILY = "Comparability"

_LIMITS = ("message", "token", "turn", "time", "working", "cost")
_AGENT_SETTINGS = ("step_limit", "timeout_multiplier")
_UNSET = "not set"


def _by_task(summaries: Summaries) -> Iterator[tuple[str, list[str]]]:
    group = None
    for group in related(summaries):
        yield group
    require(group, "no task has two readable logs that belong together")


def _variants(summaries: Summaries, logs: list[str]) -> dict[str, dict[str, list[str]]]:
    """For each key of the summaries' `values`, the logs that hold each value."""
    found: dict[str, dict[str, list[str]]] = {}
    for name in logs:
        for key, value in summaries[name]["values"].items():
            found.setdefault(key, {}).setdefault(value, []).append(name)
    return found


def _spell(value: Any) -> str:
    """Equal values get equal text: 1.0 is 1."""
    if isinstance(value, list):
        return f"[{', '.join(sorted(map(_spell, value)))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _difference(task: str, what: str, variants: Mapping[str, list[str]], where: str) -> Finding:
    ranked = sorted(variants.items(), key=lambda item: -len(item[1]))
    sides = listed(f"{clip(value)} in {_some_logs(names)}" for value, names in ranked)
    return Finding(
        f"{clip(task)}: {what}: {sides}",
        where,
        data={"task": task, "variants": len(variants)},
        subjects=tuple(name for names in variants.values() for name in names),
    )


def _some_logs(names: list[str]) -> str:
    return clip(names[0].rpartition("/")[2]) if len(names) == 1 else plural(len(names), "log")


def _judges(log: Log, records: list[Record]) -> dict[str, Any]:
    judges = evidence_of(log, records).judges
    values = {scorer: " + ".join(models) for scorer, models in judges.items() if models}
    return identity(log) | {"values": values}


@inspection("XRN001", worst=WARN, scan=scan, needs_items=False, across=_judges)
def same_judges(summaries: Summaries) -> Findings:
    """The runs have the same judges.

    Why: judges differ in strictness, so a gap between the scores may be a gap between the judges.
    Fix: score all the logs with one judge. In Inspect, `inspect score` does that.
    """
    compared = False
    for task, logs in _by_task(summaries):
        for scorer, variants in _variants(summaries, logs).items():
            compared |= sum(map(len, variants.values())) > 1
            if len(variants) > 1:
                what = f"the judges of {clip(scorer)} differ"
                yield _difference(task, what, variants, "eval.scorers")
    require(compared, "no scorer has a known judge in two logs of one task")


def _settings(log: Log) -> dict[str, Any] | None:
    if Has.SETTINGS not in log.has:
        return None
    values = {key: _spell(value) for key, value in sampling_settings(log.header).items()}
    return identity(log) | {"values": values}


@inspection("XRN002", worst=WARN, across=_settings)
def same_settings(summaries: Summaries) -> Findings:
    """The runs have the same sampling settings.

    Why: temperature, token limits and reasoning effort move scores, so the gap between the runs
    is not that between the models alone.
    Fix: rerun with equal settings, or state the difference with the comparison.
    """
    for task, logs in _by_task(summaries):
        for key, variants in _variants(summaries, logs).items():
            if len(variants) > 1:
                where = f"eval.model_generate_config.{key}"
                yield _difference(task, f"{key} differs", variants, where)


@inspection("XRN003", worst=WARN, across=_settings)
def settings_pinned_alike(summaries: Summaries) -> Findings:
    """A setting that one run pins is pinned in all.

    Why: the runs that leave it out used a provider's default, which may or may not be the same.
    Fix: set it in every run.
    """
    for task, logs in _by_task(summaries):
        for key, variants in _variants(summaries, logs).items():
            if sum(map(len, variants.values())) < len(logs):
                pinning = {name for names in variants.values() for name in names}
                sides: dict[str, list[str]] = {"set": [], _UNSET: []}
                for name in logs:
                    sides["set" if name in pinning else _UNSET].append(name)
                where = f"eval.model_generate_config.{key}"
                yield _difference(task, f"{key} is pinned only in part", sides, where)


def _coverage(log: Log, facts: list[Fact[Question]]) -> dict[str, Any]:
    by_id = dict.fromkeys([fact.id for fact in facts], UNKNOWN)
    for fact in firsts([fact for fact in facts if fact.value.is_known]):
        by_id[fact.id] = fact.value.content
    if (ids := by_id or log.header.eval.dataset.sample_ids) is None:
        return identity(log) | {"ids": None}
    ordered = in_order(ids)
    return identity(log) | Roster.of(ordered, [by_id[id] for id in ordered if by_id])._asdict()


@inspection("XRN004", worst=WARN, scan=QUESTIONS, needs_items=False, across=_coverage)
def same_samples(summaries: Summaries) -> Findings:
    """The runs cover the same samples.

    The XRN checks compare logs of one task and harness that lie in one folder, or that name the
    same dataset and were made within a week. They cannot see that other logs are meant to be
    compared: give those to `ifixai compare`.

    Why: scores on different questions, or against different targets, cannot be subtracted.
    Fix: rerun on one version of the dataset, with the same limit and the same shuffle seed.
    """
    compared = False
    for task, logs in _by_task(summaries):
        selections: dict[str, list[str]] = {}
        versions: dict[Roster, None] = {}
        read = []
        for name in logs:
            if (summary := summaries[name])["ids"] is not None:
                roster = Roster.within(summary)
                selections.setdefault(roster.ids, []).append(name)
                if roster.contents:
                    versions[roster] = None
                    read.append(name)
        compared |= sum(map(len, selections.values())) > 1
        if len(selections) > 1:
            yield _other_ids(task, selections)
        if len(versions) > 1 and (changed := _changed_ids(versions)):
            yield Finding(
                f"{clip(task)}: {plural(len(changed), 'sample')} had another question or target "
                f"in some logs ({some_ids(changed)})",
                f"samples[id={clip(changed[0])}]",
                data={"task": task, "count": len(changed), "ids": changed[:100]},
                subjects=tuple(read),
            )
    require(compared, "no task has two logs that list their samples")


def _other_ids(task: str, selections: dict[str, list[str]]) -> Finding:
    everywhere: set[str] | None = None
    anywhere: set[str] = set()
    sizes: dict[str, list[str]] = {}
    for selection, names in selections.items():
        ids = set(spelled_out(selection))
        everywhere = ids if everywhere is None else everywhere & ids
        anywhere |= ids
        sizes.setdefault(plural(len(ids), "sample"), []).extend(names)
    shared = everywhere or set()
    what = (
        f"only {len(shared):,} of {len(anywhere):,} samples are in every log "
        f"(not {some_ids(anywhere - shared)})"
    )
    return _difference(task, what, sizes, "eval.dataset.sample_ids")


def _changed_ids(versions: Iterable[Roster]) -> list[str]:
    first: dict[str, int] = {}
    changed = set()
    for roster in versions:
        for id, digest in roster.digests():
            if digest != UNKNOWN and first.setdefault(id, digest) != digest:
                changed.add(id)
    return in_order(changed)


def _protocol(log: Log) -> dict[str, Any]:
    header, config = log.header, log.header.eval.config
    values: dict[str, Any] = {
        "task_version": header.eval.task_version or 0,
        "config.epochs": header.epochs,
    }
    if log.harness.name == "inspect":  # Other readers choose a reducer to suit the records.
        values["config.epochs_reducer"] = config.get("epochs_reducer", ["mean"])
    else:
        values |= {f"config.{key}": config[key] for key in _AGENT_SETTINGS if key in config}
        if user := header.eval.metadata.get("user"):
            values["the simulated user"] = user
    if Has.LIMITS in log.has:
        values |= {f"config.{kind}_limit": config.get(f"{kind}_limit", _UNSET) for kind in _LIMITS}
    if header.eval.scorers is not None or header.results is not None:
        values["scorers"] = layout_of(header).scorers
    return identity(log) | {"values": {k: _spell(v) for k, v in values.items()}}


@inspection("XRN005", worst=WARN, across=_protocol)
def same_protocol(summaries: Summaries) -> Findings:
    """The runs follow the same protocol.

    That is the task's version, its scorers, the epochs and their reducer, and the limits.

    Why: more tries, a looser limit or another scorer changes the score with no change of model.
    Fix: rerun with one protocol.
    """
    for task, logs in _by_task(summaries):
        for key, variants in _variants(summaries, logs).items():
            if len(variants) > 1:
                what = f"they differ in {key.removeprefix('config.')}"
                yield _difference(task, what, variants, "" if " " in key else f"eval.{key}")
