"""Telling what a file is from its first bytes, and where it lies from its name."""

import os
import re

from ifixai import File, Unreachable
from ifixai_providers.logs.reading import Source

_TOKEN = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)(\s*+:)?|[{}]')
_KEPT_TEXT = 1 << 16


def has_keys(head: bytes, *keys: str, depth: int = 1) -> bool:
    """Whether the file's first object has these keys, within `depth` levels of objects.

    So a file that merely quotes another harness's record, further in, is not taken for one.
    """
    wanted = {f'"{key}"'.encode() for key in keys}
    if not all(key in head for key in wanted):
        return False
    level = 0
    for token in _TOKEN.finditer(head):
        if token[1] is None:
            level += 1 if token[0] == b"{" else -1
            if level <= 0:
                break
        elif token[2] and level <= depth:
            wanted.discard(token[1])
            if not wanted:
                return True
    return False


def full_name(name: str) -> str:
    """One spelling of a path or URL, which shows the names of the folders above it."""
    if "://" in name:
        return name.rstrip("/")
    place = name if name.startswith("/") else f"{os.getcwd()}/{name}"
    is_plain = "./" not in place and "//" not in place and not place.endswith((".", "/"))
    return place if is_plain else os.path.normpath(place)  # which is slow, for thousands of files


def place_of(source: Source) -> str:
    return full_name(source.name if "://" in source.name else str(source.path))


def base_name(place: str) -> str:
    return place.rpartition("/")[2]


def folder_of(place: str) -> str:
    return place.rpartition("/")[0]


def listing(folder: File) -> list[File]:
    """What is in a folder that the user may not have named, and so may not be allowed to list."""
    try:
        return folder.children()
    except (OSError, Unreachable):
        return []


def text_at(source: Source) -> str:
    """A program's printed output; of a long one, the end, where it says how things went."""
    with source.open() as file:
        file.seek(max(0, source.size - _KEPT_TEXT))
        return file.read().decode("utf-8-sig", errors="replace")


def climb(file: File, place: str) -> File:
    """The folder at `place`, spelled as the user spelled the file."""
    for _ in range(full_name(file.name).count("/") - place.count("/")):
        file = file.parent
    return file
