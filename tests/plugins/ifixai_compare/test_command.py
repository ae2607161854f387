import json

import pytest

import ifixai
from ifixai._cli.parser import parse_command
from ifixai_compare.command import main
from tests.support import cli
from tests.support.checks import NAN, entry, epochs, metric, reduced, reporting, scored
from tests.support.logs import DROP, sample, write_log
from tests.support.pipes import into_closed_pipe

WEAK, STRONG = scored(*"CC" + "I" * 8), scored(*"I" + "C" * 9)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compare(tmp_path, capsys):
    """Compare two paths or two lists of samples. It gives the exit code, the JSON and the text."""

    def run(a, b, in_b=(), flags=(), **in_both):
        if isinstance(a, list):
            a = write_log(tmp_path / "a.eval", a, **in_both).name
            b = write_log(tmp_path / "b.json", b, **in_both | dict(in_b)).name
        code = main(parse_command("compare", [a, b, *flags, "--json"]))
        document = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        assert main(parse_command("compare", [a, b, *flags])) == code
        return code, document, capsys.readouterr().out

    return run


def test_b_is_better(compare):
    code, document, text = compare(WEAK, STRONG)
    [found] = document["comparisons"]
    assert (code, document["comparable"], document["reasons"]) == (0, True, [])
    numbers = [found[key] for key in ("n", "a", "b", "difference", "p")]
    assert numbers == pytest.approx([10, 0.2, 0.9, 0.7, 20 / 512])
    assert text.splitlines() == [
        "BETTER: B is better on match",
        "",
        "A: a.eval",
        "B: b.json",
        "",
        "match: B is better",
        "  A 0.200, B 0.900 (10 paired)",
        "  B - A = +0.700, 95% interval +0.186 to +0.981",
        "  p = 0.039 (exact McNemar test)",
        "  8 better in B: 3, 4, 5, 6, 7, 8, 9, 10",
        "  1 worse in B: 1",
        "",
        "BETTER: B is better on match",
    ]


def test_the_command_exits_2_when_b_is_worse(tmp_path):
    paths = write_log(tmp_path / "a.eval", STRONG), write_log(tmp_path / "b.eval", WEAK)
    done = cli("ifixai", "compare", *paths)
    assert (done.returncode, done.stdout.splitlines()[0]) == (2, "WORSE: B is worse on match")


def test_a_drop_that_chance_explains_is_no_failure(compare):
    code, _, text = compare(scored(*"CCCCC"), scored(*"IIIII"))
    assert (code, text.startswith("NO CLEAR DIFFERENCE")) == (0, True)


def test_samples_pair_by_id_and_epochs_are_averaged(compare):
    _, document, _ = compare(epochs("CI", "II", "CC"), epochs("CC", "CI", "CC")[::-1])
    [found] = document["comparisons"]
    assert (found["n"], found["test"], found["better"]) == (3, "paired t", ["1", "2"])
    assert found["difference"] == pytest.approx(1 / 3)


def test_declared_clusters_are_the_units(compare):
    def run(values):
        return [sample(id, v, metadata={"topic": id // 5}) for id, v in enumerate(values)]

    header = reporting(entry(metric("stderr", 0.5, cluster="topic")))
    _, document, _ = compare(run("IIIIIIIIII"), run("CCCCCCCIII"), **header)
    [found] = document["comparisons"]
    assert (found["test"], found["verdict"]) == ("clustered paired t", "unclear")


@pytest.mark.parametrize(
    ("in_b", "reason"),
    [
        (
            {"plan": {"config": {"temperature": 1}}},
            "XRN002 sums: temperature differs: 0 in A, 1 in B",
        ),
        ({"eval": {"task": "other"}}, "The tasks differ: sums in A, other in B"),
        ({"eval": {"task_version": 1}}, "XRN005 sums: they differ in task_version: 0 in A, 1 in B"),
        ({"results": DROP, "status": "error"}, "sums: no sample has a numeric score in both logs"),
    ],
)
def test_it_says_first_when_the_two_are_not_comparable(compare, in_b, reason):
    code, document, text = compare(WEAK, STRONG, in_b)
    assert (code, document["comparable"], document["reasons"]) == (1, False, [reason])
    assert text.startswith("NOT COMPARABLE")
    assert text.splitlines()[1] == f"  {reason}"


def test_a_mismatch_does_not_hide_a_drop(compare):
    code, _, text = compare(STRONG, WEAK, {"eval": {"task_version": 1}})
    assert (code, text.splitlines()[0]) == (2, "NOT COMPARABLE: B scores worse on match")


def test_other_samples_are_left_out_of_the_pairing(compare):
    code, document, _ = compare(WEAK, STRONG[:6])
    [found] = document["comparisons"]
    assert (code, found["n"], found["unpaired"]) == (1, 6, 4)


@pytest.mark.parametrize(("cut", "explains"), [(7, True), (6, False)])
def test_doubtful_samples_that_could_explain_the_difference(compare, cut, explains):
    weak = [*WEAK[: 10 - cut], *(sample(10 - n, "I", stop="max_tokens") for n in range(cut))]
    _, document, text = compare(weak, STRONG)
    assert document["comparisons"][0]["doubtful"] == {
        "count": cut,
        "low": pytest.approx(0.7 - cut / 10),
        "high": 0.7,
        "could_explain": explains,
    }
    assert ("could explain the difference" in text.splitlines()[1]) == explains


def test_an_unscored_sample_is_unpaired_and_doubtful(compare):
    _, document, _ = compare(scored("C", NAN), scored("C", "I"))
    [found] = document["comparisons"]
    assert (found["n"], found["unpaired"], found["doubtful"]["count"]) == (1, 1, 1)


def test_a_changed_header_is_pointed_out_and_not_believed(compare):
    _, document, _ = compare(WEAK, WEAK, reporting(entry(metric("accuracy", 0.9))))
    assert document["notes"] == [
        "B: MET001 match: accuracy is stored as 0.9 but the samples give 0.2"
    ]
    assert document["comparisons"][0]["difference"] == 0


def test_each_score_is_compared_once_and_corrected_for_their_number(compare):
    def run(samples):
        return [sample(s["id"], {"x": s["scores"]["match"]["value"], "y": 3}) for s in samples]

    entries = [entry(metric("mean", 1), name=n, reducer=r) for n in "xy" for r in ("max", "mean")]
    code, document, _ = compare(run(STRONG), run(WEAK), **reporting(*entries))
    assert [(c["name"], c["p_adjusted"]) for c in document["comparisons"]] == [
        ("x", pytest.approx(40 / 512)),
        ("y", 1),
    ]
    assert code == 0


def test_labels_are_compared_only_where_the_log_holds_their_numbers(compare):
    labels = scored("PASS", "FAIL")
    converted = reporting(entry(metric("accuracy", 0.5))) | {"reductions": reduced(1, 0)}
    assert compare(labels, labels, **converted)[1]["comparisons"][0]["a"] == 0.5
    code, document, _ = compare(
        labels, labels, **reporting(entry(metric("PASS", 0.5, "frequency")))
    )
    assert (code, document["comparisons"]) == (1, [])


def test_ids_stay_text_on_the_terminal(compare):
    assert "\x1b" not in compare([sample("\x1b[2J", "I")], [sample("\x1b[2J")])[2]


def test_a_missing_log_or_an_empty_folder_is_a_usage_error(compare, tmp_path):
    write_log(tmp_path / "logs" / "a.eval")
    with pytest.raises(ifixai.UsageError, match=r"cannot compare b\.eval: .*does not exist"):
        compare("logs/a.eval", "b.eval")
    (tmp_path / "empty").mkdir()
    with pytest.raises(ifixai.UsageError, match="Found no log in empty"):
        compare("logs", "empty")


@pytest.fixture
def audited(tmp_path):
    def audit(name, *logs):
        for index, (task, model, samples) in enumerate(logs):
            run = {"task": task, "model": model, "task_id": str(index)}
            write_log(tmp_path / f"{name}-logs" / f"{index}.eval", samples, eval=run)
        ifixai.audit([f"{name}-logs"], out=name)
        return name

    return audit


def test_runs_pair_their_logs_by_task_and_then_by_model(compare, audited):
    a = audited(
        "a", ("sums", "old", WEAK), ("maze", "x", WEAK), ("maze", "y", WEAK), ("lone", "x", WEAK)
    )
    b = audited("b", ("maze", "y", STRONG), ("sums", "new", WEAK), ("maze", "x", WEAK))
    _, document, _ = compare(a, b)
    assert document["reasons"] == ["Only A has a log for lone"]
    assert [(c["name"], round(c["difference"], 1)) for c in document["comparisons"]] == [
        ("maze (x)/match", 0),
        ("maze (y)/match", 0.7),
        ("sums/match", 0),
    ]


def test_ambiguous_and_unreadable_logs_are_not_guessed_at(compare, audited, tmp_path):
    write_log(tmp_path / "a-logs" / "bad.eval").write_bytes(b"PK")
    a = audited("a", ("sums", "x", WEAK), ("sums", "x", STRONG))
    code, document, _ = compare(a, audited("b", ("sums", "x", WEAK)))
    assert (code, document["comparisons"]) == (1, [])
    assert document["reasons"] == [
        "A could not read a-logs/bad.eval",
        "Of logs for sums (x), A has 2 and B has 1: compare two by name",
    ]


def test_a_log_that_changed_since_its_audit_is_refused(compare, audited, tmp_path):
    a, b = audited("a", ("sums", "x", STRONG)), audited("b", ("sums", "x", WEAK))
    assert compare(a, b)[0] == compare(a, "b-logs/0.eval")[0] == 2
    write_log(tmp_path / "b-logs" / "0.eval", STRONG)
    with pytest.raises(ifixai.UsageError, match="has changed since it was audited"):
        compare(a, b)


def test_a_run_that_does_not_verify_is_refused(compare, audited, tmp_path):
    a = audited("a", ("sums", "x", WEAK))
    manifest = tmp_path / a / "manifest.jsonl"
    lines = manifest.read_bytes().splitlines(keepends=True)
    manifest.write_bytes(b"".join(lines[:2] + lines[3:]))
    with pytest.raises(ifixai.UsageError, match="not a valid run"):
        compare(a, a)
    manifest.write_bytes(b"".join(lines[:-1]))
    assert compare(a, "a-logs/0.eval")[1]["reasons"] == [
        "Run A is unfinished: complete it with `ifixai resume`"
    ]


@pytest.fixture
def eval_set(tmp_path):
    """Two tasks on two models. The first attempt of one pair failed, and was retried."""
    for task in ("sums", "maze"):
        for model, samples in (("small", WEAK), ("large", STRONG)):
            run = {"task": task, "model": model, "task_id": task + model}
            write_log(tmp_path / "set" / f"{task}-{model}.eval", samples, eval=run)
    earlier = run | {"created": "2026-01-01T00:00:00+00:00"}
    write_log(tmp_path / "set" / "failed.eval", WEAK, eval=earlier, status="error")
    (tmp_path / "set" / "logs.json").write_text("{}")
    return "set"


def test_folders_of_logs_need_no_audit_first(compare, eval_set, tmp_path):
    code, document, _ = compare(eval_set, eval_set)
    assert (code, [c["difference"] for c in document["comparisons"]]) == (0, [0] * 4)
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_two_models_of_one_eval_set(compare, eval_set, tmp_path):
    flags = ["--model-a", "small", "--model-b", "large"]
    code, document, text = compare(eval_set, eval_set, flags=flags)
    found = [(c["name"], c["a"], c["b"]) for c in document["comparisons"]]
    assert (code, found) == (0, [("maze/match", 0.2, 0.9), ("sums/match", 0.2, 0.9)])
    assert "A: set (small)\nB: set (large)" in text
    (tmp_path / "set" / "torn.eval").write_bytes(b"PK")
    assert compare(eval_set, eval_set, flags=flags)[0] == 1


def test_a_model_that_cannot_be_chosen_is_refused(compare, eval_set):
    with pytest.raises(ifixai.UsageError, match=r"no log of tiny\. Models: large, small"):
        compare(eval_set, eval_set, flags=["--model-a", "tiny"])
    with pytest.raises(ifixai.UsageError, match=r"failed\.eval has no log of tiny"):
        compare(eval_set, "set/failed.eval", flags=["--model-b", "tiny"])


def test_among_many_scores_doubt_leads_only_where_a_difference_is_claimed(compare, audited):
    def cut(n):
        return [sample(id, "I", stop="max_tokens") if id < n else sample(id) for id in range(20)]

    a = audited("a", ("maze", "x", cut(1)), ("sums", "x", cut(15)))
    lines = compare(a, audited("b", ("maze", "x", cut(0)), ("sums", "x", cut(0))))[2].splitlines()
    assert lines[1].startswith("  sums/match: doubtful samples (15) could explain")
    assert (lines[2], lines[-3][:23]) == ("", "  doubtful samples (1) ")


def test_a_closed_pipe_keeps_the_verdict(tmp_path):
    paths = write_log(tmp_path / "a.eval", STRONG), write_log(tmp_path / "b.eval", WEAK)
    assert into_closed_pipe("ifixai", "compare", *paths) == (2, "")


def test_two_models_of_one_table(compare, tmp_path):
    rows = [f"{m},{n},{int(n < right)}" for m, right in (("oak", 2), ("elm", 9)) for n in range(10)]
    (tmp_path / "r.csv").write_text("\n".join(["model,id,ok", *rows]))
    flags = ["--model-a", "oak", "--model-b", "elm", "--columns", "score=ok"]
    code, document, _ = compare("r.csv", "r.csv", flags=flags)
    [found] = document["comparisons"]
    assert (code, found["verdict"], found["difference"]) == (0, "better", pytest.approx(0.7))
    ifixai.audit("r.csv", options={"columns": {"score": "ok"}}, out="signed")
    assert compare("signed", "signed", flags=flags[:4])[1] == document


def test_the_verdict_says_when_doubtful_samples_could_explain_the_gap(compare):
    cut = [sample(id, "I", stop="max_tokens") for id in range(1, 11)]
    code, _, text = compare(scored(*"C" * 10), cut)
    assert (code, text.splitlines()[-1]) == (
        2,
        "WORSE, BUT IN DOUBT: B scores worse on match, "
        "but doubtful samples could explain the whole gap",
    )
