"""The manual's examples: a block marked `ix NAME` is a file, and `...` stands for any lines."""

import re
import shlex

import pytest

from tests.support import ROOT


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language} ?(\S*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["ix.md", "ix-commands.md"])
def test_commands_print_what_the_page_shows(ix_, tmp_path, page):
    for name, source in blocks(page, "ix"):
        (tmp_path / name).write_text(source)
    _, *examples = "".join(session for _, session in blocks(page, "console")).split("$ ix ")
    assert len(examples) > 5
    for example in examples:
        line, _, shown = example.partition("\n")
        done = ix_(*shlex.split(line))
        pattern = r"(?:.*\n)+".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, done.out + done.err), (line, done)
        assert done.status == (2 if ": error: " in shown else 0)


def test_the_python_example():
    ((_, code),) = blocks("ix-commands.md", "python")
    names = {}
    exec(code, names)
    assert names["result"].replies == ["5 letters"]
