"""Are the questions a fair test?"""

from collections import Counter
from math import exp, lgamma, log

from ifixai import FAIL, WARN, Finding

from ._evidence import Evidence, Findings, about_ids, check, require
from ._scan import Record
from ._signs import TEXT_MATCHERS
from ._wording import plural, some_ids

FAMILY = "Dataset"

_FEWEST_QUESTIONS = 8


@check("DAT001", WARN)
def questions_are_distinct(evidence: Evidence) -> Findings:
    """Questions are distinct.

    Why: a repeated question has extra weight, and makes the error bar too narrow. If its copies
    have different targets, no model can get them all right.
    Fix: remove the copies. To ask a question several times, use epochs.
    """
    samples = [records[0] for records in evidence.by_id.values()]
    require(len(samples) > 1, "the log has one sample")
    legible = [sample for sample in samples if sample.question.prompt is not None]
    require(legible, "the log does not keep the media in its prompts")
    groups = _copies(legible, sandboxed=evidence.header.eval.sandbox is not None)
    if not groups:
        return
    ids = [sample.id for group in groups for sample in group]
    at_odds = [
        sample.id
        for group in groups
        if len({sample.question.target for sample in group}) > 1
        for sample in group
    ]
    distinct = len(samples) - len(ids) + len(groups)
    yield about_ids(
        ids,
        f"{len(ids):,} of {len(samples):,} samples share their question with another",
        "input",
        detail=f"the log has {plural(distinct, 'distinct question')}",
        effect=f"the targets disagree for {some_ids(at_odds)}" if at_odds else "",
    )


def _copies(samples: list[Record], *, sandboxed: bool) -> list[list[Record]]:
    counts = Counter([sample.question.prompt for sample in samples])
    repeated = [sample for sample in samples if counts[sample.question.prompt] > 1]
    if not repeated:
        return []
    # Some tasks put a placeholder in the input, and drive the work from the metadata.
    placeholder = len({sample.question.input for sample in samples}) == 1
    driven = {
        sample.question.prompt
        for sample in repeated
        if placeholder or sandboxed or sample.question.driven
    }
    groups: dict[object, list[Record]] = {}
    for sample in repeated:
        prompt, context = sample.question.prompt, sample.question.context
        groups.setdefault((prompt, context if prompt in driven else None), []).append(sample)
    return [group for group in groups.values() if len(group) > 1]


@check("DAT002", FAIL)
def targets_are_not_blank(evidence: Evidence) -> Findings:
    """Targets are not blank.

    Why: every reply contains the empty text, so `match` and `includes` pass anything.
    Fix: check the field that the dataset loader reads as the target, and rerun.
    """
    kinds = map(evidence.layout.kind, evidence.scorers)
    require(any(kind in TEXT_MATCHERS for kind in kinds), "no scorer is match or includes")
    yield from evidence.report("DAT002", "had a blank target, which any reply matches", "target")


@check("DAT003", WARN)
def answer_is_not_given(evidence: Evidence) -> Findings:
    """The answer is not in the prompt.

    It looks for a worked example that is the question itself, and for a question whose last line
    states the target.

    Why: a model that can copy the answer is not being tested.
    Fix: draw worked examples from another split, and strip answers from the questions.
    """
    require(
        any(record.question.is_open for record in evidence.records),
        "no sample has a target without options",
    )
    yield from evidence.report("DAT003", "had the answer in the prompt", "messages")


@check("DAT004", WARN)
def right_option_moves(evidence: Evidence) -> Findings:
    """The right option moves around.

    It takes 8 questions or more, a share 25 points above chance for one letter, and odds of less
    than one in a thousand that chance did it.

    Why: when one letter is nearly always right, a model that favours that letter scores well
    without knowing anything.
    Fix: load the dataset with `shuffle_choices=True`.
    """
    keys = [key for records in evidence.by_id.values() if (key := records[0].question.key)]
    require(
        len(keys) >= _FEWEST_QUESTIONS,
        f"fewer than {_FEWEST_QUESTIONS} samples are multiple choice with one right option",
    )
    shuffled = any(step.params.get("shuffle") for step in evidence.header.plan.steps)
    require(not shuffled, "the solver shuffles the options")
    chance = sum(1 / options for _, options in keys) / len(keys)
    counts = Counter(position for position, _ in keys)
    position = min(counts, key=lambda position: (-counts[position], position))
    count, letter = counts[position], _option_name(position)
    share = count / len(keys)
    if share >= chance + 0.25 - 1e-12 and _upper_tail(count, len(keys), chance) / chance < 0.001:
        yield Finding(
            f"The right option is {letter} in {count:,} of {len(keys):,} questions "
            f"({share:.0%}, where chance gives {chance:.0%})",
            "samples[].target",
            data={"count": count, "letter": letter, "share": share},
        )


def _option_name(position: int) -> str:
    return chr(ord("A") + position) if position < 26 else str(position - 25)


def _upper_tail(count: int, trials: int, chance: float) -> float:
    """P(Binomial >= count). Each term is worked out in logarithms, where it cannot overflow."""
    whole, hit, miss = lgamma(trials + 1), log(chance), log(1 - chance)
    return sum(
        exp(whole - lgamma(k + 1) - lgamma(trials - k + 1) + k * hit + (trials - k) * miss)
        for k in range(count, trials + 1)
    )


@check("DAT005", WARN)
def right_option_is_unique(evidence: Evidence) -> Findings:
    """The right option is unique.

    Why: when the right text appears under two letters, a model that picks the other copy is
    marked wrong.
    Fix: replace the repeated option, or drop the question.
    """
    require(
        any(record.question.has_options for record in evidence.records),
        "no sample is multiple choice",
    )
    yield from evidence.report("DAT005", "listed the right option twice", "choices")
