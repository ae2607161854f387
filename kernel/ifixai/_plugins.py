"""Finding and loading plugins. Built-ins come in by this door like any other."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import Distribution, EntryPoint, EntryPoints, entry_points
from typing import Any

from stevedore.named import NamedExtensionManager

from ifixai._diagnostics import diagnose
from ifixai._text import describe_error, suggest

_GROUPS_THAT_SHAPE_NO_RESULT = {
    f"ifixai.{group}"
    for group in ("commands", "executors", "mappings", "reporters", "schemas", "storage")
}


class PluginError(Exception):
    """A plugin does not load, is not what its group needs, or clashes with another."""


def names(group: str) -> list[str]:
    """The names in `ifixai.<group>`, found without importing any plugin."""
    return list(dict.fromkeys(entry.name for entry in _entries(group)))


def origin(group: str, name: str) -> str:
    """The distribution and version that supply a name in `ifixai.<group>`."""
    found = (_identity(entry.dist) for entry in _entries(group) if entry.name == name)
    return " and ".join(" ".join(identity) for identity in found)


def census() -> dict[str, str]:
    """The version of every distribution that can shape a result."""
    entries = (entry for entry in _installed() if entry.group not in _GROUPS_THAT_SHAPE_NO_RESULT)
    return dict(sorted({_identity(entry.dist) for entry in entries}))


def label(group: str, name: str) -> str:
    return f"{name} (ifixai.{group}, from {origin(group, name)})"


@cache
def load(group: str, name: str) -> Any:
    """Import one plugin and no other."""
    # stevedore lets the last of two equal names win, so count them first.
    claims = sum(entry.name == name for entry in _entries(group))
    if claims == 0:
        hint = suggest(name, names(group))
        raise PluginError(f"No plugin {name!r} is installed in ifixai.{group}.{hint}")
    if claims > 1:
        raise PluginError(f"Several plugins claim the name {label(group, name)}")
    try:
        manager = _Manager(f"ifixai.{group}", [name], on_load_failure_callback=_reraise)
        return manager[name].plugin
    except (Exception, SystemExit) as error:
        diagnose("debug", "plugin failed to load", plugin=name, exc_info=True)
        raise PluginError(f"{label(group, name)} failed to load: {describe_error(error)}") from None


class Group(Mapping[str, Any]):
    def __init__(self, group: str) -> None:
        self._group, self._names = group, sorted(names(group))

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return load(self._group, name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _Manager(NamedExtensionManager[Any]):
    """stevedore's cache on disk can hide a reinstalled entry point, and forgets versions."""

    def list_entry_points(self) -> list[EntryPoint]:
        return list(_entries(self.namespace.removeprefix("ifixai.")))


def _reraise(manager: object, entry: EntryPoint, error: BaseException) -> None:
    """By default stevedore logs a broken plugin and goes on, so a run could pass without it."""
    raise error


@cache
def _installed() -> EntryPoints:
    found = entry_points()
    return EntryPoints(
        entry
        for group in found.groups
        if group.startswith("ifixai.")
        for entry in found.select(group=group)
    )


@cache
def _entries(group: str) -> tuple[EntryPoint, ...]:
    return tuple(_installed().select(group=f"ifixai.{group}"))


@cache
def _identity(distribution: Distribution | None) -> tuple[str, str]:
    if distribution is None:
        return "unknown", ""
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]
