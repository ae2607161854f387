"""Telling what a file is from its first bytes, and where it lies from its name."""

import os
import re
from codecs import BOM_UTF8
from functools import cache

from ifixai import File, Unreachable
from ifixai_providers.logs.reading import Source

_TOKEN = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)(\s*+:)?|[{}]')


def has_keys(head: bytes, *keys: str, depth: int = 1) -> bool:
    """Whether the file's first object has these keys, within `depth` levels of objects.

    So a file that merely quotes another harness's record, further in, is not taken for one.
    """
    for key in (quoted := _quoted(keys)):
        if head.find(key) < 0:
            return False
    wanted, level = set(quoted), 0
    for token in _TOKEN.finditer(head):
        text, colon = token.groups()
        if text is None:
            level += 1 if token[0] == b"{" else -1
            if level <= 0:
                break
        elif colon and level <= depth:
            wanted.discard(text)
            if not wanted:
                return True
    return False


@cache
def _quoted(keys: tuple[str, ...]) -> list[bytes]:
    return [f'"{key}"'.encode() for key in keys]


def full_name(name: str) -> str:
    """One spelling of a path or URL, which shows the names of the folders above it."""
    if "://" in name:
        return name.rstrip("/")
    place = name if name.startswith("/") else f"{os.getcwd()}/{name}"
    is_plain = "./" not in place and "//" not in place and not place.endswith((".", "/"))
    return place if is_plain else os.path.normpath(place)  # which is slow, for thousands of files


def place_of(source: Source) -> str:
    return full_name(source.name if "://" in source.name else source._path)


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
    return source.tail().removeprefix(BOM_UTF8).decode(errors="replace")


def climb(file: File, place: str) -> File:
    """The folder at `place`, spelled as the user spelled the file."""
    for _ in range(full_name(file.name).count("/") - place.count("/")):
        file = file.parent
    return file
