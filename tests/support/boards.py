"""Tables of several models' results."""

import csv

from tests.support import shared


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def scored(models, **columns):
    """Rows from each model's scores, as in `scored({"oak": "1101", "elm": "10 1"})`."""
    return [
        {"model": model, "id": f"q{n}", "score": score.strip(), **columns}
        for model, scores in models.items()
        for n, score in enumerate(scores)
    ]


def mmlu():
    """The public questions by id, with people's labels, and 14 models' answers as rows."""
    with shared("labelled/outside/mmlu-redux.csv").open(newline="", encoding="utf-8") as file:
        labelled = {f"{row['subject']}-{row['number']}": row for row in csv.DictReader(file)}
    rows = [
        {"model": model, "id": id, "group": row["subject"], "input": row["question"]}
        | {"choices": row["choices"], "target": row["key"], "output": row[model]}
        | {"score": int(row[model] == row["key"])}
        for id, row in labelled.items()
        for model in list(row)[6:]
    ]
    return labelled, rows
