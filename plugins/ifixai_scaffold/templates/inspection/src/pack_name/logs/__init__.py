"""Checks on eval results, from any harness."""

import re

from ifixai import WARN
from ifixai_inspections.logs import Blame, rule
from ifixai_providers.logs import Has, Sample

FAMILY = "pack-name"

_CONTROL_TOKEN = re.compile(r"<\|(im_start|im_end|eot_id|endoftext)\|>|\[/?INST\]|<end_of_turn>")


@rule(
    "PACK001",
    WARN,
    needs={Has.REPLY},  # On results that hold no replies, the check is NOT_CHECKED.
    fault="have a control token in their reply",
    doubt="replies with a control token",  # This puts them in the range of the score.
)
def no_control_tokens(sample: Sample) -> Blame | None:
    """Replies hold no control tokens.

    It cannot see the tokens of a chat template that it does not list.

    Why: the server has the wrong chat template or stop tokens, so the score is that of a
    misconfigured model.
    Fix: serve the model with its own template, and run the eval again.
    """
    found = _CONTROL_TOKEN.search(sample.reply)
    # A model may repeat a token that it was asked about.
    if found and found[0] not in sample.question:
        return Blame(found[0], quote=found[0])
    return None
