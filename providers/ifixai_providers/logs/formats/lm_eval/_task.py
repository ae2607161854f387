"""One task's figures and rows as a log."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import fsum, isfinite, isnan
from typing import Any

from ifixai_providers.logs import Contents, Entry, Has, Header, Metric
from ifixai_providers.logs.formats._agents import base_name, folder_of, place_of
from ifixai_providers.logs.formats._text import counts, stored_only
from ifixai_providers.logs.reading import Source, Span

from ._aggregations import AGGREGATIONS, DEFAULTS
from ._choices import are_labels, likelihood, options_in
from ._harness import HARNESS
from ._results import Figure, Results, Task, implied_size, scorer_name
from ._rows import Document, documents, metrics_of, rows_in
from ._samples import CHOSEN, GENERATED, SCORED, Reading, is_metric_name, load, requests_in

_NO_RESULTS = (
    "the run's results file is not beside these samples, so its headline and its size are not known"
)
_NO_METRIC = "the run stored no metric, as with `--predict_only`"


def read_task(
    name: str,
    results: Results | None,
    figures_file: Source | None,
    rows_file: Source | None,
    spans: Sequence[Span] | None,
    groups: list[dict[str, Any]],
) -> Contents:
    """Either file may be absent. `spans` are the rows, if the file of figures holds them."""
    source = rows_file or figures_file
    assert source is not None
    task = results.configs.get(name, Task()) if results else Task()
    figures = results.figures(name) if results else []
    declared = [] if isinstance(task.filter_list, str) else task.filter_list
    filters = list(dict.fromkeys([*(f.name for f in declared), *(f.filter for f in figures)]))
    found = documents(rows_in(source, spans), filters, is_open=not results) if rows_file else []
    first = _first_row(source, found)
    reading = _reading(source, task, figures, filters, first)
    has = _has(reading.kind, task) if found else set()
    if results:
        header = _stored(name, results, task, figures, filters, found, reading.kind, has)
    else:
        folder = base_name(folder_of(place_of(source)))
        model, scores = folder.replace("__", "/"), list(_computed(reading, found))
        header = Header.of(name, model, harness=HARNESS, has=has, scores=scores)
    header.eval.metadata |= {
        "groups": groups,
        "lacks": None if figures else _NO_METRIC if results else _NO_RESULTS,
    }
    if reading.kind == CHOSEN and (requests := requests_in(_arguments(first))):
        header.eval.metadata["options_shown"] = are_labels(*options_in(requests)[1])
    return Contents(
        header,
        found,
        partial(load, reading),
        size=sum(span.size for span in spans) if spans else source.size if rows_file else 0,
        keys=partial(_keys, found),
        label=name,
        files=list(dict.fromkeys(filter(None, (figures_file, rows_file)))),
    )


def _keys(found: list[Document]) -> Iterator[tuple[str, int]]:
    return ((str(document.id), 1) for document in found)


def _first_row(source: Source, found: list[Document]) -> dict[str, Any]:
    spans = [span for document in found[:1] for span in document.rows if span]
    return next(iter(list(source.json_at(spans[:1], dict[str, Any]))), {})


def _arguments(row: dict[str, Any]) -> Any:
    return given if isinstance(given := row.get("arguments"), list | dict) else []


def _reading(
    source: Source,
    task: Task,
    figures: list[Figure],
    filters: list[str],
    first: dict[str, Any],
) -> Reading:
    scorers = []
    for filter in filters:
        named = [figure.metric for figure in figures if figure.filter == filter]
        metrics = [m for m in (named if figures else metrics_of(first)) if is_metric_name(m)]
        scorers.append({metric: scorer_name(metric, filter) for metric in metrics})
    kind = task.output_type.replace("greedy_until", GENERATED) or _kind_of(first)
    listed = task.doc_to_choice if kind == GENERATED else None
    return Reading(
        source,
        kind,
        scorers,
        None if task.num_fewshot == 0 or not figures else task.fewshot_delimiter,
        list(map(str, listed)) if isinstance(listed, list) else (),
        frozenset(f.scorer for f in figures if task.aggregation(f.metric) == "nanmean"),
    )


def _kind_of(row: dict[str, Any]) -> str:
    responses = row.get("filtered_resps")
    if not isinstance(responses, list) or not responses:
        return ""
    pair = responses[0]
    if not isnan(likelihood(pair)) and str(pair[-1]) in ("True", "False"):
        return CHOSEN if len(responses) > 1 else SCORED
    return "" if row.keys() & {"word_perplexity", "bits_per_byte"} else GENERATED


def _has(kind: str, task: Task) -> set[Has]:
    """A task with its own `process_results` may give the option's `target` no meaning."""
    if kind == GENERATED:
        return {Has.INPUT, Has.PROMPT, Has.TARGET, Has.REPLY, Has.EXPLANATIONS}
    if kind == CHOSEN and task.process_results:
        return {Has.INPUT, Has.PROMPT}
    return {Has.INPUT, Has.PROMPT, Has.TARGET} if kind in (CHOSEN, SCORED) else set()


def _stored(
    name: str,
    results: Results,
    task: Task,
    figures: list[Figure],
    filters: list[str],
    found: list[Document],
    kind: str,
    has: set[Has],
) -> Header:
    # `effective` is wrong under `--samples`, and in some versions under a fractional `--limit`.
    implied = next(filter(None, map(implied_size, figures)), None)
    total = implied if implied == len(found) else results.size(name) or implied
    entries = [_entry(figure, task, total) for figure in figures]
    version = results.versions.get(name)
    original = results.sizes[name].original if name in results.sizes else None
    is_part = original is not None and total is not None and total < original
    limit = results.config.limit
    is_cut = original is None and limit and isfinite(limit) and (limit < 1 or limit == total)
    has |= {Has.METRICS} | ({Has.COUNTS} if total else set())
    return Header.of(
        name,
        results.model,
        harness=HARNESS,
        has=has | ({Has.SETTINGS} if kind == GENERATED else set()),
        scores=entries,
        total=total,
        completed=total,
        dataset_size=original,
        created=results.created,
        version=str(version) if isinstance(version, int | float | str) else None,
        settings=results.settings(task) if kind == GENERATED else None,
        config=counts(total or len(found), _fewest_rows(found, len(filters)))
        | ({"limit": total or limit} if is_part or is_cut else {}),
    )


def _fewest_rows(found: list[Document], filters: int) -> int:
    """The number of rows that the least complete filter has."""
    gaps = [each.rows for each in found if len(each.rows) < filters or not all(each.rows)]
    lacking = (sum(at >= len(rows) or not rows[at] for rows in gaps) for at in range(filters))
    return len(found) - max(lacking, default=0)


def _entry(figure: Figure, task: Task, total: int | None) -> Entry:
    scorer, value = figure.scorer, figure.value
    how = task.aggregation(figure.metric)
    if value is None or isnan(value) or not is_metric_name(figure.metric):
        how = ""
    if how in ("mean", "nanmean"):
        entry = Entry.of(scorer, {"mean": value}, scored=total)
    elif how in AGGREGATIONS:
        entry = Entry.of(scorer, {how: value}, scored=total)
    else:
        entry = stored_only(scorer, value, total)
    if figure.stderr is not None and (isfinite(figure.stderr) or how == "mean"):
        name = "stderr" if how == "mean" and isfinite(figure.stderr) else "a resampled stderr"
        entry.metrics["stderr"] = Metric(name, figure.stderr)
    return entry


def _as_number(value: Any) -> Any:
    """Some versions write numpy's numbers as text."""
    try:
        return float({"True": 1, "False": 0}.get(value, value)) if type(value) is str else value
    except ValueError:
        return value


def _computed(reading: Reading, found: list[Document]) -> Iterator[Entry]:
    """Without the file of figures, each metric gets its usual aggregation, or else the mean."""
    values: dict[str, list[Any]] = {}
    for sample in load(reading, found):
        for scorer, score in sample.scores.items():
            values.setdefault(scorer, []).append(_as_number(score.value))
    for scorer, column in values.items():
        are_numbers = all(isinstance(value, int | float) for value in column)
        how = DEFAULTS.get(scorer.partition(",")[0], "mean")
        how = "mean" if are_numbers and how != "perplexity" else how
        try:
            value = fsum(column) / len(column) if how == "mean" else AGGREGATIONS[how](column)
        except (TypeError, ValueError, ArithmeticError, LookupError):
            continue
        yield Entry.of(scorer, {how: value})
