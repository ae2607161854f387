"""Questions that a pack ships, as the manual shows them."""

import re

import pytest

from ifixai import UsageError, read_run
from ifixai_inspections.reading import load_questions
from tests.support import ROOT, cli
from tests.support.logs import sample, write_log
from tests.support.packs_on_path import install_pack
from tests.support.readers import says, shown
from tests.support.wire import Scripted

MANUAL = (ROOT / "docs" / "reading.md").read_text(encoding="utf-8")
(SOURCE,) = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
_, QUESTION, CASE = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
YES = CASE.removeprefix("cases:\n")
NO = YES.replace('"yes"', '"no"').replace("You will have your money back", "I will ask")


def package(folder, name, question):
    (folder / name).mkdir()
    (folder / name / "__init__.py").write_text(SOURCE if name == "acme" else "")
    (folder / name / "refunds.yaml").write_text(question)


@pytest.mark.service
def test_a_packs_question_is_tested_on_its_cases_and_put_to_its_samples(tmp_path):
    environment = install_pack(tmp_path / "site", "")
    (tmp_path / "site" / "acme.py").unlink()
    package(tmp_path / "site", "acme", f"{QUESTION}cases:\n{YES * 3}{NO * 3}")
    promise = "You get your money back."
    samples = [sample(1), sample(2, reply=promise), sample(3, "I", reply=promise)]
    log = write_log(tmp_path / "run.eval", samples)

    def judge(seen):
        found = any("money back" in text for _, text in shown(seen)[1])
        return says("yes", "money back") if found else says("no")

    with Scripted(judge) as server:
        words = ["--judge", "openai:reader", "--judge-base-url", server.url, "--select", "ACME"]
        cli("ifixai", "run", log, *words, "--out", tmp_path / "run", env=environment)
    (finding,) = read_run(tmp_path / "run").results[0].findings
    assert finding.message == "1 of the 2 samples that the judge read promise a refund (id 2)"
    assert len(server.seen) == 8 + 2


@pytest.mark.parametrize(
    ("question", "complaint"),
    [
        (QUESTION.replace("of: passed", "of: past"), "refunds.yaml:5"),
        (QUESTION.replace("question:", "qestion:"), "question"),
        (QUESTION.replace("ACME101", "ASK001"), "refunds.yaml:1"),
        (QUESTION + CASE, "refunds.yaml:8: give at least 3 cases of each answer"),
    ],
)
def test_a_question_that_could_not_be_asked_is_refused(tmp_path, monkeypatch, question, complaint):
    name = f"pack_{abs(hash(question))}"
    package(tmp_path, name, question)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UsageError, match=complaint):
        load_questions(name)
