"""Is the error bar as wide as the evidence calls for?"""

from zlib_ng.zlib_ng import crc32

from ifixai import WARN, Finding
from ifixai_providers.logs import Has, Sample

from ._blame import Fact
from ._evidence import Evidence, Findings, require
from ._findings import about_ids
from ._layout import Column, Stored
from ._recompute import labels
from ._rules import log_rule
from ._scan import model_calls
from ._signs import only_in_logs
from ._wording import clip, plural, quoted

FAMILY = "Statistics"

_ERROR_BARS = ("stderr", "bootstrap_stderr", "ci", "ci_wilson")

Draw = tuple[str | None, int]
"""The first model call's use of the cache, and its text's digest."""


@only_in_logs(lambda header: header.epochs > 1)
def _first_draw(sample: Sample) -> Draw | None:
    for call in model_calls(sample):
        if call.model == sample.header.eval.model and call.origin in (None, "agent"):
            text = sample.resolve(call.output.text)
            return None if call.scorer else (call.cache, crc32(text.encode(errors="replace")))
    return None


@log_rule("STA001", WARN, scan=_first_draw, needs={Has.MODEL_CALLS})
def epochs_are_draws(evidence: Evidence, facts: list[Fact[Draw]]) -> Findings:
    """Epochs are separate draws.

    It cannot see a cache outside the harness.

    Why: with a cache that ignores the epoch, later epochs replay the first reply. The run looks
    like several tries and holds one.
    Fix: leave `per_epoch` on in the cache policy, or turn the cache off, and rerun.
    """
    require(evidence.header.epochs > 1, "the run has one epoch")
    require(facts, "the log holds no call to the model")
    if evidence.header.settings.get("temperature") == 0:
        return
    draws: dict[str, list[Draw]] = {}
    for fact in facts:
        draws.setdefault(fact.id, []).append(fact.value)
    if replayed := {id for id, some in draws.items() if _is_replayed(some)}:
        yield from (fact.blame() for fact in facts if fact.id in replayed)
        opening = f"{len(replayed):,} of {plural(len(evidence.by_id), 'sample')}"
        fault = "replayed one cached reply across epochs"
        yield about_ids(evidence, list(replayed), f"{opening} {fault}", "events")


def _is_replayed(draws: list[Draw]) -> bool:
    return {"write", "read"} <= {cache for cache, _ in draws} and len({t for _, t in draws}) == 1


@log_rule("STA002", WARN, needs={Has.METRICS}, needs_samples=False)
def error_bars_count_units(evidence: Evidence) -> Findings:
    """Error bars count independent units.

    Why: the epochs of one question are not independent, so counting each as a sample narrows the
    error bar. With a single cluster the error bar is 0, whatever the scores.
    Fix: keep an epoch reducer, or cluster on a key that has a value for each group of samples.
    """
    bars = [
        (column, metric)
        for column in evidence.layout.columns
        for metric in column.metrics
        if metric.kind in _ERROR_BARS
        and (evidence.header.epochs > 1 if metric.cluster is None else evidence.records)
    ]
    require(bars, "no built-in error bar rests on epochs or on clusters")
    reported = set()
    for column, metric in bars:
        if column.scorer not in reported and (fault := _wrong_unit(evidence, column, metric)):
            reported.add(column.scorer)
            yield Finding(
                f"{clip(column.scorer)}: {metric.kind} {fault}",
                f"{column.where}.metrics.{clip(metric.label)}",
                data={"scorer": column.scorer},
            )


def _wrong_unit(evidence: Evidence, column: Column, metric: Stored) -> str | None:
    if metric.cluster is None:
        epochs = evidence.header.epochs
        return None if column.reducer else f"counts each of a sample's {epochs} epochs as a sample"
    count, clusters = evidence.once(_clusters, column, metric.cluster)
    if count < 2 or len(clusters) > 1 or None in clusters:
        return None
    value = evidence.quote(quoted(*clusters)) or "the same"
    return (
        f"is clustered on {clip(metric.cluster)}, which is {value} for all "
        f"{count:,} samples, so the error is 0"
    )


def _clusters(evidence: Evidence, column: Column, key: str) -> tuple[int, set[object]]:
    """How many samples the column scores, and the values that they have under `key`."""
    records = [record for record, _ in evidence.cells(column)]
    return len({record.id for record in records}), set(labels(evidence, key, records))
