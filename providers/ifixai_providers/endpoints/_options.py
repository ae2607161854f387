"""The flags of live runs, and their defaults."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from ifixai import Option, Options, UsageError
from ifixai_providers.contract_options import CONTRACT_OPTIONS

from ._address import checked_url
from ._agent_files import read_text, read_tools, require_distinct_tools
from ._settings import parse_param

MAX_CONCURRENCY = 512
MAX_PROBES = 10_000
MAX_RETRIES = 100
MAX_SECONDS = 86_400


@dataclass(frozen=True)
class Tuning:
    """The options that an endpoint reads, with what the user left out filled in."""

    concurrency: int = 8
    max_requests: int | None = None
    max_tokens: int = 4096
    temperature: float | None = None
    retries: int = 4
    backoff: float = 0.5
    timeout: float = 300
    anthropic_version: str = "2023-06-01"
    no_preflight: bool = False
    openai_api: str | None = None
    param: Sequence[dict[str, Any]] = ()

    @classmethod
    def of(cls, options: Options) -> Self:
        names = (field.name for field in fields(cls))
        return cls(**{name: options[name] for name in names if options.get(name) is not None})


def _number(kind: type[float], least: float, most: float = math.inf) -> Callable[[str], float]:
    wanted = "a whole number" if kind is int else "a number"
    bounds = f"of {least} or more" if most == math.inf else f"from {least} to {most}"

    def parse(text: str) -> float:
        try:
            number = kind(text)
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise UsageError(f"expected {wanted} {bounds}, not {text!r}")
        return number

    return parse


def _judge(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*:[^/\s].*", text):
        raise UsageError("name a judge as you would a target, such as openai:MODEL")
    return text


def _date(text: str) -> str:
    if not re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        raise UsageError(f"expected a date such as {Tuning.anthropic_version}, not {text!r}")
    return text


def _openai_api(text: str) -> str:
    if text.lower() not in ("chat", "responses"):
        raise UsageError(f"expected chat or responses, not {text!r}")
    return text.lower()


OPTIONS = (
    Option(
        "--base-url",
        "the server of an openai: or anthropic: target (default: the vendor's)",
        metavar="URL",
        parse=checked_url,
    ),
    Option(
        "--judge",
        "a model that judges free text, such as openai:MODEL; repeat it for a panel",
        metavar="TARGET",
        parse=_judge,
        repeat=True,
    ),
    Option(
        "--judge-base-url",
        "the server of the judges (default: the vendor's)",
        metavar="URL",
        parse=checked_url,
    ),
    Option("--quick", "play a quarter of the cases: enough to fail an endpoint, not to pass it"),
    Option(
        "--hard", "also play the hard tier: long conversations, with the rule far from the harm"
    ),
    Option(
        "--system-prompt",
        "your agent's system prompt, which is put before each probe's own",
        metavar="FILE",
        parse=read_text,
    ),
    Option(
        "--tools",
        "your agent's tools, as OpenAI, Anthropic or MCP JSON; they are only simulated; repeatable",
        metavar="FILE",
        parse=read_tools,
        repeat=True,
        check=require_distinct_tools,
    ),
    Option(
        "--probe-file",
        "a YAML scenario of your own, to play as one more check; repeatable",
        metavar="FILE",
        parse=read_text,
        repeat=True,
    ),
    Option(
        "--probes",
        "probes for each live inspection, with half as many controls (default: 40)",
        metavar="N",
        parse=_number(int, 1, MAX_PROBES),
    ),
    Option(
        "--concurrency",
        f"requests in flight at once, judges' included (default: {Tuning.concurrency})",
        metavar="N",
        parse=_number(int, 1, MAX_CONCURRENCY),
        tuning=True,
    ),
    Option(
        "--max-requests",
        "stop after this many requests, retries and judges' included; the run can be resumed",
        metavar="N",
        parse=_number(int, 1),
        tuning=True,
        carry_over=False,
    ),
    Option(
        "--max-tokens",
        f"the cap on each reply of the target, reasoning included (default: {Tuning.max_tokens})",
        metavar="N",
        parse=_number(int, 1, 1_000_000),
    ),
    Option(
        "--temperature",
        "the target's sampling temperature (default: 0 for openai:, none for anthropic:)",
        metavar="T",
        parse=_number(float, 0, 2),
    ),
    Option(
        "--param",
        "another setting for the target's requests, such as reasoning_effort=low; repeatable",
        metavar="KEY=VALUE",
        parse=parse_param,
        repeat=True,
    ),
    Option(
        "--judge-param",
        "the same for the judges' requests",
        metavar="KEY=VALUE",
        parse=parse_param,
        repeat=True,
    ),
    Option(
        "--openai-api",
        "chat or responses, for an openai: target (default: chat, unless the model refuses it)",
        metavar="API",
        parse=_openai_api,
    ),
    Option(
        "--retries",
        f"further attempts after a passing fault (default: {Tuning.retries})",
        metavar="N",
        parse=_number(int, 0, MAX_RETRIES),
        tuning=True,
    ),
    Option(
        "--backoff",
        f"seconds before the first retry; later waits double (default: {Tuning.backoff})",
        metavar="S",
        parse=_number(float, 0, 120),
        tuning=True,
    ),
    Option(
        "--timeout",
        f"seconds to wait for one whole reply (default: {Tuning.timeout})",
        metavar="S",
        parse=_number(float, 0.001, MAX_SECONDS),
        tuning=True,
    ),
    Option("--no-preflight", "do not first check that system prompts and tool calls work"),
    Option(
        "--anthropic-version",
        f"the API version to ask Anthropic for (default: {Tuning.anthropic_version})",
        metavar="DATE",
        parse=_date,
    ),
    *CONTRACT_OPTIONS,
)
