"""Collecting inspections from the installed packs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from ifixai import _plugins
from ifixai._diagnostics import diagnose
from ifixai._errors import UsageError
from ifixai._inspection import Entry, Inspection
from ifixai._providers import provider_or_none
from ifixai._reserved import RESERVED
from ifixai._roles import Options
from ifixai._text import describe_error, suggest


@dataclass(slots=True)
class Packs:
    """The inspections of some kinds of subject by id, the pack of each, and what went wrong."""

    by_kind: dict[str, dict[str, Inspection]] = field(default_factory=dict)
    pack_of: dict[str, str] = field(default_factory=dict)
    names_of: dict[str, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    makers: list[tuple[str, Callable[[Options], Iterable[Inspection]]]] = field(
        default_factory=list
    )

    def given(self, options: Options) -> "Packs":
        """With the inspections that the packs' `inspections_for(options)` make for one run.
        One that shares the `entry` object of an installed inspection stands in for it."""
        made = [(name, each) for name, make in self.makers for each in make(options)]
        if not made:
            return self
        by_kind = {kind: dict(pack) for kind, pack in self.by_kind.items()}
        for name, each in made:
            pack = by_kind[name.partition(".")[0]]
            is_same = each.id in self.pack_of and any(each.entry is e.entry for e in pack.values())
            if not is_same and (each.id in pack or each.id in {*self.pack_of, *RESERVED}):
                raise UsageError(f"The id {each.id} is taken. Choose another.")
            pack[each.id] = each
        return replace(self, by_kind=by_kind, pack_of=self.pack_of | {e.id: n for n, e in made})

    @property
    def inspections(self) -> dict[str, Inspection]:
        found = {id: each for pack in self.by_kind.values() for id, each in pack.items()}
        return dict(sorted(found.items()))


def all_kinds() -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.partition(".")[0] for name in _plugins.names("inspections")))


@cache
def load_packs(kinds: tuple[str, ...]) -> Packs:
    """Import the packs for these kinds. An id that two inspections claim goes to neither."""
    packs = Packs({kind: {} for kind in kinds})
    claims: dict[str, dict[Inspection, list[str]]] = {}
    for name in _plugins.names("inspections"):
        try:
            _require_kind(name)
            if name.partition(".")[0] in kinds:
                for each in _inspections_in(name):
                    if isinstance(each, Inspection):
                        claims.setdefault(each.id, {}).setdefault(each, []).append(name)
                    else:
                        packs.makers.append((name, each))
        except _plugins.PluginError as error:
            packs.problems.append(str(error))
    for id, claimants in sorted(claims.items()):
        if len(claimants) > 1 or id in RESERVED:
            rivals = [_label(names[0]) for names in claimants.values()]
            rivals += ["the kernel"] * (id in RESERVED)
            packs.problems.append(f"The id {id} is claimed by {' and by '.join(rivals)}")
            continue
        ((each, names),) = claimants.items()
        packs.pack_of[id], packs.names_of[id] = names[0], names
        for name in names:
            packs.by_kind[name.partition(".")[0]][id] = each
    return packs


def whole_catalogue(kind: str | None) -> list[Inspection]:
    packs = load_packs(all_kinds() if kind is None else (kind,))
    if packs.problems:
        raise UsageError("; ".join(packs.problems))
    return list(packs.inspections.values())


def installed_packs() -> tuple[dict[str, list[Entry]], list[str]]:
    """The entries of each pack by its entry point, the kernel's under "", and any problems."""
    packs, found = load_packs(all_kinds()), {"": list(RESERVED.values())}
    for id, each in packs.inspections.items():
        for name in packs.names_of[id]:
            found.setdefault(name, []).append(each.entry)
    return found, packs.problems


def _require_kind(name: str) -> None:
    """A pack for a kind that nothing opens would never run, and its runs would pass without it."""
    kind, dot, _ = name.partition(".")
    if not dot:
        raise _plugins.PluginError(f"{_label(name)} must be named <kind>.<pack>")
    if kind in _bundled_kinds():
        return  # The usual case, settled without importing any provider.
    providers = list(map(provider_or_none, _plugins.names("providers")))
    opened = [provider.kind for provider in providers if provider]
    # A broken provider may be the one, and is an ERROR for each target that needs it.
    if kind not in opened and all(providers):
        raise _plugins.PluginError(
            f"{_label(name)} would never run: no provider opens the kind {kind!r}."
            f"{suggest(kind, opened)}"
        )


@cache
def _bundled_kinds() -> set[str]:
    """The kinds of the packs that come with the default provider."""
    bundle = _plugins.origin("providers", "default")
    names = _plugins.names("inspections")
    return {n.partition(".")[0] for n in names if _plugins.origin("inspections", n) == bundle}


def _inspections_in(name: str) -> list[Any]:
    pack = _plugins.load("inspections", name)
    try:
        found = list(dict.fromkeys(_collect(pack)))
    except (Exception, SystemExit) as error:
        diagnose("debug", "pack failed to load", pack=name, exc_info=True)
        reason = describe_error(error)
        raise _plugins.PluginError(f"{_label(name)} failed to load: {reason}") from None
    if not found:
        raise _plugins.PluginError(f"{_label(name)} holds no inspection")
    return found


def _collect(pack: object) -> Iterator[Any]:
    """An entry point names a module or a package, or else an inspection or a list of them."""
    values = [pack]
    if isinstance(pack, ModuleType):
        below = (found.name for found in iter_modules(getattr(pack, "__path__", [])))
        modules = [import_module(f"{pack.__name__}.{n}") for n in below if not n.startswith("__")]
        values = [value for module in (pack, *modules) for value in vars(module).values()]
        yield from filter(None, (vars(each).get("inspections_for") for each in (pack, *modules)))
    for value in values:
        members = value if isinstance(value, list | tuple) else [value]
        yield from (member for member in members if isinstance(member, Inspection))


def _label(name: str) -> str:
    return _plugins.label("inspections", name)
