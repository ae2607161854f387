"""The results of promptfoo: one file, with a row for each test, prompt and provider."""

import re

from ifixai import File
from ifixai_providers.logs.formats._agents import has_keys

from ._harness import HARNESS
from ._run import read

__all__ = ["HARNESS", "claims", "read"]

_SUMMARY = re.compile(
    rb'[^"]*+(?:"evalId"\s*:[^,]*+,\s*)?(?:"results"\s*:\s*\{\s*)?"version"\s*:\s*\d\s*,\s*'
    rb'(?:"timestamp"\s*:[^,]*+,\s*)?"(?:prompts|results)"\s*:\s*\[\s*\{\s*"(?:raw|prompt|provider)"'
)
_EVAL_ID = re.compile(rb'[^"]*+"evalId"\s*:\s*(?:"eval-|null\s*,\s*"results")')


def claims(file: File, head: bytes) -> bool:
    """The counts come after the rows, and so are seldom in the head."""
    return bool(
        _SUMMARY.match(head)
        or (_EVAL_ID.match(head) and (len(head) < 100 or has_keys(head, "results")))
        or has_keys(head, "promptIdx", "testCase")
        or has_keys(head, "promptIdx", "testIdx", "success", depth=3)
        or has_keys(head, "version", "results", "successes", "failures", "tokenUsage", depth=3)
        or has_keys(head, "results", "testPassCount", "testFailCount", depth=4)
    )
