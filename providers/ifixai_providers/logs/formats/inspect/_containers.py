"""The two forms of a log on disk, each reduced to a header, sample records and reductions."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, BinaryIO

from msgspec import Struct, field

from ifixai_providers.logs._contents import OtherFormat
from ifixai_providers.logs._header import Header, Reduction
from ifixai_providers.logs.reading import Malformed, Outline, Span, decode

from ._chunked import Chunked, assemble, chunked_samples
from ._zip import Member, list_members, member_reader

Place = Member | Chunked | Span
"""Where a piece of JSON lies: in one zip member or several, or at a span of a plain file."""

_HEADER_KEYS = frozenset({"eval", "status", "plan", "results", "error", "invalidated"})
_WHOLE_SAMPLE = re.compile(r"(?s)samples/.*_epoch_\d+\.json")


class Container(Struct, frozen=True):
    header: Header
    samples: Sequence[Place]
    reductions: Place | None
    repeats: dict[str, int]


def read_container(file: BinaryIO) -> Container:
    """Go by the first bytes and not by the name, since logs get renamed."""
    start = file.read(64)
    if not start:
        raise Malformed("the file is empty")
    if start.startswith(b"PK"):
        return _read_archive(file)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Malformed("it is UTF-16 text: save it as UTF-8")
    if start.startswith(b"version https://git-lfs"):
        raise Malformed("it is a Git LFS pointer: fetch the log with `git lfs pull`")
    return _read_json(file)


def place_reader(file: BinaryIO) -> Callable[[Place], bytes]:
    read_member = member_reader(file)

    def read(place: Place) -> bytes:
        if isinstance(place, Member):
            return read_member(place)
        if isinstance(place, Chunked):
            return assemble(place, read_member)
        file.seek(place.offset)
        return file.read(place.size)

    return read


def locate(place: Place, error: Malformed) -> Malformed:
    where = f"the value at byte {place.offset:,}" if isinstance(place, Span) else place.name
    return Malformed(f"{where}: {error}")


@contextmanager
def _at(place: Place) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise locate(place, error) from None


def _read_archive(file: BinaryIO) -> Container:
    members = list_members(file)
    latest = {member.name: member for member in members}
    # A run that has not ended has no header yet.
    header = latest.get("header.json") or latest.get("_journal/start.json")
    if header is None:
        raise OtherFormat("it is a zip file but not an Inspect log: it has no header.json")
    names = [name for name in latest if name.startswith("samples/") and name.endswith(".json")]
    chunked = chunked_samples(latest)
    if chunked:
        names = [name for name in names if _WHOLE_SAMPLE.fullmatch(name)]
    samples: list[Member | Chunked] = [*map(latest.__getitem__, names), *chunked]
    copies = Counter(map(attrgetter("name"), members)) if len(latest) < len(members) else None
    with _at(header):
        return Container(
            decode(member_reader(file)(header), Header, _upgrade_header),
            samples=sorted(samples, key=attrgetter("offset")),
            reductions=latest.get("reductions.json"),
            repeats={name: copies[name] for name in names if copies[name] > 1} if copies else {},
        )


def _read_json(file: BinaryIO) -> Container:
    spans, samples = _outline_json(file)
    read = place_reader(file)
    if lacking := _not_a_log(read(spans["eval"]) if "eval" in spans else b"", spans):
        raise OtherFormat(f"it is JSON but not an Inspect log: {lacking}", is_sound=True)
    keys = _HEADER_KEYS & spans.keys()
    source = b"{%s}" % b",".join(b'"%s":%s' % (key.encode(), read(spans[key])) for key in keys)
    header = decode(source, Header, _upgrade_header)
    if "samples" in spans and read(spans["samples"]) not in (b"null", b"{}"):
        raise Malformed("its `samples` is not a list")
    return Container(header, samples, spans.get("reductions") or spans.get("results"), {})


def _not_a_log(run: bytes, spans: dict[str, Span]) -> str | None:
    """Other tools' settings have an `eval` key too. A log has a run's keys in it or beside it."""
    if not run.startswith(b"{"):
        return "it has no `eval` object"
    if "status" in spans and "plan" in spans:
        return None
    needed = ("task", "model") if "status" in spans else ("task", "model", "created")
    present = decode(run, dict[str, Any])
    lacking = ", ".join(f"`{key}`" for key in needed if key not in present)
    return f"its `eval` object lacks {lacking}" if lacking else None


def _outline_json(file: BinaryIO) -> tuple[dict[str, Span], list[Span]]:
    """The spans of the top-level values by key, and of the items of `samples`."""
    outline = Outline(file)
    spans: dict[str, Span] = {}
    samples: list[Span] = []
    if outline.peek() != b"{":
        _skip_other_json(outline)
        return spans, samples
    for key in outline.items():
        if key == "samples" and outline.peek() == b"[":
            samples = [outline.skip() for _ in outline.items()]
        elif key in _HEADER_KEYS or key in ("samples", "reductions"):
            spans[key] = outline.skip(depth=3)
        else:
            outline.skip(depth=3)
    outline.finish()
    return spans, samples


def _skip_other_json(outline: Outline) -> None:
    is_text = outline.peek().isalpha()
    try:
        outline.skip(depth=3)
        outline.finish()
    except Malformed as error:
        cause = "" if is_text else f"; {error}"
        raise OtherFormat(f"it is neither a zip file nor a JSON object{cause}") from None


def _upgrade_header(record: dict[str, Any]) -> None:
    """Before a task could have several scorers, the one scorer and its metrics lay apart."""
    results = record.get("results")
    scorer = results.pop("scorer", None) if isinstance(results, dict) else None
    if isinstance(results, dict) and isinstance(scorer, dict) and not results.get("scores"):
        results["scores"] = [scorer | {"metrics": results.get("metrics") or scorer.get("metrics")}]


class _OlderResults(Struct):
    reductions: list[Reduction] | None = field(default=None, name="sample_reductions")


def read_reductions(file: BinaryIO, place: Place) -> list[Reduction]:
    """`place` holds the list, or in older logs the `results` object with the list inside."""
    with _at(place):
        shape: Any = list[Reduction] | _OlderResults | None
        found = decode(place_reader(file)(place), shape)
    return (found.reductions if isinstance(found, _OlderResults) else found) or []
