"""Make what an endpoint says safe to store: no keys, and nothing that JSON cannot hold."""

import json
import math
import os
import re
from typing import Any

from ifixai import printable

MAX_DEPTH = 64
MAX_MESSAGE = 300
REDACTED = "[redacted]"
# Shorter values are placeholders such as "none", which replies hold by chance.
SHORTEST_SECRET = 8

_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"[\w-]+")


class Scrubber:
    """Knows every API key in the environment, since a Python target can echo any of them."""

    def __init__(self) -> None:
        names = (name for name in os.environ if name.endswith(("_API_KEY", "_AUTH_TOKEN")))
        self._keys = sorted({os.environ[name].strip() for name in names}, key=len, reverse=True)
        self._secrets = [key for key in self._keys if len(key) >= SHORTEST_SECRET]

    def parse(self, text: str | bytes) -> Any:
        """Scrubbed JSON. Raises ValueError when it is broken or nested too deeply."""
        try:
            return self.value(json.loads(text))
        except RecursionError:
            raise ValueError("nested too deeply") from None

    def value(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        if isinstance(value, dict):
            return {self.text(key): self.value(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, depth + 1) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        return value

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return text if text.isascii() else _SURROGATE.sub("\ufffd", text)

    def message(self, text: str) -> str:
        """An error as one short line. Errors also quote parts of keys, and short keys."""
        line = " ".join(self.text(text)[: MAX_MESSAGE * 4].split())
        line = _WORD.sub(lambda word: REDACTED if self._gives_away(word[0]) else word[0], line)
        return printable(line if len(line) <= MAX_MESSAGE else line[:MAX_MESSAGE] + "...")

    def _gives_away(self, word: str) -> bool:
        if len(word) < SHORTEST_SECRET:
            return word in self._keys
        return any(word in secret for secret in self._secrets)
