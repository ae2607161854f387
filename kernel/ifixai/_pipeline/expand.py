"""Turning what the user typed into targets, each with the provider that opens it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import replace
from functools import cache, lru_cache

from ifixai import _plugins, _storage
from ifixai._claims import Claim, File
from ifixai._errors import Unreachable, Unreadable, UsageError
from ifixai._pipeline.outcome import gap_after
from ifixai._pipeline.targets import Target
from ifixai._providers import DEFAULT, by_scheme, by_suffix, provider_or_none
from ifixai._roles import Options
from ifixai._text import describe_error, without_secrets

_SCHEME = re.compile(r"([A-Za-z][\w+-]+):")
_NO_OPTIONS: Options = {}
_EMPTY = "Nothing to inspect was found in this folder."
_NO_FILE = "It is a pipe, a socket or a device, not a file."


def expand_all(typed: Iterable[str], options: Options = _NO_OPTIONS) -> list[Target]:
    """An empty folder beside other targets is an ERROR, or the run would pass without it."""
    _identity.cache_clear()
    (search := copy_context()).run(_storage.lister.set, cache(_storage.lister.get()))
    listed = {text: search.run(tuple, _list(text, options)) for text in typed}
    files = [each for found in listed.values() for each in found if isinstance(each, File)]
    claimed = search.run(_claim, files, set(map(_identity, listed)), options)
    found = {text: list(_settle(entries, claimed)) for text, entries in listed.items()}
    if not any(found.values()):
        return []
    return _distinct(
        target
        for text, targets in found.items()
        for target in targets or [Target(text, DEFAULT, outage=_EMPTY)]
    )


def _list(text: str, options: Options) -> Iterator[File | Target]:
    """The files that one typed target stands for, and as targets all that is no sound file."""
    if not text:
        raise UsageError("A target is empty. Is a shell variable unset?")
    try:  # A name from `ifixai.yaml` may hold letters that an ASCII locale cannot ask the disk for.
        is_folder = not _storage.is_url(text) and os.path.isdir(os.fsencode(text))
    except UnicodeEncodeError:
        raise UsageError(f"This locale cannot spell {text}. Set PYTHONUTF8=1.") from None
    if _storage.is_url(text):
        yield from _list_remote(text, options)
    elif is_folder:
        for found in _storage.walk(text):
            if isinstance(found, OSError):
                reason = f"The folder cannot be listed: {found.strerror}"
                yield Target(found.filename, DEFAULT, outage=reason)
            elif found[1] is not None:
                yield File(found[0], found[1])
            elif provider := by_suffix(found[0]):
                # Opening a pipe that nobody writes to would never return.
                absent = _NO_FILE if os.path.exists(found[0]) else None
                yield Target(found[0], provider, in_folder=True, absent=absent)
    elif (size := _storage.size_of(text)) is not None:
        yield File(text, size, named=True)
    elif not os.path.lexists(text) and (chosen := _one_subject(text, options)):
        yield chosen
    elif not os.path.lexists(text) and (scheme := _SCHEME.match(text)):
        yield Target(text, by_scheme(scheme[1]))
    else:
        yield Target(text, by_suffix(text) or DEFAULT)


def _list_remote(url: str, options: Options) -> Iterator[File | Target]:
    _storage.refuse_credentials(url)
    named = by_suffix(url) or DEFAULT
    try:
        files = list(File(url, is_folder=True).walk())
    except Unreadable as error:
        yield _one_subject(url, options) or Target(url, named, absent=without_secrets(str(error)))
    except UsageError:
        raise
    except Exception as error:
        reason = str(error) if isinstance(error, Unreachable) else describe_error(error)
        yield Target(url, named, outage=without_secrets(reason))
    else:
        yield from (replace(file, named=True) if file.name == url else file for file in files)


def _one_subject(text: str, options: Options) -> Target | None:
    """`NAME#suffix` chooses one subject of the claim that has that name, or holds that file."""
    for name in (text[: mark.start()] for mark in re.finditer("#", text)):
        may_exist = _storage.is_url(name) or os.path.exists(name)
        for target in expand_all([name], options) if may_exist else ():
            names = [target.name, *(f.name for f in target.claim.files)] if target.claim else ()
            if _identity(name) in map(_identity, names):
                return target._replace(only=(text[len(name) + 1 :],))
    return None


def _claim(files: Sequence[File], typed: set[str], options: Options) -> dict[str, list[Target]]:
    """The targets that providers make of these files, by the identity of each file in them."""
    claimed: dict[str, list[Target]] = {}
    owners = dict.fromkeys(owner_of := [by_suffix(file.name) for file in files])
    # Only a file that no suffix accounts for is worth an import of every provider.
    names = _plugins.names("providers") if None in owners else filter(None, owners)
    distinct = {id(provider_or_none(name)): name for name in names}.values()
    # The default provider takes the most kinds of file, so it chooses last.
    for name in sorted(distinct, key=lambda n: provider_or_none(n) is provider_or_none(DEFAULT)):
        if not ((provider := provider_or_none(name)) and provider.claims):
            continue
        own = {owner for owner in owners if owner is None or provider_or_none(owner) is provider}
        offered = [
            file
            for file, owner in zip(files, owner_of, strict=True)
            if owner in own and not (claimed and _identity(file.name) in claimed)
        ]
        try:
            for claim in _merged(provider.claims.find(offered, options) if offered else ()):
                _take(claim, name, typed, claimed)
        except BaseException as error:
            reason = gap_after(error, f"Looking for {provider.kind} targets").reason
            lost = Target(offered[0].name, name, outage=reason)
            claimed[_identity(lost.name)] = [lost]
    return claimed


def _merged(claims: Iterable[Claim]) -> Iterator[Claim]:
    found: dict[str, tuple[Claim, dict[str, File]]] = {}
    for claim in claims:
        _, files = found.setdefault(_identity(claim.name), (claim, {}))
        for file in claim.files:
            if (identity := _identity(file.name)) not in files or file.named:
                files[identity] = file
    return (replace(claim, files=tuple(files.values())) for claim, files in found.values())


def _take(claim: Claim, provider: str, typed: set[str], claimed: dict[str, list[Target]]) -> None:
    files = {_identity(file.name): file for each in claim.files for file in each.walk()}
    in_folder = typed.isdisjoint([_identity(claim.name), *files])
    size, version = sum(f.size for f in files.values()), "" if _storage.is_url(claim.name) else None
    target = Target(claim.name, provider, in_folder, size, version, claim=claim)
    for identity in dict.fromkeys([_identity(claim.name), *files]):
        claimed.setdefault(identity, []).append(target)


def _settle(entries: Iterable[File | Target], claimed: dict[str, list[Target]]) -> Iterator[Target]:
    for each in entries:
        if isinstance(each, Target):
            yield each
        elif claimed and (targets := claimed.get(_identity(each.name))):
            yield from targets
        elif (provider := by_suffix(each.name)) or each.named or each.fault:
            fault = each.fault and without_secrets(each.fault)
            yield Target(
                each.name, provider or DEFAULT, not each.named, each.size, each.version, fault
            )


def _distinct(targets: Iterable[Target]) -> list[Target]:
    """What is reached twice is one target: named if ever, and whole if ever."""
    found: dict[str, Target] = {}
    for target in targets:
        identity = target.name if target.size is None else _identity(target.name)
        first = found.setdefault(identity, target)
        if first is not target:
            only = first.only + target.only if first.only and target.only else ()
            kept = target if first.in_folder and not target.in_folder else first
            found[identity] = kept._replace(only=tuple(dict.fromkeys(only)))
    recorded: dict[bytes, Target] = {}
    for target in (each for each in found.values() if "?" in each.name or not each.name.isascii()):
        if recorded.setdefault(target.name.encode("utf-8", "replace"), target) is not target:
            raise UsageError(
                f"Rename {target.name}: it differs from another name only in non-UTF-8 bytes."
            )
    return list(found.values())


@lru_cache(maxsize=16384)
def _identity(name: str) -> str:
    """The real path. Resolving one is slow, and files come many to a folder."""
    if _storage.is_url(name):
        return name.rstrip("/")
    folder, _, last = name.rpartition(os.sep)
    is_plain = folder and last not in ("", os.curdir, os.pardir) and name.count(os.sep) < 100
    if not is_plain or os.path.islink(name):
        return os.path.realpath(name)
    real = _identity(folder)
    return name if real == folder else f"{real.rstrip(os.sep)}{os.sep}{last}"
