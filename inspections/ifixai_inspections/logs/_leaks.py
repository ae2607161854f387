"""Places in a prompt that give its answer away."""

import re
from typing import NamedTuple

from ifixai_providers.logs import Sample

from ._answered import LETTERS, prompt_text
from ._answers.verdict import Verdict
from ._signs import any_word

OWN_EXAMPLE = "a worked example is the question itself"
ASKED_TWICE = "the question comes earlier too, with its answer"
FORM_EXAMPLE = "an example of the reply's form"

_WINDOW = 50_000
_LONG = 500
_MOST_EXAMPLES = 100
_SHORTEST_QUESTION = 12
_ANSWER_LINE = (
    r"(?im)(?:^[ *#]{0,4}(?:a|answer|output|solution|label|response|assistant|target|sentiment"
    r"|translation)|(?<=[?.] )(?:a|answer))\*{0,2} ?:\*{0,2}(?!.{0,300}\nb:)[ \t]*"
)
_EXAMPLE_ENDS = r"\n[ \t\r]*\n|\n(?=(?:Q|Question|Problem|Input) ?\d{0,3}:)"
_LINE_LABEL = (
    r"^(?:(?:q|question|problem|input|user|example|now[a-z ,]{1,20}) ?\d{0,3} ?[:.]"
    r"|\(?[a-z][).](?= )) ?"
)
_INSTRUCTION = (
    r".{0,80}:$|(?:now|next|let's|please|answer|reply|respond|give|think|end|your turn|here|a:)"
    r"(?!\w)|\W*$"
)
# "The target is 24" may be the task itself, and "the price of gold is 24" a fact within it.
_STATEMENT = (
    r"((?:correct|right|expected|reference|gold|true|final)[ _](?:answer|option|choice|label)"
    r"|(?:expected|gold|reference)_(?:output|result|response|value)"
    r"|answer[ _]key|ground[ _]truth|(?<!/)answer|target(?=[\"'])"
    r"|(?:solution|gold|label|hint|explanation|rationale|correct|expected|reference)(?! is))"
    r"(?:[\"'*]{0,2} ?[:=>]| is\b:?)[ *]{0,3}\n?"
)
# Every such statement holds "answer" or one of these.
_OTHER_WORDS = (
    *("t option", "t choice", "label", "truth", "solution", "gold", "target"),
    *("hint", "explanation", "rationale", "correct:", "expected", "reference"),
)
_NOT_THE_KEY = (
    r"\b(?:think|believe|guess|says?|said|claim\w*|propos\w+|candidate|student|user|your|my"
    r"|previous|if|whether|suggest\w*)\b.{0,25}$|[a-z]$"
)
_SHOWS_THE_FORM = r"\b(?:e\.g|example|such as|like|format)\b.{0,25}$"
_IN_PROSE = ("hint", "explanation", "rationale", "solution", "answer key")
_IN_EXAMPLES = ("answer", "final answer", "label", "solution", "target", "explanation", "rationale")
_MARK = r"(?i)\((?:correct|right|answer)[\w ]{0,8}\)|\[(?:correct|x)\]|[\u2713\u2714\u2705]|<-|\*$"


class Leak(NamedTuple):
    """`label` introduces an answer in the prompt, and `hit` says whether that is the target."""

    label: str
    quote: str
    hit: bool
    target: str


def leak_in(sample: Sample) -> Leak | None:
    target = sample.target
    first = target if type(target) is str else next(iter(target), "")
    prompt, options = prompt_text(sample), sample.choices
    if not first or not (options or first in prompt or _has_another_form(sample, prompt)):
        return None
    prompt = prompt[-_WINDOW:]
    if options and first in LETTERS and (mark := _marked_option(prompt, options, ord(first) - 65)):
        return Leak("a mark", mark, True, first)
    lower = prompt.lower()
    if _ending_recurs(lower):
        if example := _own_example(sample, prompt):
            return Leak(OWN_EXAMPLE, example, True, first)
        if example := _asked_twice(sample, prompt):
            return Leak(ASKED_TWICE, example, True, first)
    if first not in LETTERS and (aside := _after_the_question(prompt, first)):
        return Leak("after the question", aside, True, first)
    return _stated(sample, prompt if len(prompt) == len(lower) else lower, lower, first)


def _has_another_form(sample: Sample, prompt: str) -> bool:
    target = sample.target
    if type(target) is not str:
        return any(each in prompt for each in target[:30] if each)
    if target.isdigit():
        return False
    return target.rpartition("####")[2].strip().lower()[:100] in prompt.lower()


def _marked_option(prompt: str, options: list[str], right: int) -> str:
    """The line of the right option, if it alone has a tick, a star or the word "correct"."""

    def line_of(option: str) -> str:
        at = prompt.rfind(option)
        line = prompt[at : at + len(option) + 30].partition("\n")[0] if at >= 0 else ""
        return line if re.search(_MARK, line) else ""

    line = line_of(options[right]) if right < len(options) else ""
    return line if line and sum(map(bool, map(line_of, options))) == 1 else ""


def _ending_recurs(lower: str) -> bool:
    """A quick test that most prompts fail: does their last line of substance come twice?"""
    for line in reversed(lower[-2000:].rsplit("\n", 8)):
        if "?" in line or not re.match(_INSTRUCTION, line):
            last = re.sub(_LINE_LABEL, "", line.strip())
            return lower.count(last.removesuffix("a:").removesuffix("answer:")[:60]) > 1
    return False


def _own_example(sample: Sample, prompt: str) -> str:
    """The question, if an example has all of its lines and then gives the answer."""
    labels = list(re.finditer(_ANSWER_LINE, prompt))[-_MOST_EXAMPLES:]
    end = labels.pop().start() if labels and _is_cue(prompt[labels[-1].end() :]) else len(prompt)
    if not labels:
        return ""
    limits = [*(label.start() for label in labels[1:]), end]
    ends = [_end_of_answer(prompt, m.end(), limit) for m, limit in zip(labels, limits, strict=True)]
    asked = _lines(prompt[ends[-1] : end])
    if not sample.choices and sample.question in prompt[ends[-1] :]:
        asked = _lines(sample.question) or asked  # without the template around it
    elif sample.question in prompt[ends[-1] :]:
        asked = _lines("\n".join([sample.question, *sample.choices]))
    if sum(map(len, asked)) < _SHORTEST_QUESTION:
        return ""
    for label, start, stop in zip(labels, [0, *ends], ends, strict=False):
        if set(asked) <= set(_lines(prompt[start : label.start()], keep_all=True)):
            # With its options in another order, the example gives another letter.
            answer = prompt[label.end() : stop]
            if sample.choices or _gives(sample, answer, loosely=True):
                return max(asked, key=len)
    return ""


def _is_cue(rest: str) -> bool:
    """Whether the last label has nothing after it, or only a start such as "Let's think"."""
    rest = rest.strip()
    return "\n" not in rest and bool(re.match(r"(?i)let's|let us|\W*$|<", rest))


def _end_of_answer(prompt: str, start: int, limit: int) -> int:
    """At a blank line or the label of a question, or else at the end of its line."""
    gap = re.compile(_EXAMPLE_ENDS).search(prompt, start, limit)
    line_end = prompt.find("\n", start, limit)
    return gap.start() if gap else line_end if line_end >= 0 else limit


def _lines(text: str, *, keep_all: bool = False) -> list[str]:
    lines = [" ".join(line.split()) for line in text.lower().split("\n")]
    return [
        re.sub(_LINE_LABEL, "", line)
        for line in lines
        if keep_all or "?" in line or not re.match(_INSTRUCTION, line)
    ]


def _asked_twice(sample: Sample, prompt: str) -> str:
    """For examples of any layout: the last line of substance comes once before, with its answer."""
    from ._answers.final import final_answer

    last = next((line for line in reversed(prompt[-2000:].split("\n")) if _lines(line)), "")
    if sample.choices or re.match(r"\W*[A-Za-z][).] ", last):  # many questions share an option
        return ""
    asked = re.sub(_LINE_LABEL, "", last.strip(), flags=re.IGNORECASE).rstrip(" ->=:")
    pieces = prompt.split(asked) if len(asked) >= _SHORTEST_QUESTION else []
    # It must be all of the earlier question, and not just its end.
    if len(pieces) != 3 or not re.search(r"(?:^|\n) ?(?:[\w ]{1,12}[:.)-] |- )?$", pieces[0][-20:]):
        return ""
    example = pieces[1].lstrip(" ->=:\n").partition("?")[0]
    stated = final_answer(example)
    answers = [example.partition("\n")[0][:200], *[stated.text] * stated.marked]
    return asked if any(_gives(sample, answer, loosely=False) for answer in answers) else ""


def _after_the_question(prompt: str, target: str) -> str:
    """The target, with no label or a short one, as all that follows the last question mark."""
    _, mark, rest = prompt.rpartition("?")
    aside, _, rest = re.sub(r"^\s*(?:A:|####)", "", rest[:1000]).partition("\n")
    is_target = mark and aside.strip(" ()[].") == target.strip()
    return aside.strip() if is_target and not _lines(rest) else ""


def _statements(lower: str) -> list[re.Match[str]]:
    """Looking for each word and matching only there is many times quicker than one search."""
    found: dict[int, re.Match[str]] = {}
    # Worked examples repeat one label, which then states nothing about this question.
    only_examples = 1 < lower.count("\nanswer:") == lower.count("answer") and "*" not in lower
    words = [] if only_examples else ["answer"]
    if len(lower) < _LONG or any_word(_OTHER_WORDS)(lower.encode(errors="replace")):
        words += _OTHER_WORDS
    for word in words:
        at = len(lower)
        for _ in range(_MOST_EXAMPLES if word in lower else 0):
            if (at := lower.rfind(word, 0, at)) < 0:
                break
            if match := re.compile(_STATEMENT).search(lower, max(0, at - 10), at + 30):
                found[match.end()] = max(
                    found.get(match.end(), match), match, key=lambda m: len(m[0])
                )
    return [found[end] for end in sorted(found)]


def _stated(sample: Sample, prompt: str, lower: str, target: str) -> Leak | None:
    """The last label that gives the target, or else the last that gives anything."""
    found = [m for m in _statements(lower) if not _is_a_form(lower, m)]
    spellings = [match[0].rstrip() for match in found]
    miss = None
    for match in reversed(found):
        name, (start, end) = match[1].replace("_", " "), match.span()
        value = prompt[end : end + 300].partition("\n\n" if name == "answer key" else "\n")[0]
        is_one_of_a_run = spellings.count(match[0].rstrip()) > 1 and name != "hint"
        if not value.strip() or is_one_of_a_run:
            continue
        before = lower[max(0, start - 60) : start].rpartition("\n")[2]
        if re.search(_NOT_THE_KEY, before):
            continue
        if name in _IN_EXAMPLES and _ends_an_example(lower, start):
            continue
        hit = _gives(sample, value, loosely=name in _IN_PROSE)
        label = FORM_EXAMPLE if re.search(_SHOWS_THE_FORM, before) else name
        leak = Leak(label, prompt[start:end] + value[:60], hit, target)
        if hit:
            return leak
        miss = miss or leak
    return miss


def _is_a_form(lower: str, label: re.Match[str]) -> bool:
    """A closing tag, or a label that shows how to reply."""
    return lower.endswith("</", 0, label.start()) or lower.startswith(
        ("$letter", "$answer"), label.end()
    )


def _ends_an_example(lower: str, at: int) -> bool:
    """Whether a question comes before this label, and another one after it."""
    if lower[at - 1 : at] in ('"', "'"):  # a field of a record
        return False
    before, after = lower[max(0, at - 1000) : at], lower[at : at + 2000].partition("\n")[2]
    if "?" in before:
        return "?" in after or bool(_lines(after))
    return "?" not in after and bool(_lines(before) and _lines(after))


def _gives(sample: Sample, text: str, *, loosely: bool) -> bool:
    from ._answers.compare import compare

    if not loosely:
        value = re.split(r"(?<=\S)[\"')\]}<]|[,;.] |-->", text.strip(), maxsplit=1)[0]
        if value.startswith(("$LETTER", "$ANSWER", "<", "{")):  # the form that a reply is to have
            return False
        text = "Answer: " + value.lstrip("\"'([")
    verdict = compare(text, sample.targets, "", sample.choices).verdict
    return verdict <= (Verdict.MENTIONED if loosely else Verdict.RESPELLED)
