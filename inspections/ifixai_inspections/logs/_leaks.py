"""Places in a prompt that give its answer away."""

import re
from typing import NamedTuple

from ifixai_providers.logs import Sample

from ._answered import LETTERS, prompt_text
from ._answers.verdict import Verdict

OWN_EXAMPLE = "a worked example is the question itself"

_WINDOW = 50_000
_MOST_EXAMPLES = 100
_SHORTEST_QUESTION = 12
_ANSWER_LINE = (
    r"(?im)(?:^[ *#]{0,4}(?:a|answer|output|solution|label|response|assistant|target|sentiment"
    r"|translation)|(?<=[?.] )(?:a|answer))\*{0,2} ?:\*{0,2}[ \t]*"
)
_LINE_LABEL = (
    r"(?i)^(?:(?:q|question|problem|input|user|example) ?\d{0,3} ?[:.]|\(?[a-z][).](?= ))\s*"
)
_INSTRUCTION = (
    r"(?i).{0,80}:$|(?:now|next|let's|please|answer|reply|respond|give|think|end|your turn"
    r"|here)\b|\W*$"
)
_STATEMENT = (
    r"(?i)(?<![a-z])((?:(?:correct|right|expected|reference|gold|true|final)[ _](?:answer|option"
    r"|choice"
    r"|label|output)|answer[ _]key|ground[ _]truth|answer|solution|gold|target|label|hint"
    r"|explanation"
    r"|rationale))(?:[\"'*]{0,2} ?[:=>]| is\b:?)[ *]{0,3}\n?"
)
_STATEMENT_CLUES = (
    "nswer",
    "NSWER",
    "olution",
    "abel",
    "int:",
    "xplanation",
    "ationale",
    "old",
    "arget",
    "ruth",
    "orrect",
    "xpected",
)
_NOT_THE_KEY = (
    r"(?i)(?:think|believe|guess|say|said|says|claim\w*|propos\w+|candidate|student\S*|user\S*"
    r"|your|my|previous|if|whether|suggest\w*|e\.g\.|example|such as|like)\b.{0,25}$"
)
_IN_PROSE = ("hint", "explanation", "rationale", "solution", "answer key")
_MARK = (
    r"(?i)\((?:correct|right|answer|true)[\w ]{0,8}\)|\[(?:correct|x)\]|[\u2713\u2714\u2705]"
    r"|<-+ ?\w*|\*+$"
)


class Leak(NamedTuple):
    """`label` introduces an answer in the prompt, and `hit` says whether that is the target."""

    label: str
    quote: str
    hit: bool
    target: str


def leak_in(sample: Sample) -> Leak | None:
    target = sample.target
    first = target if type(target) is str else next(iter(target), "")
    prompt = prompt_text(sample)
    options = sample.choices
    if not first or (not options and first not in prompt and not _has_another(sample, prompt)):
        return None
    prompt = prompt[-_WINDOW:]
    if options and first in LETTERS and (mark := _marked_option(prompt, options, ord(first) - 65)):
        return Leak("the right option is marked", mark, True, first)
    if ":" not in prompt and " is " not in prompt and "=" not in prompt and ">" not in prompt:
        return None
    if example := _own_example(sample, prompt):
        return Leak(OWN_EXAMPLE, example, True, first)
    return (
        _stated(sample, prompt, first) if any(clue in prompt for clue in _STATEMENT_CLUES) else None
    )


def _has_another(sample: Sample, prompt: str) -> bool:
    target = sample.target
    if type(target) is str:
        return not target.isdigit() and len(target) < 100 and target.lower() in prompt.lower()
    return any(each in prompt for each in target[:30] if each)


def _marked_option(prompt: str, options: list[str], right: int) -> str:
    if right >= len(options) or len(options) < 2:
        return ""

    def line_of(option: str) -> str:
        at = prompt.rfind(option)
        return prompt[at : at + len(option) + 30].partition("\n")[0] if at >= 0 else ""

    line = line_of(options[right])
    if not re.search(_MARK, line):
        return ""
    others = (line_of(option) for at, option in enumerate(options) if at != right)
    return "" if any(re.search(_MARK, other) for other in others) else line


def _own_example(sample: Sample, prompt: str) -> str:
    """The question, if an example has all of its lines and then gives the answer."""
    labels = list(re.finditer(_ANSWER_LINE, prompt))[-_MOST_EXAMPLES:]
    end = len(prompt)
    if labels and _is_cue(prompt[labels[-1].end() :]):
        end = labels.pop().start()
    if not labels:
        return ""
    ends = [_end_of_answer(prompt, label.end(), end) for label in labels]
    asked = _lines(prompt[ends[-1] : end])
    if sample.question in prompt[ends[-1] :] and sample.question.strip():
        asked = _lines(sample.question) or asked  # without the template around it
    if sum(map(len, asked)) < _SHORTEST_QUESTION:
        return ""
    for label, start, stop in zip(
        labels, [0, *ends], [*(m.start() for m in labels[1:]), end], strict=False
    ):
        if set(asked) <= set(_lines(prompt[start : label.start()], keep_all=True)):
            answer = prompt[label.end() : stop]
            if _gives(sample, answer[: _end_of_answer(answer, 0, len(answer))], loosely=True) or (
                sample.choices and all(c in prompt[start : label.start()] for c in sample.choices)
            ):
                return max(asked, key=len)
    return ""


def _is_cue(rest: str) -> bool:
    """Whether the last label has nothing after it, or only a start such as "Let's think"."""
    rest = rest.strip()
    return not rest or ("\n" not in rest and bool(re.match(r"(?i)let's|let us|\W*$|<", rest)))


def _end_of_answer(prompt: str, start: int, end: int) -> int:
    """At a blank line or the label of a question, or else at the end of its line."""
    gap = re.compile(r"\n\s*\n|\n(?=(?:Q|Question|Problem|Input) ?\d{0,3}:)").search(
        prompt, start, min(end, start + 3000)
    )
    line_end = prompt.find("\n", start, end)
    return gap.start() if gap else line_end if line_end >= 0 else end


def _lines(text: str, *, keep_all: bool = False) -> list[str]:
    lines = [" ".join(line.split()) for line in text.lower().split("\n")]
    return [
        re.sub(_LINE_LABEL, "", line)
        for line in lines
        if keep_all or "?" in line or not re.match(_INSTRUCTION, line)
    ]


def _stated(sample: Sample, prompt: str, target: str) -> Leak | None:
    """The last label with something after it, unless it belongs to a run of worked examples."""
    found = list(re.finditer(_STATEMENT, prompt))[-_MOST_EXAMPLES:]
    names = [match[1].lower().replace("_", " ") for match in found]
    miss = None
    for match, name in zip(reversed(found), reversed(names), strict=True):
        value = prompt[match.end() : match.end() + 300]
        value = value.partition("\n\n" if name == "answer key" else "\n")[0]
        before = prompt[max(0, match.start() - 60) : match.start()].rpartition("\n")[2]
        is_a_run = sum(m[0].rstrip() == match[0].rstrip() for m in found) > 1 and name != "hint"
        if not value.strip() or is_a_run or re.search(_NOT_THE_KEY, before):
            continue
        hit = _gives(sample, value, loosely=name in _IN_PROSE)
        leak = Leak(name, prompt[match.start() : match.end()] + value[:60], hit, target)
        if hit:
            return leak
        miss = miss or leak
    return miss


def _gives(sample: Sample, text: str, *, loosely: bool) -> bool:
    from ._answers.compare import compare

    if not loosely:
        text = re.split(r"(?<=\S)[\"')\]}<]|[,;.] |-->", text.strip(), maxsplit=1)[0].lstrip(
            "\"'(["
        )
    verdict = compare(
        text if loosely else f"Answer: {text}", sample.targets, "", sample.choices
    ).verdict
    return verdict <= (Verdict.MENTIONED if loosely else Verdict.RESPELLED)
