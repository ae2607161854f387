"""Inspect's eval logs, `.eval` and `.json`, read without Inspect."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ifixai import Options
from ifixai_providers.logs._contents import Contents
from ifixai_providers.logs._harness import Harness, Has
from ifixai_providers.logs._header import Header, Reduction
from ifixai_providers.logs._sample import Sample
from ifixai_providers.logs.reading import Malformed, Source, Span

from ._attempts import supersede
from ._containers import Place, locate, place_reader, read_container, read_reductions
from ._sample import decode_sample

if TYPE_CHECKING:
    from ifixai import File

__all__ = ["HARNESS", "claims", "read", "supersede"]

HARNESS = Harness("inspect", "Inspect", sample="samples[id={id}]", places=None)

_JSON_START = re.compile(rb'[^"]*+(?:"(?:version|status)"\s*:[^,]*,\s*){0,2}"eval"\s*:\s*\{')
_MEMBER = re.compile(r"(?s)samples/(.*)_epoch_([0-9]{1,9})(?:\.json|/)")


def claims(file: "File", head: bytes) -> bool:
    return head.startswith(b"PK") or _JSON_START.match(head) is not None


def read(files: Sequence[Source], options: Options) -> Iterator[Contents]:
    (source,) = files
    with source.open() as file:
        container = read_container(file)
    header, places = container.header, container.samples
    header.harness, header.has = HARNESS, frozenset(Has)
    yield Contents(
        header,
        places,
        partial(_load, source, header),
        size=sum([place.size for place in places]),
        keys=partial(_keys, places),
        reductions=partial(_reductions, source, container.reductions),
        repeats=container.repeats,
    )


def _load(source: Source, header: Header, places: Sequence[Place]) -> Iterator[Sample]:
    with source.open() as file:
        read = place_reader(file)
        for place in places:
            try:
                yield decode_sample(read(place), header)
            except Malformed as error:
                raise locate(place, error) from None


def _keys(places: Sequence[Place]) -> Iterator[tuple[str, int]]:
    """What the names of an archive's members say. The samples themselves have the last word."""
    for place in places:
        named = None if isinstance(place, Span) else _MEMBER.fullmatch(place.name)
        yield (named[1], int(named[2])) if named else ("", 0)


def _reductions(source: Source, place: Place | None) -> list[Reduction]:
    if place is None:
        return []
    with source.open() as file:
        return read_reductions(file, place)
