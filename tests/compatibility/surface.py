"""The public surface as text, one promise a line. Run as a module, it rewrites surface.txt."""

import argparse
import dataclasses
import enum
import importlib
import inspect
import json
import re
import tomllib
import typing
from pathlib import Path

import msgspec

from ifixai import __version__, _plugins, catalogue
from ifixai._cli.parser import whole_parser
from ifixai._reserved import RESERVED
from ifixai.commands import Exit
from ifixai.documents import load_schema
from ifixai_commands._enclosed import VERIFY_EXIT
from ifixai_providers.logs import (
    Entry,
    Header,
    Message,
    Metric,
    Output,
    Reduction,
    Sample,
    Score,
    ScorerSpec,
    open_log,
)
from tests.support import ROOT, cli

SNAPSHOT = Path(__file__).with_name("surface.txt")

PUBLIC_MODULES = (
    "ifixai",
    "ifixai.commands",
    "ifixai.documents",
    "ifixai.keys",
    "ifixai.manifest",
    "ifixai.testing",
    "ifixai_inspections.logs",
    "ifixai_inspections.probes",
    "ifixai_providers.contract",
    "ifixai_providers.endpoints",
    "ifixai_providers.gate",
    "ifixai_providers.logs",
    "ifixai_providers.logs.reading",
    "ifixai_providers.transcript",
    "ifixai_rank",
    "ifixai_samples",
    "inspect_audit",
    "ix",
    "ix.adapters.inspect",
    "ix.adapters.langchain",
    "ix.adapters.openai_agents",
    "ix.adapters.pydantic_ai",
    "ix.gate",
)

_ROOTS = (Header, Sample, Message, Output, Reduction, Score)


def surface():
    lines = [*python_names(), *log_attributes(), *commands(), *entry_points(), *schemas()]
    lines += [f"exit {code.name} = {code.value}" for code in Exit]
    lines += [f"exit verify {status} = {code}" for status, code in VERIFY_EXIT.items()]
    lines += [f"inspection {id}" for id in [*(each.id for each in catalogue()), *RESERVED]]
    return sorted(set(lines))


def python_names():
    for name in PUBLIC_MODULES:
        module = importlib.import_module(name)
        for member in module.__all__:
            yield from described(f"python {name}.{member}", getattr(module, member))


def log_attributes():
    """What a pack reads from an opened log: attributes set on instances, and nested records."""
    with open_log(open_log.demo()[0], {}) as log:
        for name, value in (("Log", log), ("Sample", next(log.samples()))):
            found = (each for each in vars(value) if not each.startswith("_"))
            yield from (f"python ifixai_providers.logs.{name}.{each}" for each in found)
    for record in _ROOTS:
        yield from nested_fields(f"python ifixai_providers.logs.{record.__name__}", record)


def nested_fields(path, shape):
    """The members of the records below an exported one, by the path that leads to them."""
    for name, hint in typing.get_type_hints(shape).items():
        for inner in () if name.startswith("_") else records_in(hint):
            if inner not in (*_ROOTS, Entry, Metric, ScorerSpec):  # These have lines of their own.
                yield from members(f"{path}.{name}", inner)
                yield from nested_fields(f"{path}.{name}", inner)


def records_in(hint):
    if inspect.isclass(hint) and issubclass(hint, msgspec.Struct):
        yield hint
    for argument in typing.get_args(hint):
        yield from records_in(argument)


def described(path, value):
    is_ours = getattr(value, "__module__", "").startswith(("ifixai", "ix", "inspect_audit"))
    if inspect.isfunction(value):
        yield path + signature(value)
    elif not (is_ours and inspect.isclass(value)):
        yield path
    elif issubclass(value, BaseException):
        yield f"{path} extends {value.__base__.__name__}"
    else:
        yield path + constructor(value)
        yield from members(path, value)


def constructor(cls):
    is_made_by_users = not (issubclass(cls, enum.Enum) or getattr(cls, "_is_protocol", False))
    return signature(cls) if is_made_by_users and inspect.isfunction(cls.__init__) else ""


def members(path, cls):
    if dataclasses.is_dataclass(cls):
        yield from (f"{path}.{f.name}" for f in dataclasses.fields(cls) if f.name[0] != "_")
    for name, member in vars(cls).items():
        member = getattr(member, "__func__", member)
        if not name.startswith("_"):
            yield f"{path}.{name}" + (signature(member) if inspect.isfunction(member) else "")
    if issubclass(cls, enum.Enum):
        yield from (f"{path}.{each.name} = {each.value!r}" for each in cls)


def signature(function):
    """Names, kinds and plain defaults. Annotations print differently in each Python."""
    parameters = [
        parameter.replace(annotation=parameter.empty, default=plain(parameter.default))
        for name, parameter in inspect.signature(function).parameters.items()
        if not name.startswith("_")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def plain(default):
    if default == __version__:
        return ...
    simple = default is inspect.Parameter.empty or type(default) in (type(None), bool, int, str)
    return default if simple else ...


def commands():
    (choice,) = (a for a in whole_parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, parser in choice.choices.items():
        for action in parser._actions:
            for word in action.option_strings or [action.metavar or action.dest]:
                yield f"command ifixai {name} {word}"
    ix_commands = re.findall(r"(?m)^  ([a-z]+)  ", cli("ix", "--help").stdout)
    for words in [["inspect-audit"], *(["ix", name] for name in ix_commands)]:
        rows = re.findall(r"(?m)^  (-.*?)(?:  |$)", cli(*words, "--help").stdout)
        flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(rows))
        yield from (f"command {' '.join(words)} {flag}" for flag in flags)


def entry_points():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group, entries in project["entry-points"].items():
        yield from (f"entry-point {group} {name}" for name in entries)
    yield from (f"extra {name}" for name in project["optional-dependencies"])


def schemas():
    def rules(path, value):
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            value = dict(enumerate(value))
        if not isinstance(value, dict) or not value:
            yield f"{path} = {json.dumps(value)}"
            return
        for key, member in value.items():
            if not (key in ("description", "title") and isinstance(member, str)):
                yield from rules(f"{path}/{key}", member)

    for name in _plugins.names("schemas"):
        yield from rules(
            f"schema {name} ", load_schema(_plugins.load("schemas", name).__name__, name)
        )


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(surface()) + "\n")
