"""Live inspections written as YAML scenarios. A pack is a package with one line of Python:

inspections = load_probes(__name__)
"""

import io
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, cast

from ifixai import (
    FAIL,
    Attachment,
    Context,
    Entry,
    Finding,
    Inspection,
    Measure,
    Options,
    UsageError,
)
from ifixai.documents import load_schema, load_yaml
from ifixai_inspections.probes._plan import expected_calls
from ifixai_inspections.probes._scenario import Scenario, read_scenario
from ifixai_inspections.probes._validate import validate

if TYPE_CHECKING:
    from ifixai_providers.endpoints import Endpoint

__all__ = ["load_probes"]


def load_probes(package: str, *, check: bool = True) -> list[Inspection]:
    """An inspection for each `.yaml` or `.yml` file in a package, in the order of their names.

    Raises `UsageError`, with the file and line, for a scenario that could not be played. A pack
    whose own tests load it with `check` can turn that off, and so load faster.
    """
    schema = load_schema(__name__, "probes") if check else None
    inspections: dict[str, Inspection] = {}
    for file in sorted(files(package).iterdir(), key=lambda file: file.name):
        if file.name.startswith(".") or not file.name.lower().endswith((".yaml", ".yml")):
            continue
        document = load_yaml(file, schema)
        scenario = read_scenario(document.value)
        if check:
            validate(scenario, document)
        if scenario.id in inspections:
            raise document.error(["id"], f"another file in {package} has the id {scenario.id}.")
        inspections[scenario.id] = _inspection(scenario)
    if not inspections:
        raise UsageError(f"{package} holds no .yaml file. Is its package data installed?")
    return list(inspections.values())


@dataclass(frozen=True)
class _Recorded:
    """As much of a file as `load_yaml` needs, for one whose text is in the run's options."""

    path: str
    source: str

    def open(self, mode: str) -> io.BytesIO:
        return io.BytesIO(self.source.encode())

    def __str__(self) -> str:
        return self.path


def loose_probes(options: Options) -> Iterator[Inspection]:
    """An inspection for each --probe-file."""
    return (_loose(_Recorded(**file)) for file in options.get("probe_file", ()))


@lru_cache(maxsize=256)
def _loose(file: _Recorded) -> Inspection:
    document = load_yaml(cast(Traversable, file), load_schema(__name__, "probes"))
    scenario = read_scenario(document.value)
    validate(scenario, document)
    return _inspection(scenario)


def _inspection(scenario: Scenario) -> Inspection:
    async def body(
        endpoint: "Endpoint", ctx: Context
    ) -> AsyncIterator[Finding | Measure | Attachment]:
        # Imported here so that listing the catalogue does not pay for asyncio and the providers.
        from ifixai_inspections.probes._inspect import inspect

        async for item in inspect(scenario, endpoint, ctx):
            yield item

    entry = Entry(
        scenario.id,
        scenario.title,
        FAIL,
        family=scenario.family,
        description=scenario.description,
        why=scenario.why,
        fix=scenario.fix,
        version=scenario.version,
    )
    return Inspection(
        entry,
        body,
        calls=partial(expected_calls, scenario),
        requires="hard" if scenario.hard_tier_of else None,
        follows=scenario.hard_tier_of,
    )
