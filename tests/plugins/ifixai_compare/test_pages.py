"""The examples in docs/logs.md and docs/compare.md, run on the logs that they describe."""

import re
import shlex

import pytest

from tests.support import ROOT, cli
from tests.support.logs import sample, write_log
from tests.support.toy import command


@pytest.fixture
def folder(tmp_path):
    old = {id: sample(id, "I" if id == 5 else "C") for id in range(1, 101)}
    new = old | {60: sample(60, "I")}
    old |= {id: sample(id, "I", stop="max_tokens") for id in range(11, 18)}
    old |= {id: sample(id, reply="It is 54") for id in (40, 41, 42)}
    write_log(tmp_path / "logs/old.eval", [*old.values()])
    write_log(tmp_path / "logs/new.eval", [*new.values()], eval={"task_id": "task-2"})
    return tmp_path


def blocks(page, kind):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL)


def run(line, folder):
    return cli(*shlex.split(line), cwd=folder)


def test_the_page_on_logs(folder):
    done = [run(line, folder) for line in blocks("logs.md", "sh")[0].splitlines()]
    assert [each.returncode for each in done] == [2, 2, 2]
    assert all(blocks("logs.md", "text")[0] in each.stdout for each in done)


def test_the_page_on_seeing_samples(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    line, _, output = blocks("logs.md", "console")[0].partition("\n")
    assert command(*shlex.split(line)[2:]).out.startswith(output.removesuffix("...\n"))
    (script,) = blocks("logs.md", "python")
    exec(script, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", script)


def test_the_page_on_compare(folder):
    line, _, output = blocks("compare.md", "console")[0].partition("\n")
    assert run(line.removeprefix("$ "), folder).stdout == output
    done = [run(line, folder) for line in blocks("compare.md", "sh")[1].splitlines()]
    assert [each.returncode for each in done] == [2, 0, 0]


def test_the_page_on_comparing_eval_sets(tmp_path):
    for day in ("monday", "friday"):
        for model in ("gpt-4o", "gpt-5"):
            write_log(tmp_path / "logs" / day / f"{model}.eval", eval={"model": f"openai/{model}"})
    done = [run(line, tmp_path) for line in blocks("compare.md", "sh")[0].splitlines()]
    assert [each.returncode for each in done] == [0, 0]
