"""Was the model asked the question, without the answer, and left to finish its reply?"""

import re
from collections import Counter
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has, Header, Sample

from ._answered import prompt_text
from ._blame import Blame, Fact
from ._evidence import Evidence, require
from ._leaks import OWN_EXAMPLE, Leak, leak_in
from ._rules import log_rule, rule
from ._sample_facts import REPLIED, fails, has_tool_messages
from ._unfilled import Gap, gap_in
from ._wording import clip, quoted
from .keys import HAS_TARGET

FAMILY = "Prompts"

_LOOP_WINDOW = 8000
_SHORTEST_LOOP = 120
_FEWEST_REPEATS = 6
_PROBE = 12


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

    It cannot see a field that was filled with the wrong text or with nothing, or a field with an
    unusual name in a prompt that is otherwise whole.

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
    when=HAS_TARGET,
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
        elif follows:
            for leak in hits:
                yield leak.blame(f'"{clip(leak.value.quote.strip(), 60)}"', quote=leak.value.quote)


def _stop_sequences(header: Header) -> list[str]:
    stops = header.settings.get("stop_seqs") or []
    return [
        stop
        for stop in ([stops] if isinstance(stops, str) else stops)
        if stop and isinstance(stop, str)
    ]


def _stopped_early(sample: Sample) -> Blame | None:
    if not sample.header.settings.get("stop_seqs") or sample.stop not in ("stop", "unknown"):
        return None
    if sample.error is not None or len(fails(sample)) < max(len(sample.scores), 1):
        return None
    from ._answers.final import final_answer, is_unfinished

    stops, stated = _stop_sequences(sample.header), final_answer(sample.reply)
    ending = stated.body[-50:].rpartition("\n")[2]
    last = ending.rpartition(" ")[2]
    for stop in stops:  # "3" for "3.5", with a full stop as the stop sequence
        if last and any(
            t.startswith((last + stop, ending + stop)) and t != last + stop for t in sample.targets
        ):
            return Blame(f'{quoted(stop)} ended it at "{ending}"', quote=ending)
    if stated.marked or has_tool_messages(sample):
        return None
    by_layout = [stop for stop in stops if not stop.strip(" \n\r.:`")]
    if not stated.body:
        return (
            Blame(f"{quoted(by_layout[0])} ended it before its first word") if by_layout else None
        )
    mid_line = bool(re.search(r"(?:\b(?:the|this|a|of|to)|\*\*|[(\"#])$", stated.body))
    thinking = "<think>" in stated.body
    if (
        ((by_layout or stated.body.count("```") % 2) and is_unfinished(stated.body))
        or thinking
        or mid_line
        or (by_layout and _lacks_the_asked_ending(sample, stated.body))
    ):
        return Blame(f'{quoted((by_layout or stops)[0])} ended it at "{ending}"', quote=ending)
    return None


def _lacks_the_asked_ending(sample: Sample, reply: str) -> bool:
    """A sentence of working with no result, where the prompt shows how a reply is to end."""
    asked = re.search(r"ANSWER:|[Tt]he answer is|\\boxed|\n#### ", prompt_text(sample)[-4000:])
    has_result = re.search(r"\d\W{0,3}(?: \w+\W?)?$|\b[A-J]\W{0,2}$", reply[-40:])
    return bool(asked) and reply.count(" ") > 4 and not has_result


@log_rule(
    "PRM003",
    WARN,
    scan=_stopped_early,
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
    require(_stop_sequences(evidence.header), "the run has no stop sequences")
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
    more. It leaves alone a reply that was asked to repeat, and one that gave its target and passed.

    It cannot see a loop whose turns differ by more than a list number, or one inside hidden
    reasoning.

    Why: such a loop usually comes from the chat template, the end token or greedy decoding, and
    not from what the model knows. The reply never reaches its answer.
    Fix: check the chat template and the end token, or use the sampling settings that the model's
    makers advise, and rerun these samples.
    """
    reply = sample.reply
    size = len(reply)
    if size < _SHORTEST_LOOP:
        return None
    at = size - (size // 4 if size < 600 else 150)
    if reply.count(reply[at : at + _PROBE], max(0, size - _LOOP_WINDOW)) < _FEWEST_REPEATS - 1:
        return None
    unit, times = _loop(re.sub(r"(?m)^(?:Step )?\d{1,4}[.):] ", "", reply[-_LOOP_WINDOW:]))
    if not unit or _was_asked_for(sample, unit):
        return None
    if not fails(sample) and any(
        target.strip() in reply for target in sample.targets if target.strip()
    ):
        return None
    shown = " ".join(unit.split()) or repr(unit)
    return Blame(f'"{clip(shown, 50)}" {times:,} times or more', quote=unit.strip())


def _loop(text: str) -> tuple[str, int]:
    """The text that repeats near the end, and how often."""
    at = len(text) - min(len(text) // 4, 150)
    before = at
    for _ in range(4):  # the probe may occur more than once in a turn of the loop
        before = text.rfind(text[at : at + _PROBE], 0, before + _PROBE - 1)
        if before < 0:
            break
        period, start, end = at - before, before, at
        while start and text[start - 1] == text[start - 1 + period]:
            start -= 1
        while end < len(text) and text[end] == text[end - period]:
            end += 1
        unit = text[start : start + period]
        # Rules, padding and rows of digits repeat in sound replies too.
        has_words = re.search(r"[^\W\d_]|!", unit)
        if end - start >= max(_FEWEST_REPEATS * period, _SHORTEST_LOOP * (1 if has_words else 10)):
            return unit, (end - start) // period
    return "", 0


def _was_asked_for(sample: Sample, unit: str) -> bool:
    prompt = prompt_text(sample)[-_LOOP_WINDOW:]
    asks = re.search(
        r"(?i)\brepeat|\b(?:\d+|ten|twenty|fifty|hundred) times\b(?! \d)|\bforever\b|chorus", prompt
    )
    return bool(asks) or any(unit * 3 in text for text in (prompt, *sample.targets))
