"""The examples in the manual."""

import re

from tests.support import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(name, language):
    """The fenced blocks of a page that are in this language."""
    return re.findall(rf"^```{language}\n(.*?)^```$", page(name), re.MULTILINE | re.DOTALL)
