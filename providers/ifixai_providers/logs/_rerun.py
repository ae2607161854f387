"""One log made of a first run and the samples that were run again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from msgspec.structs import replace

from ifixai import Unreachable, Unreadable, UsageError, open_targets

from ._contents import Contents
from ._harness import Has
from ._header import Header, Results
from ._log import Log, Rerun
from ._restate import Scored, restated
from ._sample import Sample

_Place = tuple[str, int]
_Loader = tuple[Callable[[Any], Iterable[Sample]], Sequence[Any]]
_CUT_SHORT = ("max_tokens", "model_length", "content_filter")


class _Seen(NamedTuple):
    """A sample without its text, and where it is: which log, and which of its records."""

    at: tuple[int, int]
    scored: Scored
    question: int
    errored: bool
    mishap: bool


def with_reruns(log: Log, kept_open: ExitStack) -> Log:
    """The log, with each sample replaced that a `--rerun` of its task and model holds."""
    if log.header_only:
        raise UsageError("--rerun replaces samples, so it cannot go with --header-only.")
    try:
        reruns = list(_reruns_of(log, kept_open))
        later = [_survey(each, number) for number, each in enumerate(reruns, 1)]
    except (Unreadable, Unreachable) as error:
        raise UsageError(f"--rerun: {error}") from None
    if not reruns:
        return log
    first = _survey(log, 0)
    merged, again = dict(first), set[_Place]()
    for rerun, samples in zip(reruns, later, strict=True):
        _require_same_test(log, first, rerun, samples)
        merged |= samples
        again |= samples.keys()
    header, dropped = _header(log.header, [each.header for each in reruns], first, merged)
    logs, names = [log, *reruns], [each.name for each in reruns]
    note = f"{len(again):,} of {len(merged):,} samples come from {', '.join(names)}."
    contents = Contents(
        header,
        [seen.at for seen in merged.values()],
        partial(_load, [(each._contents.load, each._contents.records) for each in logs]),
        size=log._contents.size,
        keys=merged.keys,
        notes=[*log._contents.notes, f"{note} The score was worked out again."],
    )
    sources = [source for each in logs for source in each._sources]
    whole = Log._of(log.name, contents, sources, log.options, log._digest)
    sound = {place: seen.scored.values for place, seen in first.items() if not seen.mishap}
    whole.rerun = Rerun(
        names,
        [values for place, values in sound.items() if place in again],
        [values for place, values in sound.items() if place not in again],
        dropped,
    )
    return whole


def _reruns_of(log: Log, kept_open: ExitStack) -> Iterator[Log]:
    """In the order given. Of several in one folder, the latest comes last, and so wins."""
    options = {name: value for name, value in log.options.items() if name != "rerun"}
    own = log.header.eval
    for target in log.options["rerun"]:
        matching = [
            (each.header.eval.created or "", each.name)
            for each in open_targets([target], options, "log")
            if (each.header.eval.task, each.header.eval.model) == (own.task, own.model)
            and each.harness.name == log.harness.name
            and each.sha256 != log.sha256
        ]
        for _, name in sorted(matching):
            opened: Any = open_targets([name], options, "log")
            yield next(kept_open.enter_context(closing(opened)))


def _survey(log: Log, number: int) -> dict[_Place, _Seen]:
    found: dict[_Place, _Seen] = {}
    for position, sample in enumerate(log.samples()):
        if (sample.id, sample.epoch) in found:
            raise UsageError(f"--rerun: {log.name} has several samples with the id {sample.id}.")
        errored = sample.error is not None
        is_empty = Has.REPLY in log.has and not (sample.reply.strip() or sample.steps)
        found[sample.id, sample.epoch] = _Seen(
            (number, position),
            Scored(sample.id, {scorer: score.value for scorer, score in sample.scores.items()}),
            hash(sample.resolve(sample.question)),
            errored,
            errored or is_empty or sample.limit is not None or sample.stop in _CUT_SHORT,
        )
    return found


def _require_same_test(
    log: Log, first: dict[_Place, _Seen], rerun: Log, samples: dict[_Place, _Seen]
) -> None:
    def refuse(why: str) -> UsageError:
        return UsageError(f"--rerun: {rerun.name} cannot replace samples of {log.name}: {why}.")

    if not samples:
        raise refuse("it holds none")
    listed = log.header.eval.dataset.sample_ids
    scheduled = None if listed is None else set(listed)
    for (id, epoch), seen in samples.items():
        if epoch > log.header.epochs:
            raise refuse("it has more epochs")
        if (earlier := first.get((id, epoch))) is None:
            if scheduled is not None and id not in scheduled:
                raise refuse(f"its sample {id} was no part of that run")
        elif earlier.question != seen.question and Has.INPUT in log.has & rerun.has:
            raise refuse(f"the id {id} stands for another question there")
    before, after = ({s for x in run.values() for s in x.scored.values} for run in (first, samples))
    if after and (lacking := sorted(before - after)):
        raise refuse(f"it has no score from {lacking[0]}")


def _header(
    header: Header, reruns: list[Header], first: dict[_Place, _Seen], merged: dict[_Place, _Seen]
) -> tuple[Header, list[str]]:
    """A first run that did not finish has no results, and takes the rerun's kinds of metric."""
    before, after = ([seen.scored for seen in run.values()] for run in (first, merged))
    entries, dropped = restated(header if header.entries else reruns[-1], header, before, after)
    listed, results = header.eval.dataset.sample_ids, header.results or Results()
    total = results.total_samples if listed is None else len(listed) * header.epochs
    is_whole = total is not None and len(merged) >= total - len(results.stops)
    completed = sum(not seen.errored for seen in merged.values())
    results = replace(
        results,
        scores=entries,
        total_samples=total,
        completed_samples=None if total is None else completed,
        logged_samples=None,
    )
    has = header.has.intersection(*(each.has for each in reruns)) - {Has.METRICS}
    ending: dict[str, Any] = {"status": "success", "error": None} if is_whole else {}
    return replace(header, results=results, has=has, **ending), dropped


def _load(loaders: Sequence[_Loader], records: Sequence[tuple[int, int]]) -> Iterator[Sample]:
    """Neighbours in one file are read together, since opening it may be the slow part."""
    for (number, _), run in groupby(enumerate(records), lambda r: (r[1][0], r[1][1] - r[0])):
        positions = [position for _, (_, position) in run]
        load, own = loaders[number]
        yield from load(own[positions[0] : positions[-1] + 1])
