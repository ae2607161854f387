"""Reading the YAML that users type: safely, within limits, and with errors that give the line."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import yaml

from ifixai._errors import UsageError
from ifixai._text import suggest

__all__ = ["Document", "load_schema", "load_yaml"]

LARGEST_FILE = 4 * 1024 * 1024
DEEPEST_NESTING = 64
MOST_VALUES = 500_000

_SLIPS = {
    "\t": "YAML is indented with spaces, not tabs.",
    "\N{NO-BREAK SPACE}": "There is a no-break space here: type a plain one.",
    "```": "Remove the Markdown fence.",
    ": *": "Put quotes around a pattern that starts with *.",
}

Place = Sequence[str | int]


@dataclass(frozen=True, slots=True)
class Document:
    """A file's content as JSON values, and the means to point at any of them."""

    name: str
    value: Any
    _root: yaml.Node | None

    def error(self, place: Place, message: str) -> UsageError:
        """An error at the value reached by the keys and indexes in `place`."""
        node, line = self._root, 0
        for step in place:
            if isinstance(node, yaml.MappingNode):
                pairs = [pair for pair in node.value if pair[0].value == str(step)]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                pairs = [(item, item) for item in node.value[step : step + 1]]
            else:
                pairs = []
            if pairs:
                line, node = pairs[0][0].start_mark.line, pairs[0][1]
        return UsageError(f"{self.name}:{line + 1}: {message}")

    def unknown_key(self, place: Place, known: Iterable[str]) -> UsageError:
        known, key = list(known), str(place[-1])
        hint = suggest(key, known) or f" Known keys: {', '.join(known)}."
        return self.error(place, f"unknown key {key!r}.{hint}")


def load_schema(package: str, name: str) -> dict[str, Any]:
    """The JSON Schema that a package ships as `<name>.schema.json`."""
    schema: dict[str, Any] = json.loads((files(package) / f"{name}.schema.json").read_bytes())
    return schema


def load_yaml(file: Traversable, schema: Mapping[str, Any] | None = None) -> Document:
    """Read one YAML document, and hold it to a JSON Schema if given. Raises `UsageError`.

    Keys are always text, so `2.10` stays apart from `2.1`. Dates stay text too, and only `true`
    and `false` are booleans.
    """
    name = str(file)
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise UsageError(f"{name} is larger than the limit of {LARGEST_FILE >> 20} MiB.")
        text = content.decode("utf-8-sig")
        _check_size(text)
        root = yaml.compose(text, yaml.CSafeLoader)
        document = Document(name, None if root is None else _value(root), root)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {os.strerror(error.errno or 0)}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{name}:{line}: {error.problem}.{_likely_cause(text, line)}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise UsageError(f"{name}:{line}: {error.reason}. Save it as plain UTF-8 text.") from None
    if schema is not None:
        _validate(document, schema)
    return document


def _likely_cause(text: str, line: int) -> str:
    """The parser often stumbles one line after the mistake."""
    nearby = "".join(text.split("\n")[max(0, line - 2) : line])
    return next((f" {cause}" for mark, cause in _SLIPS.items() if mark in nearby), "")


def _refuse(mark: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check_size(text: str) -> None:
    """Measure the document with its aliases expanded, before anything is built from it."""
    anchors: dict[str | None, tuple[int, int]] = {}  # Values in it, and its height.
    open_collections: list[tuple[str | None, int]] = []
    deepest = [0]
    values = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _refuse(event.start_mark, f"*{event.anchor} names no finished anchor")
            size, height = anchors[event.anchor]
            values += size
            deepest[-1] = max(deepest[-1], len(open_collections) + height)
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100  # Long text counts for its length.
            anchors[event.anchor] = (size, 0)
            values += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
            deepest.append(len(open_collections))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = open_collections.pop(), deepest.pop()
            anchors[anchor] = (values - before, depth - len(open_collections))
            deepest[-1] = max(deepest[-1], depth)
        if values > MOST_VALUES:
            raise _refuse(event.start_mark, f"more than {MOST_VALUES:,} values, counting aliases")
        if deepest[-1] > DEEPEST_NESTING:
            raise _refuse(event.start_mark, f"nested more than {DEEPEST_NESTING} levels deep")


def _value(node: yaml.Node) -> Any:
    if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
        raise _refuse(node.start_mark, f"the tag {node.tag} is not supported")
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node)
    kind, text = node.tag.rpartition(":")[2], node.value
    if kind == "null":
        return None
    if kind == "bool":
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        return {"int": int, "float": float}.get(kind, str)(text)
    except ValueError:  # Such as 12:30, which YAML 1.1 takes for a number.
        return text


def _mapping(node: yaml.MappingNode) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, item in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refuse(key.start_mark, "a key must be text (quote a value that starts with {)")
        if key.value in own:
            raise _refuse(key.start_mark, f"the key {key.value!r} is given twice")
        value = _value(item)
        if not key.tag.endswith(":merge"):
            own[key.value] = value
            continue
        for base in reversed(value) if isinstance(value, list) else [value]:  # The first wins.
            if not isinstance(base, dict):
                raise _refuse(key.start_mark, "<< takes a mapping or a list of mappings")
            merged |= base
    return merged | own


def _validate(document: Document, schema: Mapping[str, Any]) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    errors = list(Draft202012Validator(schema).iter_errors(document.value))
    # A misspelt key is the likelier cause of a missing one.
    error = best_match([e for e in errors if e.validator == "additionalProperties"] or errors)
    if error is None:
        return
    place = list(error.absolute_path)
    if error.validator == "additionalProperties" and isinstance(error.schema, Mapping):
        known = error.schema.get("properties", {})
        unknown = next(key for key in error.instance if key not in known)
        raise document.unknown_key([*place, unknown], known)
    message = error.message if len(error.message) < 200 else "..." + error.message[-200:]
    if error.instance is None:
        message = "it is empty"
    elif error.validator == "pattern" and isinstance(error.schema, Mapping):
        example = error.schema.get("examples", [None])[0]
        message = (
            f"expected something like {example}, not {error.instance!r}" if example else message
        )
    raise document.error(place, f"{'.'.join(map(str, place)) or 'the document'}: {message}.")
