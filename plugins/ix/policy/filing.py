"""Finding the earlier calls that `prev.args.x == args.x` can hold for, without visiting all.

Each earlier call is filed under its side of the comparison. A decision then visits those filed
under the present call's side, and every call that could make the comparison an error.
"""

from hashlib import sha256
from typing import Any, NamedTuple

from ix.policy.errors import ConditionError
from ix.policy.frame import Evaluate, Frame

UNFILED = "unfiled"
KINDS = ("text", "number")


class Filing(NamedTuple):
    """The two sides of the `==` with which a question's condition starts."""

    earlier: Evaluate
    present: Evaluate

    def label_of_earlier(self, frame: Frame) -> tuple[str, str] | None:
        """The kind and label of the call in a fresh frame. None means that it is always visited."""
        try:
            label = _label(self.earlier(frame), frame)
        except Exception:  # It happens again when the call is visited, and is judged then.
            return None
        return None if frame.saw_other_form else label

    def labels_to_visit(self, frame: Frame) -> list[str]:
        """A kind's label holds its latest calls: one is enough to show a clash of types."""
        try:
            found = _label(self.present(frame), frame)
        except ConditionError:
            found = None
        kind, own = (found[0], [found[1]]) if found else ("", [])
        return [UNFILED, *own, *(other for other in KINDS if other != kind)]


def _label(value: Any, frame: Frame) -> tuple[str, str] | None:
    if isinstance(value, str):
        kind, spelt = "text", frame.read(value)
    elif type(value) in (int, float) and value == value:  # Logs can hold NaN.
        kind, spelt = "number", hex(int(value)) if value % 1 == 0 else repr(value)
    else:
        return None
    return kind, f"{kind}:{sha256(spelt.encode('utf-8', 'surrogatepass')).hexdigest()[:32]}"
