"""Small results in the layouts of lm-eval, HELM and promptfoo."""

import json
from statistics import fmean, stdev

import ifixai
from tests.support.agent_results import SECRET, write

STAMP = "2026-01-02T03-04-05.678901"


def by_subject(run):
    """Each subject's results by check, under the subject's label."""
    assert [result.reason for result in run.results if result.status is ifixai.ERROR] == []
    found = {}
    for result in run.results:
        if len(result.subjects) == 1:
            label = str(result.subjects[0]).partition("#")[2]
            found.setdefault(label, {})[result.inspection] = result
    return found


def findings(run):
    return {
        (label, id): " | ".join(finding.message for finding in result.findings)
        for label, results in by_subject(run).items()
        for id, result in results.items()
        if result.findings
    }


def generated(id, reply=None, answer=None, filter="none", prompt=None, **metrics):
    """A row that asks for `id` plus 2. By default the reply is right, and so is the score."""
    question, target = f"What is {id} plus 2, in digits?", str(id + 2)
    reply = target if reply is None else reply
    answer = reply if answer is None else answer
    metrics = metrics or {"exact_match": float(answer == target)}
    request = {"arg_0": prompt or f"Question: {question}\nAnswer:", "arg_1": {"until": ["Q:"]}}
    return {
        "doc_id": id,
        "doc": {"question": question, "answer": target},
        "target": target,
        "arguments": {"gen_args_0": request},
        "resps": [[reply]],
        "filtered_resps": [answer],
        "filter": filter,
        "metrics": list(metrics),
        "doc_hash": f"hash of {id} and {reply}",
    } | metrics


def chosen(id, key, picked, options=("A", "B", "C"), likelihoods=None, **metrics):
    lines = "".join(f"{label}. {id + at}\n" for at, label in enumerate("ABC"))
    prompt = f"Which is number {id}?\n{lines if options[0] == 'A' else ''}Answer:"
    values = likelihoods or [-1 if at == picked else -2 - at for at in range(len(options))]
    metrics = {"acc": float(key == picked)} | metrics
    requests = [{"arg_0": prompt, "arg_1": f" {option}"} for option in options]
    return generated(id, **metrics) | {
        "target": str(key),
        "arguments": {f"gen_args_{at}": each for at, each in enumerate(requests)},
        "resps": [[[str(value), "False"]] for value in values],
        "filtered_resps": [[str(value), "False"] for value in values],
    }


def figures_of(rows):
    columns = {}
    for row in rows:
        for metric in row["metrics"]:
            columns.setdefault((metric, row["filter"]), []).append(row[metric])
    figures = {}
    for (metric, filter), values in columns.items():
        if all(isinstance(value, float) for value in values):
            figures[f"{metric},{filter}"] = fmean(values)
            error = stdev(values) / len(values) ** 0.5 if len(values) > 1 else "N/A"
            figures[f"{metric}_stderr,{filter}"] = error
    return figures


def lm_eval_results(tasks, model="acme/small", size=None, figures=None, **config):
    def configured(rows):
        is_choice = isinstance(rows[0]["filtered_resps"][0], list)
        return {
            "output_type": "multiple_choice" if is_choice else "generate_until",
            "generation_kwargs": {"until": ["Q:"], "do_sample": False},
            "num_fewshot": 0,
            "metadata": {"api_key": SECRET},
        } | config

    counts = {name: len({row["doc_id"] for row in rows}) for name, rows in tasks.items()}
    return {
        "results": {n: {"alias": n} | figures_of(r) | (figures or {}) for n, r in tasks.items()},
        "configs": {name: configured(rows) for name, rows in tasks.items()},
        "versions": dict.fromkeys(tasks, 1.0),
        "n-samples": {n: {"original": size or c, "effective": c} for n, c in counts.items()},
        "config": {"model": "hf", "model_args": f"pretrained={model},token={SECRET}"},
        "model_name": model,
    }


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def lm_eval_run(folder, rows=None, *, tasks=None, stamp=STAMP, **options):
    """Returns the results file."""
    tasks = tasks or {"sums": rows or [generated(1), generated(2, "5"), generated(3)]}
    for name, own in tasks.items():
        write(folder / f"samples_{name}_{stamp}.jsonl", lines(own))
    return write(folder / f"results_{stamp}.json", lm_eval_results(tasks, **options))


def request_state(id, key="A", reply=None, split="test", ending="length", **fields):
    options = {label: f"option {label.lower()}{id}" for label in "ABCD"}
    references = [
        {"output": {"text": text}, "tags": ["correct"] * (label == key)}
        for label, text in options.items()
    ]
    listed = "".join(f"{label}. {text}\n" for label, text in options.items())
    completion = {"text": f" {reply or key}", "tokens": [{}], "finish_reason": {"reason": ending}}
    return {
        "instance": {"input": {"text": f"Which is {id}?"}, "references": references}
        | {"split": split, "id": f"id{id}"},
        "train_trial_index": 0,
        "output_mapping": options,
        "request": {"prompt": f"Question: Which is {id}?\n{listed}Answer:", "max_tokens": 1},
        "result": {"success": True, "completions": [completion]},
    } | fields


def helm_run(folder, states=None, model="acme/small", **adapter):
    """An instance's score is its state's `score`, or else whether its reply is the key."""
    states = states or [request_state(1), request_state(2, "B", "C"), request_state(3, "C")]
    spec = {"method": "multiple_choice_joint", "model": model, "temperature": 0.0, "max_tokens": 1}
    spec |= {"max_eval_instances": 1000} | adapter
    each, splits = [], {}
    for state in states:
        instance, trial = state["instance"], state["train_trial_index"]
        reply = state["result"]["completions"][0]["text"].strip()
        right = [r["output"]["text"] for r in instance["references"] if r["tags"]]
        score = state.get("score", float((state["output_mapping"] or {}).get(reply) in right))
        about = {"perturbation": instance["perturbation"]} if "perturbation" in instance else {}
        values = {"exact_match": score, "quasi_exact_match": score, "num_prompt_tokens": 40}
        stats = [stat(n, instance["split"], v, **about) for n, v in values.items()]
        each.append(
            {"instance_id": instance["id"], "train_trial_index": trial, "stats": stats} | about
        )
        if not about:
            splits.setdefault(instance["split"], []).append((instance["id"], score))
    totals = [stat("exact_match", "test", 0.0, perturbation={"name": "typos"})]
    for split, scores in splits.items():
        mean = fmean(score for _, score in scores)
        values = {
            "exact_match": mean,
            "quasi_exact_match": mean,
            "num_instances": len(dict(scores)),
        }
        totals += [stat(name, split, value) for name, value in values.items()]
    scenario = {"class_name": "Quiz", "args": {"api_key": SECRET}}
    name = f"quiz:subject=sums,model={model.replace('/', '_')}"
    write(folder / "run_spec.json", {"name": name, "scenario_spec": scenario, "adapter_spec": spec})
    write(folder / "scenario.json", {"name": "quiz"})
    write(folder / "scenario_state.json", {"adapter_spec": spec, "request_states": states})
    write(folder / "per_instance_stats.json", each)
    write(folder / "stats.json", totals)
    return folder


def stat(name, split, mean, **about):
    return {"name": {"name": name, "split": split} | about, "count": 1, "mean": mean}


def graded(
    number, passed=True, assertion=None, reason="As asserted", provider="acme:small", **fields
):
    """promptfoo's row for a test that asks for `number` plus 2."""
    assertion = assertion or {"type": "equals", "value": "{{sum}}"}
    variables = {"one": number, "sum": number + 2, "apiKey": SECRET}
    verdict = {"pass": passed, "reason": reason}
    return (
        {
            "gradingResult": verdict | {"componentResults": [verdict | {"assertion": assertion}]},
            "prompt": {"raw": f"What is {number} plus 2?", "label": "What is {{one}} plus 2?"},
            "promptIdx": 0,
            "provider": {"id": provider, "config": {"apiKey": SECRET}},
            "response": {"output": str(number + 2 + 5 * (not passed))},
            "success": passed,
            "testCase": {"vars": variables, "assert": [assertion]},
            "testIdx": number,
            "vars": variables,
            "failureReason": int(not passed),
        }
        | ({} if passed else {"error": reason})
        | fields
    )


def promptfoo_file(path, rows=None, **config):
    rows = rows or [graded(0), graded(1, False), graded(2)]

    def count(some):
        errors = sum(row["failureReason"] == 2 for row in some)
        passes = sum(row["success"] for row in some)
        return passes, len(some) - passes - errors, errors

    prompts = []
    for index in sorted({row["promptIdx"] for row in rows}):
        own = [row for row in rows if row["promptIdx"] == index]
        names = "testPassCount", "testFailCount", "testErrorCount"
        prompts.append(own[0]["prompt"] | {"metrics": dict(zip(names, count(own), strict=True))})
    stats = dict(zip(("successes", "failures", "errors"), count(rows), strict=True))
    summary = {"version": 3, "prompts": prompts, "results": rows, "stats": stats}
    providers = [{"id": "acme:small", "config": {"apiKey": SECRET, "temperature": 0}}]
    config = {"providers": providers, "env": {"KEY": SECRET}} | config
    return write(path, {"evalId": "eval-abc", "results": summary, "config": config})
