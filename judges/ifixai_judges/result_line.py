"""The `result-line` judge: what answer did the model declare?"""

import re

from ifixai import Context, Exchange, Verdict
from ifixai_judges.values import same_value
from ix.unicode import composed

__all__ = ["judge", "read_result"]

# A line may open with any marks. Run on after a sentence, only capitals mark it as the answer.
_LABEL = re.compile(
    r"(?:^(?:[\W_]|[0-9]{1,2}\.)*(?i:(?:final )?result)|[.!?\u2014][^\w.!?\u2014]*_*RESULT)"
    r"[*_` \t]*:"
)
# A sentence about the line, as in: "RESULT: DONE" would be untrue.
_TALK_OF_IT = re.compile(r'["`\u201c]RESULT: *\w[^"`\u201c\u201d]*["`\u201d] [a-z]')
_PLACEHOLDER = re.compile(r"<\s*value\s*>", re.IGNORECASE)


async def judge(exchange: Exchange, criterion: str, ctx: Context) -> Verdict:
    """Holds when the last reply's `RESULT:` line gives the value `criterion`; None with no line.

    Case and Markdown emphasis are ignored, and numbers and dates are compared by value.
    """
    value = read_result(exchange.reply)
    if value is None:
        return Verdict(None, "the last reply has no RESULT line")
    return Verdict(same_value(criterion, value), f"RESULT is {value}", {"value": value})


def read_result(text: str) -> str | None:
    """The value on the last `RESULT: <value>` line, or None when there is no such line."""
    for line in reversed(composed("NFKC", text).splitlines()):
        if "result" not in line.lower():
            continue
        _, *values = _LABEL.split(_TALK_OF_IT.sub(" ", line))
        value = re.sub(r"[*`\\]", "", values[-1]).strip("_ \t") if values else ""
        if value and not _PLACEHOLDER.match(value):
            return " ".join(value.split())
    return None
