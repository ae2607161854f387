"""Checks on Inspect logs."""

import re
from collections.abc import Iterator

from ifixai import WARN, Finding, inspection
from ifixai_providers.logs import Log, Sample

FAMILY = "pack-name"

_CONTROL_TOKEN = re.compile(r"<\|(im_start|im_end|eot_id|endoftext)\|>|\[/?INST\]|<end_of_turn>")


def leaked_token(sample: Sample) -> tuple[str, str] | None:
    """Sees each sample once, and keeps a small fact or None."""
    found = _CONTROL_TOKEN.search(sample.reply)
    # A model may repeat a token that it was asked about.
    return (sample.id, found[0]) if found and found[0] not in sample.question else None


@inspection("PACK001", worst=WARN, scan=leaked_token, affects_score=True)
def no_control_tokens(log: Log, leaks: list[tuple[str, str]]) -> Iterator[Finding]:
    """Replies hold no control tokens.

    Why: the server has the wrong chat template or stop tokens, so the score is that of a
    misconfigured model.
    Fix: serve the model with its own template, and run the eval again.
    """
    if leaks:  # Yield one finding for all of them. Yielding none is a PASS.
        first_id, token = leaks[0]
        yield Finding(
            f"{len(leaks)} of {log.records} replies hold a control token, such as {token}",
            where=f"samples[id={first_id}].output",
            data={"count": len(leaks), "ids": [id for id, _ in leaks[:100]]},
        )
