"""Was the model asked the question, without the answer, and left to finish its reply?"""

from collections import Counter
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has, Sample

from ._blame import Blame, Fact, When
from ._endings import looping, stop_sequences, stopped_early
from ._evidence import Evidence, require
from ._leaks import ASKED_TWICE, FORM_EXAMPLE, OWN_EXAMPLE, Leak, leak_in
from ._rules import log_rule, rule
from ._sample_facts import REPLIED
from ._unfilled import Gap, gap_in
from ._wording import clip

FAMILY = "Prompts"


@log_rule(
    "PRM001",
    WARN,
    scan=gap_in,
    needs={Has.INPUT},
    fault="had a prompt whose template was not filled in",
    field="messages",
    doubt="unfilled prompts",
    explains=("DAT001", "KEY003", "KEY004"),
)
def templates_are_filled(evidence: Evidence, gaps: list[Fact[Gap]]) -> Iterator[Blame]:
    """Template fields are filled in.

    It looks for a field such as `{question}` or `{{ passage }}` where a part of the question
    should be, for `undefined` or `nan` in such a place, and for different questions that all got
    one prompt without the question in it. Braces in code, in formulas, in a form for the reply or
    in a question about templates are left alone.

    It cannot see a field that was filled with the wrong text, or a field with an unusual name in a
    prompt that is otherwise whole.

    Why: the model never saw the question, so the score is that of guessing.
    Fix: match the template's field names to the dataset's, look at one whole prompt, and rerun.
    """
    questions: dict[int, set[int]] = {}
    for gap in gaps:
        questions.setdefault(gap.value.prompt, set()).add(gap.value.question)
    uses = Counter(gap.value.field for gap in gaps if gap.value.fits)
    for gap in gaps:
        field, sure, fits, prompt, _ = gap.value
        one_for_all = len(questions[prompt]) >= 3
        if sure or one_for_all or (fits and uses[field] >= max(2, len(evidence.records) / 10)):
            detail = f"the model saw {field}" if field else "the question is not in the prompt"
            yield gap.blame(detail, quote=field)


@log_rule(
    "PRM002",
    WARN,
    scan=leak_in,
    needs={Has.INPUT, Has.TARGET},
    when=When(lambda sample: sample.target, "no sample has a target"),
    fault="had their answer given away in the prompt",
    field="messages",
    doubt="answers that the prompt gave away",
    direction="down",
    explains=("DAT003",),
)
def prompt_keeps_the_answer(evidence: Evidence, leaks: list[Fact[Leak]]) -> Iterator[Blame]:
    """Nothing in the prompt gives the answer away.

    It reads the input and the system prompt too, and covers multiple choice, which DAT003 does
    not. It looks for a worked example that is the question itself, for a mark on the right option,
    and for a label such as "Correct answer:" or "Hint:" that is followed by the target in at least
    four of five samples that have it. A passage that holds the answer is no fault.

    It cannot see an example that rewords the question, or an answer that has no label.

    Why: a model that can copy the answer is not being tested.
    Fix: draw worked examples from another split, and keep the key's fields out of the template.
    """
    by_label: dict[str, list[Fact[Leak]]] = {}
    for leak in leaks:
        by_label.setdefault(leak.value.label, []).append(leak)
    for label, found in by_label.items():
        hits = [leak for leak in found if leak.value.hit]
        targets = {leak.value.target for leak in hits}
        # An example's answer is the same for every question, and now and then it is the target.
        follows = 5 * len(hits) >= 4 * len(found) and len(targets) > 1
        if label == OWN_EXAMPLE:
            yield from (leak.blame(label, quote=leak.value.quote) for leak in hits)
        elif label == ASKED_TWICE:  # unless that line is an instruction, which many samples share
            lines = Counter(line for line, _ in {(leak.value.quote, leak.id) for leak in hits})
            own = [leak for leak in hits if lines[leak.value.quote] == 1]
            yield from (leak.blame(label, quote=leak.value.quote) for leak in own)
        elif follows and (label != FORM_EXAMPLE or len(hits) >= 5):
            for leak in hits:
                yield leak.blame(f'"{clip(leak.value.quote.strip(), 60)}"', quote=leak.value.quote)


@log_rule(
    "PRM003",
    WARN,
    scan=stopped_early,
    needs={Has.REPLY, Has.SETTINGS},
    fault="seem to have been ended by a stop sequence before their answer",
    field="output",
    doubt="replies ended by a stop sequence",
    direction="up",
    explains=("OUT003", "SCO007", "KEY003"),
)
def stop_sequences_spare_the_answer(evidence: Evidence, cut: list[Fact[Blame]]) -> Iterator[Blame]:
    """Stop sequences do not end replies before the answer.

    In a run with stop sequences, it looks for failed replies that are empty, that end on a colon,
    an opening sentence or an open block, or that end just where the target has a stop sequence. It
    takes two such replies, and one in fifty.

    It cannot see which stop sequence ended a reply, or whether one did: logs record a normal stop
    either way. A reply that was ended after a step with a number in it looks like a wrong answer.

    Why: a blank line ends a base model's answer, but only a chat model's first paragraph. The
    reply is marked wrong, and nothing says that it was cut.
    Fix: remove the stop sequence, or use one that cannot occur in an answer, and rerun.
    """
    require(stop_sequences(evidence.header), "the run has no stop sequences")
    if len(cut) >= max(2, len(evidence.records) / 50):
        yield from (fact.place(fact.value) for fact in cut)


@rule(
    "PRM004",
    WARN,
    needs={Has.REPLY},
    when=REPLIED,
    fault="have a reply that collapses into repetition",
    field="output",
    doubt="replies that repeat themselves",
    explains=("OUT001", "SCO007"),
)
def replies_do_not_loop(sample: Sample) -> Blame | None:
    """Replies do not collapse into repetition.

    It looks near the end of each reply for the same text six times running, over 120 characters or
    more, or for the same paragraph four times. It leaves alone a reply that was asked to repeat,
    and one that gave its target and passed.

    It cannot see a loop whose turns differ by more than their numbers, or one inside hidden
    reasoning.

    Why: such a loop usually comes from the chat template, the end token or greedy decoding, and
    not from what the model knows. The reply never reaches its answer.
    Fix: check the chat template and the end token, or use the sampling settings that the model's
    makers advise, and rerun these samples.
    """
    return looping(sample)
