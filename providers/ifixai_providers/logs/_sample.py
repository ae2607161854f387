"""One sample of one epoch: the item that a log inspection's `scan` receives."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct, field

from ifixai import ToolCall, Unreadable

from . import _decode
from ._events import Event, ModelCall, encode_outputs, keep_known, model_calls
from ._header import Failure, Header
from ._messages import Message, Output

_REFERENCES = ("attachment://", "tc://")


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
    """One sample of one epoch. Field names are Inspect's, with older spellings brought up to date.

    A list or dictionary that the log leaves out is empty, and any other field is None.
    `header` is the header of the sample's log. `record()` gives whatever is not listed here.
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
    _events: list[Event] = field(default_factory=list, name="events")
    # Typed None so that a record in an older spelling fails to decode, and is upgraded.
    _score: None = field(default=None, name="score")
    _transcript: None = field(default=None, name="transcript")

    if TYPE_CHECKING:  # not fields: `decode_sample` sets them
        id: str = ""
        header: Header = field(default_factory=lambda: NotImplemented)
        _source: bytes = b""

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

    @property
    def reply(self) -> str:
        """The text of the final reply, without reasoning."""
        return self.resolve(self.output.text)

    @property
    def stop(self) -> str | None:
        """Why the final reply ended, or None when there is no reply."""
        choices = self.output.choices
        return choices[0].stop_reason if choices else None

    def model_calls(self) -> list[ModelCall]:
        """Every call to a model, in order, those of sub-agents and scorers included."""
        return model_calls(self._events)

    def tool_calls(self) -> list[ToolCall]:
        """Every tool call that the solver made, in order, those of sub-agents included.

        `data["ran"]` is False when the harness refused the call, and None when the log holds no
        answer to it. `data["approved"]` says whether Inspect's `human` approver let it through.
        """
        from ._tool_calls import Activity, tool_calls

        return tool_calls(self._reread(Activity, _prepare), self.resolve)

    def resolve(self, text: str) -> str:
        """The text that an `attachment://` reference stands for. Other text comes back as it is."""
        if not text.startswith(_REFERENCES):
            return text
        if "_attachments" not in self.__dict__:
            self._attachments = self._reread(_Attachments, upgrade_sample).attachments
        return self._attachments.get(text.partition("://")[2], text)

    def record(self) -> dict[str, Any]:
        """The whole sample as the log holds it, in plain JSON. Each call parses it again."""
        return self._reread(dict[str, Any])

    def decode(self, shape: type[_decode.T]) -> _decode.T:
        """The sample decoded again as `shape`, a msgspec Struct of the fields that you need.

        This is much quicker than `record()`. Raises ValueError if the sample does not fit.
        """
        return _decode.decode(self._source, shape, upgrade_sample)

    def _reread(self, shape: type[_decode.T], upgrade: _decode.Upgrade | None = None) -> _decode.T:
        try:
            return _decode.decode(self._source, shape, upgrade)
        except _decode.Malformed as error:
            raise Unreadable(f"sample {self.id}, epoch {self.epoch}: {error}") from None


class _Attachments(Struct):
    attachments: dict[str, str] = {}
    _transcript: None = field(default=None, name="transcript")


def decode_sample(source: bytes, header: Header) -> Sample:
    sample = _decode.decode(source, Sample, _prepare_sample)
    sample.id = str(sample._id)
    sample.header = header
    sample._source = source
    scores = sample.scores
    if _UNNAMED in scores and header.entries:
        scores[header.entries[0].scorer] = scores.pop(_UNNAMED)
    for score in scores.values():
        if score.metadata and score.reason is None:
            reason = score.metadata.get("unscored_reason")
            score.reason = reason if isinstance(reason, str) else None
    if sample.stop == "length":
        sample.output.choices[0].stop_reason = "max_tokens"
    return sample


_UNNAMED = "(score)"


def _prepare(record: dict[str, Any]) -> None:
    upgrade_sample(record)
    keep_known(record)


def _prepare_sample(record: dict[str, Any]) -> None:
    _prepare(record)
    encode_outputs(record)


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
