"""HELM's records, as far as they are read. The arguments of scenarios and metrics are not."""

from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs.formats._agents import ChatMessage, Count
from ifixai_providers.logs.reading import Incidental


class Adapter(Struct, Incidental):
    method: str = ""
    model: str = ""
    max_eval_instances: Count | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    stop_sequences: list[str] = []
    output_mapping_pattern: str | None = None


class Spec(Struct):
    name: str = ""
    adapter_spec: Adapter = field(default_factory=Adapter)


class _Text(Struct):
    text: str = ""
    messages: list[ChatMessage] = []


class _Reference(Struct):
    output: _Text | str = ""
    tags: list[str] = []

    @property
    def text(self) -> str:
        return self.output if isinstance(self.output, str) else self.output.text


class _InSplit(Struct, kw_only=True):
    split: str = ""
    sub_split: str = ""
    perturbation: Any = None

    @property
    def part(self) -> str:
        """Each split, and each sub-split of it, is scored apart."""
        return "/".join(filter(None, (self.split, self.sub_split)))


class Identity(_InSplit):
    id: str


class Placed(Struct):
    """As much of a request's state as tells which sample it belongs to."""

    instance: Identity
    train_trial_index: Count = 0


class _Instance(Identity):
    input: _Text | str = ""
    references: list[_Reference] = []


class _Media(Struct):
    text: str | None = None
    content_type: str = ""
    location: str | None = None


class _Multimedia(Struct):
    media_objects: list[_Media] = []


class _Request(Struct):
    prompt: str = ""
    messages: list[ChatMessage] = []
    multimodal_prompt: _Multimedia | None = None
    max_tokens: int | None = None


class _Ending(Struct):
    reason: str | None = None


class _Token(Struct):
    pass


class Completion(Struct):
    text: str = ""
    logprob: float = 0.0
    tokens: list[_Token | str] = []
    finish_reason: _Ending | str | None = None


class _Result(Struct):
    success: bool = True
    error: str | None = None
    completions: list[Completion] = []


class State(Struct):
    instance: _Instance
    request: _Request = field(default_factory=_Request)
    result: _Result | None = None
    output_mapping: dict[str, str] | None = None
    prompt_truncated: bool = False


class _Name(_InSplit):
    name: str


class Stat(Struct):
    name: _Name
    count: Count = 0
    mean: float | None = None


class InstanceStats(Struct):
    instance_id: str
    train_trial_index: Count = 0
    perturbation: Any = None
    stats: list[Stat] = []


class Prediction(Struct):
    """What `helm-summarize` keeps of an instance's trial for HELM's web pages."""

    instance_id: str
    train_trial_index: Count = 0
    perturbation: Any = None
    stats: dict[str, float] = {}
