"""Could somebody else get this score again? The messages are alike for all logs, so that a report
on many can print each once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ifixai import WARN, Finding, NotChecked, Unreadable
from ifixai_providers.logs import Has, Log

from ._evidence import require
from ._layout import sampling_settings
from ._rules import header_rule
from ._wording import quoted

FAMILY = "Repeatability"

_WHERE = "eval.model_generate_config"
_SAMPLES_TRIED = 3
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
    if sampling_settings(log.header):
        return
    if _called_no_model(log):
        yield Finding(
            "No sampling setting is recorded: a scaffold, and not the harness, called the model",
            _WHERE,
            why="The settings that the scaffold used are not in the log, and may change with it.",
            fix="Pin the model and its settings in the scaffold, and note them in the task's "
            "metadata. Settings on the task would not reach it.",
        )
    else:
        yield Finding("No sampling setting is recorded: the provider's defaults applied", _WHERE)


def _called_no_model(log: Log) -> bool:
    """A few samples tell. A log that keeps no events says nothing of its calls."""
    if log.header.eval.model == "none/none":
        return True
    samples = []
    with suppress(NotChecked, Unreadable):  # other checks tell of samples that cannot be read
        first = islice(log.samples(), _SAMPLES_TRIED) if Has.MODEL_CALLS in log.has else ()
        samples = [each for each in first if each.error is None and each.reply]
    if any(call.scorer is None for each in samples for call in each.model_calls()):
        return False
    return any(each.record().get("events") for each in samples)
