"""Making outside text safe and useful in messages."""

import os
import re
from collections.abc import Iterable

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_LONGEST_DESCRIPTION = 1000


def printable(text: str) -> str:
    """The text on one line, with control and invisible characters written as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def suggest(word: str, known: Iterable[str]) -> str:
    """` Did you mean X?` for the nearest known name, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def describe_error(error: BaseException) -> str:
    """An unexpected exception in a line that is fit to sign."""
    text = without_secrets(str(error))[:_LONGEST_DESCRIPTION]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def without_secrets(text: str) -> str:
    """Libraries quote credentials in their errors, and nothing can be redacted after signing."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and value in text and _SECRET_NAME.search(name):
            text = text.replace(value, f"${name}")
    return text
