"""What there is to say of a ranking and of a list of questions, whatever the form."""

from collections.abc import Iterator, Sequence
from typing import Any

from ._boards import some
from ._document import Block, Heading, Plot, Prose, Table

Json = dict[str, Any]

_BINS = 10


def tell_ranking(ranking: Json, most: int) -> Iterator[Block]:
    """`most` caps each list of remarks."""
    yield from _cautions(ranking, most)
    if doubts := [f"{t['task']}: {doubt}" for t in ranking["tasks"] for doubt in t["doubts"]]:
        advice = "Doubtful samples could change an order:"
        yield Prose(advice, _first(doubts, most // 2), warning=True)
    if overall := ranking["overall"]:
        yield Heading("Overall")
        left_out = [
            f" Left out, since {why}: {some(overall[key], 5)}."
            for key, why in (
                ("tasks_left_out", "a model lacks them or their scores are not from 0 to 1"),
                ("models_left_out", "they lack a task"),
            )
            if overall[key]
        ]
        yield Prose(f"{_leader(overall['models'])} {overall['weighting']}{''.join(left_out)}")
        yield from _standings(overall)
    elif len(ranking["tasks"]) > 1:
        yield Prose("There is no overall order: that takes two models with scores on two tasks.")
    for task in ranking["tasks"]:
        yield from _ranked_task(task, most)
    yield Prose(
        "The ranks are those that each model could hold, with 95% confidence in all at once."
    )


def _cautions(result: Json, most: int) -> Iterator[Block]:
    for key, text in (
        ("problems", "Some results are missing."),
        ("not_comparable", "Not comparable:"),
    ):
        if result[key]:
            yield Prose(text, _first(result[key], most), warning=True)


def _ranked_task(task: Json, most: int) -> Iterator[Block]:
    grouped = f" in {task['units']:,} {task['unit']}s" if task["unit"] != "question" else ""
    bad = f", without {task['left_out_as_bad']:,} marked bad" if task["left_out_as_bad"] else ""
    yield Heading(
        f"{task['task']}: {task['score']} on {_count(task['n'], 'question')}{grouped}{bad}"
    )
    related = f" Each {task['unit']} counts as one draw, since its questions are related."
    yield Prose(_leader(task["models"]) + related * bool(grouped), _first(task["notes"], most))
    yield from _standings(task)
    if task["smallest_difference"]:
        yield Prose(
            f"The smallest difference that this test can show among {len(task['models'])} models "
            f"is about {task['smallest_difference']:.2g}."
        )
    if close := task["neighbours"]:
        unknown = all(pair["epochs_help"] is None for pair in close)
        advice = " With one epoch, it is not known whether more epochs would help." * unknown
        yield Prose(
            f"These neighbours cannot be told apart.{advice}",
            _first(list(map(_close, close)), most // 2),
        )


def _leader(models: list[Json]) -> str:
    could = [model["model"] for model in models if model["best_rank"] == 1]
    if len(models) == 1:
        return "Only one model ran it."
    if len(could) == 1:
        return f"{could[0]} leads."
    return f"No model is shown to lead: {some(could, 4)} could each be first."


def _standings(result: Json) -> Iterator[Block]:
    models = result["models"]
    rows = [
        [str(place), m["model"], f"{m['score']:.3f}", _interval(m), _ranks(m)]
        for place, m in enumerate(models, 1)
    ]
    spans = [(m["low"], m["score"], m["high"]) for m in models if m["low"] is not None]
    yield Table(["#", "Model", "Score", "95% interval", "Ranks"], rows, spans)
    if len(models) > 2:
        differing = {(pair["a"], pair["b"]) for pair in result["pairs"] if pair["differs"]}
        caption = (
            f"{len(differing):,} of {len(result['pairs']):,} pairs differ. In a blue square, the "
            "model of the row beats that of the column. The numbers are those of the table."
        )
        yield Plot(
            "pairs", caption, {"models": [m["model"] for m in models], "differing": differing}
        )


def _interval(model: Json) -> str:
    return "unknown" if model["low"] is None else f"{model['low']:.3f} to {model['high']:.3f}"


def _ranks(model: Json) -> str:
    best, worst = model["best_rank"], model["worst_rank"]
    return str(best) if best == worst else f"{best} to {worst}"


def _close(pair: Json) -> str:
    needed, gap = pair["questions_needed"], pair["difference"]
    words = f"{pair['a']} and {pair['b']}: "
    if needed:
        words += f"a gap of {gap:.2g} would take about {int(float(f'{needed:.2g}')):,} questions"
    else:
        words += (
            f"a gap of {gap:.2g} rests on too few questions" if gap > 1e-12 else "they are level"
        )
    if pair["epochs_help"] is None:
        return words
    helps = "would help" if pair["epochs_help"] else "would help little"
    return f"{words}; more epochs {helps} ({pair['share_from_epochs']:.0%} of the noise is theirs)"


def tell_questions(found: Json, most: int) -> Iterator[Block]:
    yield from _cautions(found, most)
    listed, measured = found["questions"], found["measured"]
    suspects = sum(question["suspect"] for question in listed)
    verb = "looks" if suspects == 1 else "look"
    yield Prose(
        f"{suspects:,} of {_count(len(listed), 'question')} {verb} suspect. The table starts "
        "with the most suspect. A suspicion is a reason to read a question: "
        f"with {measured['models']} models on MMLU, people found a flaw in "
        f"{measured['flawed_in_top_100']:.0%} of the 100 most suspect, and in "
        f"{measured['flawed']:.0%} of all. The others were just hard."
    )
    several = len(found["tasks"]) > 1
    rows = [
        [*[q["task"]] * several, q["id"], f"{q['suspicion']:.2f}", q["reason"]]
        for q in listed[:most]
    ]
    yield Table([*["Task"] * several, "Id", "Suspicion", "Reason"], rows)
    if len(listed) > most:
        yield Prose(f"{len(listed) - most:,} less suspect ones follow with --verbose or --json.")
    by_task: dict[str, list[Json]] = {}
    for question in listed:
        by_task.setdefault(question["task"], []).append(question)
    for task in found["tasks"]:
        yield Heading(f"{task['task']}: {task['models']} models, {_count(task['n'], 'question')}")
        yield Prose(_survival(task), list(_facts(task)))
        bins = _by_difficulty(by_task.get(task["task"], []), task["models"])
        yield Plot("difficulty", "Questions by difficulty. The suspects are in amber.", bins)


def _survival(task: Json) -> str:
    change = task["without_suspects"]
    if not task["suspects"] or change is None:
        return "No question is a suspect." if change else "No ranking is left to compare."
    without = f"Without its {_count(task['suspects'], 'suspect')}, the ranking"
    if not change["survives"]:
        passes = some([f"{b} passes {a}" for a, b in change["reversals"]])
        return f"{without} changes: {passes}."
    swaps = _count(len(change["swaps"]), "pair")
    but = f", but for {swaps} that could not be told apart anyway" if change["swaps"] else ""
    return f"{without} stays the same{but}."


def _facts(task: Json) -> Iterator[str]:
    for key, who in (("all_right", "Every"), ("all_wrong", "No")):
        examples = f" ({some(task[key])})" if task[key] else ""
        yield f"{who} model gets {_count(len(task[key]), 'question')} right{examples}."
    if sets := task["near_duplicates"]:
        examples = some([" = ".join(ids[:3]) for ids in sets])
        yield f"Near-duplicates: {_count(len(sets), 'set')} ({examples})."
    if task["reliability"] is not None:
        yield (
            f"Reliability is {task['reliability']:.2f}. Near 1, other questions like these would "
            "put these models in the same order."
        )
    if saturation := task["saturation"]:
        yield (
            f"The test is {'' if saturation['saturated'] else 'not '}saturated: the best score is "
            f"{saturation['best_score']:.3f}, and {saturation['separating']:.0%} of the questions "
            "separate some models from others."
        )


def _by_difficulty(questions: Sequence[Json], models: int) -> list[Json]:
    steps = min(models, _BINS)
    bins: list[Json] = [
        {"label": f"{at / steps:.0%}", "count": 0, "suspects": 0} for at in range(steps + 1)
    ]
    for question in questions:
        if (right := question["right"]) is not None:
            # The ends are kept for questions that no model, or every model, gets right.
            at = (
                round(right * steps)
                if right in (0, 1)
                else min(max(round(right * steps), 1), steps - 1)
            )
            bins[at]["count"] += 1
            bins[at]["suspects"] += question["suspect"]
    return bins


def _first(items: list[str], most: int) -> list[str]:
    rest = [f"and {len(items) - most:,} more, which --verbose shows"] * (len(items) > most)
    return items[:most] + rest


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
