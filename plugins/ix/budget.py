"""What one run may spend."""

from typing import Any

from ix import limits
from ix.errors import StatementError
from ix.values import size


class Budget:
    """Counts steps of work, and the characters held in variables, memory and records."""

    def __init__(self) -> None:
        self._steps = 0
        self._text = 0

    def work(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.RUN_STEPS:
            raise StatementError(f"a run may take at most {limits.RUN_STEPS:,} evaluation steps")

    def handle(self, value: Any) -> Any:
        """Pay for one operation on a value. A large one takes longer, so it counts for more."""
        self.work(1 + (len(value) // 1024 if isinstance(value, str) else size(value) // 16))
        return value

    def hold(self, characters: int) -> None:
        """Account for text that is kept; a negative count gives it back."""
        if self._text + characters > limits.RUN_TEXT:
            most = f"{limits.RUN_TEXT // 2**20} Mi characters"
            raise StatementError(f"a run may store and record at most {most} of text")
        self._text += characters

    def set_aside(self, value: Any) -> int:
        """Hold an operand while the next is worked out. Gives how much to give back."""
        if not isinstance(value, str | list):
            return 0
        self.hold(characters := size(value))
        return characters

    def store(self, names: dict[str, Any], name: str, value: Any) -> None:
        self.hold(size(value) - (size(names[name]) if name in names else 0))
        names[name] = value
