"""A target: one thing to open, which gives one subject or several."""

import json
import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from ifixai import _storage
from ifixai._claims import Claim, File
from ifixai._errors import NotASubject, Unreachable, Unreadable
from ifixai._providers import load_provider, provider_or_none
from ifixai._roles import Options, Provider

_MOST_NAMED = 10
_VANISHED = "The file has vanished, or a worker does not share this file system."


class Target(NamedTuple):
    """`size` is None unless it was seen as a file or claimed; `version` is a remote one's.

    `outage` says why a folder could not be listed, and `absent` why there is no file to open.
    `only` holds the suffixes of the subjects that the user chose, if not all.
    """

    name: str
    provider: str
    in_folder: bool = False
    size: int | None = None
    version: str | None = None
    outage: str | None = None
    absent: str | None = None
    claim: Claim | None = None
    only: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        provider = provider_or_none(self.provider)
        return provider.kind if provider else "unknown"

    @property
    def local_files(self) -> list[str]:
        if self.size is None or self.version is not None:
            return []
        return [file.name for file in self.claim.files] if self.claim else [self.name]

    def to_json(self) -> bytes:
        stored = {key: value for key, value in self._asdict().items() if value not in (None, ())}
        if self.claim:
            files = [(f.name, f.size, f.version, f.named, f.is_folder) for f in self.claim.files]
            stored["claim"] = {"files": files, "note": self.claim.note}
        return json.dumps(stored).encode()

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Target":
        if claim := stored.get("claim"):
            files = tuple(File(*file) for file in claim["files"])
            claim = Claim(stored["name"], files, claim["note"])
        return Target(**{**stored, "claim": claim, "only": tuple(stored.get("only", ()))})

    def ready_provider(self) -> Provider:
        """The provider, unless it is known already that there is nothing for it to open."""
        if self.outage:
            raise Unreachable(self.outage)
        provider = load_provider(self.provider)
        for name in () if provider.scheme else self.local_files or [self.name]:
            if not _is_there(name) and self.local_files:
                raise Unreachable(_VANISHED)
        if self.absent:
            raise Unreadable(self.absent)
        return provider

    def subjects(self, options: Options) -> Generator[Any, None, None]:
        """Open each chosen subject in turn. Close the iterator to clean up early."""
        provider = self.ready_provider()
        if not (self.claim and provider.claims):
            with provider(self.name, options) as subject:
                yield subject
            return
        wanted, seen = {f"{self.name}#{suffix}" for suffix in self.only}, dict[str, None]()
        opened: Any = provider.claims.open(self.claim, options)
        with closing(opened):
            for subject in opened:
                name = subject.name
                if name in seen or not f"{name}#".startswith(f"{self.name}#"):
                    raise Unreachable(f"The provider gave a repeated or foreign name: {name}")
                seen[name] = None
                if name in wanted or not wanted:
                    yield subject
        if not seen:
            raise NotASubject("It holds nothing to inspect.")
        if missing := sorted(wanted.difference(seen)):
            known = ", ".join(list(seen)[:_MOST_NAMED]) + " and more" * (len(seen) > _MOST_NAMED)
            raise Unreadable(f"There is no {missing[0]}. It holds {known}.")


def _is_there(name: str) -> bool:
    """That we may not read a file says nothing about it, so it is `Unreachable`."""
    try:
        if os.access(path := os.path.join(_storage.working_folder.get(), name), os.R_OK):
            return True
        os.stat(path)
    except (OSError, ValueError) as error:
        if not isinstance(error, PermissionError):
            return False
    raise Unreachable(f"There is no permission to read {os.path.basename(name)}.")


def providers_of(targets: Iterable[Target]) -> list[Provider]:
    return list(filter(None, map(provider_or_none, dict.fromkeys(t.provider for t in targets))))
