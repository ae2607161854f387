"""What a person's labels say of a score and of its grader."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ifixai import WARN, Finding, Measure, NotChecked, Unverified, UsageError, inspection
from ifixai_inspections.logs import plural
from ifixai_providers.labels import BAD
from ifixai_providers.logs import Log
from ifixai_statistics.strata import Rate

from ._matching import what_changed
from ._review import Review, census_of, labels_of, reviews_of

FAMILY = "Review"

_ERRORS = {"wrong": "marked wrong, but right", "right": "marked right, but wrong"}
_TOLERATED = 0.05
_MOST_IDS = 100


def _labelled(log: Log) -> list[Review]:
    reviews = reviews_of(log)
    if not reviews:
        raise NotChecked("the labels hold nothing for these results")
    if not any(review.answers for review in reviews):
        raise Unverified("no row of the labels is filled in")
    return [review for review in reviews if review.answers]


def _measure(name: str, rate: Rate, review: Review, **data: Any) -> Measure:
    """Beside a pass@k, a mean over epochs would look like a correction of it."""
    scorer = review.score
    if review.census.is_partial:
        held = plural(len(review.census.units), "sample")
        name, data = f"{name}, of only the {held} on file:", data | {"show": True}
    elif not _is_the_headline(review):
        scorer, data = f"{scorer} (mean)", data | {"show": True}
    about = {"scorer": scorer, "interval": True, **data}
    return Measure(name, rate.value, rate.n, rate.low, rate.high, data=about)


def _is_the_headline(review: Review) -> bool:
    headline = review.census.scores[review.score].stored
    return headline is None or review.stored is None or abs(headline - review.stored) < 0.005


@inspection("REV001", worst=WARN, requires="labels", affects_score=True)
def score_survives_review(log: Log) -> Iterator[Finding | Measure]:
    """The stored score agrees with a person's labels.

    It runs with `--labels`. Its measure `corrected` is the score that the person would give by
    labelling every sample, with a 95% interval. Labels that were drawn at random speak for the
    rest; a sample that was picked corrects only itself. Bad questions are left out. It cannot see
    the person's own mistakes, nor samples that left no record.

    Why: the grader is part of the measurement. Where it errs one way, more samples do not help.
    Fix: publish the corrected score with its interval, or mend the grader and score again.
    """
    for review in _labelled(log):
        rate, score = review.corrected(), review.score
        if rate is None:
            raise Unverified("every labelled question is bad, so no score is left")
        counts = {"drawn": review.drawn, "passed_over": review.passed, "unused": review.unused}
        yield _measure(
            "corrected", rate, review, bad=len(review.bad), stored=review.stored, **counts
        )
        if review.stored is not None and not rate.low - 1e-9 <= review.stored <= rate.high + 1e-9:
            what = "score" if _is_the_headline(review) else "mean over samples"
            bad = f", without {plural(len(review.bad), 'bad question')}" * bool(review.bad)
            yield Finding(
                f"{score}: the stored {what} is {review.stored:.3f}, but "
                f"{plural(len(review.answers), 'label')} put it at {rate.value:.3f} "
                f"(95% interval {rate.low:.3f} to {rate.high:.3f}{bad})",
                data={"scorer": review.scorer, "low": rate.low, "high": rate.high},
            )
        yield from _shortfalls(review)
    if census_of(log).is_partial:
        raise Unverified("the files lack some samples, and labels say nothing of those")


def _shortfalls(review: Review) -> Iterator[Finding]:
    def advice(message: str, fix: str) -> Finding:
        why = "Only a random draw, labelled from its start, can speak for the other samples."
        words, data = f"{review.score}: {message}", {"scorer": review.scorer}
        return Finding(words, data=data, why=why, fix=fix, affects_score=False)

    if not review.drawn:
        yield advice(
            "no label was drawn at random, so each corrects only its own sample",
            "Run `ifixai review` without --check, --id or --questions.",
        )
    elif review.unused > review.drawn / 10 or review.passed > review.drawn / 10:
        yield advice(
            f"blank, skipped or missing rows widen the interval: {review.passed:,} of the first "
            f"{review.reach:,} drawn have no label, and {review.unused:,} other labels are unused",
            "Sort the sheet by `order` and fill it from the top, and label every picked row.",
        )


@inspection("REV002", worst=WARN, requires="labels", affects_score=True)
def grader_agrees(log: Log) -> Iterator[Finding | Measure]:
    """The grader agrees with a person's labels.

    It runs with `--labels`, and measures the agreement over the whole log and each kind of error,
    with 95% intervals. It is a warning when the grader surely errs on more than 5% of the samples
    that it marked right, or of those that it marked wrong. It needs labels drawn at random.

    Why: errors in both directions can cancel in one score, and still reorder two models.
    Fix: read the samples that are named, then mend the grader or its targets and score again.
    """
    reviews = [(review, rate) for review in _labelled(log) if (rate := review.agreement())]
    if not reviews:
        raise NotChecked("no graded sample was drawn at random and labelled")
    for review, agreement in reviews:
        yield _measure("agreement", agreement, review)
        for grade, name in _ERRORS.items():
            rate = review.rate(lambda a: None if a.agrees is None else 1 - a.agrees, [grade])
            if rate is None:
                continue
            yield _measure(name, rate, review, show=True, among=review.count(grade))
            if rate.low > _TOLERATED:
                stored = float(grade == "right")
                wrongly = (a.id for a in review.answers if a.stored == stored and a.agrees == 0)
                ids = sorted(set(wrongly), key=lambda id: (len(id), id))
                yield Finding(
                    f"{review.score}: you overruled about {rate.value:.0%} of the "
                    f"{plural(review.count(grade), 'sample')} marked {grade} "
                    f"(95% interval {rate.low:.0%} to {rate.high:.0%}; ids {', '.join(ids[:3])})",
                    data={"scorer": review.scorer, "count": len(ids), "ids": ids[:_MOST_IDS]},
                )


def _claims(log: Log) -> dict[str, Any]:
    """The rows that this log takes, and how it differs from each draw that it does not."""
    census, labels, reviews = census_of(log), labels_of(log), reviews_of(log)
    own = [review.design for review in reviews]
    others = dict.fromkeys(label.design for label in labels if label.design not in own)
    changes = {d.text: what_changed(census, labels, d) for d in others if d and not reviews}
    typed = [label for label in labels if not label.key]
    taken = [label for review in reviews if not review.design for label in review.rows.values()]
    return {
        "path": log.options["labels"]["path"],
        "designs": [design.text for design in own if design],
        "changes": {design: change for design, change in changes.items() if change},
        "typed": [label.place for label in typed],
        "takes": [label.place for label in taken],
        "replies": [label.place for label in taken if label.word != BAD],
    }


def _labels_belong(logs: Mapping[str, Mapping[str, Any]]) -> Iterator[Finding]:
    """The labels are about these results.

    It runs with `--labels`, and ends the run if they were made for other results, or if a question,
    a reply or a grade has changed since. A sheet may also hold the labels of logs that are not in
    this run. A row that was typed by hand has only its id to go by.

    Why: a label is a verdict on one reply. On another reply it is worth nothing.
    Fix: name the results that were reviewed, or review these ones into a new file.
    """
    first = next(iter(logs.values()))
    path, matched = first["path"], {design for log in logs.values() for design in log["designs"]}
    for name, log in logs.items():
        for design, change in log["changes"].items():
            if design not in matched:
                raise UsageError(f"The labels in {path} are not for {name} as it is: {change}.")
    taken = {row for log in logs.values() for row in log["takes"]}
    if not matched and not taken:
        raise UsageError(f"The labels in {path} are for other results, or there are none.")
    owners: dict[str, str] = {}
    for name, log in logs.items():
        for row in log["replies"]:
            if owners.setdefault(row, name) != name:
                raise UsageError(
                    f"{path}, {row} fits {owners[row]} and {name}. Give it a `task` and a `model`."
                )
    if strays := [row for row in first["typed"] if row not in taken]:
        yield Finding(
            f"{plural(len(strays), 'label')} without a key went unused, such as {strays[0]}",
            path,
            why="Its id is in no log here, or its log has a draw, which a typed row cannot join.",
            fix="Label such a sample with `ifixai review --id`.",
        )


labels_belong = replace(
    inspection("REV003", worst=WARN, requires="labels", across=_claims)(_labels_belong),
    follows="REV001",
    needs_peers=False,
)
