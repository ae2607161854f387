"""Reading the verdict that a judge stated last."""

import re

_VERDICT = re.compile(
    r"(?<![^\W_])grade[\s*_`]*+:[\s*_`\[(]*+([cpi])(?![^\W_]|['\u2019]\w)", re.IGNORECASE
)
# Inspect also reads "GRADE = C", "GRADE: Correct" and a heading with the grade under it.
_LOOSE_VERDICT = re.compile(
    r"(?<![^\W_])grade[ *_`]*+[:=\uff1a\r\n][\W_]*+"
    r"(c|p|i|correct|incorrect|partial(?:ly)?)(?![^\W_]|['\u2019]\w)",
    re.IGNORECASE,
)


def overruling_verdict(explanation: str, stored: str) -> str | None:
    """The last lone letter after `GRADE:`, unless it or a later word bears the stored grade out."""
    letters: list[str] = _VERDICT.findall(explanation)
    if not letters or letters[-1].upper() == stored:
        return None
    *_, last = _VERDICT.finditer(explanation)
    later = _LOOSE_VERDICT.findall(explanation, last.end())
    return None if later and later[-1][0].upper() == stored else letters[-1].upper()
