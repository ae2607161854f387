"""What a new user meets first: the demo, the help, and the hints after a wrong turn."""

import re
import shlex
from pathlib import Path

import pytest

from tests.support.toy import PROVIDER, command

pytestmark = pytest.mark.usefixtures("site")

KEY = "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t"


def signed(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*") if path.is_file())


def test_the_demo_fits_a_screen_and_its_commands_work():
    demo = command("run", "--demo")
    assert demo.code == 2 and len(demo.out.splitlines()) <= 40
    assert "0.45; up to 0.59 once 14 answers that look right are counted" in demo.out
    assert all(id in demo.out for id in ("SCO004", "DEC001", "MAN001", "CON003"))
    printed = {words[0]: words for words in map(shlex.split, re.findall(r"ifixai (.*)", demo.out))}
    assert len(command(*printed["samples"], "--json").out.splitlines()) == 14
    assert printed["review"][1].endswith("quiz.csv")
    assert command(*printed["report"]).code == command(*printed["verify"]).code == 0


def test_the_formats_are_listed():
    rows = command("list", "--json").json["formats"]
    assert {row["name"]: row["title"] for row in rows}["lm-eval"] == "lm-evaluation-harness"


@pytest.mark.parametrize(
    ("name", "offered", "absent"),
    [("samples", "--contract", "--no-excerpts"), ("compare", "--columns", "--labels")],
)
def test_a_command_offers_only_flags_that_do_something_there(name, offered, absent):
    help = command(name, "--help").out
    assert offered in help and absent not in help and "for endpoints" not in help


@pytest.mark.parametrize("name", ["run", "samples", "rank"])
def test_a_folder_of_tables_says_why_nothing_was_read(name):
    Path("logs").mkdir()
    Path("logs/oak.csv").write_text("id,score\n1,1\n")
    ended = command(name, "logs")
    assert ended.code and "read only when it is named" in ended.err


@pytest.mark.parametrize(
    ("name", "content", "kept"),
    [
        ("cell.csv", "id,score\n1,it's a zebra\n", "row 2, column `score`: [withheld] is not"),
        ("long.csv", f"id,score\n1,{'zebra ' * 200}\n", "row 2, column `score`"),
        ("bare.csv", "a zebra,1\nno zebra,0\n", "no column of scores"),
        ("rows.jsonl", '{"score": {"a": "zebra"}}\n', "line 1, column `score`"),
    ],
)
def test_no_excerpts_holds_for_what_cannot_be_read(name, content, kept):
    Path(name).write_text(content)
    assert command("run", name, "--out", "open").code == 2 and "zebra" in signed("open")
    assert command("run", name, "--out", "closed", "--no-excerpts").code == 2
    assert "zebra" not in signed("closed") and kept in signed("closed")


def test_an_error_of_a_check_quotes_no_credential_and_no_private_text(site):
    source = """
from ifixai import WARN
from ifixai_inspections.logs import rule

@rule("ACME001", WARN, doubt="odd replies")
def odd(sample):
    "Replies are even."
    raise ValueError(sample.reply)
"""
    site.install("acme_odd", source, inspections={"log.acme": ""})
    Path("t.csv").write_text(f"id,output,score\n1,zebra {KEY},1\n2,zebra,0\n")
    assert command("run", "t.csv", "--out", "open").code == 3
    assert "zebra [masked]" in signed("open") and KEY not in signed("open")
    assert command("run", "t.csv", "--out", "closed", "--no-excerpts").code == 3
    assert "zebra" not in signed("closed") and "ValueError (" in signed("closed")


def test_a_pack_that_provides_csv_keeps_that_suffix(site):
    site.install("toy_csv", PROVIDER, providers={"csv": "open_toy"})
    Path("logs").mkdir()
    Path("logs/t.csv").write_text("id,score\n1,1\n")
    for target in ("logs", "logs/t.csv"):
        (subject,) = command("run", target, "--report", "json").json["subjects"]
        assert subject["kind"] == "toy"


def test_each_command_leads_to_the_next():
    rows = (f"{model},{n},Q{n},A,B{n},0" for model in ("oak", "elm", "ash") for n in range(9))
    Path("my runs.csv").write_text("\n".join(["model,id,input,target,output,ok", *rows]))
    audit = command("run", "my runs.csv", "--columns", "score=ok")
    asked = command(*shlex.split(re.search(r"Questions: ifixai (.*)", audit.out)[1]))
    review = shlex.split(re.search(r"first: ifixai (.*)", asked.err)[1])
    assert command(*review, "--draw", "2", "--labels", "sheet.csv").code == 0
    assert len(Path("sheet.csv").read_text().splitlines()) == 3
