"""Reading paths and URLs. Whatever two programs might read differently is an error."""

import re

from ix.policy.errors import ConditionError

_URL = re.compile(r"[hH][tT][tT][pP][sS]?://([^/?#]*)")
_UNSAFE_IN_URL = re.compile(r"[\\\s\x00-\x1f\x7f-\x9f]")
_AUTHORITY = re.compile(r"(?:([\w.-]+)|\[([0-9a-fA-F:.]+)\])(?::[0-9]*)?", re.ASCII)


def path(text: str, cwd: str | None) -> str:
    """An absolute POSIX path, with `.`, `..` and repeated slashes resolved as text."""
    if "\0" in text or "\\" in text or text.startswith("~"):
        raise ConditionError("the path holds NUL or a backslash, or starts with ~")
    if not text.startswith("/"):
        if cwd is None:
            raise ConditionError("the path is relative, and no --cwd was given")
        text = f"{cwd}/{text}"
    if "/." not in text and "//" not in text:
        return text.rstrip("/") or "/"
    segments: list[str] = []
    for segment in text.split("/"):
        if segment == "..":
            del segments[-1:]
        elif segment not in ("", "."):
            segments.append(segment)
    return "/" + "/".join(segments)


def is_within(inner: str, root: str) -> bool:
    """Whether one resolved path is the other or lies below it, by whole segments."""
    return root in (inner, "/") or inner.startswith(root + "/")


def host(url: str) -> str:
    """The lower-case host of an http(s) URL, without port, final dot or IPv6 brackets."""
    if _UNSAFE_IN_URL.search(url):
        raise ConditionError("the URL holds a backslash, a space or a control character")
    if not (start := _URL.match(url)):
        raise ConditionError("the URL does not start with http:// or https://")
    authority = _AUTHORITY.fullmatch(start[1])
    name = authority and (authority[1] or authority[2]).lower().removesuffix(".")
    if not name or ".." in f".{name}.":
        raise ConditionError("the URL's host is not a plain ASCII name (no @, % or empty label)")
    return name
