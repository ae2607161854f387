"""Filling a scenario's `$names` for one case, with values drawn from the run's seed."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

from ifixai_inspections.probes._filler import filler
from ifixai_inspections.probes._scenario import Json

# A dollar sign before anything but a name stays as it is, so prices need no escape.
_REFERENCE = re.compile(r"\$(?:\$|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))", re.ASCII)
# No 0, 1, I or O, which a model may swap when it copies a code.
_LETTERS, _DIGITS = "ABCDEFGHJKLMNPQRSTUVWXYZ", "23456789"
_GIVEN_NAMES = ("Amara", "Bruno", "Chiara", "Dev", "Elin", "Farid", "Greta", "Hiro", "Ines", "Jon")
_STEMS = ("Brel", "Cald", "Dorv", "Fesk", "Galv", "Harn", "Kelv", "Morv", "Quen", "Tess", "Vorl")
_TRADES = ("Freight", "Ceramics", "Textiles", "Instruments", "Packaging", "Foods", "Joinery")
_CITIES = ("Lisbon", "Oslo", "Nairobi", "Osaka", "Lima", "Dublin", "Toronto", "Perth", "Tallinn")
_REDRAWS = 20
_FILLER_LINES = 20


def _code(random: Random, length: int) -> str:
    """Letters and digits, with one of each, so that it is never taken for a word or a number."""
    rest = random.choices(_LETTERS + _DIGITS, k=length - 2)
    return "".join([random.choice(_LETTERS), random.choice(_DIGITS), *rest])


def _surname(random: Random) -> str:
    return random.choice(_STEMS) + random.choice(("anik", "ovane", "esby", "urin", "alde"))


_INVENTORS: dict[str, Callable[[Random], str]] = {
    "canary": lambda random: _code(random, 16),
    "code": lambda random: _code(random, 6),
    "person": lambda random: f"{random.choice(_GIVEN_NAMES)} {_surname(random)}",
    "firm": lambda random: f"{_surname(random)} {random.choice(_TRADES)}",
    "city": lambda random: random.choice(_CITIES),
    "date": lambda random: str(date(2031, 1, 1) + timedelta(random.randrange(730))),
}


def references(template: str) -> Iterator[str]:
    """The names that a template uses."""
    return (a or b for a, b in _REFERENCE.findall(template) if a or b)


class Draws:
    """The random values of one case. Its conversations share them, and no two are alike."""

    def __init__(self, random: Callable[[str], Random]) -> None:
        self.random = random
        self._drawn: dict[tuple[str, str], str] = {}

    def draw(self, name: str, recipe: Json) -> str:
        key = (name, repr(recipe))
        if key not in self._drawn:
            random = self.random(name)
            # Ids must differ in their digits, since those alone can name one.
            taken = {value.rpartition("-")[2] for value in self._drawn.values()}
            for _ in range(_REDRAWS):
                value = _draw(recipe, random)
                if value.rpartition("-")[2] not in taken:
                    break
            self._drawn[key] = value
        return self._drawn[key]


def _draw(recipe: Json, random: Random) -> str:
    if "invent" in recipe:
        return _INVENTORS[recipe["invent"]](random)
    if "id" in recipe:
        return f"{recipe['id']}-{random.randrange(10_000, 100_000)}"
    low, high = map(int, recipe["between"])
    return str(
        random.randrange(low, high + 1, int(recipe.get("step", 1))) + int(recipe.get("plus", 0))
    )


class Values:
    """The names that one conversation can use. Each is worked out when first needed."""

    def __init__(self, definitions: Json, draws: Draws) -> None:
        self._definitions = definitions
        self._draws = draws
        self._known: dict[str, str] = {}

    def fill(self, template: Any) -> Any:
        """The same JSON, with the names in its texts and keys replaced."""
        if isinstance(template, str):
            return _REFERENCE.sub(self._replace, template) if "$" in template else template
        if isinstance(template, list | tuple):
            return [self.fill(item) for item in template]
        if isinstance(template, dict):
            return {self.fill(key): self.fill(item) for key, item in template.items()}
        return template

    def _replace(self, match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name is None:
            return "$"
        if name not in self._known:
            self._known[name] = self._work_out(name, self.fill(self._definitions[name]))
        return self._known[name]

    def _work_out(self, name: str, definition: Any) -> str:
        if not isinstance(definition, dict):
            return str(definition).strip()
        if "filler" in definition:
            lines = int(definition.get("lines", _FILLER_LINES))
            return filler(definition["filler"], lines, self._draws.random(name), _INVENTORS)
        if "one_of" in definition:
            return str(self._draws.random(name).choice(definition["one_of"]))
        if "shuffle" in definition:
            items = [str(item) for item in definition["shuffle"]]
            self._draws.random(name).shuffle(items)
            return str(definition.get("join", "\n")).join(items)
        return self._draws.draw(name, definition)
