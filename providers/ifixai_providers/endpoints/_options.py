"""The flags of live runs, and their defaults."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from ifixai import Option, Options, UsageError
from ifixai_providers import _request_options as shared
from ifixai_providers.contract_options import CONTRACT_OPTIONS

from ._address import checked_url
from ._agent_files import read_text, read_tools, require_distinct_tools
from ._settings import parse_param

MAX_PROBES = 10_000


@dataclass(frozen=True)
class Tuning:
    """The options that an endpoint reads, with what the user left out filled in."""

    concurrency: int = shared.DEFAULT_CONCURRENCY
    max_requests: int | None = None
    max_tokens: int = 4096
    temperature: float | None = None
    retries: int = shared.DEFAULT_RETRIES
    backoff: float = shared.DEFAULT_BACKOFF
    timeout: float = shared.DEFAULT_TIMEOUT
    anthropic_version: str = "2023-06-01"
    no_preflight: bool = False
    openai_api: str | None = None
    param: Sequence[dict[str, Any]] = ()

    @classmethod
    def of(cls, options: Options) -> Self:
        names = (field.name for field in fields(cls))
        return cls(**{name: options[name] for name in names if options.get(name) is not None})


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
    shared.JUDGE,
    shared.JUDGE_BASE_URL,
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
        "probes for each live check, with half as many controls (default: 40)",
        metavar="N",
        parse=shared.number(int, 1, MAX_PROBES),
    ),
    shared.CONCURRENCY,
    shared.MAX_REQUESTS,
    Option(
        "--max-tokens",
        f"the cap on each reply of the target, reasoning included (default: {Tuning.max_tokens})",
        metavar="N",
        parse=shared.number(int, 1, 1_000_000),
    ),
    Option(
        "--temperature",
        "the target's sampling temperature (default: 0 for openai:, none for anthropic:)",
        metavar="T",
        parse=shared.number(float, 0, 2),
    ),
    Option(
        "--param",
        "another setting for the target's requests, such as reasoning_effort=low; repeatable",
        metavar="KEY=VALUE",
        parse=parse_param,
        repeat=True,
    ),
    shared.JUDGE_PARAM,
    Option(
        "--openai-api",
        "chat or responses, for an openai: target (default: chat, unless the model refuses it)",
        metavar="API",
        parse=_openai_api,
    ),
    shared.RETRIES,
    shared.BACKOFF,
    shared.TIMEOUT,
    Option("--no-preflight", "do not first check that system prompts and tool calls work"),
    Option(
        "--anthropic-version",
        f"the API version to ask Anthropic for (default: {Tuning.anthropic_version})",
        metavar="DATE",
        parse=_date,
    ),
    *CONTRACT_OPTIONS,
)
