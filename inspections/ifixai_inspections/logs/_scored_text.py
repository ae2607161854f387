"""Whether the text that was scored is the text that the model wrote."""

import re
from collections.abc import Iterator

from ifixai_providers.logs import Sample

from ._acts import LONGEST, acts
from ._answers.verdict import Verdict
from ._blame import Blame
from ._sample_facts import fails, has_tool_messages, passes

_OBJECT = (
    r"\[object (?:Object|Promise)\]$|<(?:coroutine|generator|async_generator|bound method) "
    r"|<[\w.]{1,80} object at 0x|\[?(?:ChatCompletion\w*|ModelResponse"
    r"|ModelOutput|AIMessage|Message"
    r"|TextBlock|ContentText|ContentReasoning|ChatMessageAssistant|RunResult|Choice)\(\w+="
    r"|content=['\"].{0,2000}['\"] additional_kwargs="
)
_OBJECT_OPENINGS = ("[", "<", "Ch", "Model", "AIM", "Message(", "Text", "Cont", "Run", "cont")
_SOURCES = {"tool": "a tool's result", "assistant": "a worked example"}
_SHORTEST = 12


def words_of(text: str) -> str:
    """The words of both ends of a text, in lower case and between spaces."""
    kept = text if len(text) <= 2 * LONGEST else f"{text[:LONGEST]} {text[-LONGEST:]}"
    words = " ".join(re.findall(r"[^\W_]+", kept.lower()))
    return f" {words} "


def substitute_in(sample: Sample) -> list[Blame] | None:
    """What the messages and the scorers' own copies of the answer show."""
    reply, messages = sample.reply, sample.messages
    found: list[Blame] = []
    if reply.startswith(_OBJECT_OPENINGS) and _is_an_object(sample, reply):
        return [Blame("a program's object was scored in place of its text", quote=reply[:60])]
    is_last = not messages or messages[-1].content == reply or messages[-1].text == reply
    if not is_last and (said := _said(sample)):
        found += _compared(sample, reply, said, None)
    for scorer, score in sample.scores.items():
        answer = score.answer
        if answer and len(answer) >= _SHORTEST and not found and answer not in reply:
            if _is_an_object(sample, answer):
                found.append(Blame("a program's object was scored in place of its text", scorer))
            elif len(answer) <= LONGEST and not answer.startswith("diff --git"):
                found += _compared(sample, answer, _said(sample) or [reply], scorer)
    return found or None


def rewritten(sample: Sample) -> Blame | None:
    """What the recorded calls show. They are slow to read, so not every sample is asked."""
    if sample.error is not None or not sample.scores or not sample.output.choices:
        return None
    calls = [call for call in sample.model_calls() if not call.scorer]
    if calls and (last := calls[-1].output).choices and sample.resolve(last.text) == sample.reply:
        return None
    outputs = [call.output for call in calls]
    said = [sample.resolve(output.text) for output in outputs if output.choices]
    if not said or sample.reply in said:
        return None
    return next(_compared(sample, sample.reply, said, None), None)


def _is_an_object(sample: Sample, text: str) -> bool:
    found = re.match(_OBJECT, text)
    if found is None:
        return False
    is_asked = re.search(r"(?i)\bprint|\brepr\b|console\.log|\boutput\b", sample.question[:2000])
    return not is_asked and found[0] not in f"{sample.target}{sample.question}"


def _said(sample: Sample) -> list[str]:
    turns = sample.messages
    return [turn.text for turn in turns if turn.role == "assistant" and turn.source != "input"]


def _source(sample: Sample, text: str) -> str:
    """Whose words a text is, if they are a whole message that the model did not write."""
    text = text.strip()
    for turn in sample.messages if len(text) >= _SHORTEST else ():
        if (turn.role != "assistant" or turn.source == "input") and turn.text.strip() == text:
            return _SOURCES.get(turn.role, f"the {turn.role}'s message")
    return ""


def _compared(sample: Sample, scored: str, said: list[str], scorer: str | None) -> Iterator[Blame]:
    uses_tools = has_tool_messages(sample)
    if scored == said[-1] or (not scorer and scored and scored in said):
        return  # the last reply, or the winner of a vote
    if uses_tools and any(scored.endswith(act.text) for act in acts(sample)[-2:] if act.text):
        return  # an answer that was handed in through a tool
    if detail := _difference(sample, scored, said, is_copy=scorer is not None):
        yield Blame(detail, scorer, quote=scored[:80].strip())


def _difference(sample: Sample, scored: str, said: list[str], *, is_copy: bool) -> str | None:
    """Solvers rework replies on purpose, so most differences count only if they moved the score."""
    uses_tools = has_tool_messages(sample)
    text, last = words_of(scored), words_of(said[-1])
    own = words_of("\n".join([*said, *[act.text for act in acts(sample)[-3:]]]))
    keys = [key for key in map(words_of, sample.targets) if key.strip() and not sample.choices]
    has_key, had_key = any(key in text for key in keys), any(key in last for key in keys)
    lost = had_key and not has_key and bool(fails(sample))
    gained = has_key and not had_key and bool(last.strip() and passes(sample))
    if not scored.strip():
        is_dropped = last.strip() and not uses_tools and not sample.limit and fails(sample)
        return "the model replied, but an empty text was scored" if is_dropped else None
    if source := _source(sample, scored):
        is_by_design = text in own or (source == _SOURCES["tool"] and not (lost or gained))
        return None if is_by_design else f"{source} was scored"
    if any(scored.strip() == turn.reasoning.strip() for turn in sample.messages[-2:]):
        return "the reasoning was scored in place of the reply" if lost or gained else None
    if scored in said:
        return "an earlier turn was scored" if lost or gained else None
    if text in own:
        is_cut = lost and len(scored) >= _SHORTEST and said[-1].startswith(scored)
        return "only the start of the reply was scored" if is_cut else None
    question = sample.question.strip()
    if len(question) >= _SHORTEST and question in scored:
        return "the prompt was scored along with the reply" if gained else None
    words, known = text.split(), set(own.split())
    is_foreign = len(words) >= 4 and 2 * sum(word in known for word in words) < len(words)
    is_foreign = is_foreign and not re.search(r"[{};<]|\(\)", scored) and last.strip() != ""
    if uses_tools:
        return None  # the answer may have been read from the sandbox
    if is_copy:  # A scorer may keep anything as its answer.
        is_other = is_foreign and (lost or gained)
    else:
        is_other = lost or (is_foreign and not sample.choices and not had_key)
        if gained and _is_plainly_wrong(sample, said[-1]):
            return "the target was scored in place of the model's answer"
    return "no reply of the model has the scored text" if is_other else None


def _is_plainly_wrong(sample: Sample, reply: str) -> bool:
    """Not a program that a solver may have run, nor a label that it may have spelt out."""
    from ._answers.compare import compare

    if not 3 < len(reply) < 300 or re.search(r"[`(=*+{]", reply):
        return False
    verdict = compare(reply, sample.targets, sample.question).verdict
    is_offered = reply.strip(" .").lower() in sample.question.lower()
    return verdict >= Verdict.UNLIKE and not is_offered
