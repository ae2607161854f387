"""The results of a home-made harness: one JSON file for each run."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ifixai import File, Options
from ifixai_providers.logs import Contents, Entry, Harness, Has, Header, Sample
from ifixai_providers.logs.reading import Source

HARNESS = Harness(
    "pack-name",
    "pack-name",
    sample="the case named {id}",
    advice={"OUT001": "Raise `max_tokens` in the suite's settings, and run these cases again."},
)

# Only what the files really record. A check that needs anything else is NOT_CHECKED.
_HAS = (Has.INPUT, Has.TARGET, Has.REPLY, Has.STOP, Has.METRICS)


class Case(Struct):
    name: str
    question: str
    expected: str
    answer: str
    passed: bool
    truncated: bool = False


class Results(Struct):
    """Fields that are not listed are never read, so a secret among them stays out of reports."""

    suite: str
    model: str
    pass_rate: float
    cases: list[Case]


def claims(file: File, head: bytes) -> bool:
    """Go by the content, since people rename files."""
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"pack_name_version"' in head


def read(files: Sequence[Source], options: Options) -> Iterator[Contents]:
    results = files[0].json(Results)  # A wrong or missing field is reported with its place.
    scores = [Entry.of("passed", {"accuracy": results.pass_rate})]
    header = Header.of(results.suite, results.model, harness=HARNESS, has=_HAS, scores=scores)
    samples = [
        Sample.of(
            case.name,
            input=case.question,
            target=case.expected,
            reply=case.answer,
            stop="max_tokens" if case.truncated else "stop",
            scores={"passed": case.passed},
        )
        for case in results.cases
    ]
    yield Contents(header, samples)
