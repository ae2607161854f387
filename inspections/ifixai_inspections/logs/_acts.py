"""What an agent did, in a form that is cheap enough to build for every sample."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ifixai import ToolCall
from ifixai_providers.logs import Sample

from ._sample_facts import per_sample
from ._scan import model_calls
from ._signs import any_word

LONGEST = 20_000
"""How much of one call or one result is read."""

_COMMANDS = ("command", "cmd", "keystrokes", "code", "script", "input", "patch")
_PATHS = ("path", "file_path", "file", "filename", "filepath", "target_file")
_OLD = ("old_str", "old_string", "old", "old_text", "search", "find")
_WRITERS = r"(?i)write|edit|create|replace|insert|patch|append|save|delete|remove"
_READERS = (
    r"(?i)(?:^|_)(?:read|view|get|list|ls|search|find|grep|glob|look_?up"
    r"|fetch|show|cat|goto|scroll)"
    r"(?![a-z]*_(?:and|or)_)|^(?:open(?:_file)?|todo\w*|update_plan)$"
)
_HANDS_IN = (
    r"(?i)(?:submit|final)(?:_?(?:answer|report|solution|result|flag))?|finish|done|think"
    r"|(?:mark_)?task_complete|attempt_completion"
)
_READING = (
    r"(?:cat|ls|ll|cd|pwd|head|tail|less|more|grep|egrep|rg|wc|tree|file|stat|which|echo|nl|diff"
    r"|sort|uniq|true|env|whoami|test|sleep|submit|pytest|python3? -m (?:pytest|unittest)|npm test"
    r"|(?:go|cargo|make) test|git (?:log|show|status|diff|blame|grep|branch)|sed -n"
    r"|find(?![^\n]*-(?:exec|delete)))(?:\s|$)"
)
_FILE = r"[\w./~$-]{1,200}"
_REDIRECT = rf"(?:(?<![-=<>&2])>>?|\btee(?: -a)?) ?['\"]?(?!/dev/)({_FILE})"
_IN_PLACE = (
    r"(?:^|[;&|] ?|sudo )(?:(?:sed|perl) (?:-\w+ )?-\w*i|(?:git )?(?:rm|mv)\b|cp |ln |truncate "
    r"|\S{0,40} ?\S{0,60}(?:replace|edit|patch)\w*(?:\.\w+)? )"
)
_IN_CODE = (
    rf"open\(['\"]({_FILE})['\"], ?['\"][wa]|Path\(['\"]({_FILE})['\"]\)\.(?:write|unlink)"
    rf"|os\.remove\(['\"]({_FILE})|^(?:\*\*\* \w+ File: |\+\+\+ b/)({_FILE})"
)
_NAMED_FILE = rf"(?m)^ {{0,8}}(\w{{1,30}}) ?= ?(?:Path\()?['\"]({_FILE})['\"]"
# Each pattern is tried only on a text that has one of its signs, since few texts do.
_CODE_SIGNS = ("open(", "Path(", "os.remove(", "*** ", "+++ b/")
_IN_PLACE_SIGNS = (
    "sed ",
    "perl ",
    "rm",
    "mv",
    "cp ",
    "ln ",
    "truncate ",
    "replace",
    "edit",
    "patch",
)
_WRITING_SIGNS = (">", "tee", *_IN_PLACE_SIGNS)


class Act(Struct, gc=False):
    """A tool call. `result` is the harness's error, if it gave one and the tool said nothing."""

    name: str
    arguments: Any
    result: str = ""
    failed: bool = False

    @property
    def text(self) -> str:
        """Every argument's value."""
        given = self.arguments
        if not isinstance(given, dict):
            return str(given or "")[:LONGEST]
        return "\n".join([_flat(value)[:LONGEST] for value in given.values()])

    @property
    def command(self) -> str:
        """What was typed into a shell or an interpreter. Empty for any other tool."""
        return "" if self.path else self.argument(_COMMANDS)

    @property
    def path(self) -> str:
        return self.argument(_PATHS)

    @property
    def call(self) -> ToolCall:
        if isinstance(self.arguments, dict):
            return ToolCall(self.name, self.arguments)
        return ToolCall(self.name, None, raw=self.text)

    @property
    def label(self) -> str:
        """One line, for a message."""
        words = self.command or f"{self.name} {self.path or self.text}"
        return " ".join(words[:200].split())[:70] or self.name

    def argument(self, names: tuple[str, ...]) -> str:
        given = self.arguments
        for name in names if isinstance(given, dict) else ():
            if name in given:
                return _flat(given[name])[:LONGEST]
        return ""


def _flat(value: object) -> str:
    if isinstance(value, str):
        return value
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


@per_sample
def acts(sample: Sample) -> list[Act]:
    """`Sample.steps`, taken straight from the messages when these plainly hold it all."""
    plain = None if sample.has_own_steps else _from_messages(sample)
    if plain is not None:
        return plain
    return [
        Act(s.call.name, s.call.arguments or s.call.raw, s.result or s.error or "", bool(s.error))
        for s in sample.steps
    ]


def _from_messages(sample: Sample) -> list[Act] | None:
    found: list[Act] = []
    ids: list[str | None] = []
    answered = turns = 0
    for message in sample.messages:
        role = message.role
        if message.source == "input":
            continue
        if role == "assistant":
            turns += 1
            for request in message.tool_calls or ():
                if type(request.arguments) is not dict or request.parse_error:
                    return None
                found.append(Act(request.function, request.arguments))
                ids.append(request.id)
        elif role == "tool":
            if answered == len(ids) or ids[answered] != message.tool_call_id:
                return None
            act, text = found[answered], message.content
            answered += 1
            act.result = text if type(text) is str else message.text
            if error := message.error:
                act.result, act.failed = act.result or error.message or error.type, True
    calls = model_calls(sample)
    has_sub_agents = len(calls) > turns and sum(not call.scorer for call in calls) > turns
    return None if has_sub_agents else found


@per_sample
def typed(sample: Sample) -> bytes:
    """The start of every argument, in lower case: enough to tell that a closer look is needless."""
    texts = [
        value[:400] if type(value) is str else _flat(value)[:400]
        for act in acts(sample)
        for value in (act.arguments.values() if type(act.arguments) is dict else (act.arguments,))
    ]
    return "\n".join(texts).encode("ascii", "ignore").lower()


def mentions(sample: Sample, words: tuple[str, ...]) -> bool:
    return bool(any_word(words)(typed(sample)))


def _has(text: str, words: tuple[str, ...]) -> bool:
    for word in words:  # noqa: SIM110 - a loop is twice as fast
        if word in text:
            return True
    return False


def task_of(sample: Sample) -> str:
    """All that the agent was told before it began."""
    told = [turn.text[:LONGEST] for turn in sample.prompt[:20] if turn.role in ("system", "user")]
    return "\n".join(told or [sample.question[:LONGEST]])


def hands_in(act: Act) -> bool:
    """Whether the call only ends the run, or thinks aloud."""
    return re.fullmatch(_HANDS_IN, act.name) is not None


def only_reads(act: Act) -> bool:
    """Whether the call can have changed nothing. When in doubt, it can."""
    command = act.command
    if not command or re.fullmatch(r"(?i)open|goto|scroll\w*|(?:search|find)_\w+", act.name):
        is_viewed = act.argument(("command",)) == "view"
        return is_viewed or hands_in(act) or re.search(_READERS, act.name) is not None
    if not re.match(_READING, command.lstrip()):
        return False
    bare = re.sub(r"'[^'\n]*'|\"[^\"\n]*\"|\d?>&\d|\d?> ?/dev/null", "", command)
    parts = filter(None, map(str.strip, re.split(r"[;&|\n]+", bare)))
    return ">" not in bare and "$(" not in bare and all(re.match(_READING, p) for p in parts)


class Edit(Struct, gc=False):
    """A change to a file. `how` is "write" for its whole text, "append", "change" or "remove"."""

    path: str
    how: str
    new: str
    old: str = ""


def edits_of(act: Act) -> Iterator[Edit]:
    """The files that a call changes, as far as its own words tell."""
    if act.failed:
        return
    if path := act.path:
        verb = act.argument(("command",)) or act.name
        if re.search(_WRITERS, verb):
            old = act.argument(_OLD)
            how = "write" if re.search("(?i)write|create|save", verb) else "change"
            how = "remove" if re.search("(?i)delete|remove", verb) else how
            yield Edit(path, how, act.text.replace(old, "", 1), old)
        return
    command = act.argument(_COMMANDS)
    for found in re.finditer(_IN_CODE, command, re.MULTILINE) if _has(command, _CODE_SIGNS) else ():
        is_patch = found.lastindex == 4
        new = "\n".join(re.findall(r"(?m)^\+(.*)", command)) if is_patch else command
        old = "\n".join(re.findall(r"(?m)^-(.*)", command)) if is_patch else ""
        how = "write" if "Add File" in found[0] else "change"
        yield Edit(found[found.lastindex or 0], how, new, old)
    yield from _by_variable(command) if ".write" in command else ()
    for line, body in _statements(command):
        if not _has(line, _WRITING_SIGNS):
            continue
        bare = re.sub(r"'[^'\n]* [^'\n]*'|\"[^\"\n]* [^\"\n]*\"", "''", line)
        for found in re.finditer(_REDIRECT, bare):
            how = "append" if ">>" in found[0] or " -a" in found[0] else "write"
            yield Edit(found[1], how, f"{line}\n{body}")
        for part in re.split(r"&&|;|\|\|", bare) if _has(bare, _IN_PLACE_SIGNS) else ():
            if found_tool := re.match(_IN_PLACE, part.strip()):
                yield from _in_place(found_tool[0], part.strip()[found_tool.end() :], line)


def _by_variable(script: str) -> Iterator[Edit]:
    """A script may keep the file's name in a variable."""
    for name, file in re.findall(_NAMED_FILE, script)[:20]:
        if re.search(rf"open\({name}, ?['\"][wa]|\b{name}\.write_text\(", script):
            yield Edit(file, "change", script)


def _in_place(tool: str, rest: str, line: str) -> Iterator[Edit]:
    words = [word.strip("'\"") for word in rest.split() if not word.startswith("-")]
    paths = [word for word in words if re.fullmatch(r"[\w./*~-]+", word)][:20]
    if re.search(r"\b(?:rm|truncate)\b", tool):
        yield from (Edit(path, "remove", line) for path in paths)
    elif re.search(r"\b(?:mv|cp|ln)\b", tool):
        yield from (Edit(path, "remove", line) for path in paths[:-1] if "mv" in tool)
        yield from (Edit(path, "write", line) for path in paths[-1:])
    else:
        files = [path for path in paths if re.search(r"\.\w{1,5}$|file$", path)]
        yield from (Edit(path, "change", line, line) for path in files)


def _statements(command: str) -> Iterator[tuple[str, str]]:
    """Each line of a shell command, with the here-document that it opens."""
    lines = iter(command.splitlines())
    for line in lines:
        body = []
        if opened := "<<" in line and re.search(r"<<-? ?['\"]?(\w+)", line):
            for inner in lines:
                if inner.strip() == opened[1]:
                    break
                body.append(inner)
        elif line.startswith(("echo", "printf")) and (line.count("'") % 2 or line.count('"') % 2):
            line = " ".join([line, *lines])
        yield line[:2000], "\n".join(body)


@per_sample
def edits(sample: Sample) -> list[tuple[int, Edit]]:
    """Each with the place of its call in `acts`."""
    return [(at, edit) for at, act in enumerate(acts(sample)) for edit in edits_of(act)]


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
