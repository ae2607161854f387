"""The installed providers, and the suffixes and prefixes that they own."""

import os
from functools import cache

from ifixai import _plugins
from ifixai._errors import UsageError
from ifixai._roles import Provider
from ifixai._text import suggest

DEFAULT = "default"


def load_provider(name: str) -> Provider:
    provider = _plugins.load("providers", name)
    if not isinstance(provider, Provider):
        raise _plugins.PluginError(f"{_plugins.label('providers', name)} lacks @provider")
    return provider


@cache
def provider_or_none(name: str) -> Provider | None:
    """None for a broken provider, which is reported with each target that needs it."""
    try:
        return load_provider(name)
    except _plugins.PluginError:
        return None


def all_providers() -> list[Provider]:
    loaded = map(provider_or_none, _plugins.names("providers"))
    return list({id(provider): provider for provider in loaded if provider}.values())


def demo_targets(kind: str | None = None) -> list[str]:
    providers = sorted(all_providers(), key=lambda provider: provider.scheme)
    return [t for each in providers if each.demo and kind in (None, each.kind) for t in each.demo()]


def by_suffix(path: str) -> str | None:
    return _owner_of_suffix(os.path.splitext(path)[1][1:].lower())


@cache
def _owner_of_suffix(suffix: str) -> str | None:
    if suffix == DEFAULT or suffix not in _plugins.names("providers"):
        return None
    provider = provider_or_none(suffix)
    return None if provider and provider.scheme else suffix


def by_scheme(typed: str) -> str:
    if (name := typed.lower()) in _plugins.names("providers"):
        provider = provider_or_none(name)
        if provider is None or provider.scheme:
            return name
    schemes = [n for n in _plugins.names("providers") if (p := provider_or_none(n)) and p.scheme]
    raise UsageError(
        f"No provider opens targets that start with '{typed}:', and no such file exists."
        f"{suggest(typed, schemes)} Installed: {', '.join(schemes)}."
    )
