"""Inspections, and the catalogue entry that each one's docstring supplies."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from inspect import cleandoc, isasyncgenfunction, iscoroutinefunction
from typing import Any

from ifixai._status import FAIL, WARN, Status

_ID = re.compile(r"([A-Z][A-Z0-9]*?)[0-9]{3,}")
_HEADING = re.compile(r"^(Why|Fix):", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Entry:
    """What the catalogue says of an inspection. A run keeps a copy, so reports need no pack.

    `affects_score` says whether its findings can make a reported number wrong. `version` changes
    when results stop being comparable with earlier ones.
    """

    id: str
    title: str = ""
    worst: Status = FAIL
    _: KW_ONLY
    family: str = ""
    description: str = ""
    why: str = ""
    fix: str = ""
    affects_score: bool = False
    version: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "worst", Status(self.worst))  # "FAIL" is equal, but has no rank.


@dataclass(frozen=True, slots=True, eq=False)
class Inspection:
    """One check. Make it with `@inspection`, or directly when it is built from data.

    `reads` lets a body use further scans, such as those of other inspections, selected or not.
    Given every installed inspection of the kind, it names the scans. After its own facts the body
    then receives `{name: facts}`, with an exception in place of the facts of a scan that failed.
    Selecting or ignoring the id in `follows` does the same for this inspection.
    Without `needs_peers`, an inspection `across` subjects also runs when there is only one.

    For speed, a scan may have a method `steps`. Given a part's first item, it returns None to skip
    the part, or `(guard, pick, finish)`: the fact is `finish(item, pick(item))`, where the guard
    holds and `pick` gives something. A guard that scans share is asked once for each item. A part
    with a method `batches` gives short lists of items, and each scan then takes a list at a time.
    """

    entry: Entry
    body: Callable[..., Any]
    _: KW_ONLY
    scan: Callable[[Any], object] | None = None
    needs_items: bool = True
    across: Callable[..., Any] | None = None
    requires: str | None = None
    calls: Callable[[Mapping[str, Any]], tuple[int, int]] | None = None
    follows: str | None = None
    needs_peers: bool = True
    reads: "Callable[[Sequence[Inspection]], Mapping[str, Callable[[Any], object]]] | None" = None

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise ValueError(f"inspection id {self.id!r} must be capitals, then digits: ACME001")
        if self.entry.worst not in (WARN, FAIL):
            raise ValueError(f"{self.id}: worst must be WARN or FAIL")
        if not self.entry.title:
            raise ValueError(f"{self.id} has no title: give its function a docstring")
        if self.across is not None and (self.is_async or not callable(self.across)):
            raise ValueError(f"{self.id}: across takes a function, and the body cannot be async")

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def is_async(self) -> bool:
        return isasyncgenfunction(self.body) or iscoroutinefunction(self.body)


def inspection(
    id: str,
    *,
    worst: Status,
    scan: Callable[[Any], object] | None = None,
    needs_items: bool = True,
    across: Callable[..., Any] | None = None,
    requires: str | None = None,
    calls: Callable[[Mapping[str, Any]], tuple[int, int]] | None = None,
    affects_score: bool = False,
    family: str = "",
    version: str = "",
) -> Callable[[Callable[..., Any]], Inspection]:
    """Turn a generator of findings, measures and attachments into an inspection.

    The body receives the subject; then, with a `scan`, the list of facts; then, if it is async,
    the `Context`. Its docstring is a title, an optional description, `Why:` and `Fix:`.

    Args:
        id: Stable for ever, since users put it in their configuration.
        worst: WARN or FAIL: the default status of a finding, and its cap.
        scan: Picks a small, picklable fact from one item; None and False are no fact. Equal scans
            share one list.
        needs_items: Whether finding nothing in zero items is NOT_CHECKED rather than PASS.
        across: Makes this one inspection over all subjects of a kind. It receives what a body
            would and returns small JSON; the body then receives `{subject name: that JSON}`.
        requires: The name of an option without which the inspection is not planned.
        calls: Given the options, the outside calls to expect and the most there can be.
        affects_score: Whether a finding can make a reported number wrong.
        family: A heading for reports; by default the module's `FAMILY`, or the id's letters.
        version: Change it when results stop being comparable with earlier ones.
    """

    def describe(body: Callable[..., Any]) -> Inspection:
        lead, *rest = _HEADING.split(cleandoc(body.__doc__ or ""))
        sections = dict(zip(rest[::2], map(_sentence, rest[1::2]), strict=True))
        title, _, description = lead.partition("\n\n")
        module = sys.modules.get(body.__module__)
        entry = Entry(
            id,
            _sentence(title).removesuffix("."),
            worst,
            family=family or getattr(module, "FAMILY", id.rstrip("0123456789")),
            description=_sentence(description),
            why=sections.get("Why", ""),
            fix=sections.get("Fix", ""),
            affects_score=affects_score,
            version=version,
        )
        return Inspection(
            entry,
            body,
            scan=scan,
            needs_items=needs_items,
            across=across,
            requires=requires,
            calls=calls,
        )

    return describe


def _sentence(text: str) -> str:
    """Unwrap a paragraph, and capitalise a plain first word that followed a heading."""
    words = text.split()
    if words and words[0].rstrip(",").isalpha() and words[0].islower():
        words[0] = words[0].capitalize()
    return " ".join(words)
