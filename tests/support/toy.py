"""A third party's package for a made-up kind of subject, installed for the length of a test.

A `.toy` file holds one item a line. `service:NAME` is a subject that is called, not read.
"""

import contextlib
import importlib
import io
import json
import os
import sys
import textwrap
from dataclasses import dataclass

from ifixai import _packs, _plugins, _providers
from ifixai._cli.main import main

PROVIDER = """
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
import ifixai

@dataclass
class Toy:
    name: str
    sha256: str | None = None
    parts: tuple = ()
    details: dict = field(default_factory=dict)

def items(lines):
    for line in lines:
        if line == "damaged":
            raise ifixai.Unreadable("an item is damaged")
        if line == "withheld":
            raise ifixai.NotChecked("the items are withheld")
        if line == "bug":
            raise KeyError("reader bug")
        yield line

def newest_only(found):
    series = {name: d["series"] for name, d in found.items() if d.get("series")}
    return {name: max(n for n in series if series[n] == s) for name, s in series.items()}

OPTIONS = (
    ifixai.Option("--flavour", "A flavour.", metavar="NAME"),
    ifixai.Option("--budget", "A cap.", metavar="N", parse=int, tuning=True, carry_over=False),
)

@ifixai.provider("toy", options=OPTIONS, supersede=newest_only)
def open_toy(target, options):
    with ifixai.local_path(target) as path:
        if not path.is_file():
            raise ifixai.Unreadable("no such file")
        content = path.read_bytes()
    lines = content.decode().splitlines()
    refusals = {"other": ifixai.NotASubject, "offline": ifixai.Unreachable, "crash": OSError}
    if lines and lines[0] in refusals:
        raise refusals[lines[0]](lines[0])
    parts = tuple(partial(items, lines[at : at + 2]) for at in range(0, len(lines), 2))
    series = next((line for line in lines if line.startswith("series")), None)
    yield Toy(target, sha256(content).hexdigest(), parts, {"series": series})
    if "late" in lines:
        raise ifixai.Unreadable("it changed while it was read")

@ifixai.provider("toy", scheme=True, options=OPTIONS)
def open_service(target, options):
    yield Toy(target)
"""


@dataclass
class Ended:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Site:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        providers = {"toy": "open_toy", "service": "open_service"}
        self.install("toy_provider", PROVIDER, providers=providers)

    def install(self, module, source, version="1.0", **groups):
        """Each group maps entry-point names to attributes of the module; "" is the module."""
        (self.folder / f"{module}.py").write_text(textwrap.dedent(source))
        info = self.folder / f"{module}.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: {version}\n")
        lines = []
        for group, entries in groups.items():
            lines.append(f"[ifixai.{group}]")
            lines += [f"{name} = {module}:{to}".rstrip(":") for name, to in entries.items()]
        (info / "entry_points.txt").write_text("\n".join(lines))
        self.forget()

    def pack(self, source, module="toy_pack", version="1.0", **groups):
        source = "from ifixai import *\nimport os, sys\n" + textwrap.dedent(source)
        self.install(module, source, version, inspections={f"toy.{module}": ""}, **groups)

    def forget(self):
        for name in [name for name in sys.modules if name.startswith("toy_")]:
            del sys.modules[name]
        importlib.invalidate_caches()
        for module in (_plugins, _packs, _providers):
            for value in vars(module).values():
                getattr(value, "cache_clear", lambda: None)()


def toy(name, *lines):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w") as file:
        file.write("\n".join(lines))
    return name


def command(*words):
    """`ifixai ...` in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main(list(map(str, words)))
        except SystemExit as leaving:
            code = leaving.code
    out.flush()
    return Ended(code, out.buffer.getvalue().decode(), err.getvalue())


def records(folder, type=None):
    with open(os.path.join(folder, "manifest.jsonl"), "rb") as file:
        found = [json.loads(line)["record"] for line in file]
    return [record for record in found if type in (None, record["type"])]


def statuses(run):
    return {result.inspection: result.status.value for result in run.results}
