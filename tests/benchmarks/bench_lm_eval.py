"""An audit of 50,000 lm-eval samples, against merely parsing the same files with `json`.

    python tests/benchmarks/bench_lm_eval.py [CASE...] [--count N] [--repeat N]

The rows have the shape and size of five-shot GSM8K, which has two filters, and of five-shot MMLU.
Both sides are whole processes, and each figure is the best of the repeats. The audit runs every
check in one process, hashes every file and signs its manifest.
"""

import argparse
import hashlib
import json
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.bench_logs import HEADINGS, measure, measure_audit
from tests.support import cache_dir
from tests.support import text_results as made

PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.json*"):
    with path.open(encoding="utf-8") as file:
        for text in file if path.suffix == ".jsonl" else [file.read()]:
            json.loads(text)
"""
WORDS = "she he buys sells each box of apples pens for more than the a week day and then has with"
SHOTS = 5


def words(chance, count):
    return " ".join(chance.choices(WORDS.split(), k=count))


def hashes(id):
    digest = hashlib.sha256(str(id).encode()).hexdigest()
    return {f"{part}_hash": digest for part in ("doc", "prompt", "target")}


def problem(chance):
    number = chance.randrange(2, 2000)
    steps = [f"{words(chance, 14)} = <<{number}+{n}={number + n}>>{number + n}." for n in range(3)]
    question = f"{words(chance, 20)} {chance.randrange(99)}. {words(chance, 28)}?"
    return {"question": question, "answer": "\n".join([*steps, f"#### {number}"])}


def gsm8k(count, chance):
    examples = [
        "Question: {question}\nAnswer: {answer}".format(**problem(chance)) for _ in range(99)
    ]
    for filter in ("strict-match", "flexible-extract"):
        for id in range(count):
            own = random.Random(id + 1)
            doc, reply = problem(own), problem(own)["answer"]
            key = doc["answer"].rpartition(" ")[2]
            answer = key if own.random() < 0.8 else str(int(key) * 3)
            asked = [*own.sample(examples, SHOTS), f"Question: {doc['question']}\nAnswer:"]
            reply = f" {reply.rpartition(' ')[0]} {answer}"
            score = float(answer == key)
            row = made.generated(id, reply, answer, filter, "\n\n".join(asked), exact_match=score)
            yield row | {"doc": doc, "target": doc["answer"]} | hashes(id)


def mmlu(count, chance):
    def item():
        choices = [words(chance, 7) for _ in "ABCD"]
        doc = {"question": f"{words(chance, 45)}?", "choices": choices}
        listed = "".join(f"{label}. {text}\n" for label, text in zip("ABCD", choices, strict=True))
        return doc | {"answer": chance.randrange(4)}, f"{doc['question']}\n{listed}Answer:"

    examples = "".join(f"{item()[1]} {'ABCDA'[n]}\n\n" for n in range(SHOTS))
    for id in range(count):
        doc, text = item()
        picked = doc["answer"] if chance.random() < 0.6 else chance.randrange(4)
        values = [-chance.random() - (at != picked) for at in range(4)]
        row = made.chosen(id, doc["answer"], picked, "ABCD", values)
        for request in row["arguments"].values():
            request["arg_0"] = examples + text
        yield row | {"doc": doc} | hashes(id)


def write(folder, case, count):
    folder.mkdir(exist_ok=True)
    kept = []
    with (folder / f"samples_{case}_{made.STAMP}.jsonl").open("w") as file:
        for row in CASES[case](count, random.Random(0)):
            file.write(made.lines([row]))
            kept.append(row | {"arguments": None, "doc": None, "resps": None})
    results = made.lm_eval_results({case: kept}, num_fewshot=SHOTS)
    (folder / f"results_{made.STAMP}.json").write_text(json.dumps(results, indent=2))


CASES = {"gsm8k": gsm8k, "mmlu": mmlu}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--count", type=int, default=50_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':16} {'size MB':>8} {'json CPU s':>11} {HEADINGS} {'times':>6}")
    for case in options.cases:
        folder = cache_dir("lm-eval-rows") / f"{case}-{options.count}"
        if not (folder / f"results_{made.STAMP}.json").exists():
            write(folder, case, options.count)
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        repeats = range(options.repeat)
        floor = min(measure([sys.executable, "-c", PARSE, folder]).cpu for _ in repeats)
        cost = min((measure_audit(folder, "--jobs", 1) for _ in repeats), key=lambda each: each.cpu)
        print(f"{case:16} {size:8.0f} {floor:11.2f} {cost} {cost.cpu / floor:6.1f}")


if __name__ == "__main__":
    main()
