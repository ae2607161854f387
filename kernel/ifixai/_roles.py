"""What the kernel expects of providers, judges, storage and executors, and offers in return."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from ifixai._claims import Claims
from ifixai._errors import UsageError
from ifixai._exchange import Exchange, Verdict

if TYPE_CHECKING:
    from random import Random

T = TypeVar("T")

Options: TypeAlias = Mapping[str, Any]
"""A run's settings, as JSON. It holds the providers' options that the user gave (others are
absent), `seed`, `kinds` if targets are of several, and `demo`, `dry_run` or `replay` when true."""


class Subject(Protocol):
    """An opened target. A provider's own class adds what its inspections need.

    Three members are optional: `details`, a small JSON mapping for reports; `files`, the SHA-256
    of every file that was read, by name; and `async aclose()`, which is awaited once the async
    inspections have ended.
    """

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str | None: ...

    @property
    def parts(self) -> Sequence[Callable[[], Iterable[Any]]]:
        """Picklable slices of the items that scans see; often empty.

        A part raises `Unreadable` when damaged, and `NotChecked` when its items are not to be had.
        """


@dataclass(frozen=True, slots=True)
class Option:
    """A flag that a provider adds to `ifixai run`. `--base-url` becomes `options["base_url"]`.

    Without a `metavar` it is a switch. `parse` turns the text into JSON or raises `UsageError`;
    that JSON goes into the manifest, so it must hold no secret. A `tuning` option changes no
    result, so `ifixai resume` accepts a new value; without `carry_over`, it forgets the old one.
    If the option is given, `check` sees all options before the run, and may raise `UsageError`.
    Commands that only open subjects, such as `samples`, do not offer one that is `run_only`.
    """

    flag: str
    help: str
    _: KW_ONLY
    metavar: str | None = None
    parse: Callable[[str], Any] = str
    repeat: bool = False
    tuning: bool = False
    carry_over: bool = True
    run_only: bool = False
    check: Callable[[Options], None] | None = None

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    def read(self, value: Any) -> Any:
        """The option's JSON, from a flag's text or a settings file's value."""
        if self.metavar is None:
            if not isinstance(value, bool):
                raise UsageError(f"{self.name} is true or false.")
            return value
        if isinstance(value, list) and not self.repeat:
            raise UsageError(f"{self.name} takes one value, not a list.")
        try:
            parsed = [self.parse(str(t)) for t in (value if isinstance(value, list) else [value])]
        except (ValueError, UsageError) as error:
            raise UsageError(f"{self.flag}: {error}") from None
        return parsed if self.repeat else parsed[0]


@dataclass(frozen=True, slots=True)
class Provider:
    """Opens targets as subjects of one kind. Make it with `@provider`; call it to open one."""

    open: Callable[[str, Options], AbstractContextManager[Any]]
    kind: str
    _: KW_ONLY
    scheme: bool = False
    unreadable: str | None = None
    options: Sequence[Option] = ()
    demo: Callable[[], Sequence[str]] | None = None
    supersede: Callable[[Mapping[str, Mapping[str, Any]]], Mapping[str, str]] | None = None
    claims: Claims | None = None

    def __call__(self, target: str, options: Options) -> AbstractContextManager[Any]:
        return self.open(target, options)


def provider(
    kind: str,
    *,
    scheme: bool = False,
    unreadable: str | None = None,
    options: Sequence[Option] = (),
    demo: Callable[[], Sequence[str]] | None = None,
    supersede: Callable[[Mapping[str, Mapping[str, Any]]], Mapping[str, str]] | None = None,
    claims: Claims | None = None,
) -> Callable[[Callable[[str, Options], Iterator[Subject]]], Provider]:
    """Turn a generator that yields one subject, and then cleans up, into a provider.

    Args:
        kind: Selects the packs whose entry points are named `<kind>.<pack>`.
        scheme: The entry point's name is a prefix (`name:rest`, passed whole), not a file suffix.
            Such subjects are inspected in the main process.
        unreadable: The id under which `Unreadable` fails; by default the kernel's IFX001.
        options: Flags for `ifixai run`. Providers may share an `Option`.
        demo: Gives the targets that `ifixai run --demo` adds.
        supersede: Given the `details` of the subjects found in folders, by name, maps each one
            that a later one replaced to that later one. Replaced subjects do not count.
        claims: Recognises targets by their content. One may have several files and subjects.
    """
    return lambda generator: Provider(
        contextmanager(generator),
        kind,
        scheme=scheme,
        unreadable=unreadable,
        options=options,
        demo=demo,
        supersede=supersede,
        claims=claims,
    )


class Context(Protocol):
    """The kernel's services, given to an async body: one for each inspection and subject."""

    @property
    def options(self) -> Options: ...

    @property
    def subject(self) -> Any:
        """What is being inspected. A judge needs it to tell that it is not judging itself."""

    def random(self, *labels: str | int) -> "Random":
        """A new generator, seeded by the SHA-256 of the run's seed, the inspection and `labels`."""

    def open(self, target: str, **options: Any) -> Any:
        """Open another target, with `options` laid over the run's; None removes one.

        All inspections of the subject that ask for the same thing share it.
        """

    async def call(self, request: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """Make an outside call and record it, or return the reply that is on record.

        Request and reply are JSON without secrets. `send` raises `CallFailed` when no reply came.
        Whole numbers in a reply's top-level `usage` object are summed for reports. In a replay, a
        request that is not on record raises `LookupError`.
        """

    async def judge(self, name: str, exchange: Exchange, criterion: str) -> Verdict: ...

    async def once(self, name: str, work: "Callable[[Context], Awaitable[T]]") -> T:
        """Do `work` once for the subject, whoever asks first. Its calls are filed under `name`.
        If that starts with `*`, a reply that is on record for any subject serves this one too."""

    def shared(self, name: str, make: Callable[[], T]) -> T:
        """One object for all subjects, such as a budget. Each subject has its own event loop."""

    def describe(self, **details: Any) -> None:
        """Add to the subject's `details` something learned while running."""


Judge: TypeAlias = Callable[[Exchange, str, Context], Awaitable[Verdict]]


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """A file in remote storage. `version`, such as an ETag, changes when its content does."""

    url: str
    size: int
    version: str


class Storage(Protocol):
    """Reaches targets that are URLs. It raises `Unreadable` for a URL that names nothing,
    `Unreachable` for an outage or a denied read, and `UsageError` for an unusable scheme.

    For claims it may add `head(url, size)`, a file's first bytes, and `children(url)`, the
    `RemoteFile`s directly in a folder, where a folder's URL ends in a slash."""

    def files(self, url: str) -> Sequence[RemoteFile]:
        """The one file at `url` (under that very URL), or all the files below it."""

    def fetch(self, url: str) -> AbstractContextManager[Path]:
        """A local copy that lasts as long as the context."""


class Executor(Protocol):
    """Runs jobs elsewhere. Its entry point is `connect(address, census)`, a context manager that
    yields one. `census()` is picklable and gives the plugin versions of the process that calls
    it: a worker whose answer differs from the client's is a `UsageError`."""

    def map(self, function: Callable[[Any], T], jobs: Iterable[Any]) -> Iterator[T | Exception]:
        """One outcome for each job, in order: what the function returned, or why it could not.

        Functions and jobs are picklable and safe to repeat. Take jobs only as workers free up.
        """
