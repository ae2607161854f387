"""A sample's tool calls, pieced together from its events and messages.

Inspect records a tool event for each call that it runs. An agent that runs its own tools leaves
only the model's requests and the answers sent back, and a log may have no events at all.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs._messages import ToolError, ToolRequest
from ifixai_providers.logs._steps import Step, make_step, was_run

from ._events import Placed, split_by_actor


class _Content(Struct):
    """Of type "tool_use", a tool that the model's vendor ran. Its arguments are JSON text."""

    type: str = ""
    id: str | None = None
    name: str = ""
    arguments: Any = None
    text: str = ""
    result: Any = None


class _Message(Struct):
    role: str = ""
    content: str | list[_Content] = ""
    source: str | None = None
    tool_calls: list[ToolRequest] | None = None
    tool_call_id: Any = None
    error: ToolError | None = None


class _Choice(Struct):
    message: _Message = field(default_factory=_Message)


class _Output(Struct):
    choices: list[_Choice] = []


class _Event(Placed):
    execution_id: str | None = None
    function: str = ""
    arguments: Any = None
    result: Any = None
    error: ToolError | str | None = None
    input: list[_Message] | dict[str, Any] | str | None = None
    output: _Output | str | None = None
    call: ToolRequest | None = None
    approver: str = ""
    decision: str = ""
    events: "list[_Event] | None" = None


class _Pools(Struct):
    messages: list[_Message] = []


class Activity(Struct):
    """The fields of a sample that tell of its tool calls."""

    messages: list[_Message] = []
    events: list[_Event] = []
    events_data: _Pools = field(default_factory=_Pools)
    _transcript: None = field(default=None, name="transcript")  # see `upgrade_sample`


@dataclass(eq=False, slots=True)
class _Call:
    request: ToolRequest
    ran: bool | None = None
    approved: bool = False
    result: Any = None
    error: ToolError | str | None = None

    def decide(self, approval: _Event) -> None:
        if approval.decision in ("reject", "terminate"):
            self.ran = False
        elif approval.decision in ("approve", "modify"):
            self.approved |= approval.approver in ("human", "inspect_ai/human")


class _Timeline:
    """Matches events to requests. Some models give every call of a tool the same id."""

    def __init__(self, events: list[_Event]) -> None:
        self.calls: dict[_Call, None] = {}
        self._waiting: dict[str | None, deque[_Call]] = defaultdict(deque)
        self._latest: dict[str | None, _Call] = {}
        self._approvals: dict[str | None, list[_Event]] = {
            event.execution_id: [] for event in events if event.event == "tool"
        }
        for event in events:
            if event.event == "tool":
                self._run(event)
            elif event.event == "approval":
                self._decide(event)
            elif isinstance(event.output, _Output) and event.output.choices:
                self._request(list(_calls_in(event.output.choices[0].message)))

    def _request(self, calls: list[_Call]) -> None:
        for call in calls:
            self._waiting[call.request.id].clear()
        for call in calls:
            self._add(call)

    def _decide(self, approval: _Event) -> None:
        if approval.execution_id and approval.execution_id in self._approvals:
            self._approvals[approval.execution_id].append(approval)
        elif request := approval.call:
            waiting = self._waiting[request.id]
            # Before spans, an approval came after the start of its tool event.
            call = waiting[0] if waiting else self._latest.get(request.id)
            (call or self._add(_Call(request))).decide(approval)

    def _run(self, event: _Event) -> None:
        waiting = self._waiting[event.id]
        if not waiting:
            self._add(_Call(ToolRequest(event.id)))
        call = self._latest[event.id] = waiting.popleft()
        call.request.function, call.request.arguments = event.function, event.arguments
        call.ran = call.ran is not False and was_run(event.error)
        call.result, call.error = event.result, event.error
        for approval in self._approvals[event.execution_id]:
            call.decide(approval)
        # History goes by when a call ran: a sub-agent's calls come before its caller's next.
        self.calls[call] = self.calls.pop(call)

    def _add(self, call: _Call) -> _Call:
        self.calls[call] = None
        self._waiting[call.request.id].append(call)
        return call


def steps(activity: Activity, resolve: Callable[[str], str]) -> list[Step]:
    events = _agents_own(activity.events)
    calls = list(_Timeline(events).calls)
    calls += list(_only_in_messages(activity.messages, calls))
    inputs = [event.input for event in events if isinstance(event.input, list)]
    answers = {
        str(message.tool_call_id): message
        for messages in (*inputs, activity.events_data.messages, activity.messages)
        for message in messages
        if message.role == "tool"
    }
    for call in calls:
        if call.result is None and (answer := answers.get(str(call.request.id))):
            call.result, call.error = answer.content, call.error or answer.error
            call.ran = was_run(answer.error) if call.ran is None else call.ran
    return [
        make_step(c.request, _text(c.result, resolve), c.error, c.ran, resolve, c.approved)
        for c in calls
    ]


def _agents_own(events: list[_Event]) -> list[_Event]:
    """An approval has no origin: it belongs to whoever made the call that it decides."""
    own, others = split_by_actor(events)
    foreign = {event.execution_id for event in others if event.event == "tool"} - {None}
    return [e for e in own if e.event != "approval" or e.execution_id not in foreign]


def _text(result: Any, resolve: Callable[[str], str]) -> str:
    """A tool's result is text, a number, a part of a message, or a list of parts."""
    if isinstance(result, list):
        return "\n".join(filter(None, [_text(part, resolve) for part in result]))
    if isinstance(result, dict):
        result = result.get("text")
    elif isinstance(result, _Content):
        result = result.text
    return "" if result is None else resolve(str(result))


def _calls_in(message: _Message) -> Iterator[_Call]:
    for part in () if isinstance(message.content, str) else message.content:
        if part.type == "tool_use":
            yield _Call(ToolRequest(part.id, part.name, part.arguments), True, result=part.result)
    yield from map(_Call, message.tool_calls or ())


def _only_in_messages(messages: list[_Message], known: Iterable[_Call]) -> Iterator[_Call]:
    """Calls in the task's own input are examples, which nobody made."""
    seen = Counter(call.request.id for call in known)
    for message in messages:
        for call in _calls_in(message) if message.source != "input" else ():
            seen[call.request.id] -= 1
            if seen[call.request.id] < 0:
                yield call
