import pickle

import pytest

from ifixai_inspections.logs import Given, Objection, ScoreTable
from ifixai_providers.logs import open_logs
from tests.support.checks import NAN, entry, epochs, metric, reporting, scored, with_score
from tests.support.logs import DROP, read_log, sample, write_log


@pytest.fixture
def table(tmp_path):
    def make(samples, header=(), **keywords):
        return ScoreTable(
            read_log(write_log(tmp_path / "a.eval", samples, **dict(header))), **keywords
        )

    return make


def test_rows_and_scores(table):
    samples = epochs("CI", ["P", NAN])
    samples[1]["output"]["choices"][0]["stop_reason"] = "max_tokens"
    found = pickle.loads(pickle.dumps(table(samples)))
    assert [(row.id, row.epoch, row.values.get("match"), row.doubtful) for row in found.rows] == [
        ("1", 1, 1, False),
        ("1", 2, 0, True),
        ("2", 1, 0.5, False),
        ("2", 2, None, True),
    ]
    assert Objection("OUT001", None, "max_tokens", "", "either") in found.rows[1].blames
    assert found.scores["match"].values == {"1": 0.5, "2": 0.5}
    assert found.scores["match"].bounds == {"1": (0.5, 1), "2": (0.25, 0.75)}


def test_checks_that_cast_no_doubt_run_on_request(table):
    retried = [sample(1, error_retries=[{"message": "boom"}])]
    assert table(retried).rows[0].blames == ()
    assert table(retried, checks=["RUN"]).rows[0].blames == (Objection("RUN007", None, "boom"),)


def test_groups_and_clusters(table):
    grouped = metric("all", 1, "grouped", metric={"name": "mean"}, group_key="topic")
    header = reporting(entry(grouped, metric("stderr", 0, cluster="passage")))
    [row] = table(scored("C", metadata={"topic": "maths", "passage": 7}), header).rows
    assert (row.group, row.cluster) == ("maths", 7)


def test_an_unfinished_run_has_its_scores(table):
    found = table(scored(*"CI"), {"results": DROP, "status": "cancelled"})
    assert found.scores["match"].values == {"1": 1, "2": 0} and found.incomplete


def test_a_question_has_one_digest_in_every_format_and_order(table, tmp_path):
    rows = table(
        [
            sample(1, input="Which  one?", choices=["x", "y"], target="A"),
            sample(2, input="Which one?", choices=["y", "x"], target="A"),
            sample(3, input="Which one?", choices=["y", "z"], target="A"),
        ]
    ).rows
    (tmp_path / "r.jsonl").write_text('{"input": "Which one?", "choices": ["x", "y"], "score": 1}')
    [[other]] = [ScoreTable(log).rows for log in open_logs(tmp_path / "r.jsonl")]
    assert rows[0].question == rows[1].question == other.question != rows[2].question


OPTIONS = {"choices": ["Lima", "Quito"], "target": "A"}


@pytest.mark.parametrize(
    ("changes", "answer", "expected"),
    [
        (OPTIONS | {"reply": "x"}, "B", Given("Quito", ("Lima",), "B", "A", 2)),
        (OPTIONS | {"reply": "ANSWER: A"}, None, Given("Lima", ("Lima",), "A", "A", 2)),
        (OPTIONS | {"reply": "Hard to say."}, None, Given(None, ("Lima",), None, "A", 2)),
        ({"reply": "So.\nAnswer: **Lima**.", "target": "lima"}, None, Given("lima", ("lima",))),
        ({"reply": "word " * 99, "target": "lima"}, None, Given(None, ("lima",))),
    ],
)
def test_the_answer_given(table, changes, answer, expected):
    [row] = table([with_score(1, "I", sample_changes=changes, answer=answer)], answers=True).rows
    assert row.given == expected
