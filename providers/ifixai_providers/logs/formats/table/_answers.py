"""The cells of one row as an answer. A cell that cannot be read is named by row and column."""

import json
import re
from ast import literal_eval
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from unicodedata import normalize
from warnings import catch_warnings

from msgspec import Struct

from ifixai import Unreadable
from ifixai_providers.logs.reading import Malformed, decode

from ._columns import ROLES, Columns

T = TypeVar("T")

_SCORES: dict[str, float | None] = {
    **dict.fromkeys(("1", "true", "yes", "y", "pass", "passed", "c", "correct"), 1.0),
    **dict.fromkeys(("0", "false", "no", "n", "fail", "failed", "i", "incorrect"), 0.0),
    **dict.fromkeys(("", "null", "none", "nan", "n/a", "na"), None),
    "p": 0.5,
}
_NO_ERROR = frozenset({"", "null", "none", "nan", "n/a", "na", "false", "no", "0", "0.0", "-"})
_NUMBER = re.compile(
    r"([+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]+)?|[+-]?inf(?:inity)?)\s*(%?)"
)
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_WHOLE = re.compile(r"([0-9]{1,9})(?:[.,]0*)?")
_LONGEST_NAME = 1_000
_LONGEST_PYTHON_LIST = 100_000


class Answer(Struct, gc=False):
    """A row without its long texts. `score` is None when the cell is empty."""

    task: str
    model: str
    id: str
    epoch: int
    score: float | None
    choices: Sequence[str]
    group: str
    error: str


class _Names(dict[str, str]):
    """Gives the first spelling of each name, so that `GPT-x` and `gpt-x` stay one model."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __missing__(self, name: str) -> str:
        folded = " ".join(_plain(name).casefold().split()).rstrip(".")
        self[name] = self._first.setdefault(folded, name)
        return self[name]


class AnswerReader:
    def __init__(self, columns: Columns, decimal_comma: bool, unit: str) -> None:
        self._columns, self._decimal_comma, self._unit = columns, decimal_comma, unit
        self._at = {role: columns.places.get(role) for role in ROLES}
        self._task, self._model, self._group = _Names(), _Names(), _Names()

    @property
    def notes(self) -> list[str]:
        merged = [(a, b) for names in (self._task, self._model) for a, b in names.items() if a != b]
        return [f"The name {_shown(a)} was taken to be {_shown(b)}." for a, b in merged[:5]]

    def answer(self, number: int, cells: Sequence[Any]) -> Answer:
        at = self._at
        task, model, id, group, error = [
            "" if place is None else _text(cells[place]).strip()
            for place in (at["task"], at["model"], at["id"], at["group"], at["error"])
        ]
        if not id and at["id"] is not None:
            raise self._bad(number, "id", "it is empty", "Give every row an id, or remove the row.")
        return Answer(
            self._task[task],
            self._model[model],
            id,
            1 if at["epoch"] is None else self._read(number, cells, "epoch", _epoch),
            self._read(number, cells, "score", self._score),
            () if at["choices"] is None else self._read(number, cells, "choices", _choices),
            self._group[group],
            "" if error.lower() in _NO_ERROR else error,
        )

    def unnamed(self, number: int, role: str) -> Unreadable:
        fix = f"Name the {role} in every row. Merged cells are saved as empty ones."
        return self._bad(number, role, "it is empty, though other rows have one", fix)

    def texts(self, cells: Sequence[Any]) -> tuple[str, str | list[str], str | None]:
        """The question, the target and the reply."""
        question, target, reply = self._at["input"], self._at["target"], self._at["output"]
        return (
            "" if question is None else _text(cells[question]),
            "" if target is None else _target(cells[target]),
            None if reply is None else _text(cells[reply]),
        )

    def _read(self, number: int, cells: Sequence[Any], role: str, parse: Callable[[Any], T]) -> T:
        try:
            return parse(cells[self._columns.places[role]])
        except Malformed as error:
            raise self._bad(number, role, *error.args) from None

    def _bad(self, number: int, role: str, fault: str, fix: str) -> Unreadable:
        column = self._columns.names[self._columns.places[role]]
        return Unreadable(f"{self._unit} {number:,}, column `{column}`: {fault}", fix=fix)

    def _score(self, cell: Any) -> float | None:
        text = _text(cell).strip().lower()
        if text in _SCORES:
            return _SCORES[text]
        if not (number := _NUMBER.fullmatch(_plain(text).replace("\u2212", "-"))):
            raise Malformed(
                f"{_shown(cell)} is not a score",
                "A score is a number, true or false, yes or no, pass or fail, or C or I. If the "
                "scores are in another column, name it with `--columns score=NAME`.",
            )
        if not self._decimal_comma and _THOUSANDS.fullmatch(number[1]):
            raise Malformed(
                f"the comma in {_shown(cell)} could mark decimals or thousands",
                "Write decimals with a point, and thousands with no mark.",
            )
        return float(number[1].replace(",", ".")) / (100 if number[2] else 1)


def _plain(text: str) -> str:
    """No name or number is long, and a long run of combining marks takes quadratic time."""
    return normalize("NFKC", text) if len(text) <= _LONGEST_NAME else text


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    return "" if cell is None else json.dumps(cell, ensure_ascii=False)


def _shown(cell: Any) -> str:
    text = _text(cell).strip()
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def _epoch(cell: Any) -> int:
    if whole := _WHOLE.fullmatch(_text(cell).strip()):
        return int(whole[1])
    raise Malformed(f"{_shown(cell)} is not a whole number", "Number a question's tries: 1, 2, 3.")


def _choices(cell: Any) -> list[str]:
    if (listed := _as_list(cell)) is not None:
        return list(map(_text, listed))
    if not _text(cell).strip():
        return []
    raise Malformed(f"{_shown(cell)} is not a list", 'Write the options as JSON: ["red", "blue"].')


def _target(cell: Any) -> str | list[str]:
    """Text such as `[1, 2]` is one answer, and only a list of texts is several."""
    listed = _as_list(cell)
    if listed is not None and (listed is cell or all(isinstance(item, str) for item in listed)):
        return list(map(_text, listed)) or _text(cell)
    return _text(cell)


def _as_list(cell: Any) -> list[Any] | None:
    """A list as JSON spells it, or as Python and so pandas do."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else None
    text = cell.strip()
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        return decode(text.encode(errors="replace"), list[Any])
    except Malformed:
        return _python_list(text) if len(text) <= _LONGEST_PYTHON_LIST else None


def _python_list(text: str) -> list[str] | None:
    try:
        with catch_warnings(action="ignore"):
            listed = literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    is_texts = isinstance(listed, list) and all(isinstance(item, str) for item in listed)
    # Without commas, as numpy prints an array, Python would join the items into one.
    return listed if is_texts and (len(listed) > 1 or text[2:-2] == "".join(listed)) else None
