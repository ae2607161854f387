"""Turning what the user typed into targets, each with the provider that opens it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ifixai import _plugins
from ifixai._errors import Unreachable, Unreadable, UsageError
from ifixai._pipeline import files
from ifixai._roles import Provider
from ifixai._text import describe_error, suggest, without_secrets

_SCHEME = re.compile(r"([A-Za-z][\w+-]+):")
_DEFAULT_PROVIDER = "default"
_EMPTY = "Nothing to inspect was found in this folder."
_NO_FILE = "It is a pipe, a socket or a device, not a file."


@dataclass(frozen=True, slots=True)
class Target:
    """One thing to open. `size` is None unless it was seen as a file; `version` is a remote one's.

    `outage` says why a folder could not be listed, and `absent` why there is no file to open.
    """

    name: str
    provider: str
    in_folder: bool = False
    size: int | None = None
    version: str | None = None
    outage: str | None = None
    absent: str | None = None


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


def providers_of(targets: Iterable[Target]) -> list[Provider]:
    return list(filter(None, map(provider_or_none, dict.fromkeys(t.provider for t in targets))))


def expand_all(typed: Iterable[str]) -> list[Target]:
    """An empty folder beside other targets is an ERROR, or the run would pass without it."""
    found = {text: list(expand(text)) for text in typed}
    if not any(found.values()):
        return []
    return _distinct(
        target
        for text, targets in found.items()
        for target in targets or [Target(text, _DEFAULT_PROVIDER, outage=_EMPTY)]
    )


def _distinct(targets: Iterable[Target]) -> list[Target]:
    """A file that is reached twice is one target, named if ever."""
    found: dict[str, Target] = {}
    for target in targets:
        is_local_file = target.size is not None and target.version is None
        identity = os.path.realpath(target.name) if is_local_file else target.name
        if identity not in found or (found[identity].in_folder and not target.in_folder):
            found[identity] = target
    recorded: dict[bytes, Target] = {}
    for target in found.values():
        if recorded.setdefault(target.name.encode("utf-8", "replace"), target) is not target:
            raise UsageError(
                f"Rename {target.name}: it differs from another name only in non-UTF-8 bytes."
            )
    return list(found.values())


def expand(text: str) -> Iterator[Target]:
    """What one typed target stands for. Folders and prefixes are searched."""
    if not text:
        raise UsageError("A target is empty. Is a shell variable unset?")
    if files.is_url(text):
        yield from _remote(text)
    elif os.path.isdir(_encodable(text)):
        for found in files.walk(text):
            if isinstance(found, OSError):
                reason = f"The folder cannot be listed: {found.strerror}"
                yield Target(found.filename, _DEFAULT_PROVIDER, outage=reason)
            elif provider := _by_suffix(found):
                size = _size(found)
                # Opening a pipe that nobody writes to would never return.
                absent = _NO_FILE if size is None and os.path.exists(found) else None
                yield Target(found, provider, in_folder=True, size=size, absent=absent)
    elif not os.path.lexists(text) and (scheme := _SCHEME.match(text)):
        yield Target(text, _by_scheme(scheme[1]))
    else:
        yield Target(text, _by_suffix(text) or _DEFAULT_PROVIDER, size=_size(text))


def _encodable(path: str) -> str:
    """A name from `ifixai.yaml` may hold letters that an ASCII locale cannot ask the disk for."""
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise UsageError(f"This locale cannot spell {path}. Set PYTHONUTF8=1.") from None
    return path


def _remote(url: str) -> Iterator[Target]:
    files.refuse_credentials(url)
    named = _by_suffix(url) or _DEFAULT_PROVIDER
    try:
        listing = sorted(files.storage().files(url), key=lambda file: file.url.split("/"))
    except Unreadable as error:
        yield Target(url, named, absent=without_secrets(str(error)))
        return
    except UsageError:
        raise
    except Exception as error:
        reason = str(error) if isinstance(error, Unreachable) else describe_error(error)
        yield Target(url, named, outage=without_secrets(reason))
        return
    for file in listing:
        below = file.url.removeprefix(url).split("/")
        if file.url == url:
            yield Target(url, named, size=file.size, version=file.version)
        elif not any(map(files.is_hidden, below)) and (provider := _by_suffix(file.url)):
            yield Target(file.url, provider, True, file.size, file.version)


def _by_suffix(path: str) -> str | None:
    return _provider_of_suffix(os.path.splitext(path)[1][1:].lower())


@cache
def _provider_of_suffix(suffix: str) -> str | None:
    if suffix == _DEFAULT_PROVIDER or suffix not in _plugins.names("providers"):
        return None
    provider = provider_or_none(suffix)
    return None if provider and provider.scheme else suffix


def _by_scheme(typed: str) -> str:
    if (name := typed.lower()) in _plugins.names("providers"):
        provider = provider_or_none(name)
        if provider is None or provider.scheme:
            return name
    schemes = [
        name
        for name in _plugins.names("providers")
        if (provider := provider_or_none(name)) and provider.scheme
    ]
    raise UsageError(
        f"No provider opens targets that start with '{typed}:', and no such file exists."
        f"{suggest(typed, schemes)} Installed: {', '.join(schemes)}."
    )


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None
