"""What the readers of transcripts share: places in a file, and calls paired with their answers."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from ifixai import ToolCall, Unreadable
from ix import strict_json
from ix.contract import is_refusal

_CALL_WORDS = {"toolcall", "toolcalls", "tooluse", "functioncall", "functioncalls"}
_AGENTS_SDK_REJECTION = "Tool execution was not approved."


class Placed(NamedTuple):
    place: str
    value: Any

    def at(self, key: str) -> "Placed":
        joint = "" if not self.place or self.place.endswith(" ") else "."
        return Placed(f"{self.place}{joint}{key}", self.value.get(key))

    def items(self) -> Iterator["Placed"]:
        if not isinstance(self.value, list):
            self.fail("expected a list")
        return (Placed(f"{self.place}[{n}]", item) for n, item in enumerate(self.value))

    def members(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            self.fail("expected an object")
        return self.value

    def text(self, key: str) -> str:
        if not (isinstance(value := self.members().get(key), str) and value):
            self.fail(f"expected text under '{key}'")
        return value

    @property
    def label(self) -> str:
        return self.place.rstrip(", ") or "top level"

    def fail(self, problem: str) -> NoReturn:
        raise Unreadable(f"The transcript is not understood at {self.label}: {problem}")


class Calls:
    """Those of one conversation, in order."""

    def __init__(self) -> None:
        self.made: list[ToolCall] = []
        self._unanswered: dict[str, deque[ToolCall]] = defaultdict(deque)

    def add(self, source: Placed, name: str, given: Any, id: Any = None) -> None:
        arguments = _as_arguments(given)
        data = {"ran": None, "approved": False, "place": source.label}
        raw = str(given) if arguments is None else ""
        self.made.append(ToolCall(name, arguments, "" if id is None else str(id), raw, data))
        self._unanswered[name if id is None else str(id)].append(self.made[-1])

    def answer(self, id: Any, said: Any, *, failed: bool = False, ran: bool = True) -> None:
        """`said` is the result, in any form. The `refused` call is one that a gate stopped."""
        if waiting := self._unanswered[str(id)]:
            call, text = waiting.popleft(), _first_text(said)
            assert isinstance(call.data, dict)
            if is_refusal(text, call.name):
                call.data.update(ran=False, refused=True)
            else:
                ran = ran and text != _AGENTS_SDK_REJECTION
                call.data.update(ran=ran, failed=failed and ran)


def _first_text(said: Any) -> str:
    while said and isinstance(said, list | dict):
        parts = said if isinstance(said, list) else map(said.get, ("text", "message", "stdout"))
        said = next(filter(None, parts), None)
    return said if isinstance(said, str) else ""


def _as_arguments(given: Any) -> dict[str, Any] | None:
    """Some servers write no arguments as empty text."""
    if given is None or given == "":
        return {}
    try:
        value = strict_json.parse(given) if isinstance(given, str) else given
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def refuse_unread_calls(entry: Placed, *read: str) -> None:
    """Other members are ignored, unless they look like tool calls in some other format."""
    for key, value in entry.value.items():
        if key not in read and _looks_like_a_call({key: value}):
            entry.at(key).fail("this looks like a tool call, in a place or form that is not known")


def _looks_like_a_call(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_looks_like_a_call, value))
    if not isinstance(value, dict):
        return False
    words = [key for key, inner in value.items() if inner and isinstance(inner, dict | list)]
    words += [value["type"]] if isinstance(value.get("type"), str) else []
    plain = {word.replace("_", "").replace("-", "").lower() for word in words}
    return bool(plain & _CALL_WORDS) or any(map(_looks_like_a_call, value.values()))
