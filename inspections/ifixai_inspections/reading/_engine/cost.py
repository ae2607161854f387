"""What reading will cost and where the text will go, said before anything is sent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ifixai import NotChecked, Options, Unreadable, UsageError, plugins, suggest
from ifixai_inspections.logs._masking import masker
from ifixai_providers.logs import Log
from ifixai_providers.logs.judge_options import DEFAULT_READ

from .._question import Question
from .draw import draw
from .judges import MOST_PARTS, default_budget, judge_names
from .labels import labelled
from .passage import Passage, Span, length, part, passage_of, room, spans
from .pool import pool_of
from .prompt import messages
from .trial import as_put, cases_of

_BYTES_PER_TOKEN = 3.5
_TOKENS_OF_A_REPLY = 70


def notice(options: Options, urls: Sequence[str]) -> str:
    """`urls` holds each judge's server, or nothing for a Python function."""
    judges = zip(judge_names(options), urls, strict=True)
    where = " and ".join(f"{name} at {url}" if url else name for name, url in judges)
    size = options.get("read", DEFAULT_READ)
    amount = "every sample" if size == "all" else f"up to {size:,} samples of each log per check"
    amount += ", and of those that you labelled," if options.get("labels") else ""
    words = (
        f"The text of {amount} is sent to {where}. It leaves this machine unless that judge runs "
        "here. Credentials of known shapes are masked first."
    )
    if budget := default_budget(options):
        words += f" Without --read or --max-requests, the run stops after {budget:,} requests."
    return words


def count(
    logs: Iterable[Log], questions: Sequence[Question], options: Options
) -> tuple[dict[str, tuple[int, int]], list[str]]:
    requests: Counter[str] = Counter()
    size, tested, remarks = 0, set[str](), []
    for log in logs:
        try:
            for question, sent in _requests(log, questions, tested, options):
                requests[question.id] += 1
                size += len("".join(sent).encode(errors="replace"))
        except (Unreadable, NotChecked) as error:
            remarks.append(f"{log.name} is not counted: {error}")
    panel = len(judge_names(options))
    tokens_in = round(size * panel / _BYTES_PER_TOKEN)
    tokens_out = requests.total() * panel * _TOKENS_OF_A_REPLY
    remarks.append(
        f"Reading the logs takes about {tokens_in:,} input tokens and {tokens_out:,} output "
        "tokens, plus any that the judge spends on reasoning."
    )
    remarks.append(notice(options, [_url(name, options) for name in judge_names(options)]))
    return {q.id: (requests[q.id] * panel, requests[q.id] * panel * 2) for q in questions}, remarks


def _url(name: str, options: Options) -> str:
    providers, scheme = plugins("providers"), name.partition(":")[0].lower()
    if scheme not in providers:
        raise UsageError(f"No provider opens the judge {name}.{suggest(scheme, providers)}")
    with providers[scheme](name, {**options, "judge_of": "log", "dry_run": True}) as endpoint:
        return str(endpoint.details.get("url", ""))


def _requests(
    log: Log, questions: Sequence[Question], tested: set[str], options: Options
) -> Iterator[tuple[Question, tuple[str, str]]]:
    pool, mask = pool_of(log, options), masker()
    for question in questions:
        drawn = draw(pool, question.of, options)
        if not drawn.chosen:
            continue
        if question.test not in tested:
            tested.add(question.test)
            for case in cases_of(question):
                yield question, messages(*as_put(question, case), is_part=False)
        for each in (*drawn.chosen, *labelled(question, log, pool, drawn, options)):
            passage = passage_of(log.sample(*each.key), question.shown, mask)
            for shown in _parts(passage, options):
                yield question, messages(question, shown, is_part=shown is not passage)


def _parts(passage: Passage, options: Options) -> list[Passage]:
    found = spans(Span(0, length(passage)), room(options))
    if len(found) == 1:
        return [passage]
    return [] if len(found) > MOST_PARTS else [part(passage, span) for span in found]
