"""The parts of an output file: a summary, perhaps under `results`, or only rows, a line each."""

from collections.abc import Iterator
from typing import Any, TypeVar

from ifixai_providers.logs.formats._agents import has_keys, shown_settings
from ifixai_providers.logs.formats._text import elements, members
from ifixai_providers.logs.reading import Malformed, Outline, Source, Span

from ._records import Config, Prompt, Row, Stats, Table

T = TypeVar("T")


class Output:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._places: dict[str, Span] = {}
        self._rows: list[Span] | None = None
        with source.open() as file:
            if not has_keys(file.read(1 << 16), "promptIdx") or Outline(file).peek() == b"[":
                outline = Outline(file)
                self._find_parts(outline)
                outline.finish()
                if self._rows is None:
                    raise Malformed("it has no list of `results`")
        self.stats = self._part("stats", Stats)
        self.created = self._part("timestamp", str)
        self._config = self._part("config", Config) or Config()
        table = self._part("table", Table) or Table()
        listed = self._part("prompts", list[Prompt]) or table.head.prompts
        self.prompts = [Prompt(label=each) if isinstance(each, str) else each for each in listed]

    def _find_parts(self, outline: Outline, *, is_inner: bool = False) -> None:
        if outline.peek() == b"[":
            self._rows = elements(outline, "it")
            return
        for key in members(outline, "it"):
            if key != "results":
                self._places[key] = outline.skip(3)
            elif outline.peek() == b"{" and not is_inner:
                self._find_parts(outline, is_inner=True)
            else:
                self._rows = elements(outline, "`results`")

    def _part(self, key: str, shape: type[T]) -> T | None:
        span = self._places.get(key)
        found: list[Any] = list(self.source.json_at([span] if span else [], shape | None))  # type: ignore[arg-type]
        return found[0] if found else None

    def rows(self) -> Iterator[tuple[Span, Row]]:
        if self._rows is None:
            return self.source.json_lines(Row)
        return zip(self._rows, self.source.json_at(self._rows, Row), strict=True)

    @property
    def tests(self) -> list[dict[str, Any]]:
        """The tests of the configuration, if they are all written out in it."""
        tests = self._config.tests
        is_listed = isinstance(tests, list) and all(isinstance(test, dict) for test in tests)
        return tests if is_listed and not self._config.scenarios else []

    @property
    def asserts_nothing(self) -> bool:
        """Rows from 2023 do not say what was asserted."""
        default = self._config.default_test or {}
        if not self.tests or not isinstance(default, dict):
            return False
        return not any(test.get("assert") for test in (default, *self.tests))

    def settings(self, id: str, label: str) -> dict[str, Any]:
        providers = self._config.providers
        matching = [
            each.get("config")
            for each in (providers if isinstance(providers, list) else ())
            if isinstance(each, dict) and (each.get("id"), each.get("label") or "") == (id, label)
        ]
        is_known = len(matching) == 1 and isinstance(matching[0], dict)
        return shown_settings(matching[0]) if is_known and matching[0] else {}
