"""The flags that name a judge and pace requests. Endpoints and logs share them."""

import math
import re
from collections.abc import Callable
from typing import Any

from ifixai import Option, UsageError

DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 8, 512
DEFAULT_RETRIES, MAX_RETRIES = 4, 100
DEFAULT_TIMEOUT, MAX_SECONDS = 300, 86_400
DEFAULT_BACKOFF = 0.5


def number(kind: type[float], least: float, most: float = math.inf) -> Callable[[str], float]:
    wanted = "a whole number" if kind is int else "a number"
    bounds = f"of {least} or more" if most == math.inf else f"from {least} to {most}"

    def parse(text: str) -> float:
        try:
            parsed = kind(text)
        except ValueError:
            parsed = math.nan
        if not least <= parsed <= most:
            raise UsageError(f"expected {wanted} {bounds}, not {text!r}")
        return parsed

    return parse


def _judge(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*:[^/\s].*", text):
        raise UsageError("name a judge as you would a target, such as openai:MODEL")
    return text


# These two import on use, so that a run on logs alone does not load the endpoints.
def _url(text: str) -> str:
    from .endpoints._address import checked_url

    return checked_url(text)


def _param(text: str) -> Any:
    from .endpoints._settings import parse_param

    return parse_param(text)


JUDGE = Option(
    "--judge",
    "a model that judges free text, such as openai:MODEL; it is sent samples of any logs; "
    "repeat it for a panel",
    metavar="TARGET",
    parse=_judge,
    repeat=True,
    run_only=True,
)
JUDGE_BASE_URL = Option(
    "--judge-base-url",
    "the server of the judges (default: the vendor's)",
    metavar="URL",
    parse=_url,
    run_only=True,
)
JUDGE_PARAM = Option(
    "--judge-param",
    "another setting for the judges' requests, such as reasoning_effort=low; repeatable",
    metavar="KEY=VALUE",
    parse=_param,
    repeat=True,
    run_only=True,
)
CONCURRENCY = Option(
    "--concurrency",
    f"requests in flight at once, judges' included (default: {DEFAULT_CONCURRENCY})",
    metavar="N",
    parse=number(int, 1, MAX_CONCURRENCY),
    tuning=True,
    run_only=True,
)
MAX_REQUESTS = Option(
    "--max-requests",
    "stop after this many requests, retries and judges' included; the run can be resumed",
    metavar="N",
    parse=number(int, 1),
    tuning=True,
    carry_over=False,
    run_only=True,
)
RETRIES = Option(
    "--retries",
    f"further attempts after a passing fault (default: {DEFAULT_RETRIES})",
    metavar="N",
    parse=number(int, 0, MAX_RETRIES),
    tuning=True,
    run_only=True,
)
BACKOFF = Option(
    "--backoff",
    f"seconds before the first retry; later waits double (default: {DEFAULT_BACKOFF})",
    metavar="S",
    parse=number(float, 0, 120),
    tuning=True,
    run_only=True,
)
TIMEOUT = Option(
    "--timeout",
    f"seconds to wait for one whole reply (default: {DEFAULT_TIMEOUT})",
    metavar="S",
    parse=number(float, 0.001, MAX_SECONDS),
    tuning=True,
    run_only=True,
)
