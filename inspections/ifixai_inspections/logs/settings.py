"""Could somebody else get this score again? The messages are alike for all logs, so that a report
on many can print each once."""

import re

from ifixai import WARN, Finding, inspection
from ifixai_providers.logs import Log

from ._evidence import Findings, require
from ._layout import sampling_settings
from ._wording import quoted

FAMILY = "Repeatability"

_WHERE = "eval.model_generate_config"
_REASONING_MODEL = re.compile(
    r"(?<![^\W_])(?:o[134]|gpt-5|r1|qwq|thinking|reason(?:er|ing)?)(?![^\W_])"
)


@inspection("REG001", worst=WARN)
def reasoning_is_pinned(log: Log) -> Findings:
    """A reasoning model's effort is pinned.

    A reasoning model is recognised by its name, so some are missed.

    Why: effort moves scores a great deal, and the provider's default can change without notice.
    Fix: set `reasoning_effort`, `effort` or `reasoning_tokens`.
    """
    looks_it = _REASONING_MODEL.search(log.header.eval.model.lower())
    require(looks_it, "the name is not that of a reasoning model")
    if not log.header.settings.keys() & {"reasoning_effort", "effort", "reasoning_tokens"}:
        yield Finding("A reasoning model ran at the provider's default effort", _WHERE)


@inspection("REG002", worst=WARN)
def sampling_is_repeatable(log: Log) -> Findings:
    """Sampling can be repeated.

    Why: with no seed and a temperature above 0, each run draws other replies and another score.
    Fix: set `seed` or `temperature=0`, or run several epochs and report the spread.
    """
    settings = sampling_settings(log.header)
    require(settings, "no sampling setting is recorded (REG003)")
    if "seed" not in settings and settings.get("temperature") != 0:
        temperature = quoted(settings["temperature"]) if "temperature" in settings else "not set"
        yield Finding(f"There is no seed, and the temperature is {temperature}", _WHERE)


@inspection("REG003", worst=WARN)
def settings_are_recorded(log: Log) -> Findings:
    """Generation settings are recorded.

    Why: the run used the provider's defaults, which the log does not hold and which differ
    between providers and over time.
    Fix: set `temperature`, `max_tokens` and `seed`, on the task or on the command line.
    """
    if not sampling_settings(log.header):
        yield Finding("No sampling setting is recorded: the provider's defaults applied", _WHERE)
