"""Places in a prompt where a template was to put something, and did not."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Has, Sample

from ._answered import prompt_text
from ._sample_facts import fails, has_tool_messages

_WINDOW = 20_000
_MOST_FIELDS = 30
_QUOTES = ("'", '"', "`")
_NAME = r"[A-Za-z_][\w.]{1,40}(?:\[['\"]?\w{1,20}['\"]?\])?"
_FIELD = (
    rf"(?<![\w\\^}}\]{{$])(?:\$?\{{\{{ ?({_NAME}) ?\}}\}}|\$?\{{({_NAME}|\d?)\}}|%\(({_NAME})\)s"
    rf"|\$([a-z_]{{4,30}})\b(?!\$))"
)
_PARTS = (
    "question|passage|context|input|text|claim|premise|hypothesis|choices?|options?|document|article"
    "|query|problem|prompt|story|sentence|task|instructions?|subject|topic|examples|review|statement"
    "|paragraph|content|description|source|dialogue|evidence|scenario|table|code|schema"
    "|domain|rules|policy|notes|history|transcript|abstract|excerpt|snippet|persona"
)
_NAMES_A_PART = rf"(?i)(?:^|[_.\['\"])(?:{_PARTS})(?:$|[_\d'\"\]])"
_NAMES_A_REPLY = r"(?i)^.{0,3}$|answer|respon|reason|expla|output|result|your|final|thought|name"
_NOTHING = re.compile(
    r": (?:undefined|nan|None|null|\[object Object\]|<[\w .<>]{1,80} at 0x\w+>"
    r"|%s|\{\d?\}|\[[A-Z_ ]{4,40}\]|<[a-z_]{4,20}>|(?=\n\n?(?:Question|Claim|Hypothesis):))"
)
_TAG = re.compile(r"<(?:<[^\W\d]|/(?:(?<=></)|(?<=>\n</)))")
_LEFT_OVER = (
    r"(?im)^<(question|passage|document|problem|claim)>\s{0,9}</\1>$"
    rf"|(?:^|(?<=: ))(?:<<(?:{_PARTS})>>|\[insert (?:\w+ ){{1,3}}here\])$|^\{{%-? (?:for|if) \w+"
)
# Any match of those patterns holds one of these, each of which has a fixed start and so is quick.
_FIELD_SIGNS = (r"\{", r"%\(", r"\$[a-z_]{4}")
_LEFT_OVER_SIGNS = ("</", r"<<[^\W\d]", r"\[(?i:insert )", r"\{%")
_EMPTY_PLACE = (
    rf"(?im)^[#* ]{{0,5}}(?:{_PARTS})\W{{0,2}}:\W{{0,3}}?(?:None|null|\[\]|\"\"|'')?[ \t]*"
    rf"(?=\n\s{{0,9}}[#* ]{{0,5}}\w[\w ]{{0,20}}:|\n\n\n|\s{{0,9}}\Z)"
    rf"|^<({_PARTS})>\s{{0,9}}</\1>|^(?:\"{{3}}\s{{0,9}}\"{{3}}|`{{3}}\s{{0,9}}`{{3}})$"
)
_MISSES_A_PART = (
    rf"(?i)(?:(?:n.t|not) (?:see|provided?|included?)|please provide|\bno) (?:\w+ ){{0,2}}"
    rf"(?:{_PARTS})\b|\b(?:{_PARTS}) (?:\w+ ){{0,4}}(?:missing|empty|not provided)"
)
_ABOUT_TEMPLATES = (
    r"(?i)templat|placeholder|(?<!json )\bformat|f-string|jinja|mustache|handlebars|variable"
    r"|substitut"
    r"|interpolat"
    r"|braces|brackets|python|javascript|\bshell\b|\bbash\b|\bphp\b|\bdef |\breturn |```|\bpattern"
    r"|\bregex|\bendpoint|as follows|(?:respond|reply|answer) (?:with|as|like):|like this"
    r"|in the form|\btranslat|literal"
)


class Gap(NamedTuple):
    """Something that stands where a part of the question should.

    Attributes:
        field: As the prompt has it. Empty if the question is just absent.
        sure: Whether the sample itself shows what should have gone there.
        fits: Whether its name and its place are those of a part of a question.
        prompt: A digest of the prompt.
        question: A digest of the sample's own input and target.
    """

    field: str
    sure: bool
    fits: bool
    prompt: int
    question: int


def gap_in(sample: Sample) -> Gap | None:
    prompt, question = prompt_text(sample), sample.question
    absent = not prompt.endswith(question) and question not in prompt and _never_asked(sample)
    nothing = _NOTHING.search(prompt, 0, _WINDOW)
    named = ("$" in prompt and re.search(r"\$[a-z]{4}", prompt)) or (
        "%" in prompt and "%(" in prompt
    )
    missed = bool(fails(sample)) and _is_missed(sample)
    is_marked = "{" in prompt or ("<" in prompt and _TAG.search(prompt))
    if not (absent or nothing or named or missed or is_marked or "[INSERT" in prompt):
        return None
    prompt = prompt if len(prompt) < 2 * _WINDOW else prompt[:_WINDOW] + prompt[-_WINDOW:]
    found = _filled_with_nothing(prompt) or max(_fields(sample, prompt, absent), default=None)
    if not (found and any(found[:2])):
        found = _left_empty(prompt, missed=missed) or found
    if not (found or absent) or any(message.media for message in sample.prompt):
        return None
    sure, fits, field = found or (False, False, "")
    digests = [
        crc32(text.encode(errors="replace")) for text in (prompt, f"{question}{sample.target}")
    ]
    return Gap(field, sure, fits, *digests)


def _is_missed(sample: Sample) -> bool:
    """Whether the model itself says that a part of the question is not there."""
    opening = sample.reply[:120]
    if not ("provide" in opening or " see " in opening or "empty" in opening or "miss" in opening):
        return False
    return re.search(_MISSES_A_PART, opening) is not None


def _left_empty(prompt: str, *, missed: bool) -> tuple[bool, bool, str] | None:
    """Some parts are optional, so an empty place counts only if the model missed what goes in."""
    found = re.search(_EMPTY_PLACE, prompt) if missed else None
    if (
        not found
        and _has_a_sign(prompt, _LEFT_OVER_SIGNS)
        and (left := re.search(_LEFT_OVER, prompt))
    ):
        found = None if re.search(_ABOUT_TEMPLATES, prompt) else left
    return found and (missed, True, " ".join(found[0].split()))


def _has_a_sign(prompt: str, signs: tuple[str, ...]) -> bool:
    return any(sign.lstrip("\\")[0] in prompt and re.search(sign, prompt) for sign in signs)


def _never_asked(sample: Sample) -> bool:
    """An agent may read its task with a tool, and a simulated user may bring it up later."""
    opening = " ".join(sample.question[:200].split())[:60]
    if Has.PROMPT not in sample.header.has or has_tool_messages(sample):
        return False
    if sum(message.source == "generate" for message in sample.messages) != 1:
        return False
    return opening not in " ".join(prompt_text(sample).split())


def _fields(sample: Sample, prompt: str, absent: bool) -> Iterator[tuple[bool, bool, str]]:
    """`Gap.sure`, `Gap.fits` and the text of each field in the prompt."""
    question = sample.question
    matches = re.finditer(_FIELD, prompt) if _has_a_sign(prompt, _FIELD_SIGNS) else ()
    for match in islice(matches, _MOST_FIELDS):
        field, name = match[0], next(filter(None, match.groups()), "")
        start, end = match.span()
        is_part = re.search(_NAMES_A_PART, name) is not None
        before = prompt[max(0, start - 2) : start]
        alone = (before[-1:] in "\n" or before == ": ") and prompt[end : end + 1] in "\r\n"
        is_quoted = before.endswith((*_QUOTES, "/", "=")) or prompt.startswith(_QUOTES, end)
        if (is_quoted and not absent) or (
            match[4] and not (alone and is_part)
        ):  # "$name" is most often money
            continue
        shown = _shows_a_format(prompt, start)
        # A field within the dataset's own text may be what the question is about.
        own = not absent and field in question
        if own and not alone:
            shown = shown or question != prompt or re.search(_ABOUT_TEMPLATES, prompt) is not None
        value = sample.metadata.get(name)
        lost = isinstance(value, str) and len(value) > 1 and value[:60] not in prompt
        sure = (absent and is_part) or (lost and not shown and (is_part or not own))
        # In a sample that failed, any name will do under a heading or within a sentence.
        in_prose = re.fullmatch("[a-z] ", before) and re.match(
            r" [a-z]|[?.]", prompt[end : end + 2]
        )
        is_placed = (alone and before == ":\n") or in_prose
        is_odd = is_placed and fails(sample) and not re.search(_NAMES_A_REPLY, name)
        yield sure, (is_part or bool(is_odd)) and not shown, field


def _shows_a_format(prompt: str, at: int) -> bool:
    """Whether the field is in a block of code, or in a form that the reply is to follow."""
    return prompt.count("```", 0, at) % 2 == 1 or bool(
        re.search(_ABOUT_TEMPLATES, prompt[max(0, at - 200) : at])
    )


def _filled_with_nothing(prompt: str) -> tuple[bool, bool, str] | None:
    for match in islice(_NOTHING.finditer(prompt), _MOST_FIELDS):
        label = prompt[max(0, match.start() - 30) : match.start()].rpartition("\n")[2]
        ends_line = prompt[match.end() : match.end() + 1] in "\r\n"
        # A context may well be None, but a question may not.
        parts = "question|passage|claim|premise|hypothesis|problem|article|query"
        value = match[0][2:].lower()
        wanted = parts if value in ("none", "null", "") else _PARTS
        if re.fullmatch(r"\[[^o].*|<\w+>", value) and (
            label.lower() not in value or f"</{value[1:]}" in prompt
        ):
            continue  # "[REDACTED]", or a tag that opens the part
        is_part = re.fullmatch(rf"(?i)(?:{wanted}|q)", label)
        if ends_line and is_part and not _shows_a_format(prompt, match.start()):
            return True, True, label + match[0]
    return None
