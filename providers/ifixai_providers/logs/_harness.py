"""What differs between harnesses: what they record, and how to speak to their users."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any


class Has(StrEnum):
    """What a format can record. A check that needs more than a log has is NOT_CHECKED.

    Each value completes the sentence "This format does not record ...".
    """

    INPUT = "the questions"
    TARGET = "the targets"
    REPLY = "the replies"
    PROMPT = "the prompts"
    STOP = "why a reply ended"
    ERRORS = "errors"
    LIMITS = "limits"
    RETRIES = "retries"
    TOOLS = "tool calls"
    EXPLANATIONS = "the reasons for a score"
    MODEL_CALLS = "the calls to a model"
    SERVED = "which model replied"
    SETTINGS = "generation settings"
    STATUS = "how the run ended"
    COUNTS = "how many samples were to run"
    METRICS = "a headline of its own"
    EDITS = "edits made after the run"


@dataclass(frozen=True, slots=True)
class Harness:
    """The program that wrote a log. It travels to workers, so its functions are no lambdas.

    Attributes:
        name: A short name for programs, such as "lm-eval".
        title: The name that people know.
        advice: By check id, what to do about a finding, where the check's own advice does not fit.
        sample: How to find a sample in the files, such as "doc_id {id}".
        places: The files' own name for each field that findings point to, by its first word, such
            as `{"output": "resps"}`. With None, they are as in Inspect.
        metrics: How to recompute a metric of the harness's own from a scorer's values.
    """

    name: str
    title: str
    _: KW_ONLY
    advice: Mapping[str, str] = field(default_factory=dict)
    sample: str = "sample {id}"
    places: Mapping[str, str] | None = field(default_factory=dict)
    metrics: Mapping[str, Callable[[Sequence[Any]], float]] = field(default_factory=dict)

    def where(self, id: str | None, field: str = "") -> str:
        """The place of a sample's field in the files, or without an `id` of a header's field."""
        sample = "" if id is None else self.sample.replace("{id}", id)
        if self.places is None:
            return ".".join(filter(None, (sample, field)))
        first_word = field.replace("[", ".").partition(".")[0]
        own = self.places.get(field) or self.places.get(first_word, "")
        return ", ".join(filter(None, (sample, own)))
