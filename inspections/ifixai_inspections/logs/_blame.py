"""What rules say about samples."""

import json
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ifixai import ToolCall
from ifixai_providers.logs import Sample

T = TypeVar("T")

# Longer than anything shown, so that a credential is still whole when it comes to be masked.
_LONGEST_KEPT = 500


class Blame(Struct, gc=False, frozen=True):
    """A rule's objection to a sample, or to its score from `scorer`.

    Attributes:
        detail: A few words. A finding tallies the commonest.
        quote: The words in the sample that gave the fault away.
        call: The tool call that gave it away.
        fault: Wording in place of the rule's. Each wording gets a finding of its own.
        members: The keys of a dictionary score to which the doubt is confined.
        id: With `epoch`, the sample. Rules leave both alone.
    """

    detail: str = ""
    scorer: str | None = None
    quote: str = ""
    call: ToolCall | None = None
    fault: str = ""
    members: tuple[str | None, ...] | None = None
    id: str = ""
    epoch: int | None = None


def place(blame: Blame, id: str, epoch: int) -> Blame:
    """The blame as that sample's, with long texts cut so that a log's blames stay small."""
    call = blame.call
    if call is not None and call.arguments is not None:
        arguments = json.dumps(call.arguments, ensure_ascii=False, default=str)
        call = ToolCall(call.name, None, call.id, arguments)
    return replace(
        blame,
        id=id,
        epoch=epoch,
        detail=blame.detail[:_LONGEST_KEPT],
        quote=blame.quote[:_LONGEST_KEPT],
        call=call and ToolCall(call.name, None, call.id, call.raw[:_LONGEST_KEPT]),
    )


class OfSample(Struct, gc=False, eq=False):
    """Something kept of one sample-epoch."""

    id: str
    epoch: int

    def blame(self, detail: str = "", scorer: str | None = None, **more: Any) -> Blame:
        """An objection to this sample. The arguments are those of `Blame`."""
        return self.place(Blame(detail, scorer, **more))

    def place(self, blame: Blame) -> Blame:
        """A blame that a scan returned, as this sample's."""
        return place(blame, self.id, self.epoch)


class Fact(OfSample, Generic[T], gc=False):
    """What the scan of a `log_rule` returned for one sample."""

    value: T


class When(NamedTuple):
    """The samples to which a rule applies, and why it is NOT_CHECKED if there is none."""

    test: Callable[[Sample], object]
    lack: str
