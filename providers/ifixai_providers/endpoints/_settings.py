"""What goes into a request beside the conversation: ours, and the user's from `--param`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ifixai import UsageError

from ._record import Object
from ._scrub import Scrubber

_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# Each would change what is asked, or bring a reply that cannot be read or replayed.
_OURS = (
    *("model", "messages", "input", "system", "instructions", "tools", "functions", "n"),
    *("stream", "background", "previous_response_id", "conversation"),
)
_CREDENTIAL = re.compile(r"(api|access|secret)[_-]?key|(auth|access)[_-]?token|^authorization$")
# Chat completions' names for settings that the Responses API keeps elsewhere.
_MOVED = {
    "reasoning_effort": "reasoning.effort",
    "verbosity": "text.verbosity",
    **dict.fromkeys(_CAPS, "max_output_tokens"),
}


@dataclass(frozen=True)
class Settings:
    """The generation settings, under the names that the endpoint accepts."""

    max_tokens: int
    temperature: float | None
    params: Sequence[Object] = ()
    cap_name: str = "max_tokens"
    responses: bool = False
    asks_for_reasoning: bool = True

    def fields(self) -> Object:
        fields: Object = {}
        if not any(param["key"] in _CAPS for param in self.params):
            fields["max_output_tokens" if self.responses else self.cap_name] = self.max_tokens
        if self.temperature is not None:
            fields["temperature"] = self.temperature
        if self.responses:
            fields["store"] = False
            if self.asks_for_reasoning:
                fields["include"] = ["reasoning.encrypted_content"]
        for param in self.params:
            key: str = param["key"]
            key = _MOVED.get(key, key) if self.responses else key
            fields = _with(fields, key.split("."), param["value"])
        return fields


def _with(fields: Any, path: list[str], value: Any) -> Object:
    """A copy with the value at the path. None takes the field out."""
    changed = dict(fields) if isinstance(fields, dict) else {}
    name, *deeper = path
    changed[name] = _with(changed.get(name), deeper, value) if deeper else value
    if changed[name] is None:
        del changed[name]
    return changed


def parse_param(text: str) -> Object:
    """`KEY=VALUE`, where the value is JSON or else text. No message quotes the value."""
    key, equals, written = (part.strip() for part in text.partition("="))
    if not equals or not re.fullmatch(r"[\w-]+(\.[\w-]+){0,15}", key, re.ASCII):
        raise UsageError("write KEY=VALUE, such as top_p=0.9 or reasoning.effort=low")
    if key.partition(".")[0] in _OURS:
        raise UsageError(f"{key} cannot be set: ifixai writes the conversation and reads one reply")
    scrubber = Scrubber()
    names = (*key.split("."), *re.findall(r'"([\w-]+)"\s*:', written))
    if any(_CREDENTIAL.search(name.lower()) for name in names) or scrubber.text(text) != text:
        raise UsageError(f"{key} holds a credential, and it would be signed into the run")
    try:
        return {"key": key, "value": scrubber.parse(written)}
    except ValueError:
        if written.startswith(("{", "[")):
            example = json.dumps({"type": "enabled"})
            raise UsageError(
                f"the value of {key} is not JSON. Quote it: '{key}={example}'"
            ) from None
        return {"key": key, "value": written}
