"""Checks for which a model reads the samples. A pack of questions is one line of Python:

    inspections = load_questions(__name__)

Everything that sends or counts requests is in `_engine`, which a run without a judge never loads.
"""

from collections.abc import Collection, Iterable, Iterator

from ifixai import Inspection, Options, catalogue
from ifixai_providers.logs import Log

from ._question import FAMILY, Reading, asked, with_judge, withheld

__all__ = ["FAMILY", "estimate", "load_questions"]


def load_questions(package: str) -> list[Inspection]:
    """A check for each `.yaml` or `.yml` file in a package, in the order of their names.

    Raises `UsageError`, with the file and line, for a question that could not be asked.
    """
    from ._engine.files import questions_in

    return list(questions_in(package))


def estimate(
    logs: Iterable[Log], ids: Collection[str], options: Options
) -> tuple[dict[str, tuple[int, int]], list[str]]:
    """For each of these checks that a model reads, the requests to expect and the most; and
    sentences on what would be sent, and where. It sends nothing."""
    chosen = [each.question for each in _readings(options) if each.id in ids]
    if not chosen:
        return {}, []
    from ._engine.cost import count

    return count(logs, chosen, options)


def inspections_for(options: Options) -> Iterator[Inspection]:
    """In a run that reads, each question's check is replaced by one that asks the judge."""
    return map(with_judge, _readings(options))


def _readings(options: Options) -> list[Reading]:
    if withheld(options):
        return []
    installed = [each for each in catalogue("log") if isinstance(each, Reading)]
    own = enumerate(dict.fromkeys(options.get("ask", ())), 1)
    return [*installed, *(asked(f"ASK{number:03}", text) for number, text in own)]
