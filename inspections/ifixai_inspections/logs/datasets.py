"""Are the questions a fair test?"""

from collections import Counter
from dataclasses import replace

from ifixai import FAIL, WARN, Finding
from ifixai_providers.logs import Has, Sample
from ifixai_statistics import binomial_tail

from ._blame import Blame, Fact, When
from ._evidence import Evidence, Findings, require
from ._findings import about_ids
from ._questions import Question, firsts, leak, read_question, repeated_right_option, right_position
from ._rules import log_rule, rule
from ._sample_facts import TEXT_MATCHED, text_matchers
from ._wording import plural, quoted, some_ids

FAMILY = "Dataset"

_FEWEST_QUESTIONS = 8
_MANY_REPEATS = 4
_REPEATS_WHY = (
    "A few prompts were asked many times, as in a simulation. The error bar then describes these "
    "prompts alone, and is too narrow for any claim about others."
)
_REPEATS_FIX = (
    "If the repeats are meant, keep them and state how many distinct prompts there are. To "
    "generalise beyond those, run the repeats as epochs, or cluster the error bar by prompt."
)
_OPEN = When(
    lambda sample: not sample.choices and "".join(sample.targets).strip(),
    "no sample has a target without options",
)
_WITH_OPTIONS = When(lambda sample: sample.choices, "no sample is multiple choice")


@log_rule("DAT001", WARN, scan=read_question, needs={Has.INPUT})
def questions_are_distinct(evidence: Evidence, facts: list[Fact[Question]]) -> Findings:
    """Questions are distinct.

    It cannot see copies that are worded differently.

    Why: a repeated question has extra weight, and makes the error bar too narrow. If its copies
    have different targets, no model can get them all right.
    Fix: remove the copies. To ask a question several times, use epochs.
    """
    samples = firsts(facts)
    require(len(samples) > 1, "the log has one sample")
    legible = [sample for sample in samples if sample.value.prompt is not None]
    require(legible, "the log does not keep the media in its prompts")
    groups = _copies(legible, sandboxed=evidence.header.eval.sandbox is not None)
    if not groups:
        return
    ids = [sample.id for group in groups for sample in group]
    at_odds = [
        sample.id
        for group in groups
        if len({sample.value.target for sample in group}) > 1
        for sample in group
    ]
    distinct = len(samples) - len(ids) + len(groups)
    copied = set(ids)
    yield from (fact.blame() for fact in facts if fact.id in copied)
    finding = about_ids(
        evidence,
        ids,
        f"{len(ids):,} of {len(samples):,} samples share their question with another",
        "input",
        detail=f"the log has {plural(distinct, 'distinct question')}",
        effect=f"the targets disagree for {some_ids(at_odds)}" if at_odds else "",
    )
    on_purpose = not at_odds and len(samples) >= _MANY_REPEATS * distinct
    yield replace(finding, why=_REPEATS_WHY, fix=_REPEATS_FIX) if on_purpose else finding


def _copies(samples: list[Fact[Question]], *, sandboxed: bool) -> list[list[Fact[Question]]]:
    counts = Counter([sample.value.prompt for sample in samples])
    if len(counts) == len(samples):
        return []
    repeated = [sample for sample in samples if counts[sample.value.prompt] > 1]
    # Some tasks put a placeholder in the input, and drive the work from the metadata.
    placeholder = len({sample.value.input for sample in samples}) == 1
    driven = {
        sample.value.prompt
        for sample in repeated
        if placeholder or sandboxed or sample.value.driven
    }
    groups: dict[object, list[Fact[Question]]] = {}
    for sample in repeated:
        prompt, context = sample.value.prompt, sample.value.context
        groups.setdefault((prompt, context if prompt in driven else None), []).append(sample)
    return [group for group in groups.values() if len(group) > 1]


@rule(
    "DAT002",
    FAIL,
    needs={Has.TARGET},
    when=TEXT_MATCHED,
    fault="had a blank target, which any reply matches",
    field="target",
    doubt="blank target",
    phrase="samples with a blank target",
)
def targets_are_not_blank(sample: Sample) -> list[Blame] | None:
    """Targets are not blank.

    It knows only the scorers `match` and `includes`.

    Why: every reply contains the empty text, so `match` and `includes` pass anything.
    Fix: check the field that the dataset loader reads as the target, and rerun.
    """
    targets = sample.targets
    if targets and all(map(str.strip, targets)):
        return None
    return [Blame(scorer=scorer) for scorer in text_matchers(sample)]


@rule(
    "DAT003",
    WARN,
    needs={Has.INPUT, Has.TARGET},
    when=_OPEN,
    fault="had the answer in the prompt",
    field="messages",
)
def answer_is_not_given(sample: Sample) -> str | None:
    """The answer is not in the prompt.

    It looks for a worked example that is the question itself, and for a question whose last line
    states the target. It cannot see an answer that the model met in training.

    Why: a model that can copy the answer is not being tested.
    Fix: draw worked examples from another split, and strip answers from the questions.
    """
    return leak(sample)


@log_rule("DAT004", WARN, scan=right_position, needs={Has.TARGET}, when=_WITH_OPTIONS)
def right_option_moves(evidence: Evidence, facts: list[Fact[tuple[int, int]]]) -> Findings:
    """The right option moves around.

    It takes 8 questions or more, a share 25 points above chance for one letter, and odds of less
    than one in a thousand that chance did it.

    Why: when one letter is nearly always right, a model that favours that letter scores well
    without knowing anything.
    Fix: load the dataset with `shuffle_choices=True`.
    """
    keys = [fact.value for fact in firsts(facts)]
    require(
        len(keys) >= _FEWEST_QUESTIONS,
        f"fewer than {_FEWEST_QUESTIONS} samples are multiple choice with one right option",
    )
    shuffled = any(step.params.get("shuffle") for step in evidence.header.plan.steps)
    require(not shuffled, "the solver shuffles the options")
    is_shown = evidence.header.eval.metadata.get("options_shown") is not False
    require(is_shown, "each option is scored by itself, so their order cannot matter")
    chance = sum(1 / options for _, options in keys) / len(keys)
    counts = Counter(position for position, _ in keys)
    position = min(counts, key=lambda position: (-counts[position], position))
    count, letter = counts[position], _option_name(position)
    share = count / len(keys)
    if share >= chance + 0.25 - 1e-12 and binomial_tail(count, len(keys), chance) / chance < 0.001:
        yield Finding(
            f"The right option is {letter} in {count:,} of {len(keys):,} questions "
            f"({share:.0%}, where chance gives {chance:.0%})",
            "samples[].target",
            data={"count": count, "letter": letter, "share": share},
        )


def _option_name(position: int) -> str:
    return chr(ord("A") + position) if position < 26 else str(position - 25)


@rule(
    "DAT005",
    WARN,
    needs={Has.TARGET},
    when=_WITH_OPTIONS,
    fault="listed the right option twice",
    field="choices",
)
def right_option_is_unique(sample: Sample) -> Blame | None:
    """The right option is unique.

    It cannot see two options that mean the same in other words.

    Why: when the right text appears under two letters, a model that picks the other copy is
    marked wrong.
    Fix: replace the repeated option, or drop the question.
    """
    option = repeated_right_option(sample)
    return None if option is None else Blame(quoted(option), quote=option)
