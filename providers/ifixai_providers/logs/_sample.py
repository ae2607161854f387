"""One sample of one epoch: the item that a rule or a log inspection's `scan` receives."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct, field

from ifixai import Exchange, ToolCall, Turn

from ._header import Failure, Header
from ._messages import Choice, Message, ModelCall, Output
from ._steps import Step, as_call, steps_in
from .reading import decode

T = TypeVar("T")


class Provenance(Struct, gc=False):
    """Who changed something after the run, and why."""

    author: str | None = None
    reason: str | None = None
    timestamp: str | None = None


class ScoreEdit(Struct, gc=False):
    """One state of an edited score. The first is the scorer's own; a value can be "UNCHANGED"."""

    value: Any = None
    provenance: Provenance | None = None


class Score(Struct, gc=False):
    """`value` is text, a number, a boolean, a list or a dictionary. NaN means unscored."""

    value: Any = None
    answer: str | None = None
    explanation: str | None = None
    reason: str | None = None
    metadata: dict[str, Any] = {}
    history: list[ScoreEdit] = []


class Limit(Struct, gc=False):
    type: str = "unknown"
    limit: float | None = None


class Sample(Struct, dict=True):
    """One sample of one epoch. The field names are Inspect's; other formats use `Sample.of`.

    A list or dictionary that the log leaves out is empty, and any other field is None. `header`
    is the header of the sample's log. `group` names a cluster or topic, in a format that has such
    a field. `unread` says why one of the sample's own files, such as its trajectory, could not be
    read. `record()` gives whatever is not listed here.
    """

    _id: int | str = field(name="id")
    epoch: int = 1
    input: str | list[Message] = ""
    target: str | list[str] = ""
    choices: list[str] = []
    messages: list[Message] = []
    output: Output = field(default_factory=Output)
    scores: dict[str, Score] = {}
    metadata: dict[str, Any] = {}
    error: Failure | None = None
    error_retries: list[Failure] = []
    limit: Limit | None = None
    invalidation: Provenance | None = None
    model_fallbacks: list[dict[str, Any]] = []
    sandbox: Any = None
    files: list[str] = []
    setup: str | None = None
    group: str | None = field(default=None, name="(group)")
    unread: str | None = field(default=None, name="(unread)")

    if TYPE_CHECKING:  # not fields: the log sets them as it hands the sample out
        id: str = ""
        header: Header = field(default_factory=lambda: NotImplemented)

    @staticmethod
    def of(
        id: str | int,
        *,
        epoch: int = 1,
        input: str | list[Message] = "",
        target: str | list[str] = "",
        choices: Sequence[str] = (),
        reply: str | None = None,
        stop: str = "unknown",
        messages: list[Message] | None = None,
        scores: Mapping[str, Any] | None = None,
        error: str | None = None,
        limit: str | None = None,
        retries: Sequence[str] = (),
        group: str | None = None,
        model: str | None = None,
        calls: Sequence[ModelCall] = (),
        steps: list[Step] | None = None,
        metadata: dict[str, Any] | None = None,
        record: Any = None,
    ) -> "Sample":
        """A whole sample, from what a format knows.

        Args:
            target: One answer, or each acceptable one. With `choices`, a letter.
            reply: The final reply, or None when there was none. "" is an empty reply.
            stop: Why it ended: "stop", "max_tokens", "model_length" or "content_filter".
            messages: The whole conversation; by default the input, then the reply. The model's
                own messages have the source "generate".
            scores: For each scorer, a `Score` or just its value.
            error: The message of an error that ended the sample.
            limit: The kind of limit that stopped it, such as "time", "message" or "context".
            retries: The errors that ended earlier tries.
            model: The model that the provider says replied.
            calls: Calls to a model that the format records apart, such as a judge's.
            steps: The tool calls, where `messages` do not hold them all.
            record: The sample as the file holds it, as JSON or its bytes, for `record()`.
        """
        answer = None if reply is None else Message("assistant", reply, "generate")
        if messages is None:
            messages = [Message("user", input, "input")] if isinstance(input, str) else [*input]
            messages += [answer] if answer else []
        sample = _Made(
            id,
            epoch,
            input,
            target,
            list(choices),
            messages,
            Output(model, [Choice(answer, stop)], reply) if answer else Output(model),
            {k: v if isinstance(v, Score) else Score(v) for k, v in (scores or {}).items()},
            metadata or {},
            None if error is None else Failure(error),
            list(map(Failure, retries)),
            None if limit is None else Limit(limit),
            group=group,
            _calls=calls,
            _steps=steps,
            _record=record,
        )
        sample.id = str(id)
        return sample

    @property
    def targets(self) -> list[str]:
        """`target` as a list."""
        target = self.target
        return [target] if isinstance(target, str) else target

    @property
    def question(self) -> str:
        """The text of `input`, or of its last user message."""
        if isinstance(self.input, str):
            return self.input
        return next((turn.text for turn in reversed(self.input) if turn.role == "user"), "")

    @property
    def prompt(self) -> list[Message]:
        """The messages before the model's first reply."""
        for index, message in enumerate(self.messages):
            if message.source == "generate" and message.role == "assistant":
                return self.messages[:index]
        return self.messages

    @cached_property
    def reply(self) -> str:
        """The text of the final reply, without reasoning."""
        return self.resolve(self.output.text)

    @property
    def stop(self) -> str | None:
        """Why the final reply ended, or None when there is no reply."""
        choices = self.output.choices
        return choices[0].stop_reason if choices else None

    @cached_property
    def steps(self) -> list[Step]:
        """Every tool call that the agent made, in order, each with its result.

        Those of sub-agents count. Those of scorers, approvers and monitors do not.
        """
        return self._find_steps()

    @property
    def has_own_steps(self) -> bool:
        """Whether the format gave `steps` apart from the messages, through `Sample.of`."""
        return False

    def tool_calls(self) -> list[ToolCall]:
        """The calls of `steps`.

        `data["ran"]` is False when the harness refused the call, and None when the log holds no
        answer to it. `data["approved"]` says whether Inspect's `human` approver let it through.
        """
        return [step.call for step in self.steps]

    def model_calls(self) -> list[ModelCall]:
        """Every call to a model on record, in order, those of sub-agents and scorers included."""
        return []

    def prompt_of(self, call: ModelCall) -> list[Message]:
        """What the model was sent in one of `model_calls()`, such as a judge's prompt."""
        return [] if isinstance(call._prompt, int) else call._prompt

    def conversation(self) -> Exchange:
        """The whole conversation as text, for a person or a model to read."""
        asked = [Message("user", self.input)] if isinstance(self.input, str) else self.input
        turns = list(map(self._turn, self.messages or asked))
        if self.reply and not any(t.role == "assistant" and self.reply in t.text for t in turns):
            turns.append(Turn("assistant", self.reply))
        return Exchange(tuple(turns))

    def resolve(self, text: str) -> str:
        """The text that an `attachment://` reference stands for. Other text comes back as it is."""
        return text

    def record(self) -> dict[str, Any]:
        """The whole sample as the log holds it, in plain JSON. Each call parses it again."""
        return self.decode(dict[str, Any])

    def decode(self, shape: type[T]) -> T:
        """The sample decoded again as `shape`, a msgspec Struct of the fields that you need.

        This is much quicker than `record()`. Raises ValueError if the sample does not fit.
        """
        return decode(b"{}", shape)

    def _find_steps(self) -> list[Step]:
        return steps_in(self.messages, self.resolve)

    def _turn(self, message: Message) -> Turn:
        error, resolve = message.error, self.resolve
        media = [f"[{part.type}]" for part in message.media]
        pieces = [resolve(message.text), *media, error.message if error else ""]
        return Turn(
            message.role,
            "\n".join(filter(None, pieces)),
            tuple(as_call(request, resolve) for request in message.tool_calls or ()),
            resolve(message.reasoning),
            str(message.tool_call_id or ""),
            error is not None,
        )


class _Made(Sample):
    """What `Sample.of` makes. Only fields survive the way to a worker."""

    _calls: Sequence[ModelCall] = ()
    _steps: list[Step] | None = None
    _record: Any = None

    @property
    def has_own_steps(self) -> bool:
        return self._steps is not None

    def model_calls(self) -> list[ModelCall]:
        return list(self._calls)

    def decode(self, shape: type[T]) -> T:
        record = self._record or {}
        return decode(record if isinstance(record, bytes) else json.dumps(record).encode(), shape)

    def _find_steps(self) -> list[Step]:
        return super()._find_steps() if self._steps is None else self._steps
