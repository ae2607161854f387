"""The manual's examples: a block marked `ix NAME` is a file, and `...` stands for any lines."""

import re
import shlex

from tests.support import ROOT


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language} ?(\S*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_commands_print_what_the_pages_show(ix_, tmp_path):
    for name, source in blocks("ix.md", "ix"):
        (tmp_path / name).write_text(source)
    sessions = blocks("ix.md", "console") + blocks("ix-commands.md", "console")
    _, *examples = "".join(session for _, session in sessions).split("$ ix ")
    assert len(examples) > 10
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
