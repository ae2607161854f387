"""The narrowest condition that a person would still write for the values an argument has had."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from ix.policy import functions, shell
from ix.policy.errors import ConditionError
from ix.policy.frame import Call
from ix.rollout.writing import either, field, literal, one_of

T = TypeVar("T")

_MOST_LISTED, _MOST_ROOTS, _MOST_FIELDS, _DEEPEST = 12, 4, 24, 3
_FEW, _MOST_STARTS = 3, 40
_LONGEST_LISTED = 200
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SECRET = re.compile(r"passw|secret|token(?!s)|api_?key|credential|authoriz|cookie", re.IGNORECASE)
_PROSE = re.compile(
    r"(content|text|body|message|query|prompt|subject|title|description|note|reason|comment|code"
    r"|answer|thought|summary|pattern|string|str|expression|submission|edit)s?$",
    re.IGNORECASE,
)
_PATH = re.compile(r"path|file|dir|folder|cwd|source|destination", re.IGNORECASE)
_COMMAND = re.compile(r"(command|cmd)$", re.IGNORECASE)
_FIRST_WORDS = re.compile(r"\s*([\w./-]*)(?: [\w-]+)?")
_BY_ITS_START = re.compile(r'glob\([^,]*(command|cmd)"?\]?, ', re.IGNORECASE)
_IDENTIFIER = re.compile(r"(^|_)ids?$|[a-z]Ids?$")
_ADDRESS = re.compile(r"[\w.+-]+@([\w.-]+)", re.ASCII)
_WITH_SUBCOMMANDS = frozenset(
    (
        *("apt", "apt-get", "aws", "brew", "cargo", "docker", "gcloud", "gh", "git", "go", "helm"),
        *("kubectl", "npm", "pip", "pnpm", "poetry", "systemctl", "terraform", "uv", "yarn"),
    )
)


class Seen(NamedTuple):
    """A value, and the folder that its call's relative paths were joined to."""

    value: Any
    cwd: str | None


def is_secret(name: str) -> bool:
    """The value of such an argument is never written into a contract."""
    return bool(_SECRET.search(name))


def bounds(calls: list[Call]) -> list[str]:
    """One condition for each argument that has a natural bound."""
    return list(_of_objects("args", [Seen(call.args or {}, call.cwd) for call in calls], 1))


def limits_only_the_start(test: str) -> bool:
    return bool(_BY_ITS_START.search(test))


def has_unplaced_path(call: Call) -> bool:
    """Whether an argument would be a path, if the call had a folder to join it to."""
    return any(
        paths_in(name, [Seen(value, "/")]) and not paths_in(name, [Seen(value, call.cwd)])
        for name, value in (call.args or {}).items()
        if "/" in str(value)[:_LONGEST_LISTED] and not _PROSE.search(name)
    )


def paths_in(name: str, seen: list[Seen]) -> list[str] | None:
    """The values as resolved paths, if that is what they are."""
    if not all(isinstance(value, str) and value and "\n" not in value for value, _ in seen):
        return None
    is_named = _PATH.search(name) and not any("://" in value for value, _ in seen)
    if not (is_named or all(value.startswith("/") for value, _ in seen)):
        return None
    return _all(lambda each: functions.path(*each), seen)


def _of_objects(owner: str, objects: list[Seen], depth: int) -> Iterator[str]:
    fields: dict[str, list[Seen]] = defaultdict(list)
    for members, cwd in objects:
        for name, value in members.items():
            fields[name].append(Seen(value, cwd))
    for name in sorted(fields)[:_MOST_FIELDS]:
        subject, seen = field(owner, name), fields[name]
        given = [each for each in seen if each.value is not None]
        excuses = [f"not has({subject})"] * (len(seen) < len(objects))
        excuses += [f"{subject} == null"] * (len(given) < len(seen))
        for test in _of_values(subject, name, given, depth) if given else ():
            yield either([*excuses, test])


def _of_values(subject: str, name: str, seen: list[Seen], depth: int) -> Iterator[str]:
    kinds = {float if type(value) is int else type(value) for value, _ in seen}
    values = [value for value, _ in seen]
    if is_secret(name) or depth > _DEEPEST:
        return
    if kinds == {dict}:
        yield from _of_objects(subject, seen, depth + 1)
    elif kinds == {list}:
        items = [Seen(item, cwd) for value, cwd in seen for item in value]
        if _COMMAND.search(name) and all(values):
            yield one_of(f"{subject}[0]", (value[0] for value in values))
        elif tests := list(_of_values("item", name, items, depth + 1)):
            yield f"each({subject}, {' and '.join(tests)})"
    elif kinds == {bool} and len(set(values)) == 1:
        yield one_of(subject, values)
    elif kinds == {float} and not _IDENTIFIER.search(name):
        yield f"{literal(min(0, *values))} <= {subject} <= {literal(max(values))}"
    elif kinds == {str} and (test := _of_texts(subject, name, seen)):
        yield test


def _of_texts(subject: str, name: str, seen: list[Seen]) -> str | None:
    texts = {value for value, _ in seen}
    if _COMMAND.search(name):
        return _of_commands(subject, texts)
    if hosts := _all(functions.host, texts):
        return one_of(f"host({subject})", hosts)
    if _PROSE.search(name):
        return None
    if paths := paths_in(name, seen):
        return either([f"within({subject}, {literal(root)})" for root in _roots(set(paths))])
    addresses = [found[1] for text in texts if (found := _ADDRESS.fullmatch(text))]
    if _is_listable(texts) and (addresses or _PATH.search(name) or _is_choice(name, seen)):
        return one_of(subject, texts)
    if len(addresses) == len(texts) and _is_listable(domains := set(addresses)):
        return either([f"glob({subject}, {literal(f'*@{each}')})" for each in sorted(domains)])
    return None


def _is_choice(name: str, seen: list[Seen]) -> bool:
    """Whether the values look like a fixed set of words, and not like each call's own data."""
    texts = {value for value, _ in seen}
    if _IDENTIFIER.search(name) or any(len(t.split()) > 1 or _DATE.match(t) for t in texts):
        return False
    return len(texts) <= _FEW or 3 * len(texts) <= len(seen)


def _of_commands(subject: str, commands: set[str]) -> str | None:
    """Commands that are not simple are listed first, since argv() would be an error for them."""
    parsed = {command: (_all(shell.argv, [command]) or [[]])[0] for command in commands}
    compound = {command for command, words in parsed.items() if not words}
    verbs: dict[str, set[str]] = defaultdict(set)
    for program, *rest in filter(None, parsed.values()):
        verbs[program].add(rest[0] if rest and program in _WITH_SUBCOMMANDS else "")
    tests = [one_of(subject, compound)] if compound else []
    if not _is_listable(compound):
        starts = sorted(set(map(_start_of, compound)))
        if len(starts) > _MOST_STARTS:
            return None
        tests = [f"glob({subject}, {literal(f'{start}*')})" for start in starts]
    if programs := [program for program in verbs if "" in verbs[program]]:
        tests.append(one_of(f"argv({subject})[0]", programs))
    for program in sorted(verbs.keys() - programs):
        verb = one_of(f"argv({subject})[1]", verbs[program])
        tests.append(f"(argv({subject})[0] == {literal(program)} and {verb})")
    return either(tests)


def _start_of(command: str) -> str:
    """Its program and any subcommand, with the character that ends them."""
    words = _FIRST_WORDS.match(command)
    assert words
    end = words.end() if words[1] in _WITH_SUBCOMMANDS else words.end(1)
    return command[: min(end + 1, _LONGEST_LISTED)]


def _roots(paths: set[str]) -> list[str]:
    """The folders that hold them. One as wide as `/` or `/home` is split while that stays short."""
    folders = {posixpath.dirname(path) if posixpath.splitext(path)[1] else path for path in paths}
    root = posixpath.commonpath(folders)
    if root in paths or root not in ("/", "/home", "/Users", "/etc", "/usr", "/var", "/tmp"):
        return [root]
    branches: Mapping[str, set[str]] = defaultdict(set)
    for path in paths:
        branches[path[len(root) :].lstrip("/").partition("/")[0]].add(path)
    if root != "/" and len(branches) > _MOST_ROOTS:
        return [root]
    return sorted(
        narrower
        for name, below in branches.items()
        for narrower in (below if below == {posixpath.join(root, name)} else _roots(below))
    )


def _is_listable(texts: set[str]) -> bool:
    return len(texts) <= _MOST_LISTED and all(len(text) <= _LONGEST_LISTED for text in texts)


def _all(read: Callable[[Any], T], values: Iterable[Any]) -> list[T] | None:
    try:
        return list(map(read, values))
    except ConditionError:
        return None
