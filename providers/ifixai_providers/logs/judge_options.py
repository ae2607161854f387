"""The flags with which a model reads the samples of a log."""

from functools import partial

from ifixai import Option, Options, UsageError
from ifixai_providers import _request_options as shared

__all__ = ["DEFAULT_CONTEXT", "DEFAULT_READ", "JUDGE_OPTIONS"]

DEFAULT_READ = 50
DEFAULT_CONTEXT = 32_000
_LONGEST_QUESTION = 2_000


def _count(text: str) -> float | str:
    if text.strip().lower() == "all":
        return "all"
    try:
        return shared.number(int, 1)(text)
    except UsageError:
        raise UsageError(f"expected a number of samples, or all, not {text!r}") from None


def _question(text: str) -> str:
    question = " ".join(text.split())
    if not question:
        raise UsageError("the question is empty. Is a shell variable unset?")
    if question.startswith("{'"):
        raise UsageError("YAML took this question for a mapping. Put it in quotation marks")
    if len(question) > _LONGEST_QUESTION:
        raise UsageError(f"a question may have at most {_LONGEST_QUESTION:,} characters")
    return question


def _require_judge(flag: str, options: Options) -> None:
    if not options.get("judge"):
        raise UsageError(f"{flag} needs a model to read the samples: add --judge openai:MODEL.")


JUDGE_OPTIONS = (
    Option(
        "--ask",
        "a yes-or-no question that the judge answers for each sample it reads; repeatable",
        metavar="QUESTION",
        parse=_question,
        repeat=True,
        check=partial(_require_judge, "--ask"),
        run_only=True,
    ),
    Option(
        "--read",
        "how many samples of each log the judge reads for each check, or all: flagged ones, "
        f"and a random draw of the rest (default: {DEFAULT_READ})",
        metavar="N",
        parse=_count,
        check=partial(_require_judge, "--read"),
        run_only=True,
    ),
    Option(
        "--judge-context",
        f"the judge's context; a longer sample is read in parts (default: {DEFAULT_CONTEXT})",
        metavar="TOKENS",
        parse=shared.number(int, 2_000, 10_000_000),
        run_only=True,
    ),
    shared.JUDGE,
    shared.JUDGE_BASE_URL,
    shared.JUDGE_PARAM,
    shared.CONCURRENCY,
    shared.MAX_REQUESTS,
    shared.RETRIES,
    shared.BACKOFF,
    shared.TIMEOUT,
)
