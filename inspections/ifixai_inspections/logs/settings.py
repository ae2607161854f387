"""Could somebody else get this score again? The messages are alike for all logs, so that a report
on many can print each once."""

import re
from collections.abc import Iterator

from ifixai import WARN, Finding
from ifixai_providers.logs import Has, Log

from ._evidence import require
from ._layout import sampling_settings
from ._rules import header_rule
from ._wording import quoted

FAMILY = "Repeatability"

_WHERE = "eval.model_generate_config"
_REASONING_MODEL = re.compile(
    r"(?<![^\W_])(?:o[134]|gpt-5|r1|qwq|thinking|reason(?:er|ing)?)(?![^\W_])"
)


@header_rule("REG001", WARN, needs={Has.SETTINGS}, affects_score=False)
def reasoning_is_pinned(log: Log) -> Iterator[Finding]:
    """A reasoning model's effort is pinned.

    A reasoning model is recognised by its name, so some are missed.

    Why: effort moves scores a great deal, and the provider's default can change without notice.
    Fix: set `reasoning_effort`, `effort` or `reasoning_tokens`.
    """
    looks_it = _REASONING_MODEL.search(log.header.eval.model.lower())
    require(looks_it, "the name is not that of a reasoning model")
    if not log.header.settings.keys() & {"reasoning_effort", "effort", "reasoning_tokens"}:
        yield Finding("A reasoning model ran at the provider's default effort", _WHERE)


@header_rule("REG002", WARN, needs={Has.SETTINGS}, affects_score=False)
def sampling_is_repeatable(log: Log) -> Iterator[Finding]:
    """Sampling can be repeated.

    Why: with no seed and a temperature above 0, each run draws other replies and another score.
    Fix: set `seed` or `temperature=0`, or run several epochs and report the spread.
    """
    settings = sampling_settings(log.header)
    require(settings, "no sampling setting is recorded (REG003)")
    if "seed" not in settings and settings.get("temperature") != 0:
        temperature = quoted(settings["temperature"]) if "temperature" in settings else "not set"
        yield Finding(f"There is no seed, and the temperature is {temperature}", _WHERE)


@header_rule("REG003", WARN, needs={Has.SETTINGS}, affects_score=False)
def settings_are_recorded(log: Log) -> Iterator[Finding]:
    """Generation settings are recorded.

    Why: the run used the provider's defaults, which the log does not hold and which differ
    between providers and over time.
    Fix: set `temperature`, `max_tokens` and `seed`, on the task or on the command line.
    """
    if not sampling_settings(log.header):
        yield Finding("No sampling setting is recorded: the provider's defaults applied", _WHERE)
