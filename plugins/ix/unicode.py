"""Unicode normal forms, without the quadratic time that Python takes on a run of marks."""

import re
import unicodedata
from itertools import groupby
from typing import Literal

__all__: list[str] = []

# No combining mark is a letter or lies below U+0300. Two halfwidth letters decompose to marks.
_LONG_RUN = re.compile(r"(?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){32,}+")


def composed(form: Literal["NFC", "NFKC"], text: str) -> str:
    """The same text as `unicodedata.normalize` gives."""
    if text.isascii():
        return text
    parted: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"

    def in_order(run: re.Match[str]) -> str:
        """Python sorts marks by insertion, which is quick once they are in order."""
        signs = "".join([unicodedata.normalize(parted, sign) for sign in run[0]])
        groups = groupby(signs, lambda sign: unicodedata.combining(sign) > 0)
        return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)

    return unicodedata.normalize(form, _LONG_RUN.sub(in_order, text))
