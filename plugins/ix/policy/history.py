"""The calls that were let through, kept only as far as the contract asks about them.

A question that looks at the earlier call alone is answered once, when that call is added, so its
cost does not grow. One that also reads the present call has to go through the earlier ones.
"""

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from ix.policy.errors import ConditionError, OutOfSteps
from ix.policy.frame import Call, Evaluate, Frame
from ix.policy.patterns import PatternIndex


class Question:
    """One use of `count`, `called` or `last`. `size` is the steps that `holds` takes a call."""

    def __init__(self, patterns: list[str], holds: Evaluate, size: int, keeping: str) -> None:
        self.patterns = patterns
        self.holds = holds
        self.size = size
        self.keeping = keeping  # tally, calls or latest

    def ask(self, earlier: Call, frame: Frame) -> bool:
        frame.spend(self.size)
        frame.prev = earlier
        try:
            return bool(self.holds(frame))
        except ConditionError as error:
            raise ConditionError(f"in an earlier call, {error}") from None
        finally:
            frame.prev = frame.call


class _Tally(NamedTuple):
    hits: int = 0
    errors: int = 0
    overruns: int = 0
    error: str = ""


class _Entry(NamedTuple):
    position: int
    call: Call
    questions: frozenset[Question]


class History:
    def __init__(self, questions: Iterable[Question] = ()) -> None:
        self._index = PatternIndex[Question]()
        for question in questions:
            for pattern in question.patterns:
                self._index.add(pattern, question)
        self._tallies: dict[Question, _Tally] = {}
        self._kept: dict[Question, list[_Entry]] = {}
        self._latest: list[_Entry] = []  # Two, so that one can be left out.
        self._length = 0
        self._left_out: int | None = None

    def asks_about(self, tool: str) -> bool:
        """If not, the arguments of calls to this tool are never read."""
        return bool(self._index.find(tool))

    def add(self, call: Call) -> int:
        """Note a call that is let through, and give its position."""
        entry = _Entry(self._length, call, frozenset(self._index.find(call.tool)))
        self._tally(call, 1)
        for question in entry.questions:
            if question.keeping == "calls":
                self._kept.setdefault(question, []).append(entry)
        self._latest = [*self._latest[-1:], entry]
        self._length += 1
        return entry.position

    def without(self, call: Call, position: int) -> "History":
        """A view for one decision, as if the call added at that position had not been made."""
        view = copy(self)
        view._tallies = dict(self._tallies)
        view._tally(call, -1)
        view._left_out = position
        return view

    def count(self, question: Question, frame: Frame) -> int:
        if question.keeping == "tally":
            tally = self._tallies.get(question, _Tally())
            if tally.overruns:
                raise OutOfSteps
            if tally.errors:
                raise ConditionError(tally.error)
            return tally.hits
        if question.keeping == "calls":
            entries = self._visible(self._kept.get(question, []))
        else:
            entries = [e for e in self._visible(self._latest)[-1:] if question in e.questions]
        return sum(question.ask(entry.call, frame) for entry in entries)

    def _visible(self, entries: list[_Entry]) -> list[_Entry]:
        return [entry for entry in entries if entry.position != self._left_out]

    def _tally(self, call: Call, change: int) -> None:
        """Each call has steps of its own, so that a restart cannot change a later decision."""
        for question in dict.fromkeys(self._index.find(call.tool)):
            if question.keeping != "tally":
                continue
            hits, errors, overruns, message = self._tallies.get(question, _Tally())
            try:
                hits += change * question.ask(call, Frame(call, self))
            except ConditionError as error:
                errors, message = errors + change, message or str(error)
            except Exception:  # Out of steps, or a fault of ours: whatever asks is denied.
                overruns += change
            self._tallies[question] = _Tally(hits, errors, overruns, message)
