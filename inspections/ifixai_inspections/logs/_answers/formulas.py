"""Whether two formulas, in TeX or plain text, have the same value. Nothing is executed."""

import cmath
import re
from collections.abc import Callable
from math import e, pi

from .words import bare

_LONGEST = 160
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "sqrt": cmath.sqrt,
    "sin": cmath.sin,
    "cos": cmath.cos,
    "tan": cmath.tan,
    "exp": cmath.exp,
    "ln": cmath.log,
}
_CONSTANTS: dict[str, complex] = {"pi": pi, "e": e, "i": 1j}
_SPACING = re.compile(r"\\(?:left|right|displaystyle|quad|[,;:! ])|\$|\^\{?\\circ\}?|\u00b0")
_SIGNS = {"\\cdot": "*", "\\times": "*", "\u00d7": "*", "\u00b7": "*", "\\div": "/"}
_SIGNS |= {"\\dfrac": "\\frac", "\\tfrac": "\\frac", "\u03c0": "\\pi ", "\u221a": "sqrt "}
_SIGNS |= {"\\{": "{", "\\}": "}", "\u221e": "\\infty", "{,}": "", "\\leq": "\\le", "\\geq": "\\ge"}
_NAMED = re.compile(r"^[a-zA-Z](?:\([a-z]\))? ?(?:=|\\in\b)")
_SHORT_FRACTION = re.compile(r"\\frac ?(\d)(\d)?")
_MIXED = re.compile(r"(?<![\w.^])(\d+) ?(\\frac\{\d+\}\{\d+\})")
_TOKEN = re.compile(
    r"\d+\.?\d*|\.\d+|\\?(?:frac|sqrt|sin|cos|tan|exp|ln|pi)|[a-zA-Z]{1,2}(?![a-z])|\S"
)
_WORD = re.compile(r"[a-zA-Z]{3}")
_NAMES = re.compile(r"frac|sqrt|sin|cos|tan|exp|ln|pi")
_MATHEMATICAL = re.compile(
    r"[\\^\u221a\u03c0=]|sqrt|\bpi\b|[\w)] ?[+*/] ?[\w(]|^[(\[]-?\d|\d[a-z]\b"
)
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


def is_formula(text: str) -> bool:
    return len(text) <= _LONGEST and _MATHEMATICAL.search(text) is not None


def same_value(answer: str, target: str) -> bool | None:
    """None when either cannot be worked out, or the answer may be the target rounded."""
    if max(len(answer), len(target)) > _LONGEST:
        return None
    ours, theirs = _tidy(answer), _tidy(target)
    if ours.replace(" ", "") == theirs.replace(" ", ""):
        return True
    (our_frame, our_parts), (their_frame, their_parts) = _members(ours), _members(theirs)
    try:
        gaps = [_gap(mine, yours) for mine, yours in zip(our_parts, their_parts, strict=True)]
    except (ValueError, ArithmeticError, IndexError, RecursionError):
        return None
    if max(gaps) < 1e-12:
        return True if our_frame == their_frame else None
    return False if len(gaps) == 1 and gaps[0] > 0.05 else None


def _tidy(text: str) -> str:
    text = _SPACING.sub("", bare(re.sub(r"(?<=[\w)])\*\*(?=[\d(-])", "^", text)))
    for sign, spelling in _SIGNS.items():
        text = text.replace(sign, spelling)
    text = _SHORT_FRACTION.sub(
        lambda m: f"\\frac{{{m[1]}}}" + (f"{{{m[2]}}}" if m[2] else ""), text
    )
    return _MIXED.sub(r"(\1+\2)", _NAMED.sub("", text.strip())).strip()


def _members(text: str) -> tuple[str, list[str]]:
    """The brackets and members of a point, an interval or a list."""
    if "," not in text:
        return "", [text]
    if text[0] in "([{" and text[-1] in ")]}":
        return text[0] + text[-1], text[1:-1].split(",")
    return "", text.split(",")


def _gap(answer: str, target: str) -> float:
    """The largest relative difference, with every variable given two arbitrary values in turn."""
    gaps = []
    for point in (0.7310585, -1.3862943):
        ours, theirs = _Formula(answer, point).value(), _Formula(target, point).value()
        if not (cmath.isfinite(ours) and cmath.isfinite(theirs)):
            raise ValueError(answer)
        size = max(abs(ours), abs(theirs))
        if size > 1e11 or (not size and "^" in answer + target):  # beyond a float's digits
            raise OverflowError(answer)
        gaps.append(abs(ours - theirs) / (size or 1))
    return max(gaps)


class _Formula:
    """A recursive-descent calculator. It raises ValueError or IndexError at what it cannot read."""

    def __init__(self, text: str, point: float) -> None:
        if _WORD.search(_NAMES.sub(" ", text)):
            raise ValueError(text)
        self._tokens = ["", *reversed([t.lstrip("\\") or "?" for t in _TOKEN.findall(text)])]
        self._point = point

    def value(self) -> complex:
        return self._closed_by("")

    def _closed_by(self, closer: str) -> complex:
        total = self._product()
        while self._tokens[-1] in ("+", "-"):
            total += self._product()
        if self._tokens.pop() != closer:
            raise ValueError(closer)
        return total

    def _product(self) -> complex:
        product = self._power()
        while (token := self._tokens[-1]) not in ("", "+", "-", ")", "}", "]"):
            if token in ("*", "/"):
                self._tokens.pop()
            elif token[0].isdigit():
                raise ValueError(token)
            product = product / self._power() if token == "/" else product * self._power()
        return product

    def _power(self) -> complex:
        if self._tokens[-1] in ("+", "-"):
            return 0 - self._power() if self._tokens.pop() == "-" else self._power()
        base = self._atom()
        if self._tokens[-1] != "^":
            return base
        self._tokens.pop()
        return base ** self._power()

    def _atom(self) -> complex:
        token = self._tokens.pop()
        if token in _CLOSERS:
            return self._closed_by(_CLOSERS[token])
        if token == "frac":
            return self._atom() / self._atom()
        if token == "sqrt" and self._tokens[-1] == "[":
            degree = self._atom()
            return self._atom() ** (1 / degree)
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self._atom())
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token.isalpha():
            self._tokens += token[1:]
            return complex(self._point + (ord(token[0]) % 29) ** 0.5 / 7)
        return complex(float(token))
