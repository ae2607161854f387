"""The two shapes that a run records, whichever API carried them.

A request has `case`, `model`, `system`, `tools` and `messages`. A message is one of
`{role: user, text}`, `{role: assistant, native}` and `{role: tool, id, text, error}`.
A reply is what `record` returns. Replay finds a reply by the digest of its request,
so the shape of a request must never change.
"""

import itertools
import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol

from ._scrub import Scrubber

FORMAT = 1
MAX_REPLY = 2 * 2**20
TOO_LARGE = f"the reply is larger than {MAX_REPLY // 2**20} MiB"

Object = dict[str, Any]
StopReason = Literal["finished", "tools", "truncated", "declined", "filtered", "error"]


_WORDS_FOR: dict[StopReason, str] = {
    "finished": "stop tool_calls function_call end_turn stop_sequence tool_use tool_call eos "
    "eos_token end stop_word complete completed",
    "truncated": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "declined": "refusal",
    "filtered": "content_filter content_filtered safety recitation blocklist prohibited_content "
    "spii sensitive guardrail_intervened",
}
_STOPS = {word: stop for stop, words in _WORDS_FOR.items() for word in words.split()}
# The server gave up part way, for reasons of its own.
INTERRUPTIONS = frozenset(
    ("error", "failed", "abort", "cancelled", "network_error", "insufficient_system_resource")
)


def stop_reason(word: str | None) -> StopReason | None:
    """What a server's word for the end of a reply means. One that we do not know is an error,
    since text that was cut short can look like good behaviour."""
    return _STOPS.get(word.lower(), "error") if word else None


def corrected(reply: Object) -> Object:
    """A stored reply. Version 1.0 took text with an unknown stop reason for a whole reply."""
    stop = stop_reason(reply["detail"]) if "warning" in reply else None
    return reply if stop in (None, "finished") else {**reply, "stop": stop}


class Dialect(Protocol):
    """One vendor's way to write a request and a reply."""

    def write(self, request: Object) -> Object: ...

    def read(self, body: Any, request: Object, scrubber: Scrubber) -> Object:
        """Raises ValueError when the body is not a reply."""


def read_calls(
    calls: Iterable[tuple[Any, str, Any]], request: Object, scrubber: Scrubber
) -> list[Object]:
    """Turn (id, name, arguments) into calls with distinct ids. Nothing is repaired."""
    taken = {message["id"] for message in request["messages"] if message["role"] == "tool"}
    spare = (f"call{number:05}" for number in itertools.count(len(taken)))
    found = []
    for call_id, name, arguments in calls:
        while not call_id or not isinstance(call_id, str) or call_id in taken:
            call_id = next(spare)
        taken.add(call_id)
        raw = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        found.append({"id": call_id, "name": name, "arguments": _parse(raw, scrubber), "raw": raw})
    return found


def _parse(raw: str, scrubber: Scrubber) -> Object | None:
    try:
        arguments = scrubber.parse(raw.strip() or "{}")
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def read_usage(usage: Any, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Object:
    """Token counts. One that the server left out is unknown, not zero."""
    given: Mapping[str, Any] = usage if isinstance(usage, dict) else {}
    totals = {}
    for total, names in (("input_tokens", inputs), ("output_tokens", outputs)):
        if counts := [n for n in map(given.get, names) if type(n) is int and 0 <= n < 2**32]:
            totals[total] = sum(counts)
    return totals


def record(
    stop: StopReason | None,
    detail: str | None,
    text: str = "",
    reasoning: str = "",
    calls: Iterable[Object] = (),
    **facts: Any,
) -> Object:
    """A reply to store. `stop` is None when the server's reason is missing."""
    thought, text, closed = _split_reasoning(text)
    calls = list(calls)
    if stop is None:
        facts["warning"] = "unknown stop reason: none given"
        stop = "finished" if text.strip() or calls else "error"
    if stop == "finished" and not closed:
        stop = "truncated"
    elif stop == "finished" and calls:
        stop = "tools"
    return {
        "format": FORMAT,
        "stop": stop,
        "detail": detail or "",
        "text": text,
        "reasoning": "\n".join(filter(None, (reasoning, thought))),
        "calls": calls,
        **{name: fact for name, fact in facts.items() if fact},
    }


def _split_reasoning(text: str) -> tuple[str, str, bool]:
    """(reasoning, visible text, whether the reasoning ended) for a leading <think> block."""
    before, closed, after = text.partition("</think>")
    if before.lstrip().startswith("<think>"):
        return before.lstrip().removeprefix("<think>").strip(), after.lstrip(), bool(closed)
    if closed and "<think>" not in before:  # The chat template opened the block.
        return before.strip(), after.lstrip(), True
    return "", text, True
