"""What a format is, and what it hands over."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from ._harness import Harness
from ._header import Header, Reduction
from ._sample import Sample
from .reading import Source

if TYPE_CHECKING:
    from ifixai import File


@dataclass(frozen=True, slots=True)
class Contents:
    """One log: the results of one model on one task.

    A small format gives its samples as `records`. One whose files may be large gives a place for
    each sample instead, with a `load` that reads them, so that few are in memory at a time.

    Attributes:
        records: The samples, or something small and picklable for each.
        load: Given some of the records, yields one sample for each, in order. It may be sent to a
            worker, so it is a module's function or a `partial` of one.
        size: The bytes behind the records. A large log is split over workers.
        keys: Gives the id and epoch of each record, if that is quicker than loading them all.
        label: Tells this log from the others of its result; by default its task and model.
        files: The files that it was read from, if not all of the result's.
        notes: Sentences for the reader on how the files were understood.
        reductions: Gives the values that the harness stored after it combined epochs.
        repeats: How many copies there are of each sample that a later copy replaced.
    """

    header: Header
    records: Sequence[Any] = ()
    load: Callable[[Any], Iterable[Sample]] = iter
    _: KW_ONLY
    size: int = 0
    keys: Callable[[], Iterable[tuple[str, int]]] | None = None
    label: str = ""
    files: Sequence[Source] | None = None
    notes: Sequence[str] = ()
    reductions: Callable[[], list[Reduction]] = list
    repeats: Mapping[str, int] = field(default_factory=dict)


class Format(Protocol):
    """A module that an entry point in `ifixai.log_formats` names.

    A format whose results span several files also has `gather(files) -> Iterable[Claim]`. It is
    given all the files that the format claimed, and groups them into results, adding any that lie
    nearby. With `is_read(name) -> bool`, it can leave some files of a result unread, and so
    unfetched. `SUFFIXES` may name endings to look at in folders, beside `.json` and `.jsonl`.
    """

    HARNESS: Harness

    def claims(self, file: "File", head: bytes) -> bool:
        """Whether the file belongs to a result in this format. `head` is its first 64 KiB."""

    def read(self, files: Sequence[Source], options: Mapping[str, Any]) -> Iterable[Contents]:
        """The logs in one result. Raises `Unreadable`, or `Malformed`, when it is damaged."""


class OtherFormat(Exception):
    """The file is not in the reader's format. It `is_sound` if it is whole in some other one."""

    def __init__(self, reason: str, *, is_sound: bool = False) -> None:
        super().__init__(reason)
        self.is_sound = is_sound
