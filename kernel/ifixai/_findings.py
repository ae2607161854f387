"""What an inspection yields."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ifixai._exchange import Exchange
from ifixai._status import Status


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault, however many items it touches.

    `status`, `why`, `fix` and `affects_score` default to the inspection's, and are filled in on a
    finding read back from a run. `exchange` is a conversation that shows the fault, and `quote`
    the words in it to mark. An inspection across subjects names those at fault in `subjects`.
    In a run with a baseline, `baseline` is read back as "new", "worse" or "known".
    """

    message: str
    where: str = ""
    status: Status | None = None
    data: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    why: str = ""
    fix: str = ""
    affects_score: bool | None = None
    exchange: Exchange | None = None
    quote: str = ""
    subjects: tuple[str, ...] = ()
    baseline: str | None = None


@dataclass(frozen=True, slots=True)
class Measure:
    """A number taken over `n` items, with its range or interval.

    `unmeasured` counts the items left out of `n`. Reports lead with a `headline` measure.
    """

    name: str
    value: float | None
    n: int
    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    unmeasured: int = 0
    headline: bool = False
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Attachment:
    """Bulky JSON that belongs to a result. It is stored as a blob and read only on demand."""

    name: str
    value: Any
