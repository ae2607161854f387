"""Ranking many models, beside auditing them: python -m tests.benchmarks.bench_rank [MODELS] [N]"""

import csv
import random
import sys

from tests.benchmarks.bench_logs import HEADINGS, measure, measure_audit
from tests.support import cache_dir, script


def big_table(models, questions):
    path = cache_dir("logs") / f"board-{models}x{questions}.csv"
    if not path.exists():
        draw = random.Random(0)
        with path.with_suffix(".part").open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["model", "id", "group", "input", "target", "output", "score"])
            for model in range(models):
                for n in range(questions):
                    right = draw.random() < 0.4 + 0.3 * model / models + 0.25 * (n % 5) / 4
                    question, reply = f"What is {n} times 7?", 7 * n + (not right) * (model + 1)
                    rows.writerow([f"m{model}", n, n % 57, question, 7 * n, reply, int(right)])
        path.with_suffix(".part").rename(path)
    return path


if __name__ == "__main__":
    table = big_table(*map(int, sys.argv[1:] or (100, 14_000)))
    print(f"{'':10} {HEADINGS}")
    print(f"{'run':10} {measure_audit(table)}")
    for command in ("rank", "questions"):
        print(f"{command:10} {measure([script('ifixai'), command, table, '--json'])}")
