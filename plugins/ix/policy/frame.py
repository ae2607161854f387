"""A tool call, and what a condition can see while it judges one."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias
from unicodedata import is_normalized

from ix.policy.errors import ConditionError, OutOfSteps
from ix.unicode import composed

if TYPE_CHECKING:
    from ix.policy.history import History

MOST_STEPS = 1_000_000
CHARACTERS_A_STEP = 256


class Call(NamedTuple):
    """`args` is None when the arguments did not parse. Relative paths are joined to `cwd`.

    `time` is in seconds since 1970. Calls with no recorded time all fall in one window.
    `changed` says that the tool's definition is not one that was accepted. `holder` stands for
    a user that only ignored arguments name: it keeps approvals apart, and no rule reads it.
    """

    tool: str
    args: Mapping[str, Any] | None
    cwd: str | None = None
    session: str | None = None
    user: str | None = None
    time: float = 0
    changed: bool = False
    holder: str | None = None


class Frame:
    """The names that conditions read, and the steps that one decision has left."""

    __slots__ = ("call", "composes", "history", "item", "prev", "saw_other_form", "steps")

    def __init__(self, call: Call, history: "History") -> None:
        self.call = call
        self.history = history
        self.prev = call
        self.item: Any = None
        self.steps = MOST_STEPS
        self.composes = self.saw_other_form = False

    def read(self, text: str) -> str:
        """Text as it is, or in Unicode's composed form while `in_both_forms` tries that."""
        if text.isascii() or is_normalized("NFC", text):
            return text
        self.saw_other_form = True
        return composed("NFC", text) if self.composes else text

    def spend(self, steps: int) -> None:
        """Pay for work before doing it."""
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps


Evaluate: TypeAlias = Callable[[Frame], Any]


def in_both_forms(evaluate: Evaluate) -> Evaluate:
    """An accent is one character or two. macOS takes both for the same name, and Linux does not.

    So an answer that turns on the form is an error: a deny applies, and an allow does not.
    """

    def agreed(frame: Frame) -> Any:
        frame.saw_other_form = False
        answer = evaluate(frame)
        if frame.saw_other_form:
            frame.composes = True
            try:
                if evaluate(frame) != answer:
                    raise ConditionError("the answer depends on the Unicode form of an accent")
            finally:
                frame.composes = False
        return answer

    return agreed
