"""Was the judge shown the reply and the reference, each in its own place?"""

from collections import Counter
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has

from ._blame import Blame, Fact
from ._evidence import Evidence, require
from ._judge_prompts import ABSENT, PERHAPS_ABSENT, SWAPPED, UNFILLED, judge_prompts
from ._rules import log_rule

FAMILY = "Judges"

Prompts = list[Fact[list[tuple[str, Blame]]]]

_NEEDS = frozenset({Has.MODEL_CALLS, Has.REPLY})
_SYMPTOMS = ("HAR004", "GRD001", "GRD002", "GRD003", "KEY003")


def _with(facts: Prompts, fault: str) -> list[Blame]:
    require(facts, "no judge's prompt is on record")
    return [fact.place(blame) for fact in facts for found, blame in fact.value if found == fault]


@log_rule(
    "JUD006",
    WARN,
    scan=judge_prompts,
    needs=_NEEDS,
    fault="were graded by a judge whose prompt lacks the reply",
    field="{score}",
    doubt="grades from a judge that never saw the reply",
    explains=_SYMPTOMS,
)
def judge_saw_the_reply(evidence: Evidence, facts: Prompts) -> Iterator[Blame]:
    """The judge's prompt holds the reply.

    It looks for an empty place where the reply should be, for the question in that place, and for
    a prompt with no part of the reply or without its ending. A judge may be shown only the final
    answer, the reasoning, or what an agent made.

    It cannot see a judge that the harness does not record, or a prompt of over 20,000 characters.

    Why: the judge grades anyway, so every model gets much the same score.
    Fix: print one whole prompt of the judge, mend the field for the reply, and score again.
    """
    sure, unsure = _with(facts, ABSENT), _with(facts, PERHAPS_ABSENT)
    yield from sure
    # A last word may be in the prompt by chance, or because it is the target.
    judged = Counter(blame.scorer for fact in facts for _, blame in fact.value)
    lacking, perhaps = (Counter(blame.scorer for blame in some) for some in (sure, unsure))
    for blame in unsure:
        scorer = blame.scorer
        share = (lacking[scorer] + perhaps[scorer]) / judged[scorer]
        if lacking[scorer] and share >= (0.8 if lacking[scorer] >= 2 else 1):
            yield blame


@log_rule(
    "JUD007",
    WARN,
    scan=judge_prompts,
    needs=_NEEDS,
    fault="were graded with the reply in the reference's place",
    field="{score}",
    doubt="grades for which the reply was the reference",
    explains=_SYMPTOMS,
)
def reply_is_not_the_reference(evidence: Evidence, facts: Prompts) -> Iterator[Blame]:
    """The reply is not given to the judge as the reference.

    It reads the labels of the judge's prompt, such as "Reference answer:" or `<expected>`.

    It cannot see a swap in a prompt with no labels, or in a sample with no target.

    Why: the judge then grades the key against the reply, or the reply against itself. A fuller
    answer fails, and a vaguer one passes.
    Fix: pass the template's fields by name, and score again.
    """
    yield from _with(facts, SWAPPED)


@log_rule(
    "JUD008",
    WARN,
    scan=judge_prompts,
    needs=_NEEDS,
    fault="were graded by a judge whose template was not filled in",
    field="{score}",
    doubt="grades from an unfilled prompt",
    explains=_SYMPTOMS,
)
def judge_template_is_filled(evidence: Evidence, facts: Prompts) -> Iterator[Blame]:
    """The judge's template is filled in.

    It looks for a field such as `{answer}` or `{{ criterion }}` where the question, the reply or
    the reference should be, and for an empty reference in a sample that has a target. A judge
    that asks for no reference is left alone, and so is a form for the judge's own reply.

    It cannot see a field with an unusual name that has no label.

    Why: the judge does not say that something is missing. It guesses, and the guess is stored.
    Fix: match the template's fields and braces to the code that fills it, and score again.
    """
    yield from _with(facts, UNFILLED)
