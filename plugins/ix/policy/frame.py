"""A tool call, and what a condition can see while it judges one."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ix.policy.errors import OutOfSteps

if TYPE_CHECKING:
    from ix.policy.history import History

MOST_STEPS = 1_000_000
CHARACTERS_A_STEP = 256


class Call(NamedTuple):
    """`args` is None when the arguments did not parse. Relative paths are joined to `cwd`."""

    tool: str
    args: Mapping[str, Any] | None
    cwd: str | None = None


class Frame:
    """The names that conditions read, and the steps that one decision has left."""

    __slots__ = ("call", "history", "item", "prev", "steps")

    def __init__(self, call: Call, history: "History") -> None:
        self.call = call
        self.history = history
        self.prev = call
        self.item: Any = None
        self.steps = MOST_STEPS

    def spend(self, steps: int) -> None:
        """Pay for work before doing it."""
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps


Evaluate: TypeAlias = Callable[[Frame], Any]
