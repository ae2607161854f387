"""One output file as a log for each prompt and provider."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ifixai_providers.logs import Contents, Has, Header, ScorerSpec
from ifixai_providers.logs.formats._agents import entry
from ifixai_providers.logs.formats._text import counts
from ifixai_providers.logs.reading import Source, Span

from ._file import Output
from ._harness import HARNESS
from ._records import Prompt, Row, provider_name
from ._samples import SCORER, Place, is_judged, load, target_of

_HAS = {Has.INPUT, Has.PROMPT, Has.REPLY, Has.ERRORS, Has.EXPLANATIONS}
_LONGEST_NAME = 60


class _Cell(NamedTuple):
    """`test` is a digest of what was asked and asserted, which repeats of a test share."""

    span: Span
    number: int
    test: bytes


class _Column:
    """The rows of one prompt and provider."""

    def __init__(self, row: Row) -> None:
        self.index, self.prompt, self.provider = row.prompt_idx, row.sent.name, row.provider
        self.cells: list[_Cell] = []
        self.passes = self.targets = 0
        self.has = set(_HAS)

    def add(self, cell: _Cell, row: Row) -> None:
        self.cells.append(cell)
        self.passes += row.success
        self.targets += bool(target_of(row))
        if row.response and row.response.finish_reason:
            self.has.add(Has.STOP)
        if any(is_judged(verdict.assertion) for verdict in row.verdicts):
            self.has.add(Has.MODEL_CALLS)


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    output = Output(files[0])
    columns = _columns(output)
    prompts = list(dict.fromkeys(column.prompt for column in columns))
    held = {
        "successes": sum(column.passes for column in columns),
        "rows": sum(len(column.cells) for column in columns),
    }
    ran = len({cell.number for column in columns for cell in column.cells})
    for at, column in enumerate(columns):
        contents = _log(output, column, prompts)
        run = contents.header.eval
        if options.get("no_excerpts"):  # A prompt's label is usually its text.
            digest = hashlib.sha256(column.prompt.encode(errors="replace")).hexdigest()
            run.task = f"prompt {digest[:8]}"
        if not at:
            stats = output.stats
            stated = stats and {name: getattr(stats, name) for name in stats.__struct_fields__}
            run.metadata |= {"stats": stated, "held": held}
        if ran < len(output.tests):
            run.dataset.samples, run.config["limit"] = len(output.tests), ran
        yield contents


def _columns(output: Output) -> list[_Column]:
    """Rows come in the order in which they ended. Old ones number neither tests nor prompts."""
    columns: dict[object, _Column] = {}
    numbers: dict[tuple[bytes, int], int] = {}
    seen: Counter[tuple[object, bytes]] = Counter()
    for span, row in output.rows():
        key = row.prompt_idx, row.provider.id, row.provider.label, row.sent.name
        own = key if row.prompt_idx is None else row.prompt_idx
        asked = repr((sorted(row.vars.items()), row.test_case)).encode(errors="replace")
        test = hashlib.sha256(asked).digest()
        number = row.test_idx
        if number is None:
            seen[own, test] += 1
            number = numbers.setdefault((test, seen[own, test]), len(numbers))
        if own not in columns:
            columns[own] = _Column(row)
        columns[own].add(_Cell(span, number, test), row)
    return sorted(columns.values(), key=lambda column: column.index or 0)


def _log(output: Output, column: _Column, prompts: list[str]) -> Contents:
    places, epochs = _places(column.cells)
    passes, total, has = column.passes, len(places), set(column.has)
    if stated := _stated(output.prompts, column):
        passes, total = stated
        has |= {Has.METRICS, Has.COUNTS}
    provider = column.provider
    settings = output.settings(provider.id, provider.label)
    has |= {Has.SETTINGS} if settings else set()
    has |= {Has.TARGET} if column.targets else set()
    model = provider_name(provider.label or provider.id)
    number = prompts.index(column.prompt) + 1
    header = Header.of(
        _task(column.prompt, number, prompts),
        model,
        harness=HARNESS,
        has=has,
        scores=[entry(SCORER, "pass_rate", passes / total)],
        epochs=epochs,
        total=total,
        created=output.created,
        settings=settings,
        config=counts(total, len(places)),
    )
    if Has.MODEL_CALLS in has:
        header.eval.scorers = [ScorerSpec("model_graded", SCORER)]
    return Contents(
        header,
        places,
        partial(load, output.source, output.asserts_nothing),
        size=sum(place.span.size for place in places),
        keys=partial(_keys, places),
        label="/".join(filter(None, (f"prompt-{number}", model))),
    )


def _keys(places: list[Place]) -> Iterator[tuple[str, int]]:
    return ((place.id, place.epoch) for place in places)


def _places(cells: list[_Cell]) -> tuple[list[Place], int]:
    """`--repeat` numbers each try as a test of its own. Then every test comes equally often."""
    cells = sorted(cells, key=lambda cell: cell.number)
    tries = set(Counter(cell.test for cell in cells).values())
    is_numbered_apart = len({cell.number for cell in cells}) == len(cells)
    if len(tries) > 1 or tries == {1} or not is_numbered_apart:
        return [Place(str(cell.number), 1, cell.span) for cell in cells], 1
    first: dict[bytes, int] = {}
    epochs: Counter[bytes] = Counter()
    places = []
    for cell in cells:
        epochs[cell.test] += 1
        id = first.setdefault(cell.test, cell.number)
        places.append(Place(str(id), epochs[cell.test], cell.span))
    return places, tries.pop()


def _stated(prompts: list[Prompt], column: _Column) -> tuple[int, int] | None:
    """The passes and the tests that the file counts for the column."""
    if column.index is not None:
        found = prompts[column.index : column.index + 1]
    else:
        names = (column.provider.label, column.provider.id)
        found = [each for each in prompts if each.name == column.prompt and each.provider in names]
    if len(found) != 1 or (passes := found[0].metrics.test_pass_count) is None:
        return None
    graded = passes + found[0].metrics.test_fail_count
    # For a time, an error was counted among the failures as well.
    total = graded if graded == len(column.cells) else graded + found[0].metrics.test_error_count
    return (passes, total) if total else None


def _task(prompt: str, number: int, prompts: list[str]) -> str:
    """The prompt's label, which by default is its whole template."""
    name = " ".join(prompt.split())
    if len(name) <= _LONGEST_NAME:
        return name or f"prompt {number}"
    return f"{name[:_LONGEST_NAME]}..." + (f" (prompt {number})" if len(prompts) > 1 else "")
