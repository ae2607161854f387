"""Where the work runs: in this process, or through an executor."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ifixai import _diagnostics, _plugins
from ifixai._pipeline import watchdog
from ifixai._pipeline.targets import Target
from ifixai._record import Record
from ifixai._roles import Executor

_BYTES_PER_BATCH = 2 * 1024 * 1024
_LARGEST_BATCH, _FEWEST_BATCHES = 32, 64


@dataclass(frozen=True, slots=True)
class Workload:
    """The `sizes` in bytes of the targets that workers could take, and what a worker needs.

    A new process calls `prepare`, which is picklable. `census` is as for an `Executor`. A fork
    copies memory, so `may_fork` is false once the signing key has been read.
    """

    sizes: Sequence[int]
    prepare: Callable[[], None]
    census: Callable[[], Mapping[str, str]]
    may_fork: bool


@dataclass(frozen=True, slots=True)
class Means:
    """How a run is carried out. `key` is a private key's file, by default the user's own.

    `executor` opens the one that suits a workload; None is this process. If it has a number of
    `processes`, they share this machine, and a large subject is split over them. `time_limit` is
    the seconds that a scan or a body may take, or 0. `on_record` follows the manifest.
    `compare` takes the baseline, a result and a function from a subject's name to its details. It
    says of each WARN or FAIL finding, by number, whether it is "new", "worse" or "known". `missing`
    is a body, of the baseline and all subjects' details, that is `Unverified` if some were lost.
    `screen` takes the options and a record's type and body, and gives the body to sign.
    """

    key: Path | None = None
    executor: Callable[[Workload], AbstractContextManager[Executor | None]] | None = None
    time_limit: float = 0
    on_record: Callable[[Record], None] = lambda record: None
    compare: Callable[..., Mapping[int, str]] = lambda baseline, result, details: {}
    missing: Callable[..., Iterator[object]] | None = None
    screen: Callable[..., Mapping[str, object]] = lambda options, type, body: body


@dataclass(frozen=True, slots=True)
class Workers:
    """An executor, and the size from which a file is split over it rather than sent whole."""

    executor: Executor | None = None
    split_from: float = float("inf")

    def takes_whole(self, target: Target) -> bool:
        return bool(self.executor) and target.size is not None and target.size < self.split_from


def batches(targets: Iterable[Target], total: int) -> Iterator[list[Target]]:
    """Sending a job costs as much as inspecting a small file, so small files go together."""
    batch: list[Target] = []
    most, size = min(_LARGEST_BATCH, total // _FEWEST_BATCHES), 0
    for target in targets:
        batch.append(target)
        size += target.size or 0
        if len(batch) >= most or size >= _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    yield from [batch] * bool(batch)


@contextmanager
def start_workers(targets: Sequence[Target], means: Means, *, may_fork: bool) -> Iterator[Workers]:
    sizes = [target.size for target in targets if target.size is not None]
    prepare = partial(_prepare, _diagnostics.settings, means.time_limit)
    workload = Workload(sizes, prepare, _plugins.census, may_fork)
    opening = means.executor(workload) if means.executor else nullcontext()
    with opening as executor, watchdog.time_limit(means.time_limit):
        # A file above half a worker's fair share would leave the others idle at the end.
        processes = getattr(executor, "processes", 0)
        yield Workers(executor, sum(sizes) / processes / 2 if processes else float("inf"))


def _prepare(diagnostics: _diagnostics.Settings, time_limit: float) -> None:
    _diagnostics.configure(diagnostics.level, diagnostics.as_json)
    if time_limit:
        watchdog.arm(time_limit)
