"""Which part of a reply is its answer."""

import re
from typing import NamedTuple

WINDOW = 1500
"""How much of a long reply is read: this many characters at its end."""

_LONGEST_ANSWER = 400
_THOUGHT_ENDS = ("</think>", "</thinking>", "</reasoning>")
# A base model answers, and then goes on to make up the next example.
_NEXT_QUESTION = re.compile(r"\n(?:Q|Question|Problem|Input|Human|User) ?\d{0,3}:")
_MARKER = re.compile(
    r"(?:answer|antwort|respuesta|r[e\u00e9]ponse|resposta|risposta|\u043e\u0442\u0432\u0435\u0442"
    r"|\u7b54\u6848|\u7b54\u3048|\uc815\ub2f5)(?: final[e]?)?"
    r"(?:[\"'*_ ]{0,4}[:=\uff1a\u662f\u4e3a\u306f\uc740]|>|[*_]{0,2}\n"
    r"|(?: to (?:the|this|your) \w{4,9})? (?:is|would be|must be|should be|ist|es|est)\b:?)"
    r"|#### (?=[-$\d][^\s]{0,30}(?:\n|$))"
    r"|(?:correct|right|best) (?:option|choice) is\b:?"
)
_SUPPOSED = re.compile(r"\b(?:if|whether|suppose|assume|this|that|each|no|your|wrong) (?:the )?$")
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BRACE = re.compile(r"[{}]")
_SENTENCE_END = re.compile(
    r"\n\s*|(?<=[.!?])(?<![A-Z]\. [A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|vs)\.)(?<!Mrs\.)"
    r"(?:(?<!\b[A-Z]\.)|(?= (?:The|This|That|It|I|We|So|But|However|Because|Option)\b))"
    r" +(?=[A-Z*\"(])|(?<=\u3002)"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|on (?:second thought|reflection)|scratch that|i meant?"
    r"|i was wrong|my mistake|(?:that|this)(?: is|'s) (?:wrong|incorrect|not right))\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(?:i(?: am|'m) (?:not sure|unsure|not certain|not able|unable|sorry)|sorry\b|as an ai"
    r"|i (?:really )?(?:do not|don't) (?:know|have)|i (?:cannot|can't|can not|won't|could not)"
    r"|i couldn't|i (?:refuse|decline)|no idea|(?:not enough|insufficient) information"
    r"|(?:cannot|can't) be (?:determined|answered)|(?:impossible|hard|no way) to (?:say|tell|know)"
    r"|(?:could|can) you (?:please )?(?:clarify|provide|rephrase))",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"\b(?:let(?:'s| us| me) (?!know)|step[- ]by[- ]step|(?:we|i) (?:need|have|want) to|i(?:'ll"
    r"| will) "
    r"|we(?:'ll| will) |here(?:'s| is| are) (?:how|the|a|my)|to (?:find|solve|determine|answer) "
    r"|follow these|happy to help|can help (?:you )?with|^\W*(?:first|to (?:begin|start)),"
    r"|(?:good|great) question)|^\W*(?:sure|certainly|of course"
    r"|okay)\W*$",
    re.IGNORECASE,
)


_RESULT = re.compile(r"[:=]|\b(?:is|are|was|gets?|gives|makes|say|go with|pick|choose) \S{1,40}$")


class Stated(NamedTuple):
    """What a reply gives as its answer.

    Attributes:
        text: The answer if it is `marked`, and otherwise the same as `body`.
        marked: Whether the reply points it out, as with "ANSWER:" or a box.
        body: The end of the reply, without reasoning or made-up further questions.
    """

    text: str
    marked: bool
    body: str


def final_answer(reply: str) -> Stated:
    """The last answer that the reply points out and does not take back."""
    body = _body(reply)
    text, end = max(_labelled(body), _boxed(body), key=lambda found: found[1])
    if text and len(several := _offered(body)) > 2:
        return Stated(" or ".join(several), True, body)
    if text and not _SECOND_THOUGHT.search(body, end):
        return Stated(text, True, body)
    first, _, rest = body.partition("\n")
    if rest and not text and _is_lone_answer(first) and not _SECOND_THOUGHT.search(rest):
        return Stated(first.strip(), True, body)
    return Stated(body, False, body)


def _offered(body: str) -> list[str]:
    """The answers of a reply that ends in a run of lines, each with the label of a final answer."""
    answers = []
    for line in reversed(body.split("\n")):
        label, colon, answer = line.partition(":")
        if colon and label.lower() in ("answer", "final answer"):
            answers.append(answer.strip())
        elif line:
            break
    return list(dict.fromkeys(reversed(answers)))


def _body(reply: str) -> str:
    if (further := _NEXT_QUESTION.search(reply, 1, 4 * WINDOW)) and _answers(
        reply, further.start()
    ):
        reply = reply[: further.start()]
    body = reply[-WINDOW:]
    if "</" in body:
        for end in _THOUGHT_ENDS:
            body = body.rpartition(end)[2]
    return body.strip().replace("\r\n", "\n").replace("\u2019", "'")


def _answers(reply: str, end: int) -> bool:
    """Whether there is an answer before `end`, and not just an opening or a restated question."""
    before = reply[:end].strip()
    if len(before) < 40 and "\n" not in before:
        return not is_unfinished(before)
    return bool(_labelled(before)[0] or _boxed(before)[0])


def _is_lone_answer(line: str) -> bool:
    """A first line such as "42" or "**B**", which the rest of the reply explains."""
    line = line.strip("*$() .")
    return (len(line) == 1 and line.isupper()) or line.replace(",", "").replace(".", "").isdigit()


def _labelled(body: str) -> tuple[str, int]:
    lower = body.lower()
    if len(lower) != len(body):
        lower = "".join(letter.lower()[0] for letter in body)
    for marker in reversed(list(_MARKER.finditer(lower))):
        start, end = marker.span()
        before = lower[max(0, start - 24) : start]
        is_heading = before.rpartition("\n")[2].strip("#*_ ") in ("", "final", "the final")
        if before.endswith("/") or _SUPPOSED.search(before):
            continue
        if marker[0].endswith("\n") and not is_heading:
            continue
        rest = body[end:].lstrip(":\uff1a \t\n")
        if rest.startswith("**") and before.count("**") % 2:  # the end of a bold label
            rest = rest[2:].lstrip(": \t\n")
        if text := _first_statement(rest, in_json='"' in marker[0]):
            return text, body.find(text, end) + len(text)
    return "", 0


def _first_statement(rest: str, *, in_json: bool) -> str:
    rest = rest[:_LONGEST_ANSWER]
    if rest.startswith(("\\[", "$$", "```")):
        rest = (
            rest.partition("\n")[2] if rest[0] == "`" and "\n" in rest else rest[2:].lstrip("`\n ")
        )
    if in_json:
        return rest[1:].partition('"')[0] if rest[:1] == '"' else re.split(r"[}\n]|, ", rest)[0]
    return _SENTENCE_END.split(rest, 1)[0].partition("</")[0].strip()


def _boxed(body: str) -> tuple[str, int]:
    """The last box. Boxes on one line are parts of one answer."""
    parts: list[str] = []
    end = 0
    for box in list(_BOX.finditer(body))[-6:]:
        depth = 1
        for brace in _BRACE.finditer(body, box.end()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                between = body[end : box.start()].strip("$\\() ")
                part = body[box.end() : brace.start()].strip()
                joined = parts and between in (",", "and", "or", ", and", ", or")
                parts = [*parts, between, part] if joined else [part]
                end = brace.end()
                break
    line_end = body.find("\n", end)
    # It counts as ending with its line, so that it wins over a label on the same line.
    return " ".join(parts), (len(body) if line_end < 0 else line_end) + 1 if parts else 0


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def takes_back(text: str) -> bool:
    return _SECOND_THOUGHT.search(text) is not None


def declines(text: str) -> bool:
    """Whether it says that it cannot or will not answer."""
    return _REFUSAL.search(text) is not None


def is_unfinished(text: str) -> bool:
    """Whether it stops where the answer or the working should begin."""
    text = text.rstrip("*_ \n")
    if text.endswith((":", ",", "=", "\uff1a", " is", " the", "<think>")) or text.count("```") % 2:
        return True
    last = sentences(text[-300:])[-1:]
    return any(_OPENER.search(sentence) and not _RESULT.search(sentence) for sentence in last)
