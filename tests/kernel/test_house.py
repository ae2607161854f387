"""The kernel stays small, and knows no plugin."""

import re

from tests.support import ROOT
from tests.support.toy import command

SOURCES = sorted((ROOT / "kernel").rglob("*.py"))


def test_the_kernel_has_at_most_6000_lines():
    assert 1000 < sum(path.read_bytes().count(b"\n") for path in SOURCES) <= 6000


def test_the_kernel_names_no_storage_executor_or_plugin_package():
    named = re.compile(r"dask|fsspec|ifixai_[a-z]+", re.IGNORECASE)
    found = {word for path in SOURCES for word in named.findall(path.read_text())}
    assert found == {"IFIXAI_HOME"}


def test_help_lists_a_command_under_the_heading_that_it_declares(site):
    source = '"""Polish it."""\nGROUP = "signed runs"\ndef configure(parser): pass'
    site.install("toy_polish", source, commands={"polish": ""})
    site.install("toy_sweep", source.replace("GROUP", "_"), commands={"sweep": ""})
    groups = dict(part.split(":\n", 1) for part in command("--help").out.split("\n\n")[2:-1])
    assert next(iter(groups)) == "audit results"
    assert "verify " in groups["signed runs"] and "polish " in groups["signed runs"]
    assert "sweep " in groups["other commands"]
