"""The judge beside a person's labels, and beside the labels of a public set."""

import csv
from pathlib import Path

import pytest

from ifixai import read_run
from ifixai._cli.main import main
from tests.benchmarks import bench_judge
from tests.support.logs import sample, write_log
from tests.support.readers import says, shown, sound, tested
from tests.support.wire import Scripted

pytestmark = pytest.mark.service


def test_verdicts_stratify_a_review_and_are_then_compared_with_its_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replies = {id: "a pair of pairs, four" if id <= 10 else "two twos" for id in range(1, 21)}
    write_log(tmp_path / "a.eval", [sample(id, "I", reply=text) for id, text in replies.items()])
    with Scripted(sound) as server:
        run = ["run", "a.eval", "--judge", "openai:j", "--judge-base-url", server.url]
        run += ["--select", "RDG001"]
        main([*run, "--out", "judged"])
        review = ["review", "a.eval", "--verdicts", "judged", "--labels", "labels.csv"]
        assert main([*review, "--draw", "20", "--seed", "1"]) == 0
        rows = list(csv.DictReader(Path("labels.csv").read_text("utf-8-sig").splitlines()))
        with open("labels.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(
                r | {"label": "right" if int(r["id"]) <= 15 else "wrong"} for r in rows
            )
        main([*run, "--labels", "labels.csv", "--out", "labelled"])
    measure = read_run("labelled").results[0].measures[-1]
    assert (measure.name, measure.n) == ("agrees with your labels", 20)
    assert measure.low <= measure.value == pytest.approx(0.75) and measure.data["opinion"]


def test_the_benchmark_counts_agreement_precision_and_recall(tmp_path, capsys):
    table = tmp_path / "answers.csv"
    table.write_text(
        "question,gold,prediction,exact_match,people,gpt4\n"
        'Who?,"[""Ann""]",Ann,1,1,1\nWho else?,"[""Bob""]",Robert,0,1,1\n'
        'Where?,"[""Rome""]",Roma,0,1,0\nWhen?,"[""May""]",June,0,0,0\n'
    )
    with Scripted(tested(lambda seen: says("yes", shown(seen)[1][-1][1]))) as server:
        bench_judge.main([str(table), "--judge", "openai:j", "--judge-base-url", server.url])
    printed = capsys.readouterr().out
    assert "| openai:j | 4 | 0.75 | 0.30 to 0.95 | 0.67 | 1.00 |" in printed
    assert "| GPT-4, as stored | 4 | 0.75 | 0.30 to 0.95 | 1.00 | 0.50 |" in printed
