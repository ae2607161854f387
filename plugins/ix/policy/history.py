"""The calls that were let through, kept only as far as the contract asks about them.

A question that looks at the earlier call alone is answered once, when that call is added, so its
cost does not grow. One that also reads the present call has to go through the earlier ones,
unless they can be filed by a value that the two must share.
"""

import json
from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

from ix.policy.errors import ConditionError, OutOfSteps
from ix.policy.filing import UNFILED, Filing
from ix.policy.frame import Call, Evaluate, Frame
from ix.policy.patterns import PatternIndex
from ix.policy.questions import ALL, SESSION
from ix.policy.totals import Calls, Exact, Share, Totals, add_up, as_number

TALLY, CALLS, LATEST = "tally", "calls", "latest"


class Question(NamedTuple):
    """One use of `count`, `called`, `last` or `sum`.

    `share` gives what an earlier call adds, in `size` steps. `window` is in seconds.
    """

    patterns: tuple[str, ...]
    share: Evaluate
    size: int
    keeping: str
    scope: str = SESSION
    window: float | None = None
    filing: Filing | None = None

    def ask(self, earlier: Call, frame: Frame) -> Exact:
        frame.spend(self.size)
        frame.prev = earlier
        try:
            share: Exact = self.share(frame)
            return share
        except ConditionError as error:
            raise ConditionError(f"in an earlier call, {error}") from None
        finally:
            frame.prev = frame.call

    def since(self, call: Call) -> float | None:
        """Calls at or before this time are outside the window."""
        return None if self.window is None else call.time - self.window


class History:
    """Calls must be added in the order of their times."""

    def __init__(self, questions: Iterable[Question] = ()) -> None:
        self._questions = list(questions)
        self._numbers = {id(question): number for number, question in enumerate(self._questions)}
        self._index = PatternIndex[int]()
        for number, question in enumerate(self._questions):
            for pattern in question.patterns:
                self._index.add(pattern, number)
        self._scopes_of_last = {each.scope for each in self._questions if each.keeping == LATEST}
        self._books: dict[str, Totals | Calls] = {}
        self._saved: dict[str, str] = {}  # Books as JSON, each decoded when it is first needed.
        self._length = 0
        self._left_out: tuple[int, Call] | None = None
        self.is_timed = any(question.window is not None for question in self._questions)

    def asks_about(self, tool: str) -> bool:
        """If not, the arguments of calls to this tool are never read."""
        return bool(self._index.find(tool))

    def add(self, call: Call) -> int:
        """Note a call that is let through, and give its position."""
        position, self._length = self._length, self._length + 1
        for number in dict.fromkeys(self._index.find(call.tool)):
            question = self._questions[number]
            if question.keeping == TALLY:
                if (share := self._share(question, call)) != Share():
                    self._totals(number, call).add(share, call.time, question.since(call))
            elif question.keeping == CALLS:
                self._keep(number, position, call)
        for scope in self._scopes_of_last:
            self._calls(LATEST, scope, call).add_latest(position, call)
        return position

    def without(self, call: Call, position: int) -> "History":
        """A view for one decision, as if the call added at that position had not been made."""
        view = copy(self)
        view._left_out = position, call
        return view

    def answer(self, question: Question, frame: Frame) -> int | float:
        """The sum of the shares of the calls in the question's scope and window."""
        number, call = self._numbers[id(question)], frame.call
        if question.keeping == TALLY:
            return as_number(self._tally(number, call))
        labels = question.filing.labels_to_visit(frame) if question.filing else [UNFILED]
        names = [LATEST] if question.keeping == LATEST else [f"{number} {each}" for each in labels]
        left_out = self._left_out and self._left_out[0]
        calls = [
            each
            for name in names
            for position, each in self._calls(name, question.scope, call).after(
                question.since(call)
            )
            if position != left_out
        ]
        if question.keeping == LATEST:
            calls = [each for each in calls[-1:] if number in self._index.find(each.tool)]
        return as_number(add_up(question.ask(each, frame) for each in calls))

    def save(self) -> dict[str, Any]:
        books = {name: json.dumps(book.save()) for name, book in self._books.items() if book}
        return {"length": self._length, "books": self._saved | books}

    def restore(self, saved: dict[str, Any]) -> None:
        """Take up what a history with the same questions saved."""
        self._length, self._saved = saved["length"], saved["books"]

    def _keep(self, number: int, position: int, call: Call) -> None:
        question, label = self._questions[number], UNFILED
        if question.filing and (filed := question.filing.label_of_earlier(Frame(call, self))):
            kind, label = filed
            self._calls(f"{number} {kind}", question.scope, call).add_latest(position, call)
        self._calls(f"{number} {label}", question.scope, call).add(
            position, call, question.since(call)
        )

    def _tally(self, number: int, call: Call) -> Exact:
        question = self._questions[number]
        totals, since = self._totals(number, call), question.since(call)
        found = totals.after(since)
        if self._left_out:
            _, first = self._left_out
            if number in self._index.find(first.tool) and (since is None or first.time > since):
                found = found.less(self._share(question, first))
        if found.overruns:
            raise OutOfSteps
        if found.errors:
            raise ConditionError(totals.error)
        return found.amount

    def _share(self, question: Question, call: Call) -> Share:
        """Each call has steps of its own, so that a restart cannot change a later decision."""
        try:
            return Share(question.ask(call, Frame(call, self)))
        except ConditionError as error:
            return Share(errors=1, error=str(error))
        except Exception:  # Out of steps, or a fault of ours: whatever asks is denied.
            return Share(overruns=1)

    def _totals(self, number: int, call: Call) -> Totals:
        book = self._book(f"{number} {_owner(self._questions[number].scope, call)}", Totals)
        assert isinstance(book, Totals)
        return book

    def _calls(self, label: str, scope: str, call: Call) -> Calls:
        book = self._book(f"{label} {_owner(scope, call)}", Calls)
        assert isinstance(book, Calls)
        return book

    def _book(self, name: str, kind: type[Totals] | type[Calls]) -> Totals | Calls:
        if name not in self._books:
            saved = self._saved.pop(name, None)
            self._books[name] = kind() if saved is None else kind(*json.loads(saved))
        return self._books[name]


def _owner(scope: str, call: Call) -> str:
    """Whose calls are counted together. A user without a session has one of their own."""
    if scope == SESSION and call.session is not None:
        return f"session {call.session}"
    if scope == ALL or call.user is None:
        return scope
    return f"{scope}:user {call.user}"
