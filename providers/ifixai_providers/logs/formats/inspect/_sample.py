"""A sample as Inspect stores it: with events, attachments and older spellings."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from ifixai import Unreadable
from ifixai_providers.logs._header import Header
from ifixai_providers.logs._messages import Content, Message, ModelCall
from ifixai_providers.logs._sample import Sample
from ifixai_providers.logs._steps import Step, steps_in
from ifixai_providers.logs.reading import Malformed, Upgrade, decode

from ._events import (
    Event,
    Placed,
    encode_again,
    keep_known,
    model_calls,
    split_by_actor,
    with_scorers,
)

T = TypeVar("T")

_REFERENCES = ("attachment://", "tc://")
_UNNAMED = "(score)"


class InspectSample(Sample):
    _events: list[Event] = field(default_factory=list, name="events")
    # Typed None so that a record in an older spelling fails to decode, and is upgraded.
    _score: None = field(default=None, name="score")
    _transcript: None = field(default=None, name="transcript")

    if TYPE_CHECKING:  # not a field: `decode_sample` sets it
        _source: bytes = b""

    def model_calls(self) -> list[ModelCall]:
        return model_calls(self._events)

    def prompt_of(self, call: ModelCall) -> list[Message]:
        events, pool = self._prompts
        event = events[call._prompt if isinstance(call._prompt, int) else 0]
        messages = [message for start, end in event.input_refs or () for message in pool[start:end]]
        if not messages and (source := bytes(event.input)).startswith(b"["):
            messages = self._reread(list[Message], source=source)
        return [replace(message, content=self._resolved(message.content)) for message in messages]

    def resolve(self, text: str) -> str:
        if not text.startswith(_REFERENCES):
            return text
        return self._attachments.get(text.partition("://")[2], text)

    def record(self) -> dict[str, Any]:
        return self._reread(dict[str, Any])

    def decode(self, shape: type[T]) -> T:
        return decode(self._source, shape, upgrade_sample)

    def _find_steps(self) -> list[Step]:
        if self._messages_tell_all():
            return steps_in(self.messages, self.resolve)
        from ._tool_calls import Activity, steps

        return steps(self._reread(Activity, _prepare), self.resolve)

    def _messages_tell_all(self) -> bool:
        """Whether the events add no call and no decision, which spares decoding them again."""
        turns, answers = 0, []
        for message in self.messages:
            if message.source == "input":
                continue
            if message.role == "tool":
                answers.append(message.tool_call_id)
            elif message.role == "assistant":
                turns += 1
                if message.media:  # a tool that the vendor ran is a part of the message
                    return False
        events, _ = split_by_actor(self._events)
        ran = [event.id for event in events if event.event == "tool"]
        return not events or (ran == answers and len(events) - len(ran) == turns)

    def _resolved(self, content: str | list[Content]) -> str | list[Content]:
        if isinstance(content, str):
            return self.resolve(content)
        return [replace(part, text=self.resolve(part.text)) for part in content]

    @cached_property
    def _attachments(self) -> dict[str, str]:
        return self._reread(_Attachments, upgrade_sample).attachments

    @cached_property
    def _prompts(self) -> tuple[list["_Asking"], list[Message]]:
        found = self._reread(_Prompts, _prepare_prompts)
        self.__dict__["_attachments"] = found.attachments
        asking = [event for event, _ in with_scorers(found.events, ("model",))]
        return asking, found.events_data.messages

    def _reread(self, shape: type[T], upgrade: Upgrade | None = None, source: bytes = b"") -> T:
        try:
            return decode(source or self._source, shape, upgrade)
        except Malformed as error:
            raise Unreadable(f"sample {self.id}, epoch {self.epoch}: {error}") from None


class _Attachments(Struct):
    attachments: dict[str, str] = {}
    _transcript: None = field(default=None, name="transcript")


class _Asking(Placed):
    """A model's input lies in its event, or since 0.3.186 in slices of the sample's pool."""

    input: Raw = Raw()
    input_refs: list[tuple[int, int]] | None = None
    events: "list[_Asking] | None" = None


class _Pool(Struct):
    messages: list[Message] = []


class _Prompts(_Attachments):
    events: list[_Asking] = []
    events_data: _Pool = field(default_factory=_Pool)


def decode_sample(source: bytes, header: Header) -> Sample:
    sample = decode(source, InspectSample, _prepare_sample)
    sample._source = source
    scores = sample.scores
    if _UNNAMED in scores and header.entries:
        scores[header.entries[0].scorer] = scores.pop(_UNNAMED)
    for score in scores.values():
        if score.metadata and score.reason is None:
            reason = score.metadata.get("unscored_reason")
            score.reason = reason if isinstance(reason, str) else None
    output = sample.output
    if output.choices and output.choices[0].stop_reason == "length":
        output.choices[0].stop_reason = "max_tokens"
    if output.completion and not output.completion.startswith(_REFERENCES):
        sample.reply = output.completion  # Every audit asks, and the property's first use is slow.
    return sample


def _prepare(record: dict[str, Any]) -> None:
    upgrade_sample(record)
    keep_known(record)


def _prepare_sample(record: dict[str, Any]) -> None:
    _prepare(record)
    encode_again(record, "output")


def _prepare_prompts(record: dict[str, Any]) -> None:
    _prepare(record)
    encode_again(record, "input")


def upgrade_sample(record: dict[str, Any]) -> None:
    """Rewrite the spellings of Inspect's early versions."""
    score = record.pop("score", None)
    if score is not None and not record.get("scores"):
        record["scores"] = {_UNNAMED: score}
    transcript = record.pop("transcript", None)
    if isinstance(transcript, dict):
        record.update(events=transcript.get("events"), attachments=transcript.get("content"))
    for key in ("input", "messages"):
        messages = record.get(key)
        for message in messages if isinstance(messages, list) else ():
            if isinstance(message, dict) and (error := message.pop("tool_error", None)):
                message["error"] = {"type": "unknown", "message": error}
