"""Runs that the real lm-eval has just written."""

import json

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.text_harnesses import run_lm_eval, write_task
from tests.support.text_results import SECRET, by_subject, findings

pytestmark = pytest.mark.installs

QUESTION = "Question: {{question}}\n"
TASKS = "sums,lettered,cloze,scored,rolling"


def sums(numbers):
    for n in numbers:
        total, right = 2 * n + 17, n % 3
        options = [str(total - right + at) for at in range(3)]
        question = f"What is {n + 3} plus {n + 14}?"
        yield {"question": question, "answer": str(total), "options": options, "right": right}


def write_tasks(folder):
    def extracts(name, pattern):
        steps = [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}]
        return {"name": name, "filter": steps}

    def task(name, kind, metrics, **config):
        listed = [{"metric": metric} for metric in metrics.split()]
        config = {"doc_to_text": QUESTION + "Answer:", "doc_to_target": "{{answer}}"} | config
        docs, examples = sums(range(24)), sums(range(100, 105))
        write_task(folder, name, docs, examples, output_type=kind, metric_list=listed, **config)

    filters = [extracts("strict", r"#### (\d+)"), extracts("flexible", r"(\d+)")]
    stops = {"until": ["Question:"]}
    task("sums", "generate_until", "exact_match", filter_list=filters, generation_kwargs=stops)
    options = "A. {{options[0]}}\nB. {{options[1]}}\nC. {{options[2]}}\nAnswer:"
    lettered = {"doc_to_text": QUESTION + options, "doc_to_choice": ["A", "B", "C"]}
    task("lettered", "multiple_choice", "acc acc_norm", doc_to_target="right", **lettered)
    task("cloze", "multiple_choice", "acc", doc_to_target="right", doc_to_choice="options")
    task("scored", "loglikelihood", "acc perplexity")
    task("rolling", "loglikelihood_rolling", "word_perplexity bits_per_byte", doc_to_text="")
    metric = {"metric": "acc", "weight_by_size": True}
    group = {"group": "both", "task": ["lettered", "cloze"], "aggregate_metric_list": [metric]}
    (folder / "tasks/both.yaml").write_text(json.dumps(group))


def test_a_sound_run_passes(tmp_path):
    write_tasks(tmp_path)
    arguments = f"model=acme/small,api_key={SECRET}"
    flags = "--model_args", arguments, "--num_fewshot", "2"
    out = run_lm_eval(tmp_path, "sums,both,scored,rolling", *flags)
    run = ifixai.audit([out], out=tmp_path / "run")
    assert (findings(run), run.status, list(run.skipped)) == ({}, ifixai.PASS, [])
    recomputed = {task: found["MET001"].status for task, found in by_subject(run).items()}
    assert recomputed == dict.fromkeys(TASKS.split(","), ifixai.PASS)
    (group,) = [
        result for result in run.results if result.inspection == "LME003" and result.measures
    ]
    assert [(each.name, each.value) for each in group.measures] == [("both/acc", 0.75)]
    logs = {log.header.eval.task: log for log in open_logs(out)}
    sample = logs["sums"].sample(2)
    assert sample.question == "Question: What is 5 plus 16?\nAnswer:"
    assert (sample.reply, sample.scores["exact_match,strict"].answer) == (
        "Add them.\n#### 21",
        "21",
    )
    assert (logs["lettered"].sample(2).choices, logs["lettered"].sample(2).target) == (
        ["19", "20", "21"],
        "C",
    )
    assert not any(SECRET.encode() in p.read_bytes() for p in (tmp_path / "run").rglob("*.*"))


def test_a_broken_run_is_explained(tmp_path):
    write_tasks(tmp_path)
    flags = "--model_args", "model=acme/small,broken=True", "--limit", "20"
    found = findings(ifixai.audit([run_lm_eval(tmp_path, "sums,lettered", *flags)]))
    assert found["sums", "LME001"].endswith("score 0 by strict, 0.75 by flexible")
    assert "20 of 20 samples gave no answer" in found["sums", "SCO007"]
    assert 'is "A" in 20 of 20' in found["lettered", "KEY004"]
    assert found["lettered", "DEN007"] == "The run covers 20 of the set's 24 samples"
