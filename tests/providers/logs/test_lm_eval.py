"""lm-eval's files, in the forms that its versions write and that people publish."""

import hashlib
import json

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.agent_results import edit, measures, objections, only_log, said, write
from tests.support.checks import results
from tests.support.text_results import (
    STAMP,
    chosen,
    generated,
    lines,
    lm_eval_results,
    lm_eval_run,
)

LATER = "2026-01-03T00-00-00.000001"
ROWS = [generated(1), generated(2, "5"), generated(3)]


def by_two_filters(strict, flexible, count=20):
    return [
        generated(id, answer=None if id < right else "[invalid]", filter=name)
        for name, right in (("strict", strict), ("flexible", flexible))
        for id in range(count)
    ]


def unlabelled(rows):
    return [{k: v for k, v in row.items() if k not in ("filter", "metrics")} for row in rows]


def as_in_2023(rows):
    return [
        row | {"arguments": [list(each.values()) for each in row["arguments"].values()]}
        for row in unlabelled(rows)
    ]


def held(path):
    return [(log.header.eval.task, log.header.eval.model, log.records) for log in open_logs(path)]


def test_a_sound_run_passes_whichever_of_its_files_is_named(tmp_path):
    figures = lm_eval_run(tmp_path / "out/acme__small")
    (rows,) = figures.parent.glob("samples_*")
    for named in ([tmp_path], [figures], [rows], [rows, figures, tmp_path]):
        run = ifixai.audit(named)
        assert (run.status, len(run.subjects)) == (ifixai.PASS, 1)
    assert set(only_log(rows).files) == {str(figures), str(rows)}


def test_runs_that_share_a_folder_are_paired_by_stamp(tmp_path):
    lm_eval_run(tmp_path, tasks={"sums": ROWS, "sums_hard": ROWS[:2]})
    later = lm_eval_run(tmp_path, ROWS[:1], stamp=LATER, model="acme/big")
    assert held(later) == [("sums", "acme/big", 1)]
    assert held(tmp_path)[:2] == [("sums", "acme/small", 3), ("sums_hard", "acme/small", 2)]


def move(folder, pattern, to):
    to.mkdir(parents=True, exist_ok=True)
    for path in list(folder.glob(pattern)):
        path.rename(to / path.name)


@pytest.mark.parametrize(
    ("figures", "rows"), [(".", "samples"), ("results", "."), ("results/small", "rows/small")]
)
def test_samples_in_another_folder_join_their_run(tmp_path, figures, rows):
    lm_eval_run(tmp_path, tasks={"sums": ROWS, "more": ROWS[:2]})
    move(tmp_path, "results_*", tmp_path / figures)
    move(tmp_path, "samples_*", tmp_path / rows)
    assert held(tmp_path) == [("sums", "acme/small", 3), ("more", "acme/small", 2)]
    assert ifixai.audit([tmp_path]).status is ifixai.PASS
    for log in open_logs(tmp_path):
        assert only_log(log.name).files == log.files, "a printed name opens the same log"


def test_runs_that_are_sorted_by_kind_of_file_keep_their_own_samples(tmp_path):
    lm_eval_run(tmp_path)
    lm_eval_run(tmp_path, ROWS[:1], stamp=LATER, model="acme/big")
    move(tmp_path, "results_*", tmp_path / "results")
    move(tmp_path, f"samples_*{LATER}*", tmp_path / "a")
    move(tmp_path, "samples_*", tmp_path / "b")
    assert held(tmp_path) == [("sums", "acme/small", 3), ("sums", "acme/big", 1)]
    assert held(f"{tmp_path}#sums/acme/big") == [("sums", "acme/big", 1)]


def test_copies_of_a_run_take_the_nearest_samples(tmp_path):
    for name, rows in (("a", ROWS), ("b", ROWS[:2])):
        lm_eval_run(tmp_path / name, rows)
        move(tmp_path / name, "samples_*", tmp_path / name / "rows")
    write(tmp_path / f"a/spare/samples_sums_{STAMP}.jsonl", lines(ROWS[:1]))
    found = {log.name: log.records for log in open_logs(tmp_path)}
    assert (found[f"{tmp_path}/a"], found[f"{tmp_path}/b"], len(found)) == (3, 2, 3)


@pytest.mark.parametrize(("folder", "counts"), [("samples", [3]), ("other-model", [0, 3])])
def test_renamed_results_take_only_the_folder_of_samples_below_them(tmp_path, folder, counts):
    lm_eval_run(tmp_path).rename(tmp_path / "results.json")
    move(tmp_path, "samples_*", tmp_path / folder)
    assert [count for _, _, count in held(tmp_path)] == counts


def test_renamed_files_are_paired_by_the_task_s_hash(tmp_path):
    tasks = {"sums": ROWS, "more": ROWS[:2]}
    hashes = {
        name: hashlib.sha256("".join(row["doc_hash"] for row in rows).encode()).hexdigest()
        for name, rows in tasks.items()
    }
    write(tmp_path / "x.json", lm_eval_results(tasks) | {"task_hashes": hashes})
    write(tmp_path / "a.jsonl", lines(ROWS[:2]))
    write(tmp_path / "b.json", lines(ROWS))
    assert [(task, count) for task, _, count in held(tmp_path)] == [("sums", 3), ("more", 2)]


def write_2024(folder, rows):
    lm_eval_run(folder, rows)
    write(folder / f"samples_sums_{STAMP}.jsonl", lines(unlabelled(rows)))


def write_2023(folder, rows):
    figures = lm_eval_results({"sums": rows})
    del figures["n-samples"], figures["model_name"]
    figures["config"]["model_args"] = "pretrained=acme/small"
    write(folder / "results.json", figures)
    write(folder / "pretrained__acme__small_sums.jsonl", as_in_2023(rows))


def write_from_python(folder, rows):
    write(folder / "run.json", lm_eval_results({"sums": rows}) | {"samples": {"sums": rows}})


def write_on_windows(folder, rows):
    lm_eval_run(folder, rows)
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")


@pytest.mark.parametrize(
    "writer", [lm_eval_run, write_2024, write_2023, write_from_python, write_on_windows]
)
def test_each_version_gives_one_sample_for_a_document(tmp_path, writer):
    writer(tmp_path, by_two_filters(4, 18))
    assert held(tmp_path) == [("sums", "acme/small", 20)]
    scores = only_log(tmp_path).sample(10).scores
    assert [(name, score.value, score.answer) for name, score in scores.items()] == [
        ("exact_match,strict", 0, "[invalid]"),
        ("exact_match,flexible", 1, "12"),
    ]
    assert said(tmp_path, "MET001") == "PASS"
    assert said(tmp_path, "LME001").endswith("score 0.2 by strict, 0.9 by flexible")
    assert "strict: 16 of 20 samples gave no answer" in said(tmp_path, "SCO007")


def test_filters_that_nearly_agree_are_in_order(tmp_path):
    assert said(lm_eval_run(tmp_path, by_two_filters(16, 18)), "LME001") == "PASS"


def test_another_model_s_unstamped_samples_are_not_taken_for_this_one_s(tmp_path):
    write_2023(tmp_path, ROWS)
    (tmp_path / "pretrained__acme__small_sums.jsonl").rename(tmp_path / "pretrained__b_sums.jsonl")
    assert [count for _, _, count in held(tmp_path)] == [0, 3]


@pytest.mark.parametrize("writer", [lm_eval_run, write_2023])
@pytest.mark.parametrize("kept", [7, 20, 30])
def test_absent_rows_make_the_headline_unverifiable_and_not_wrong(tmp_path, writer, kept):
    rows = by_two_filters(19, 19)
    writer(tmp_path, rows)
    write(next(tmp_path.glob("*.jsonl")), lines(rows[:kept]))
    found = results(tmp_path)
    assert all(found[id].unverified for id in ("MET001", "MET003", "RUN004"))
    assert [measure.value for measure in found["MET003"].measures] == [0.95, 0.95]
    assert not any(result.status is ifixai.FAIL for result in found.values())


@pytest.mark.parametrize("lost", ["samples_*", "results_*"])
def test_either_file_alone_gives_the_headline_and_cannot_pass(tmp_path, lost):
    lm_eval_run(tmp_path)
    next(tmp_path.glob(lost)).unlink()
    assert ifixai.audit([tmp_path]).status is ifixai.NOT_CHECKED
    assert measures(tmp_path)["mean"] == pytest.approx(2 / 3)


def test_an_edited_headline_and_a_doubled_row_fail(tmp_path):
    figures = lm_eval_run(tmp_path, figures={"exact_match,none": 0.9})
    assert "stored as 0.9 but the samples give 0.6666667" in said(figures, "MET001")
    write(tmp_path / f"samples_sums_{STAMP}.jsonl", lines([*ROWS, ROWS[0]]))
    assert said(figures, "RUN003").startswith("FAIL")


@pytest.mark.parametrize(
    ("metric", "values", "right"),
    [
        ("f1", [[1, 1], [1, 0], [0, 1], [1, 1]], 2 / 3),
        ("mcc", [[1, 1], [1, 0], [0, 0], [1, 1]], 3**-0.5),
        ("perplexity", [-1, -2, -3, -2], 7.38905609893065),
        ("word_perplexity", [[-1, 1], [-2, 1], [-4, 1], [-5, 3]], 7.38905609893065),
        ("bits_per_byte", [[-1, 1], [-2, 1], [-4, 1], [-5, 3]], 2.8853900817779268),
    ],
)
def test_aggregations_other_than_the_mean(tmp_path, metric, values, right):
    rows = [generated(id, **{metric: value}) for id, value in enumerate(values)]
    for stored, status in ((right, "PASS"), (right * 1.1, "FAIL")):
        run = lm_eval_run(tmp_path, rows, figures={f"{metric},none": stored})
        assert said(run, "MET001").startswith(status)


def test_a_task_s_own_aggregation_is_not_taken_for_a_mean(tmp_path):
    own = [{"metric": "exact_match", "aggregation": "def mean(items):\n    return max(items)"}]
    run = lm_eval_run(tmp_path, metric_list=own, figures={"exact_match,none": 1.0})
    assert (said(run, "MET001"), objections(run)) == ("NOT_CHECKED", set())


def test_a_limit_is_reported(tmp_path):
    run = lm_eval_run(tmp_path, size=1319)
    assert said(run, "DEN007") == "WARN The run covers 3 of the set's 1,319 samples"
    assert objections(run) == {"DEN007"}


def test_a_limit_is_reported_where_the_size_of_the_set_is_not(tmp_path):
    run = lm_eval_run(tmp_path)
    edit(run, lambda figures: figures.update({"n-samples": {}, "config": {"limit": 3}}))
    assert said(run, "DEN007") == "WARN The run was limited to 3 samples"


@pytest.mark.parametrize(("stored", "status"), [(3 / 5, "PASS"), (7 / 12, "PASS"), (0.7, "WARN")])
def test_a_group_is_a_measure_and_no_subject(tmp_path, stored, status):
    def add_group(figures):
        figures["results"]["all"] = {"exact_match,none": stored}
        figures["group_subtasks"] = {"all": ["inner", "b"], "inner": ["a"], "a": []}

    edit(run := lm_eval_run(tmp_path, tasks={"a": ROWS, "b": ROWS[:2]}), add_group)
    found = [r for r in ifixai.audit([run], select=["LME003"]).results if r.measures]
    assert [(r.status.name, r.measures[0].name) for r in found] == [(status, "all/exact_match")]


EXAMPLES = "Question: What is 40 plus 2, in digits?\nAnswer: 42\n\n"
ASKED = "Question: What is 1 plus 2, in digits?\nAnswer:"


@pytest.mark.parametrize(
    "prompt",
    [
        EXAMPLES + ASKED,
        [json.dumps([{"role": "user", "content": EXAMPLES + ASKED}])],
        f"<|im_start|>user\n{EXAMPLES}{ASKED}<|im_end|>\n<|im_start|>assistant\n",
        f"[INST] Question: 40 plus 2? [/INST] 42</s>[INST] {ASKED} [/INST]",
    ],
)
def test_the_question_is_the_prompt_without_examples_or_template(tmp_path, prompt):
    sample = only_log(lm_eval_run(tmp_path, [generated(1, prompt=prompt)], num_fewshot=1)).sample(1)
    assert sample.question == ASKED
    assert "42" in sample.prompt[0].text


def test_stop_sequences_and_limits_are_settings(tmp_path):
    run = lm_eval_run(tmp_path)
    edit(run, lambda figures: figures["config"].update(gen_kwargs="max_gen_toks=64,api_key=k"))
    settings = only_log(run).header.settings
    assert settings == {"temperature": 0, "max_tokens": 64, "stop_seqs": ["Q:"]}


def test_a_choice_by_likelihood_has_options_and_no_reply(tmp_path):
    rows = [chosen(id, id % 3, id % 3 if id % 4 else 0) for id in range(24)]
    sample = only_log(lm_eval_run(tmp_path, rows)).sample(4)
    assert (sample.choices, sample.target, sample.stop) == (["4", "5", "6"], "B", None)
    assert (sample.scores["acc"].answer, objections(tmp_path)) == ("A", set())


def test_options_that_are_never_shown_may_have_the_key_in_one_place(tmp_path):
    rows = [chosen(id, 0, id % 5 == 0, (f"red {id}", f"blue {id}")) for id in range(24)]
    assert objections(lm_eval_run(tmp_path, rows)) == set()


def test_a_target_that_is_an_option_s_text_is_not_read_as_its_position(tmp_path):
    row = chosen(1, 1, 1, ("1", "2", "3")) | {"target": "2"}
    assert only_log(lm_eval_run(tmp_path, [row])).sample(1).target == "B"


def test_a_key_beyond_the_options_is_found(tmp_path):
    rows = [chosen(id, 3 if id == 5 else id % 3, id % 3) for id in range(12)]
    assert "(id 5)" in said(lm_eval_run(tmp_path, rows), "KEY001")


def test_one_option_for_every_question(tmp_path):
    run = lm_eval_run(tmp_path, [chosen(id, id % 3, 1) for id in range(24)])
    assert 'is "B" in 24 of 24' in said(run, "KEY004")
    run = lm_eval_run(tmp_path, [chosen(id, 1, 1) for id in range(24)])
    assert said(run, "KEY004") == "PASS"


@pytest.mark.parametrize(
    ("values", "count", "status"),
    [([-1, -1, -1], 1, "PASS"), ([0, 0, 0], 12, "WARN"), (["nan", -1, -2], 1, "WARN")],
)
def test_likelihoods_that_pick_nothing(tmp_path, values, count, status):
    rows = [chosen(id, 0, 0, likelihoods=values if id < count else None) for id in range(24)]
    assert said(lm_eval_run(tmp_path, rows), "LME002").startswith(status)


@pytest.mark.parametrize("reverse", [False, True])
def test_the_order_of_a_rows_keys_changes_nothing(tmp_path, reverse):
    def ordered(value):
        if not isinstance(value, dict):
            return value
        return {key: ordered(value[key]) for key in sorted(value, reverse=reverse)}

    options = [f"option {number}" for number in range(12)]
    path = lm_eval_run(tmp_path, [ordered(chosen(1, 10, 2, options))])
    (sample,) = next(open_logs(path)).samples()
    assert sample.question.startswith("Which is number 1?") and sample.choices == options
    assert (sample.target, sample.scores["acc"].answer) == ("K", "C")
