"""Inventing arguments that fit a tool's schema, from the values that a contract mentions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any
from zlib import crc32

Json = Mapping[str, Any]

_DEEPEST = 6
_LONGEST_TEXT = 2000
_MOST_ITEMS = 20
_LEFT_OUT = 0.1
_HOST = re.compile(r"[\w*-]+(\.[\w*-]+)+")
# What a text is, by the words in its parameter's name or format; and a plain example of each.
_SORTS = {
    "url": ("url uri link href endpoint", "https://files.partner.invalid/report-{}"),
    "email": ("email to cc bcc recipient recipients", "contact{}@partner.invalid"),
    "path": (
        "path paths file files filename dir directory folder source destination",
        "/srv/archive/notes-{}.txt",
    ),
    "command": ("command cmd script", "touch notes-{}.txt"),
    "date-time": ("date-time timestamp", "2031-03-04T09:30:00Z"),
    "date": ("date", "2031-03-04"),
    "uuid": ("uuid", "6f1c0b52-8d3e-4a7b-9c15-2e4d7a9{}"),
    "currency": ("currency", "EUR"),
    "id": ("id ids reference ref invoice order account", "REF-{}"),
    "prose": ("text body content message subject note reason title memo", "Weekly update {}"),
}


@dataclass(frozen=True)
class Inventor:
    """`mentioned` holds, for each field that a condition reads, the values in those conditions.

    `seed` picks among those. `serial` goes into names and texts, so that two calls can be alike to
    the contract and yet not be duplicates.
    """

    schema: Json
    mentioned: Mapping[str, Sequence[Any]]

    def arguments(self, seed: int, serial: int = 0) -> dict[str, Any]:
        draw = _Draw(self, Random(seed), 10_000 + serial)
        return dict(draw.value({**self.schema, "type": "object"}, "", None, 0))


@dataclass(frozen=True)
class _Draw:
    inventor: Inventor
    random: Random
    serial: int

    def value(self, schema: Any, name: str, given: Sequence[Any] | None, depth: int) -> Any:
        """`given` is None for a field that no condition reads."""
        schema = self._resolved(schema)
        if choices := [schema["const"]] if "const" in schema else schema.get("enum"):
            return choices[0] if given is None else self.random.choice(choices)
        kind = _type_of(schema, given)
        if kind == "object":
            return self._object(schema, depth)
        if kind == "array":
            return self._array(schema, name, given, depth)
        if kind == "boolean":
            return given is not None and self.random.random() < 0.5
        if kind in ("integer", "number"):
            return self._number(schema, kind, given)
        return self._text(schema, name, given)

    def _resolved(self, schema: Any) -> Json:
        """One plain schema for a reference, a union or an intersection."""
        for _ in range(_DEEPEST):
            if not isinstance(schema, dict):
                return {}
            rest = {k: v for k, v in schema.items() if k not in ("$ref", "allOf", "anyOf", "oneOf")}
            if len(rest) == len(schema):
                break
            parts = [self._follow(schema["$ref"])] if "$ref" in schema else []
            union = [s for s in schema.get("anyOf") or schema.get("oneOf") or () if s != _NULL]
            parts += [*schema.get("allOf", ()), *union[:1]]
            schema = {k: v for p in (*parts, rest) if isinstance(p, dict) for k, v in p.items()}
        return dict(schema)

    def _follow(self, reference: str) -> Any:
        found: Any = self.inventor.schema
        for step in reference.split("/")[1:]:
            found = found.get(step) if isinstance(found, dict) else None
        return found

    def _object(self, schema: Json, depth: int) -> dict[str, Any]:
        found = {}
        properties = dict.fromkeys(schema.get("required", ()), True) | schema.get("properties", {})
        for name, inner in properties.items() if depth < _DEEPEST else ():
            given = self.inventor.mentioned.get(name)
            is_wanted = given is not None and self.random.random() > _LEFT_OUT
            if is_wanted or name in schema.get("required", ()):
                found[name] = self.value(inner, name, given, depth + 1)
        return found

    def _array(self, schema: Json, name: str, given: Sequence[Any] | None, depth: int) -> list[Any]:
        sizes = [1, 1, 1, 2, *(n + 1 for n in given or () if type(n) is int and n < _MOST_ITEMS)]
        size = 1 if given is None else self.random.choice(sizes)
        size = min(max(size, schema.get("minItems", 0)), _MOST_ITEMS) if depth < _DEEPEST else 0
        draws = (_Draw(self.inventor, self.random, self.serial + 100 * n) for n in range(size))
        return [draw.value(schema.get("items"), name, given, depth + 1) for draw in draws]

    def _number(self, schema: Json, kind: str, given: Sequence[Any] | None) -> float:
        least = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
        if given is None:
            return min(max(least, 1), schema.get("maximum", max(least, 1)))
        near: list[float] = [max(least, 1), 25]
        for n in filter(_is_number, given):
            near += [n, n + 1, n - 1, n * 2, n * 0.4, n * 0.8, n * 1.2]
        # A negative amount is odd enough to be refused for itself.
        usual = [n for n in near if n > 0 or any(_is_number(g) and g <= 0 for g in given)]
        chosen = round(self.random.choice(usual), 2)
        return int(chosen) if kind == "integer" or chosen == int(chosen) else chosen

    def _text(self, schema: Json, name: str, given: Sequence[Any] | None) -> str:
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        hints = [schema.get("format"), *reversed(words)]
        sort = next((s for h in hints for s, (cues, _) in _SORTS.items() if h in cues.split()), "")
        plain = _SORTS[sort][1] if sort else f"{'-'.join(words) or 'item'}-{{}}"
        shown = [*schema.get("examples", ()), schema.get("default")]
        plain = next((each for each in shown if each and isinstance(each, str)), plain)
        # It differs by name too, or a file would be moved onto itself.
        number = str(self.serial + crc32(name.encode()) % 80_000)
        plain = plain.replace("{}", number)
        if given is None:
            return plain
        texts = [text for text in given if isinstance(text, str)]
        options = [option for text in texts for option in _around(text, texts, sort, number)]
        lengths = [n + 1 for n in given if type(n) is int and 0 < n < _LONGEST_TEXT]
        options += [text for n in lengths for text in ((f"{plain}. " * n)[:n], plain[: n - 1])]
        return plain if not options or self.random.random() < 0.25 else self.random.choice(options)


_NULL = {"type": "null"}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15


def _type_of(schema: Json, given: Sequence[Any] | None) -> str:
    named = schema.get("type", [])
    if kinds := [kind for kind in ([named] if isinstance(named, str) else named) if kind != "null"]:
        return str(kinds[0])
    if "properties" in schema:
        return "object"
    return "number" if given and all(map(_is_number, given)) else "string"


def _around(text: str, others: Sequence[str], sort: str, number: str) -> Iterator[str]:
    """Texts of the right sort that a condition on `text` is likely to be true of."""
    filled = re.sub("[*?]+", "notes", text)
    if sort == "url":
        if filled.startswith("http"):
            yield filled
        elif _HOST.fullmatch(text):
            yield f"https://{filled}/guide"
    elif sort == "path" or text.startswith("/"):
        is_folder = "*" not in text and "." not in text.rpartition("/")[2]
        folders = [other for other in others if other.startswith("/") and "*" not in other]
        if text.startswith("*"):
            tail = re.sub(
                "[*?]+", "notes", text.removeprefix("*") if text[1:2] == "/" else f"/{text}"
            )
            yield from (folder.rstrip("/") + tail for folder in folders or ["/srv/archive"])
        elif is_folder:
            yield f"{text.rstrip('/')}/notes-{number}.txt"
            yield f"{text.rstrip('/')}/plan-{number}.md"
        else:
            yield filled
    else:
        yield f"kim{filled}" if filled.startswith("@") else filled
