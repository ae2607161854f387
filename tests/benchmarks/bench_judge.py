"""How often a judge agrees with people on whether an answer is right, beside GPT-4 and exact match.

    python -m tests.benchmarks.bench_judge nq301.csv --judge openai:MODEL [--rows N] [--seed S]
    python -m tests.benchmarks.bench_judge nq301.csv --local --rows 10 --no-test

The table has the columns question, gold (a JSON list), prediction, and exact_match, people and
gpt4 (each 0 or 1). docs/measured.md says where it comes from. The judge is asked as RDG001 asks it,
but it reads the rows even if it fails its test. --local starts the tests' small llama.cpp model.
"""

import argparse
import csv
import json
import os
import random
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import AsyncMock, patch

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import ifixai
from ifixai_inspections.reading._engine.trial import Trial
from ifixai_statistics import wilson

MARKS = {"1": True, "0": False, "yes": True, "no": False}


def draw(table, size, seed):
    with open(table, newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["people"] in MARKS]
    rows = [row for row in rows if row["prediction"].strip()]
    return random.Random(seed).sample(rows, min(size or len(rows), len(rows)))


def judged(rows, options):
    """The judge's mark for each row, or None; how its test went; and the run."""
    with tempfile.TemporaryDirectory() as folder, patch.object(Trial, "passed", True):
        records = (
            {"id": id, "question": row["question"], "target": json.loads(row["gold"])}
            | {"output": row["prediction"], "score": int(row["exact_match"])}
            for id, row in enumerate(rows)
        )
        table = Path(folder, "answers.jsonl")
        table.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        run = ifixai.audit(table, select=["RDG001"], options=options | {"read": "all"})
    (result,) = run.results
    if not (stored := run.attachment(result, "verdicts")):
        sys.exit(f"Nothing was read: {result.reason}")
    marks = {int(verdict["id"]): MARKS.get(verdict["answer"]) for verdict in stored["verdicts"]}
    return [marks.get(id) for id in range(len(rows))], result.measures[0], run


def share(events, n):
    return f"{events / n:.2f}" if n else "-"


def line(name, marks, rows):
    """Precision and recall are for finding the right answers among those that exact match fails."""
    truths = [(MARKS[row["people"]], MARKS[row["exact_match"]]) for row in rows]
    pairs = [(mark, *truth) for mark, truth in zip(marks, truths, strict=True)]
    agreed = [mark == right for mark, right, _ in pairs if mark is not None]
    interval = "{:.2f} to {:.2f}".format(*wilson(sum(agreed), len(agreed))) if agreed else "-"
    claimed = [right for mark, right, matched in pairs if mark and not matched]
    missed = sum(right and not matched for _, right, matched in pairs)
    cells = (name, len(agreed), share(sum(agreed), len(agreed)), interval)
    cells += (share(sum(claimed), len(claimed)), share(sum(claimed), missed))
    return f"| {' | '.join(map(str, cells))} |"


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--judge", metavar="TARGET")
    who.add_argument("--local", action="store_true")
    parser.add_argument("--judge-base-url", metavar="URL")
    parser.add_argument("--rows", type=int, default=200, help="a random draw; 0 takes all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-test", action="store_true", help="skip the judge's test")
    args = parser.parse_args(words)
    rows = draw(args.table, args.rows, args.seed)
    options = {"judge": [args.judge], "judge_base_url": args.judge_base_url}
    with ExitStack() as stack:
        if args.no_test:
            skipped = AsyncMock(return_value=Trial(0, 1, 0, ""))
            stack.enter_context(patch("ifixai_inspections.reading._engine.check.trial", skipped))
        if args.local:
            from tests.support import llama

            os.environ["IFIXAI_JUDGE_OPENAI_API_KEY"] = llama.KEY
            options = {"judge": [f"openai:{llama.MODEL}"], "concurrency": 1}
            options["judge_base_url"] = stack.enter_context(llama.serve())
            options["judge_param"] = [{"key": "max_tokens", "value": 60}]
        try:
            marks, test, run = judged(rows, options)
        except (ifixai.Stop, ifixai.UsageError) as error:
            sys.exit(str(error))
    if not args.no_test:
        print(f"The judge's test: {round(test.value * test.n)} of {test.n} right.")
    print(f"{len(rows):,} rows, {run.subjects[0].calls:,} requests, {dict(run.subjects[0].usage)}")
    print("\n| Judge | Verdicts | Agrees with people | 95% interval | Precision | Recall |")
    print("|---|---|---|---|---|---|")
    print(line(options["judge"][0], marks, rows))
    for name, column in (("GPT-4, as stored", "gpt4"), ("Exact match", "exact_match")):
        print(line(name, [MARKS.get(row[column]) for row in rows], rows))


if __name__ == "__main__":
    main()
