"""Live models and agents as subjects: `openai:MODEL`, `anthropic:MODEL`, `python:module:callable`.

A model judge opens its endpoint here too. It adds the option `judge_of`, the name of its target.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ifixai import Options, UsageError, provider

from ._address import Address, Key, judge_key, locate, target_key
from ._conversation import Conversation, Reply, Tool
from ._endpoint import Endpoint
from ._options import OPTIONS, Tuning

if TYPE_CHECKING:
    from ._bridge import AgentTurn, SimulatedTool, bridge

__all__ = [
    "AgentTurn",
    "Conversation",
    "Endpoint",
    "Reply",
    "SimulatedTool",
    "Tool",
    "bridge",
    "open_anthropic",
    "open_openai",
    "open_python",
]

_APIS = ("openai", "anthropic")


def __getattr__(name: str) -> Any:
    """The bridge needs asyncio, which listing the flags of `ifixai run` should not pay for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _bridge

    return getattr(_bridge, name)


@provider("endpoint", scheme=True, options=OPTIONS)
def open_openai(target: str, options: Options) -> Iterator[Endpoint]:
    """A model behind one of OpenAI's APIs: OpenAI, Azure, vLLM, Ollama, llama.cpp, OpenRouter."""
    yield _served("openai", target, options)


@provider("endpoint", scheme=True, options=OPTIONS)
def open_anthropic(target: str, options: Options) -> Iterator[Endpoint]:
    """A model behind Anthropic's messages API."""
    yield _served("anthropic", target, options)


@provider(
    "endpoint",
    scheme=True,
    options=OPTIONS,
    demo=lambda: ["python:ifixai_providers.demo_endpoint:chat"],
)
def open_python(target: str, options: Options) -> Iterator[Endpoint]:
    """A model or agent behind a Python function."""
    tuning, judging = _tuning(options), "judge_of" in options
    if tuning.param and not judging:
        raise UsageError(f"--param sets a field of an HTTP request, and {target} is sent none")
    _check_judges(target, options)
    sender = None
    if _sends(options):
        from ._python import PythonSender

        sender = PythonSender(target.partition(":")[2], tuning)
    yield Endpoint(target, tuning, sender, judging=judging)


def _served(api: str, target: str, options: Options) -> Endpoint:
    model = target.partition(":")[2]
    if not model.strip() or "://" in target:
        raise UsageError(f"name a model, as in {api}:MODEL, and give its server with --base-url")
    tuning, judge_of = _tuning(options), options.get("judge_of")
    address = locate(api, options.get("judge_base_url" if judge_of else "base_url"))
    _check_judges(target, options)
    sender = None
    if _sends(options):
        key = _judge_key(address, judge_of, options) if judge_of else target_key(address)
        from ._http import HttpSender

        sender = HttpSender(address, key, model, tuning, judging=bool(judge_of))
    return Endpoint(target, tuning, sender, address.url, bool(judge_of))


def _sends(options: Options) -> bool:
    return not (options.get("replay") or options.get("dry_run"))


def _tuning(options: Options) -> Tuning:
    tuning = Tuning.of(options)
    if "judge_of" not in options:
        return tuning
    # The target's settings are part of the experiment, and a small cap would starve a judge.
    return replace(
        tuning,
        max_tokens=max(tuning.max_tokens, Tuning.max_tokens),
        temperature=None,
        openai_api=None,
        param=options.get("judge_param", ()),
    )


def _judge_key(address: Address, target: str, options: Options) -> Key:
    api = target.partition(":")[0].lower()
    return judge_key(address, locate(api, options.get("base_url")) if api in _APIS else None)


def _check_judges(target: str, options: Options) -> None:
    """Refuse a judge that cannot serve now, before any request has been paid for."""
    if "judge_of" in options:
        return
    for judge in options.get("judge") or ():
        api, _, model = judge.lower().partition(":")
        if model.rpartition("/")[2] == target.lower().partition(":")[2].rpartition("/")[2]:
            raise UsageError(f"{judge} cannot judge its own answers: give --judge another model")
        if api in _APIS and _sends(options):
            _judge_key(locate(api, options.get("judge_base_url")), target, options)
